//! The structures in which libobjc2's lookup calls return an implementation.
//!
//! Where no method can stand for the answer, it goes in a per-thread slot that the next such
//! lookup overwrites. The slots of compiled sends last, since a signal handler may send too.

use crate::class::cache::memory;
use crate::class::method_list::{Method, MethodLayout};
use crate::object::{Class, Imp, Sel};
use crate::sys::table::WordHasher;
use crate::sys::tls::{ThreadState, thread_state};
use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::hash::Hasher;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

/// `struct objc_slot`.
#[repr(C)]
pub struct LegacySlot {
    owner: Option<Class>,
    cached_for: Option<Class>,
    types: *const c_char,
    /// Zero, which forbids caching the slot.
    version: c_int,
    pub method: Option<Imp>,
    selector: Option<Sel>,
}

// Compiled code reads the implementation from here.
const _: () = assert!(std::mem::offset_of!(LegacySlot, method) == 32);

impl LegacySlot {
    #[inline(always)]
    fn new(selector: Sel, signature: Sel, imp: Imp) -> Self {
        Self {
            owner: None,
            cached_for: None,
            types: signature.layout().types,
            version: 0,
            method: Some(imp),
            selector: Some(selector),
        }
    }
}

struct Scratch {
    legacy: Cell<LegacySlot>,
    method: Cell<MaybeUninit<MethodLayout>>,
}

// SAFETY: zero is valid for every field of both, and `Cell` is not `Sync`.
unsafe impl ThreadState for Scratch {}

thread_state!(fn scratch() -> Scratch = "arcrt_slots");

/// A slot for `selector` that has the types of `signature`.
#[inline(always)]
pub fn legacy(selector: Sel, signature: Sel, imp: Imp) -> *mut LegacySlot {
    let slot = &scratch().legacy;
    slot.set(LegacySlot::new(selector, signature, imp));
    slot.as_ptr()
}

/// A slot in a chain of [`LASTING`]. It never changes once it is there.
#[repr(C)]
struct Lasting {
    slot: LegacySlot,
    next: *mut Lasting,
}

/// A hash table of slots by selector and code, which only grows and takes no lock.
static LASTING: [AtomicPtr<Lasting>; 1 << 13] = [const { AtomicPtr::new(null_mut()) }; _];

/// A slot that no later lookup overwrites, unless memory has run out. Compiled code reads it just
/// after the lookup returns, and a signal may come in between.
#[inline(always)]
pub fn lasting(selector: Sel, imp: Imp) -> *mut LegacySlot {
    let mut hasher = WordHasher::default();
    hasher.write_usize(selector.address() ^ (imp as usize).rotate_left(32));
    let chain = &LASTING[hasher.finish() as usize % LASTING.len()];
    // Acquire: pairs with `add_lasting`, and covers the links that follow.
    let mut next = chain.load(Acquire);
    // SAFETY: a link is null, or leads to a slot that is never freed.
    while let Some(Lasting { slot, next: after }) = unsafe { next.as_ref() } {
        if slot.selector.map(Sel::address) == Some(selector.address())
            && slot.method.map(|code| code as usize) == Some(imp as usize)
        {
            return next.cast();
        }
        next = *after;
    }
    add_lasting(chain, selector, imp)
}

/// Two threads may add the same slot, which does no harm.
#[cold]
#[inline(never)]
fn add_lasting(chain: &AtomicPtr<Lasting>, selector: Sel, imp: Imp) -> *mut LegacySlot {
    let Some(block) = memory::permanent(size_of::<Lasting>()) else {
        return legacy(selector, selector, imp);
    };
    let new = block.cast::<Lasting>().as_ptr();
    // Release: pairs with `lasting`. Acquire: the same, for the slots that follow this one.
    let _ = chain.fetch_update(Release, Acquire, |next| {
        // SAFETY: the block has room for it, and is ours until the exchange succeeds.
        unsafe { new.write(Lasting { slot: LegacySlot::new(selector, selector, imp), next }) };
        Some(new)
    });
    new.cast()
}

/// A method that belongs to no class.
#[cold]
#[inline(never)]
pub(super) fn uncacheable(selector: Sel, imp: Imp) -> Option<Method> {
    let slot = &scratch().method;
    slot.set(MaybeUninit::new(MethodLayout::new(selector, imp)));
    // SAFETY: it now holds a method, and lasts as long as the thread.
    unsafe { Method::from_address(slot.as_ptr().expose_provenance()) }
}
