//! Reading a weak variable.
#![allow(non_upper_case_globals)]

use super::content::{Content, Handle};
use super::misuse;
use crate::class::selectors::known;
use crate::dispatch::{hooks::Hook, initialize, optional::Answer};
use crate::memory::observer::{self, Use};
use crate::memory::side_table::{SIDE_TABLES, SideTable};
use crate::memory::variable::Variable;
use crate::memory::{count, death, fast_path, overrides, pinned_count, raw_count, root};
use crate::object::{Class, ClassFlags, Id, Object};
use crate::sys::lock::Guard;
use crate::sys::stripes::Stripe;
use std::cell::Cell;

/// libobjc2's way for a root class to say whether an object that counts for itself still lives.
#[unsafe(no_mangle)]
static _objc_weak_load: Hook<unsafe extern "C-unwind" fn(Id) -> Id> = Hook::new(None);

/// The variable's object, retained, or nil once that has had its last release.
#[inline(always)]
pub fn load_retained(variable: Variable) -> Id {
    // SAFETY: a handle goes the slow way, and an object is looked into only under its lock.
    let value = unsafe { Id::from_bits(variable.bits()) };
    let Some(object) = value.object() else { return value };
    if Handle::is_one(object.address()) {
        return load_slowly(variable);
    }
    // SAFETY: weak loads are made with no lock held, and the closure touches only an isa.
    let is_retained = unsafe {
        SIDE_TABLES.get(Stripe::of(object.address())).if_free(
            #[inline(always)]
            |_| {
                variable.bits() == object.address()
                    && object.isa().load().is_weakly_referenced()
                    && fast_path::retained(object, ClassFlags::SLOW_COUNTING)
            },
        )
    };
    if is_retained == Some(true) { object.id() } else { load_slowly(variable) }
}

#[inline(never)]
extern "C-unwind" fn load_slowly(variable: Variable) -> Id {
    let mut initialised = None;
    loop {
        let (content, bits) = Content::read(variable);
        let mut table = SIDE_TABLES.get(content.stripe(variable)).lock();
        let object = match content {
            _ if variable.bits() != bits => continue,
            Content::Immediate(value) => return value,
            Content::Handle(handle) => table.weak.resolve(handle),
            Content::Address(object) if table.weak.knows(object) => Some(object),
            Content::Address(object) => {
                drop(table);
                report_unregistered(variable, object);
                return count::retain(object.id());
            }
        };
        let Some(object) = object.filter(|&object| !root::is_deallocating_in(&table, object))
        else {
            return Id::NIL;
        };
        // The flag stays set while `+initialize` runs, so ask only once.
        if overrides::awaits_initialize(object) && initialised != Some(object.class()) {
            initialised = Some(object.class());
            let class = object.as_class().unwrap_or(object.class());
            drop(table);
            initialize::run_unless_busy(class);
        } else if let Some(class) = overrides::known_class(object) {
            return ask(table, class, object);
        } else if root::increment(object, || raw_count::increment_if_living(&mut table, object)) {
            drop(table);
            observer::permits(Use::Retain, object);
            return object.id();
        } else {
            return Id::NIL;
        }
    }
}

#[cold]
#[inline(never)]
fn report_unregistered(variable: Variable, value: Object) {
    misuse::unregistered_load(variable, value, |visit| {
        for table in SIDE_TABLES.iter() {
            table.lock().weak.registrations().for_each(|(it, object)| visit(it, object));
        }
    });
}

/// Lets an object that counts for itself decide, with no lock held.
fn ask(table: Guard<'_, SideTable>, class: Class, object: Object) -> Id {
    /// A reference in the runtime's own count, which most overrides build on. It ends before the
    /// pin, since only the pin keeps the memory of an object with a count of its own.
    struct Held<'a>(Object, &'a Due);
    impl Drop for Held<'_> {
        fn drop(&mut self) {
            self.1.0.set(root::release_was_last(self.0).then_some(self.0));
        }
    }
    /// The death that follows if that was the last reference. It waits for the pin to go.
    struct Due(Cell<Option<Object>>);
    impl Drop for Due {
        fn drop(&mut self) {
            self.0.get().into_iter().for_each(death::destroy);
        }
    }
    let due = Due(Cell::new(None));
    let is_retained = pinned_count::while_pinned(table, object, || {
        let method = |selector| Answer::from_class(class, object.id(), selector);
        if let Some(answer) =
            method(known::RETAIN_WEAK_REFERENCE).or_else(|| method(known::TRY_RETAIN))
        {
            // SAFETY: both methods take nothing and return a `BOOL`.
            return unsafe { answer.get::<u8>() } != 0;
        }
        // A class written for libobjc2 has only `-retain`, which cannot refuse.
        let held = root::try_retain(object).then(|| Held(object, &due));
        let is_living = held.is_some() && hook_finds_living(object);
        if is_living {
            count::retain(object.id());
        }
        is_living
    });
    if is_retained { object.id() } else { Id::NIL }
}

fn hook_finds_living(object: Object) -> bool {
    // SAFETY: the hook takes any object.
    _objc_weak_load.get().is_none_or(|hook| unsafe { !hook(object.id()).is_nil() })
}
