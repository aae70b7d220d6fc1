//! Reading the heap in a copy of the process, where no thread can change it and nothing that goes
//! wrong can harm the program.

use crate::check::process::clone::{self, Shared};
use crate::check::process::space::{MAPS, Space};
use crate::check::process::stop;
use crate::check::process::threads::{self, Layout, Thread};
use crate::check::record::records;
use crate::sys::{image, sanitizer};
use corosensei::stack::{DefaultStack, Stack};
use once_cell::race::OnceBox;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;

/// For the kernel's list of mappings, and then for the answer.
const MAILBOX_SIZE: usize = 32 << 20;
const STACK_SIZE: usize = 1 << 20;
const HEADER: usize = size_of::<usize>();

/// How to take, and to give up, every lock of the runtime.
pub struct AllLocks {
    pub take: extern "C" fn(),
    pub release: extern "C" fn(),
}

static ALL_LOCKS: OnceBox<AllLocks> = OnceBox::new();

pub fn learn(locks: AllLocks) {
    ALL_LOCKS.get_or_init(|| Box::new(locks));
}

/// What the copy knows of the process that it was made from.
pub struct Original {
    pub id: libc::pid_t,
    pub space: Space,
    pub threads: Vec<Thread>,
    pub layout: Layout,
    /// What was mapped only to make the copy.
    pub own_memory: Vec<Range<usize>>,
}

/// Returns what `work` does. The caller must hold none of the runtime's locks. The other threads
/// wait only while the copy is made, and are not interrupted unless it `stops_threads`.
pub fn run(
    caller: Thread,
    stops_threads: bool,
    work: impl FnOnce(Original) -> Vec<u8>,
) -> Result<Vec<u8>, String> {
    let locks = ALL_LOCKS.get().ok_or("the checks have not started")?;
    let failed = |what: &'static str| move |error: io::Error| format!("{what}: {error}");
    // SAFETY: the copy writes, and we read once it has ended.
    let mut mailbox =
        unsafe { Shared::<u8>::new(MAILBOX_SIZE) }.map_err(failed("cannot map memory"))?;
    let stack = DefaultStack::new(STACK_SIZE).map_err(failed("cannot map memory"))?;
    let own_memory = [mailbox.range(), stack.limit().get()..stack.base().get()];
    let (id, layout) = (std::process::id() as libc::pid_t, Layout::read());
    // A minute, and ten times what the objects should take.
    let patience = 60 + (records::next_serial() / 30_000).min(3600) as u32;

    (locks.take)();
    let mut threads = threads::others();
    threads.push(caller);
    let (header, body) = mailbox.items().split_at_mut(HEADER);
    // Nothing may be freed while the threads are stopped, so only the copy takes these.
    let mut task = Some((stack, layout, work));
    let mut make_copy = || {
        let stopped = stops_threads.then(|| stop::stop(&mut threads)).flatten();
        clone::spawn(patience, || {
            let Some((stack, layout, work)) = task.take() else { return };
            (locks.release)();
            corosensei::on_stack(stack, || {
                // First of all, so that the list does not show what the copy itself maps.
                let answer = read_maps(body).map_err(failed("cannot read /proc")).map(|space| {
                    let tracers = stopped.iter().flat_map(|stopped| stopped.own_memory());
                    let own_memory = own_memory.iter().cloned().chain(tracers).collect();
                    work(Original { id, space, threads: threads.clone(), layout, own_memory })
                });
                post(answer, header, body);
            })
        })
    };
    // The copy takes the dynamic linker's lock too, so no other thread may be holding it. But
    // ThreadSanitizer's copy has a thread id of its own, and would not be the lock's owner.
    let mut copy = None;
    match sanitizer::is_present() {
        true => copy = Some(make_copy()),
        false => image::for_each(|_| _ = copy.get_or_insert_with(&mut make_copy)),
    }
    (locks.release)();

    let signal = copy.ok_or("no image is loaded")?.map_err(failed("cannot fork"))?.wait();
    let (header, body) = mailbox.items().split_first_chunk::<HEADER>().ok_or("no answer")?;
    match (isize::from_ne_bytes(*header), signal) {
        (0, Some(libc::SIGALRM)) => Err(format!("it took more than {patience} seconds")),
        (0, Some(signal)) => Err(format!("the copy of the process was ended by signal {signal}")),
        (0, None) => Err("the copy of the process ended early".into()),
        (length @ 1.., _) => Ok(body[..length as usize - 1].to_vec()),
        (length, _) => Err(String::from_utf8_lossy(&body[..length.unsigned_abs()]).into()),
    }
}

fn read_maps(buffer: &mut [u8]) -> io::Result<Space> {
    let (mut maps, mut length) = (File::open(MAPS)?, 0);
    while let more @ 1.. = maps.read(&mut buffer[length..])? {
        length += more;
    }
    drop(maps);
    Ok(Space::new(&buffer[..length]))
}

/// The header is 1 more than the length of an answer, or minus that of an error.
fn post(answer: Result<Vec<u8>, String>, header: &mut [u8], body: &mut [u8]) {
    let answer = answer.and_then(|bytes| match bytes.len() <= body.len() {
        true => Ok(bytes),
        false => Err(format!("its result is larger than {} MiB", MAILBOX_SIZE >> 20)),
    });
    let (bytes, length) = match &answer {
        Ok(bytes) => (&bytes[..], bytes.len() as isize + 1),
        Err(error) => (error.as_bytes(), -(error.len() as isize)),
    };
    body[..bytes.len()].copy_from_slice(bytes);
    header.copy_from_slice(&length.to_ne_bytes());
}
