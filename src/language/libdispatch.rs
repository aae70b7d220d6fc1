//! Pools for the work items of libdispatch (Grand Central Dispatch), which has two variables for
//! the functions that push and pop one.
//!
//! They are set at start-up and whenever Objective-C is loaded. A `dlopen` of libdispatch alone
//! tells the runtime nothing, so each thread also looks before its first autorelease.

use super::exceptions::unwinder;
use crate::memory::pool::{self, Token, workers};
use crate::sys::image::{self, Image, Newcomers};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

const BEGIN: &str = "_dispatch_begin_NSAutoReleasePool";
const END: &str = "_dispatch_end_NSAutoReleasePool";

/// Relaxed: it is set while the process has one thread.
static IS_CHILD: AtomicBool = AtomicBool::new(false);

pub fn after_fork_in_child() {
    IS_CHILD.store(true, Relaxed);
}

/// It may wait for another thread's `dlopen`.
pub fn hook_new_images() {
    static IMAGES: Newcomers = Newcomers::new();
    workers::recognise_with(hook_for_this_thread);
    IMAGES.for_each(|image| _ = hook(image));
}

/// It does not wait for a `dlopen`, whose constructors may be waiting for this thread's work.
fn hook_for_this_thread() -> bool {
    let mut is_hooked = false;
    // Asking keeps the unwinder off other programs' stacks. But a child may never get the linker's lock.
    if blocks_signals() && (IS_CHILD.load(Relaxed) || image::first_definition(BEGIN).is_some()) {
        // An image that has called us is relocated.
        unwinder::walk_stack(&mut |frame| {
            is_hooked =
                image::with_containing(frame.function_start(), |it| Some(hook(it))) == Some(true);
            !is_hooked
        });
    }
    is_hooked
}

/// libdispatch's threads block nearly every signal. Asking spares others the dynamic linker's lock.
fn blocks_signals() -> bool {
    let mut blocked = MaybeUninit::zeroed();
    // SAFETY: with no new set, the first call only fills in the current one.
    unsafe {
        libc::pthread_sigmask(libc::SIG_BLOCK, null(), blocked.as_mut_ptr());
        libc::sigismember(blocked.as_ptr(), libc::SIGURG) == 1
    }
}

/// Sets a relocated image's hooks, unless the program has set either. Says whether they are ours.
fn hook(image: &Image) -> bool {
    let variable = |name| {
        let address = with_exposed_provenance_mut(image.variable(name)?);
        // SAFETY: libdispatch declares both as function pointers, and the image stays mapped here.
        Some(unsafe { AtomicPtr::<c_void>::from_ptr(address) })
    };
    let Some(begin) = variable(BEGIN) else { return false };
    let Some(end) = variable(END) else { return false };
    // Relaxed throughout: the values point to code, and publish no data.
    let claim = |hook: &AtomicPtr<c_void>, ours| {
        let before = hook.compare_exchange(null_mut(), ours, Relaxed, Relaxed);
        before.is_ok() || before == Err(ours)
    };
    let [push, pop] = [push as *mut c_void, pop as *mut c_void];
    // The end first, so that no pool is pushed and never popped.
    [null_mut(), push].contains(&begin.load(Relaxed)) && claim(end, pop) && claim(begin, push)
}

extern "C-unwind" fn push() -> *mut c_void {
    // Or it would be merged with an export, which another copy of the runtime may define, unlike `pop`.
    std::hint::black_box(pool::push().as_pointer())
}

/// The token is null for work that began before the hooks were set.
extern "C-unwind" fn pop(token: *mut c_void) {
    if token.is_null() {
        pool::end_work_without_pool()
    } else {
        pool::pop(Token::from_pointer(token))
    }
}
