//! Reading the heap in a copy of the process, where no thread can change it and nothing that goes
//! wrong can harm the program.

use crate::check::process::clone::{self, Shared};
use crate::check::process::mappings::Saved;
use crate::check::process::space::{self, Space};
use crate::check::process::stop;
use crate::check::process::thread::Inside;
use crate::check::process::threads::{self, Thread};
use crate::check::record::records;
use corosensei::stack::DefaultStack;
use once_cell::race::OnceBox;
use std::hash::RandomState;
use std::io;
use std::time::{Duration, Instant};

/// For the answer, unless that turns out to be longer. A program that has called `mlockall` pays
/// for all of it.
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
}

/// Returns what `work` does. The caller must hold none of the runtime's locks. The other threads
/// wait only while the copy is made, and are not interrupted unless it `stops_threads`.
pub fn run(
    caller: Thread,
    stops_threads: bool,
    work: impl Fn(Original) -> Vec<u8>,
) -> Result<Vec<u8>, String> {
    let mut room = MAILBOX_SIZE;
    loop {
        match attempt(caller, stops_threads, room, &work)? {
            Reply::Answer(answer) => return Ok(answer),
            Reply::TooLong(length) => room = 2 * length,
        }
    }
}

enum Reply {
    Answer(Vec<u8>),
    TooLong(usize),
}

fn attempt(
    caller: Thread,
    stops_threads: bool,
    room: usize,
    work: impl FnOnce(Original) -> Vec<u8>,
) -> Result<Reply, String> {
    let _inside = Inside::enter();
    let locks = ALL_LOCKS.get().ok_or("the checks have not started")?;
    let failed = |what: &'static str| move |error: io::Error| format!("{what}: {error}");
    // SAFETY: the copy writes, and we read once it has ended.
    let mut mailbox = unsafe { Shared::<u8>::new(room) }.map_err(failed("cannot map memory"))?;
    let stack = DefaultStack::new(STACK_SIZE).map_err(failed("cannot map memory"))?;
    let (id, has_swapped) =
        (std::process::id() as libc::pid_t, space::status("VmSwap:") != Some(0));
    // A minute, and ten times what the objects should take.
    let patience = Duration::from_secs(60 + (records::next_serial() / 30_000).min(3600));
    // A thread's first hash table calls `getrandom`, and its first use of Rust's thread-local variables
    // since a `dlopen` may call `malloc`. Both take locks, so they must not be left to the copy.
    std::hint::black_box(RandomState::new());

    (locks.take)();
    let mut threads = threads::others();
    threads.push(caller);
    let (header, body) = mailbox.items().split_at_mut(HEADER);
    let stopped = if stops_threads { stop::stop(&mut threads) } else { None };
    // One that is past its routine and cannot be stopped is gone, or as good as that.
    threads.retain(|thread| !thread.is_ending || thread.registers.is_some());
    let saved = Saved::now();
    let start = Instant::now();
    let copy = clone::spawn(patience, || {
        // SAFETY: this is the copy, and it never drops `saved`.
        let space = unsafe {
            saved.put_back();
            Space::of_this_copy(has_swapped)
        };
        (locks.release)();
        corosensei::on_stack(stack, || post(work(Original { id, space, threads }), header, body));
    });
    drop((stopped, saved));
    (locks.release)();

    let signal = copy.map_err(failed("cannot fork"))?.wait();
    let (header, body) = mailbox.items().split_first_chunk::<HEADER>().ok_or("no answer")?;
    match (usize::from_ne_bytes(*header), signal) {
        (0, Some(libc::SIGKILL)) if start.elapsed() >= patience => {
            Err(format!("it took more than {} seconds", patience.as_secs()))
        }
        (0, Some(signal)) => Err(format!("the copy of the process was ended by signal {signal}")),
        (0, None) => Err("the copy of the process ended early".into()),
        (header, _) => Ok(match body.get(..header - 1) {
            Some(answer) => Reply::Answer(answer.to_vec()),
            None => Reply::TooLong(header - 1),
        }),
    }
}

/// The header is 1 more than the length of the answer, whether or not that fits.
fn post(answer: Vec<u8>, header: &mut [u8], body: &mut [u8]) {
    if let Some(room) = body.get_mut(..answer.len()) {
        room.copy_from_slice(&answer);
    }
    header.copy_from_slice(&(answer.len() + 1).to_ne_bytes());
}
