//! The structures in which libobjc2's lookup calls return an implementation.
//!
//! Where no method can stand for the answer, it goes in a per-thread slot that the next such
//! lookup overwrites.

use super::send::route_in_place;
use crate::class::lookup::{current_version, find};
use crate::class::method_list::{Method, MethodLayout};
use crate::object::{Class, Id, Imp, Sel};
use crate::sys::tls::{ThreadState, thread_state};
use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;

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
    slot.set(LegacySlot {
        owner: None,
        cached_for: None,
        types: signature.layout().types,
        version: 0,
        method: Some(imp),
        selector: Some(selector),
    });
    slot.as_ptr()
}

/// The method that a message would run, and the cache version that this holds for, or 0.
pub fn with_version(receiver: &mut Id, selector: Sel) -> (Option<Method>, u64) {
    let original = *receiver;
    let imp = route_in_place(receiver, selector);
    let version = current_version();
    let method = original.class().and_then(|class| find(class, selector));
    match method.filter(|method| *receiver == original && method.imp() as usize == imp as usize) {
        Some(method) => (Some(method), version),
        None => (uncacheable(selector, imp), 0),
    }
}

/// A method that belongs to no class.
fn uncacheable(selector: Sel, imp: Imp) -> Option<Method> {
    let slot = &scratch().method;
    slot.set(MaybeUninit::new(MethodLayout::new(selector, imp)));
    // SAFETY: it now holds a method, and lasts as long as the thread.
    unsafe { Method::from_address(slot.as_ptr().expose_provenance()) }
}
