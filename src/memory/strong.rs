//! A store to a strong variable.
//!
//! It is not atomic, and meant not to be: two threads that race here release the old value twice.

use super::fast_path::{self, Release};
use super::variable::Variable;
use super::{count, death, observer};
use crate::object::{Class, ClassFlags, Id, Object};

/// Retains `new`, stores it, releases the old value, and returns `new`.
#[inline(always)]
pub fn store(variable: Variable, new: Id) -> Id {
    let old = variable.get();
    if old == new {
        return new;
    }
    let is_ready = match new.object() {
        Some(object) => fast_path::retained(object, ClassFlags::SLOW_COUNTING),
        None => observer::current().is_none(),
    };
    if !is_ready {
        return store_slowly(variable, new, old);
    }
    variable.set(new);
    let Some(old) = old.object() else { return new };
    match fast_path::released(old, ClassFlags::SLOW_COUNTING) {
        Release::Done => new,
        Release::WasLast(class) => destroy_and_return(old, new, class),
        Release::NotDone => release_and_return(old, new),
    }
}

// The next three keep calls, and so a stack frame, out of `store`; `black_box` stops the
// optimiser from moving the result back into it.

#[inline(never)]
extern "C-unwind" fn destroy_and_return(old: Object, new: Id, class: Class) -> Id {
    death::destroy_instance(old, class);
    std::hint::black_box(new)
}

#[inline(never)]
extern "C-unwind" fn release_and_return(old: Object, new: Id) -> Id {
    count::route_release(old);
    std::hint::black_box(new)
}

#[inline(never)]
extern "C-unwind" fn store_slowly(variable: Variable, new: Id, old: Id) -> Id {
    count::retain(new);
    replace(variable, old, new);
    std::hint::black_box(new)
}

/// Stores a value that the caller has already retained or copied.
#[inline]
pub fn store_owned(variable: Variable, new: Id) {
    replace(variable, variable.get(), new);
}

#[inline(always)]
fn replace(variable: Variable, old: Id, new: Id) {
    count::release(match observer::current() {
        Some(observer) if old.object().or(new.object()).is_some() => {
            observer.exchange_strong(variable, new)
        }
        _ => {
            variable.set(new);
            old
        }
    });
}
