//! Which compiler's binary interface the process uses. It has one, settled by its first image.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Relaxed: it is set before the first class of that ABI is published under the class lock.
static IS_GCC: AtomicBool = AtomicBool::new(false);

/// Whether calls behave as GCC's runtime has them, where that differs.
#[inline(always)]
pub fn is_gcc() -> bool {
    let is_gcc = IS_GCC.load(Relaxed);
    if is_gcc {
        std::hint::cold_path();
    }
    is_gcc
}

pub fn switch_to_gcc() {
    IS_GCC.store(true, Relaxed);
}
