//! The pools' reports of misuse and growth.

use super::debugging::Debugging;
use super::page::Page;
use super::stack::PoolStack;
use crate::object::{Id, Object};
use crate::sys::options::Variable;
use crate::sys::report::{breakpoint_body, halt, report};
use crate::sys::thread;
use std::ffi::c_void;

/// Called after the report of an autorelease with no pool, for a debugger to break on.
#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C" fn objc_autoreleaseNoPool(object: Id) {
    breakpoint_body!("objc_autoreleaseNoPool", object);
}

/// Called after the report of an invalid pool token, for a debugger to break on.
#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C" fn objc_autoreleasePoolInvalid(token: *const c_void) {
    breakpoint_body!("objc_autoreleasePoolInvalid", token);
}

/// Reports an autorelease with no pool, if that was asked for. The object is then leaked.
pub(super) fn leaks_without_pool(object: Object) -> bool {
    let is_reported = Debugging::current().contains(Debugging::MISSING_POOLS);
    if is_reported {
        report!(
            "{object} leaks: thread {:#x} has no pool for its autorelease. Put @autoreleasepool \
             around that work; a breakpoint on objc_autoreleaseNoPool shows where",
            thread::handle()
        );
        objc_autoreleaseNoPool(object.id());
        Variable::DebugMissingPools.halt_if_fatal();
    }
    is_reported
}

#[cold]
pub(super) fn invalid_token(token: usize) -> ! {
    report!(
        "cannot pop {:#x}: the token is invalid, as no open autorelease pool of thread {:#x} has \
         it. Its pool was probably popped already, alone or with an outer one, or is another \
         thread's. OBJC_DEBUG_POOL_ALLOCATION=YES catches this sooner, and a breakpoint on \
         objc_autoreleasePoolInvalid shows where",
        token,
        thread::handle()
    );
    objc_autoreleasePoolInvalid(std::ptr::without_provenance(token));
    halt()
}

/// At a pop, reports a stack that is clearly deeper than it has been at any earlier one.
#[cold]
pub(super) fn report_high_water(stack: &PoolStack) {
    const WORTH_REPORTING: u32 = 256;
    let Some(hot) = stack.hot.get() else { return };
    let mark = depth_in_words(hot);
    if mark.saturating_sub(hot.high_water()) > WORTH_REPORTING {
        hot.with_parents().chain(hot.child()).for_each(|page| page.set_high_water(mark));
        print_mark(mark);
    }
}

/// After an autorelease, reports each doubling of a large stack, since a pop may never come.
#[cold]
pub(super) fn report_growth(stack: &PoolStack) {
    const FEWEST_PAGES: usize = 16;
    if let Some(hot) = stack.hot.get()
        && hot.used() == 1
        && hot.depth() >= FEWEST_PAGES
        && hot.depth().is_power_of_two()
        && depth_in_words(hot) > hot.high_water()
    {
        print_mark(depth_in_words(hot));
    }
}

/// Apple's measure, which debuggers read: it counts each earlier page's header too.
fn depth_in_words(hot: Page) -> u32 {
    const WORDS_PER_PAGE: usize = 512;
    u32::try_from(hot.depth() * WORDS_PER_PAGE + hot.used()).unwrap_or(u32::MAX)
}

fn print_mark(mark: u32) {
    report!(
        "the pools of thread {:#x} have grown to {mark} slots, their high-water mark, here:",
        thread::handle()
    );
    let mut frames = [std::ptr::null_mut(); 64];
    // SAFETY: `backtrace` fills at most the length that it is given, and says how much.
    unsafe {
        let depth = libc::backtrace(frames.as_mut_ptr(), frames.len() as _);
        libc::backtrace_symbols_fd(frames.as_ptr(), depth, libc::STDERR_FILENO);
    }
}
