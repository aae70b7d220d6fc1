//! The heap as a graph: objects, the roots, and the plain memory that these lead to.
//!
//! `copy` makes a copy of the process. There `objects` makes nodes of the records, `roots` and
//! `implicit` say where to begin, and `scan` looks for pointers, which `plain` traces to their blocks.

mod allocator;
mod code;
mod copy;
mod fields;
mod glibc;
mod implicit;
mod objects;
mod plain;
mod roots;
mod scan;
mod undone;

use crate::check::process::ranges::Ranges;
use crate::check::process::threads::Thread;
pub use code::LoadedCode;
pub use copy::AllLocks;

use crate::check::process::space::{self, Space};
use crate::check::process::thread;
use crate::check::record::{dead, symbols};
use crate::language::{accessors, synchronized};
use crate::memory::{associations, side_table};
use crate::sys::fork::ForkLock;
use arcrt_heap_graph::leaks::{self, Registration};
use arcrt_heap_graph::{Builder, Graph};
use code::Whereabouts;
use copy::Original;
use objects::Objects;
use once_cell::race::OnceBox;

/// Where the statics are that list objects without owning them.
static TABLES: OnceBox<Ranges> = OnceBox::new();

/// `tables` are the checks' own.
pub fn prepare(locks: AllLocks, tables: &[&'static dyn ForkLock]) {
    copy::learn(locks);
    let others: [&dyn ForkLock; _] = [
        &associations::TABLES,
        &side_table::SIDE_TABLES,
        &synchronized::TABLES,
        &accessors::OBJECT_LOCKS,
    ];
    let extent = |table: &&dyn ForkLock| {
        let start = std::ptr::from_ref(*table).addr();
        start..start + size_of_val(*table)
    };
    TABLES.get_or_init(|| Box::new(tables.iter().chain(&others).map(extent).collect()));
}

/// For when the checks start.
pub fn start() {
    allocator::Allocator::current();
}

pub struct Request {
    /// The calling thread.
    pub caller: Thread,
    /// Whether to read the other threads' registers, which ends an `epoll_wait` early.
    pub stops_threads: bool,
    /// Whether to name blocks and globals by their symbols, which takes reading those.
    pub by_symbol: bool,
    /// If present, nothing outside is read, and what is not understood inside is taken for a root.
    pub scope: Option<Ranges>,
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
/// The caller must hold none of the runtime's locks.
pub fn with_capture(
    request: Request,
    work: impl FnOnce(Capture) -> Vec<u8>,
) -> Result<Vec<u8>, String> {
    let Request { caller, stops_threads, by_symbol, scope } = request;
    copy::run(caller, stops_threads, |mut original| {
        original.space.scope = scope;
        work(capture(&original, by_symbol))
    })
}

/// The same for a snapshot: everything is named, ownership is settled, and no thread is disturbed.
pub fn with_graph(caller: Thread, work: impl FnOnce(Graph) -> Vec<u8>) -> Result<Vec<u8>, String> {
    let request = Request { caller, stops_threads: false, by_symbol: true, scope: None };
    with_capture(request, |Capture { mut graph, code, .. }| {
        leaks::settle(&mut graph, &code);
        work(graph)
    })
}

/// For a forked child that has forked no other: the pages that it has written, and whether it has
/// an object there with a serial from `first_own` on.
pub fn written_since_fork(first_own: u64) -> Option<(Ranges, bool)> {
    let written = Space::new(&std::fs::read(space::MAPS).ok()?).written_since_fork()?;
    let mut has_own = false;
    objects::for_each(Some(&written), |_, record| has_own |= record.serial() >= first_own);
    Some((written, has_own))
}

fn capture(original: &Original, by_symbol: bool) -> Capture<'_> {
    let (space, mut graph) = (&original.space, Builder::default());
    let name_of_block = |code| {
        let function = by_symbol.then(|| symbols::describe(code).pop()?.function).flatten();
        function.unwrap_or_else(|| format!("block at {code:#x}"))
    };
    let objects = Objects::add_to(&mut graph, original, name_of_block);
    let roots = roots::find(original, TABLES.get().unwrap_or(&Ranges::default()));
    let plain = plain::PlainMemory::chart(
        space,
        &objects.addresses,
        &roots.accounted_for,
        dead::first_words(),
    );
    let mut scanner = scan::Scanner::new(graph, space, &objects, plain);
    scanner.read_objects();
    roots.list.iter().for_each(|root| scanner.read_root(root, by_symbol));
    if space.scope.is_some() {
        scanner.root_every_mapping("memory from before the fork");
    }
    scanner.read_mappings();

    let (mut graph, on_stacks) = scanner.finish();
    implicit::add_associations(&mut graph, &objects, by_symbol);
    implicit::add_pools(&mut graph, &objects, original);
    implicit::add_uncounted(&mut graph, &objects);
    let registrations = implicit::add_registries(&mut graph, &objects, space);
    let classes = objects.class_names.keys().map(|&class| (class.to_string(), class)).collect();
    let undone = objects.into_undone_retains();
    let is_unread = |it: &&Thread| it.is_programs && it.pointer.is_some() && it.registers.is_none();
    let unread_threads = original.threads.iter().filter(is_unread).count();
    // An emulator's own threads have no known stack either, but they touch no object.
    let has_unread_stacks = thread::have_several_enrolled() && !original.layout.locates_threads;
    let threads =
        Whereabouts { on_stacks, has_unread_registers: unread_threads > 0, has_unread_stacks };
    Capture {
        graph: graph.finish(),
        code: LoadedCode::new(space, classes, threads, undone),
        registrations,
        unread_threads,
    }
}
