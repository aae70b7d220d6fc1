//! The selectors that the runtime itself sends or looks for. They have the first indexes, so their
//! keys are constants.

use crate::object::{Sel, SelectorKey, SelectorLayout};
use std::ffi::CStr;
use std::sync::atomic::AtomicUsize;

macro_rules! known {
    ($($constant:ident $name:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($constant),* }

        pub(super) const NAMES: &[&CStr] = &[$($name),*];

        pub(super) static ENTRIES: [SelectorLayout; NAMES.len()] = [$(SelectorLayout {
            key: AtomicUsize::new(SelectorKey::new(Index::$constant as u32).bits()),
            types: std::ptr::null(),
        }),*];

        $(pub const $constant: Sel = Sel::new(&ENTRIES[Index::$constant as usize]);)*
    };
}

known! {
    DEALLOC c"dealloc"
    RETAIN c"retain"
    RELEASE c"release"
    AUTORELEASE c"autorelease"
    RETAIN_COUNT c"retainCount"
    TRY_RETAIN c"_tryRetain"
    IS_DEALLOCATING c"_isDeallocating"
    ALLOWS_WEAK_REFERENCE c"allowsWeakReference"
    RETAIN_WEAK_REFERENCE c"retainWeakReference"
    ARC_COMPLIANT c"_ARCCompliantRetainRelease"
    SET_WEAKLY_REFERENCED c"_setWeaklyReferenced"
    NOTE_ASSOCIATED_OBJECTS c"_noteAssociatedObjects"
    INITIATE_DEALLOC c"_objc_initiateDealloc"
    ALLOC c"alloc"
    ALLOC_WITH_ZONE c"allocWithZone:"
    TRIVIAL_ALLOC c"_TrivialAllocInit"
    INIT c"init"
    NEW c"new"
    SELF c"self"
    CLASS c"class"
    IS_KIND_OF_CLASS c"isKindOfClass:"
    RESPONDS_TO_SELECTOR c"respondsToSelector:"
    COPY c"copy"
    COPY_WITH_ZONE c"copyWithZone:"
    MUTABLE_COPY_WITH_ZONE c"mutableCopyWithZone:"
    COUNT_BY_ENUMERATING c"countByEnumeratingWithState:objects:count:"
    CXX_CONSTRUCT c".cxx_construct"
    CXX_DESTRUCT c".cxx_destruct"
    LOAD c"load"
    INITIALIZE c"initialize"
    RESOLVE_INSTANCE_METHOD c"resolveInstanceMethod:"
    RESOLVE_CLASS_METHOD c"resolveClassMethod:"
    FORWARDING_TARGET c"forwardingTargetForSelector:"
    DOES_NOT_RECOGNIZE c"doesNotRecognizeSelector:"
    EXCEPTION_WITH_FOREIGN_EXCEPTION c"exceptionWithForeignException:"
    RETHROW c"rethrow"
    DESCRIPTION c"description"
    UTF8_STRING c"UTF8String"
}

/// A set of known selectors, taken by name. It ignores any other that is put in.
#[derive(Clone, Copy, Default)]
pub struct Set(u64);

const _: () = assert!(NAMES.len() <= u64::BITS as usize);

impl Set {
    pub fn of(selectors: impl IntoIterator<Item = Sel>) -> Self {
        let indexes = selectors.into_iter().map(|selector| super::key(selector).index());
        Self(indexes.filter(|&index| index < NAMES.len()).fold(0, |set, index| set | 1 << index))
    }

    pub fn contains(self, selector: Sel) -> bool {
        self.has_any([selector])
    }

    pub fn has_any(self, selectors: impl IntoIterator<Item = Sel>) -> bool {
        self.0 & Self::of(selectors).0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}
