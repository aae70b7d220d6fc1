//! The delegate of `NSApp`, which is meant to live as long as the process. GNUstep frees the
//! application just before it exits, and with it the only pointer to the delegate.

use super::records;
use crate::class::ivars;
use crate::object::Object;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

// Relaxed, all three: there is one application, and its own count orders its birth and its death.
static APPLICATION: AtomicUsize = AtomicUsize::new(0);
static DELEGATE_OFFSET: AtomicUsize = AtomicUsize::new(0);
static DELEGATE_SERIAL: AtomicU64 = AtomicU64::new(u64::MAX);

#[inline(always)]
pub fn note_birth(object: Object, size: usize) {
    /// An application is larger, and most objects are not.
    const LEAST_SIZE: usize = 128;
    if size >= LEAST_SIZE
        && let Some(class) = object.class().ancestry().find(|it| it.name() == c"NSApplication")
        && let Some(ivar) = ivars::own(class).find(|it| it.name() == c"_delegate")
    {
        DELEGATE_OFFSET.store(ivar.offset(), Relaxed);
        APPLICATION.store(object.address(), Relaxed);
    }
}

/// # Safety
/// The object's memory must not have been freed yet.
#[inline(always)]
pub unsafe fn note_death(object: Object) {
    if object.address() == APPLICATION.load(Relaxed) {
        APPLICATION.store(0, Relaxed);
        // SAFETY: the caller's promise, and the offset is that of one of its ivars.
        let delegate = unsafe { object.memory().add(DELEGATE_OFFSET.load(Relaxed)).cast().read() };
        let serial = records::at(delegate, |_, record| record.serial());
        DELEGATE_SERIAL.store(serial.unwrap_or(u64::MAX), Relaxed);
    }
}

/// Whether the object with this serial was the delegate when the application died.
pub fn was_delegate(serial: u64) -> bool {
    serial == DELEGATE_SERIAL.load(Relaxed)
}
