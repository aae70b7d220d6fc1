//! Selectors and method implementations, as the compiler passes them.

use std::ffi::c_char;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;

/// A method's code. It is cast to its real signature before a call.
pub type Imp = unsafe extern "C-unwind" fn();

/// One entry of an image's `__objc_selectors` section.
#[repr(C)]
pub struct SelectorLayout {
    /// The name as compiled. Registration replaces it with the key that method caches use.
    pub key: AtomicUsize,
    pub types: *const c_char,
}

// SAFETY: `types` points to a constant string.
unsafe impl Sync for SelectorLayout {}

/// The address of a selector entry that lives as long as the process. Each image has entries of
/// its own, so equal selectors may have different addresses.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Sel(NonNull<SelectorLayout>);

// SAFETY: it is a shared reference to a `Sync` value.
unsafe impl Send for Sel {}
// SAFETY: as above.
unsafe impl Sync for Sel {}

impl Sel {
    pub const fn new(layout: &'static SelectorLayout) -> Self {
        Self(NonNull::from_ref(layout))
    }

    #[inline(always)]
    pub fn layout(self) -> &'static SelectorLayout {
        // SAFETY: the type promises an entry that is never freed.
        unsafe { self.0.as_ref() }
    }
}
