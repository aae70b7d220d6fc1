//! The handshake that passes a returned object from callee to caller without a pool.
//!
//! The callee parks the object with its own return address. clang puts the caller's claim right
//! after the call, so the claim's return address is 8 bytes further on, on both CPUs. Anything else
//! that touches the pools first moves the object there, so a miss is only slower.

use super::autorelease::pool_unclaimed;
use super::observer::{self, Use};
use super::pool::stack::stack;
use super::{autorelease, count, overrides};
use crate::class::selectors::known;
use crate::dispatch::send::send;
use crate::object::{ClassFlags, Id, Object, abi};
use std::hint::cold_path;

const GAP: usize = 8;

/// The callee's half: gives up a reference to `value`.
#[inline(always)]
pub fn offer(value: Id, return_address: usize) -> Id {
    park(value, return_address, ClassFlags::AWAITS_INITIALIZE)
}

/// The half of a callee that has no reference of its own to give up.
#[inline(always)]
pub fn retain_and_offer(value: Id, return_address: usize) -> Id {
    park(count::retain(value), return_address, ClassFlags::empty())
}

#[inline(always)]
fn park(value: Id, return_address: usize, unless: ClassFlags) -> Id {
    let Some(object) = value.object() else { return value };
    let stack = stack();
    let isa = object.isa().load();
    let is_usual = isa.inline_count() != 0 && !isa.class().has(unless);
    if !(is_usual && stack.parks_quickly.get() && stack.parked.get().is_none()) {
        return offer_slowly(object, return_address);
    }
    stack.parked.set(Some(object));
    stack.return_address.set(return_address);
    value
}

#[inline(never)]
extern "C-unwind" fn offer_slowly(object: Object, return_address: usize) -> Id {
    // On GCC's ABI no caller claims it, and the pools are the program's own.
    if abi::is_gcc() {
        // SAFETY: `-autorelease` returns an object.
        return unsafe { send(object.id(), known::AUTORELEASE) };
    }
    // Or it would go off in whichever later call moves the object to a pool.
    overrides::initialize_if_due(object);
    pool_unclaimed();
    if observer::permits(Use::Return, object) && autorelease::can_wait_for_release(object) {
        let stack = stack();
        if !stack.parks_quickly.get() {
            stack.drain_at_thread_exit();
        }
        stack.parked.set(Some(object));
        stack.return_address.set(return_address);
    }
    std::hint::black_box(object.id())
}

/// Whether the reference that the call just before `return_address` gave up is now the caller's.
#[inline(always)]
fn take(object: Object, return_address: usize) -> bool {
    let stack = stack();
    if stack.return_address.replace(0).wrapping_add(GAP) != return_address {
        cold_path();
        return false;
    }
    if stack.parked.get() == Some(object) {
        stack.parked.set(None);
        return true;
    }
    cold_path();
    // That call ended in a plain autorelease, as code without ARC does.
    let page = stack
        .ready_page()
        .filter(|page| matches!(page.top(), Some((_, Some(top))) if top == object));
    page.and_then(|page| page.take()).is_some()
}

/// The caller's half: returns `value` with a reference for the caller. The hints keep a
/// successful handshake free of taken jumps.
#[inline(always)]
pub fn claim(value: Id, return_address: usize) -> Id {
    #[inline(never)]
    extern "C-unwind" fn after_pooling(value: Id) -> Id {
        count::retain(value);
        pool_unclaimed();
        std::hint::black_box(value)
    }
    match value.object() {
        Some(object) if take(object, return_address) => value,
        Some(_) if stack().parked.get().is_some() => after_pooling(value),
        Some(_) => count::retain(value),
        None => {
            cold_path();
            value
        }
    }
}

/// The half of a caller that wants no reference.
#[inline(always)]
pub fn claim_unowned(value: Id, return_address: usize) -> Id {
    if value.object().is_some_and(|object| take(object, return_address)) {
        count::release(value);
    } else {
        pool_unclaimed();
    }
    value
}

/// For code that is sure to come after any claim of `object`.
#[inline(always)]
pub fn pool_if_parked(object: Object) {
    if stack().parked.get() == Some(object) {
        pool_unclaimed();
    }
}
