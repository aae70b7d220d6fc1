//! The heap as a graph: objects, the roots, and the plain memory that these lead to.
//!
//! `copy` makes a copy of the process. There `objects` makes nodes of the records, `roots` and
//! `implicit` say where to begin, and `scan` looks for pointers, which `plain` traces to their blocks.

mod code;
mod copy;
mod fields;
mod implicit;
mod index;
mod objects;
mod plain;
mod roots;
mod scan;
mod undone;

use crate::check::process::threads::Thread;
pub use code::LoadedCode;
pub use copy::AllLocks;

use crate::check::record::introspect::KnownClasses;
use crate::check::record::{records, symbols};
use arcrt_heap_graph::leaks::{self, Registration};
use arcrt_heap_graph::{Builder, Graph};
use code::Whereabouts;
use copy::Original;
use objects::Objects;

pub fn prepare(locks: AllLocks) {
    copy::learn(locks);
}

pub struct Request {
    /// The calling thread.
    pub caller: Thread,
    /// Whether to read the other threads' registers, which ends an `epoll_wait` early.
    pub stops_threads: bool,
    /// Whether to name blocks and globals by their symbols, which takes reading those.
    pub by_symbol: bool,
}

pub struct Capture<'a> {
    /// Not yet settled. Its stacks are the recorder's.
    pub graph: Graph,
    pub code: LoadedCode<'a>,
    pub registrations: Vec<Registration>,
    /// How many threads' registers could not be read.
    pub unread_threads: usize,
}

/// Runs `work` in a copy of the process, where it must not call `malloc`, and returns its result.
/// For a very long result it runs again, in another copy. The caller must hold none of the runtime's locks.
pub fn with_capture(
    request: Request,
    work: impl Fn(Capture) -> Vec<u8>,
) -> Result<Vec<u8>, String> {
    let Request { caller, stops_threads, by_symbol } = request;
    copy::run(caller, stops_threads, |original| work(capture(&original, by_symbol)))
}

/// The same for a snapshot: everything is named, ownership is settled, and no thread is disturbed.
pub fn with_graph(caller: Thread, work: impl Fn(Graph) -> Vec<u8>) -> Result<Vec<u8>, String> {
    let request = Request { caller, stops_threads: false, by_symbol: true };
    with_capture(request, |Capture { mut graph, code, .. }| {
        leaks::settle(&mut graph, &code);
        work(graph)
    })
}

fn capture(original: &Original, by_symbol: bool) -> Capture<'_> {
    let (space, mut graph) = (&original.space, Builder::default());
    let name_of_block = |code| {
        let function = by_symbol.then(|| symbols::describe(code).pop()?.function).flatten();
        function.unwrap_or_else(|| format!("block at {code:#x}"))
    };
    let (mut list, mut starts, classes) = (Vec::new(), Vec::new(), KnownClasses::now());
    plain::for_each_block(space, |block| {
        let object = records::of_block(block, |record| records::object_in(block, record));
        match object.filter(|&object| classes.class_of(object).is_some()) {
            Some(object) => list.push(object),
            None => starts.push(block.start()),
        }
    });
    let objects = Objects::add_to(&mut graph, list, name_of_block);
    let mut scanner = scan::Scanner::new(graph, space, &objects, plain::PlainMemory::new(starts));
    scanner.read_objects();
    roots::find(original).iter().for_each(|root| scanner.read_root(root, by_symbol));
    scanner.read_blocks_held_unseen();
    scanner.read_lost_blocks();

    let (mut graph, on_stacks) = scanner.finish();
    implicit::add_associations(&mut graph, &objects, by_symbol);
    implicit::add_pools(&mut graph, &objects, original);
    implicit::add_uncounted(&mut graph, &objects);
    let registrations = implicit::add_registries(&mut graph, &objects, space);
    let classes = objects.class_names.keys().map(|&class| (class.to_string(), class)).collect();
    let undone = objects.into_undone_retains();
    let is_unread = |it: &&Thread| it.is_programs && it.registers.is_none();
    let unread_threads = original.threads.iter().filter(is_unread).count();
    let threads = Whereabouts { on_stacks, has_unread_registers: unread_threads > 0 };
    Capture {
        graph: graph.finish(),
        code: LoadedCode::new(space, classes, threads, undone),
        registrations,
        unread_threads,
    }
}
