//! Tells checking tools what they cannot see for themselves: above all ThreadSanitizer, when the
//! program was built with it, about the orderings inside this library, which is not instrumented.

use std::arch::asm;
use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

// Relaxed throughout: these are set once at start-up, and point at code that is already mapped.
static ACQUIRE: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
static RELEASE: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

/// `find` gives the address of a function that the process defines.
pub fn detect(find: impl Fn(&str) -> Option<usize>) {
    if let Some(acquire) = find("__tsan_acquire")
        && let Some(release) = find("__tsan_release")
    {
        ACQUIRE.store(std::ptr::with_exposed_provenance_mut(acquire), Relaxed);
        RELEASE.store(std::ptr::with_exposed_provenance_mut(release), Relaxed);
    }
}

#[inline(always)]
pub fn is_present() -> bool {
    !ACQUIRE.load(Relaxed).is_null()
}

/// What follows happens after every earlier `release` of `address`.
#[inline(always)]
pub fn acquire(address: usize) {
    annotate(&ACQUIRE, address);
}

#[inline(always)]
pub fn release(address: usize) {
    annotate(&RELEASE, address);
}

#[inline(always)]
fn annotate(function: &AtomicPtr<c_void>, address: usize) {
    #[cold]
    #[inline(never)]
    extern "C" fn call(address: usize, function: *mut c_void) {
        // SAFETY: both functions are `void (void *)`, and use the address only as a key.
        unsafe { std::mem::transmute::<*mut c_void, extern "C" fn(usize)>(function)(address) }
    }
    let function = function.load(Relaxed);
    if !function.is_null() {
        call(address, function);
    }
}

/// Reads a word that may belong to anyone, in a way that sanitizers do not see.
///
/// # Safety
/// The word must be mapped and readable. It need not be aligned.
#[inline(always)]
pub unsafe fn peek(address: usize) -> usize {
    let word;
    // SAFETY: the caller's promise.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, [{}]", out(reg) word, in(reg) address, options(readonly, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("ldr {}, [{}]", out(reg) word, in(reg) address, options(readonly, nostack, preserves_flags));
    }
    word
}

/// Tells valgrind that the word at `address` is read on purpose, though it may never have been
/// written.
#[inline(always)]
pub fn allow_uninitialised_word(address: usize) {
    const MAKE_MEM_DEFINED_IF_ADDRESSABLE: usize = 0x4d43_000b;
    super::arch::ask_valgrind(&[MAKE_MEM_DEFINED_IF_ADDRESSABLE, address, 8, 0, 0, 0]);
}

/// Runs `probe`, which may touch any address on purpose, with valgrind's reports off on this thread.
pub fn hidden_from_valgrind<T>(probe: impl FnOnce() -> T) -> T {
    const CHANGE_ERR_DISABLEMENT: usize = 0x1801;
    let change = |by: isize| {
        super::arch::ask_valgrind(&[CHANGE_ERR_DISABLEMENT, by.cast_unsigned(), 0, 0, 0, 0]);
    };
    change(1);
    let result = probe();
    change(-1);
    result
}
