//! Answering `arcrt-heap`; `arcrt_heap_graph::snapshot::request` describes the exchange.

use super::own_thread::ThreadStack;
use super::writing;
use crate::check::process::thread::Inside;
use crate::check::process::threads::Thread;
use arcrt_heap_graph::snapshot::request::{COMPLAINT, Question, Request};
use once_cell::race::OnceBox;
use std::ffi::c_void;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::ptr::{null_mut, without_provenance_mut};

/// Takes whether to describe what is held back.
type LeakSearch = fn(bool) -> Result<Vec<u8>, String>;

static LEAK_SEARCH: OnceBox<LeakSearch> = OnceBox::new();

/// Must be called before the thread that listens is started.
pub fn answer_leaks_with(search: LeakSearch) {
    LEAK_SEARCH.get_or_init(|| Box::new(search));
}

static LAST_CHECKS: OnceBox<fn()> = OnceBox::new();

/// Likewise.
pub fn answer_signals_with(last_checks: fn()) {
    LAST_CHECKS.get_or_init(|| Box::new(last_checks));
}

/// The work has a thread with descriptors of its own. So it takes no number that the program counts
/// on, and the copy keeps no connection open that the program closes meanwhile.
pub fn answer(request: Request) {
    extern "C-unwind" fn work(request: *mut c_void) -> *mut c_void {
        let _inside = Inside::enter();
        // SAFETY: the call closes descriptors only in a new table, which no other thread uses.
        unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_UNSHARE) };
        serve(Request(request.addr() as u64));
        null_mut()
    }
    if let Some((signal, last_checks)) = request.signal().zip(LAST_CHECKS.get()) {
        last_checks();
        // SAFETY: `kill` takes no pointers. Whoever could send the request could send this signal.
        unsafe { libc::kill(libc::getpid(), signal) };
        return;
    }
    let (stack, argument) = (ThreadStack::new(), without_provenance_mut(request.0 as usize));
    // SAFETY: `work` gets the argument that it expects, and has ended before its stack is dropped.
    unsafe {
        match stack.as_ref().and_then(|stack| stack.spawn(work, argument)) {
            Some(thread) => _ = libc::pthread_join(thread, null_mut()),
            None => serve(request),
        }
    }
}

fn serve(request: Request) {
    let Ok(mut tool) = request.socket().and_then(|it| UnixStream::connect_addr(&it)) else {
        return;
    };
    let result = match may_be_read_by(&tool) {
        true => reply(request, &tool),
        false => {
            Err("only root may read its memory, or its own user if it has not changed users".into())
        }
    };
    if let Err(reason) = result {
        let _ = tool.write_all(&[&[COMPLAINT], reason.as_bytes()].concat());
    }
}

fn reply(request: Request, mut tool: &UnixStream) -> Result<(), String> {
    let unknown = "its runtime is older than this arcrt-heap";
    match request.question().ok_or(unknown)? {
        it @ (Question::Snapshot | Question::SnapshotWithContents) => {
            writing::write(Thread::of_the_runtime(), it == Question::SnapshotWithContents, tool)
        }
        it @ (Question::Leaks | Question::LeaksAndHeldBack) => {
            let answer = LEAK_SEARCH.get().ok_or(unknown)?(it == Question::LeaksAndHeldBack)?;
            tool.write_all(&answer).map_err(|error| error.to_string())
        }
    }
}

/// The rule for a debugger, which is stricter than the kernel's rule for a signal.
fn may_be_read_by(tool: &UnixStream) -> bool {
    // SAFETY: neither call takes a pointer.
    let (own, is_dumpable) = unsafe { (libc::geteuid(), libc::prctl(libc::PR_GET_DUMPABLE) == 1) };
    arcrt_listener::peer_user(tool).is_some_and(|user| user == 0 || user == own && is_dumpable)
}
