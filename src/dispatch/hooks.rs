//! The variables through which a program takes part in dispatch.
//!
//! Each starts out as a function that declines, so that a new hook can call the one before it.
#![allow(non_upper_case_globals)]

use super::refusal;
use super::slots::{self, LegacySlot};
use crate::class::method_list::Method;
use crate::object::{Class, Id, Imp, Sel};
use std::cell::UnsafeCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

/// An exported variable that holds null or a function of type `F`, which the program assigns.
#[repr(transparent)]
pub struct Hook<F>(UnsafeCell<Option<F>>);

// SAFETY: the runtime only ever touches it atomically.
unsafe impl<F> Sync for Hook<F> {}

impl<F: Copy> Hook<F> {
    pub const fn new(function: Option<F>) -> Self {
        assert!(size_of::<Option<F>>() == size_of::<usize>());
        Self(UnsafeCell::new(function))
    }

    fn address(&self) -> usize {
        // Acquire: pairs with whatever ordering the program gave its store.
        // SAFETY: `new` checked that the cell is one word.
        unsafe { AtomicUsize::from_ptr(self.0.get().cast()) }.load(Acquire)
    }

    pub fn get(&self) -> Option<F> {
        // SAFETY: the word is null or an `F`.
        unsafe { std::mem::transmute_copy(&self.address()) }
    }

    /// Returns the previous function.
    pub fn replace(&self, function: Option<F>) -> Option<F> {
        // AcqRel: pairs with `address` and with itself.
        // SAFETY: `new` checked that the cell, like the value, is one word: null or an `F`.
        unsafe {
            let word = AtomicUsize::from_ptr(self.0.get().cast());
            std::mem::transmute_copy(&word.swap(std::mem::transmute_copy(&function), AcqRel))
        }
    }

    /// Installs `function`, once `note_previous` has been shown the one that it replaces.
    pub fn chain(&self, function: F, mut note_previous: impl FnMut(Option<F>)) {
        // AcqRel and Acquire: pair with `address` and with themselves.
        // SAFETY: as in `replace`.
        unsafe {
            let _ =
                AtomicUsize::from_ptr(self.0.get().cast()).fetch_update(AcqRel, Acquire, |old| {
                    note_previous(std::mem::transmute_copy(&old));
                    Some(std::mem::transmute_copy(&Some(function)))
                });
        }
    }

    /// The function, unless it is still the one at `default`.
    pub fn installed(&self, default: *const ()) -> Option<F> {
        self.get().filter(|_| self.address() != default.addr())
    }
}

type ProxyLookup = unsafe extern "C-unwind" fn(Id, Sel) -> Id;
type Forward = unsafe extern "C-unwind" fn(Sel) -> Option<Imp>;
type Forward2 = unsafe extern "C-unwind" fn(Id, Sel) -> Option<Imp>;
type Forward3 = unsafe extern "C-unwind" fn(Id, Sel) -> *mut LegacySlot;
type Mismatch2 = unsafe extern "C-unwind" fn(Class, Sel, Method) -> Option<Imp>;
type Mismatch = unsafe extern "C-unwind" fn(Class, Sel, *mut LegacySlot) -> *mut LegacySlot;

#[unsafe(no_mangle)]
static objc_proxy_lookup: Hook<ProxyLookup> = Hook::new(Some(no_proxy));
#[unsafe(no_mangle)]
static __objc_msg_forward: Hook<Forward> = Hook::new(None);
#[unsafe(no_mangle)]
static __objc_msg_forward2: Hook<Forward2> = Hook::new(Some(ask_forward3));
#[unsafe(no_mangle)]
static __objc_msg_forward3: Hook<Forward3> = Hook::new(Some(slot_of_last_resort));
#[unsafe(no_mangle)]
static _objc_selector_type_mismatch2: Hook<Mismatch2> = Hook::new(Some(accept_mismatch));
#[unsafe(no_mangle)]
static _objc_selector_type_mismatch: Hook<Mismatch> = Hook::new(None);

#[inline(never)]
extern "C-unwind" fn no_proxy(_: Id, _: Sel) -> Id {
    Id::NIL
}

#[inline(never)]
unsafe extern "C-unwind" fn ask_forward3(receiver: Id, selector: Sel) -> Option<Imp> {
    // SAFETY: the hook has this signature, and returns null or a slot.
    unsafe { __objc_msg_forward3.get()?(receiver, selector).as_ref()?.method }
}

#[inline(never)]
extern "C-unwind" fn slot_of_last_resort(_: Id, selector: Sel) -> *mut LegacySlot {
    slots::legacy(selector, selector, refusal::unrecognized)
}

#[inline(never)]
extern "C-unwind" fn accept_mismatch(_: Class, _: Sel, method: Method) -> Option<Imp> {
    Some(method.imp())
}

pub(super) fn has_proxy_hook() -> bool {
    objc_proxy_lookup.installed(no_proxy as _).is_some()
}

/// The object that the program wants the message sent to instead, or nil.
pub(super) fn proxy(receiver: Id, selector: Sel) -> Id {
    // SAFETY: the hook has this signature.
    objc_proxy_lookup.get().map_or(Id::NIL, |hook| unsafe { hook(receiver, selector) })
}

/// In GCC's runtime the hook starts out null.
pub fn clear_default_forwarder() {
    if __objc_msg_forward2.installed(ask_forward3 as _).is_none() {
        __objc_msg_forward2.replace(None);
    }
}

pub(super) fn has_forwarding_hook() -> bool {
    __objc_msg_forward2.installed(ask_forward3 as _).is_some()
        || __objc_msg_forward.get().is_some()
        || __objc_msg_forward3.installed(slot_of_last_resort as _).is_some()
}

/// The code that the program wants run for a message with no method.
pub(super) fn forwarder(receiver: Id, selector: Sel) -> Option<Imp> {
    // SAFETY: the hooks have these signatures.
    unsafe {
        match __objc_msg_forward.get() {
            None => __objc_msg_forward2.get().unwrap_or(ask_forward3)(receiver, selector),
            Some(oldest) => {
                let newer = __objc_msg_forward2.installed(ask_forward3 as _);
                newer.and_then(|hook| hook(receiver, selector)).or_else(|| oldest(selector))
            }
        }
    }
}

pub(super) fn has_mismatch_hook() -> bool {
    _objc_selector_type_mismatch2.installed(accept_mismatch as _).is_some()
        || _objc_selector_type_mismatch.get().is_some()
}

/// The code that the program wants run when a send's types are not the method's.
pub(super) fn on_mismatch(class: Class, selector: Sel, method: Method) -> Option<Imp> {
    // SAFETY: the hooks have these signatures, and the older one returns null or a slot.
    unsafe {
        if let Some(hook) = _objc_selector_type_mismatch2.installed(accept_mismatch as _) {
            return hook(class, selector, method);
        }
        let hook = _objc_selector_type_mismatch.get()?;
        let slot = slots::legacy(selector, method.selector(), method.imp());
        hook(class, selector, slot).as_ref()?.method
    }
}
