//! Selectors and method implementations, as the compiler passes them.

use std::ffi::{CStr, c_char};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Acquire};

/// A method's code. It is cast to its real signature before a call.
pub type Imp = unsafe extern "C-unwind" fn();

/// What a registered selector holds in place of its name, and what method caches look for.
///
/// | Bits  | |
/// |-------|-|
/// | 0     | clear, which tells a key from a packed isa |
/// | 1-3   | the *variant*, which tells apart the signatures that share a name |
/// | 4-31  | a hash of the index, so that masking the key gives a bucket's byte offset |
/// | 32-62 | the name's index |
/// | 63    | set, which tells a key from an address |
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SelectorKey(usize);

impl SelectorKey {
    pub const MAX_INDEX: u32 = i32::MAX as u32;
    /// Every signature after the first seven shares this variant.
    pub const LAST_VARIANT: usize = 7;
    const VARIANT_MASK: usize = Self::LAST_VARIANT << 1;
    const REGISTERED: usize = 1 << 63;

    pub const fn new(index: u32) -> Self {
        // Fibonacci hashing spreads a run of indexes evenly over its top bits. Caches take the
        // bottom ones.
        let hash = index.wrapping_mul(0x9e37_79b9).reverse_bits() << 4;
        Self(Self::REGISTERED | (index as usize) << 32 | hash as usize)
    }

    /// Whether a selector's first word is a key, and no longer its name.
    #[inline(always)]
    pub const fn is_one(word: usize) -> bool {
        word & Self::REGISTERED != 0
    }

    #[inline(always)]
    pub const fn bits(self) -> usize {
        self.0
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 & !Self::REGISTERED) >> 32
    }

    #[inline(always)]
    pub fn variant(self) -> usize {
        (self.0 & Self::VARIANT_MASK) >> 1
    }

    pub fn with_variant(self, variant: usize) -> Self {
        Self(self.name_only().0 | variant.min(Self::LAST_VARIANT) << 1)
    }

    /// The same for every selector of one name.
    #[inline(always)]
    pub fn name_only(self) -> Self {
        Self(self.0 & !Self::VARIANT_MASK)
    }
}

/// One entry of an image's `__objc_selectors` section.
#[repr(C)]
pub struct SelectorLayout {
    /// The name as compiled. Registration replaces it with a [`SelectorKey`].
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

    pub fn address(self) -> usize {
        self.0.addr().get()
    }

    #[inline(always)]
    pub fn layout(self) -> &'static SelectorLayout {
        // SAFETY: the type promises an entry that is never freed.
        unsafe { self.0.as_ref() }
    }

    /// The first word, key or not. One that is not a key matches nothing in a cache.
    #[inline(always)]
    pub fn word(self) -> usize {
        // Acquire: pairs with the store that registers the selector, and publishes its name.
        self.layout().key.load(Acquire)
    }

    #[inline(always)]
    pub fn key_if_registered(self) -> Option<SelectorKey> {
        let word = self.word();
        SelectorKey::is_one(word).then_some(SelectorKey(word))
    }

    #[inline(always)]
    pub fn is_typed(self) -> bool {
        !self.layout().types.is_null()
    }

    pub fn types(self) -> Option<&'static CStr> {
        // SAFETY: a selector's types are a terminated string that lives as long as it does.
        self.is_typed().then(|| unsafe { CStr::from_ptr(self.layout().types) })
    }
}
