//! Everything that writes a weak variable.

use super::content::Content;
use super::load::load_retained;
use super::thread_stacks;
use crate::class::selectors::known;
use crate::dispatch::optional::Answer;
use crate::memory::home::Home;
use crate::memory::observer::{self, Use};
use crate::memory::side_table::{self, SIDE_TABLES, SideTable};
use crate::memory::variable::Variable;
use crate::memory::{block_count, count, overrides, raw_count};
use crate::object::{ClassFlags, Id, Object};
use crate::sys::lock::Guard;
use crate::sys::stripes::Stripe;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Previous {
    Uninitialised,
    Weak,
}

/// How a variable refers to its object.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Address,
    Handle,
}

// Relaxed: either form is right for a store that races with the change.
static EVERY_SLOT_MOVES: AtomicBool = AtomicBool::new(false);

/// From now on no weak variable is assumed to stay where it is.
pub fn use_handles_for_every_slot() {
    EVERY_SLOT_MOVES.store(true, Relaxed);
}

#[inline(always)]
fn usual_form() -> Form {
    if EVERY_SLOT_MOVES.load(Relaxed) { Form::Handle } else { Form::Address }
}

/// Makes a weak variable of uninitialised memory. Returns `value`, or nil if it is dying.
#[inline(always)]
pub fn init(variable: Variable, value: Id) -> Id {
    assign(variable, Previous::Uninitialised, value, usual_form())
}

/// Returns `value`, or nil if it is dying.
#[inline(always)]
pub fn store(variable: Variable, value: Id) -> Id {
    assign(variable, Previous::Weak, value, usual_form())
}

#[inline(always)]
pub(super) fn assign(variable: Variable, previous: Previous, value: Id, form: Form) -> Id {
    thread_stacks::note_this_thread();
    match value.object() {
        Some(object) if object.class().has(ClassFlags::SLOW_COUNTING) => {
            assign_after_asking(variable, previous, object, form)
        }
        _ => write(variable, previous, value, form),
    }
}

/// The class is asked before any lock is taken: the caller's reference keeps the object valid.
#[inline(never)]
fn assign_after_asking(variable: Variable, previous: Previous, object: Object, form: Form) -> Id {
    let is_permitted = observer::permits(Use::WeakStore, object);
    observer::tell(|observer| observer.registering_weak(variable));
    let class = is_permitted.then(|| overrides::counting_class(object)).flatten();
    let answer = |selector| Answer::from_class(class?, object.id(), selector);
    // SAFETY: the method takes nothing and returns a `BOOL`.
    let refuses = |answer: Answer| unsafe { answer.get::<u8>() } == 0;
    let is_refused = !is_permitted || answer(known::ALLOWS_WEAK_REFERENCE).is_some_and(refuses);
    let stored = write(variable, previous, if is_refused { Id::NIL } else { object.id() }, form);
    if !stored.is_nil()
        && let Some(notice) = answer(known::SET_WEAKLY_REFERENCED)
    {
        // SAFETY: the method takes and returns nothing.
        unsafe { notice.get() }
    }
    stored
}

#[inline(always)]
fn write(variable: Variable, previous: Previous, value: Id, form: Form) -> Id {
    match (previous, value.object()) {
        (Previous::Weak, _) => overwrite(variable, value, form),
        (Previous::Uninitialised, Some(object)) => {
            side_table::lock(object).point(variable, object, form)
        }
        (Previous::Uninitialised, None) => {
            variable.set(value);
            value
        }
    }
}

#[inline(never)]
fn overwrite(variable: Variable, value: Id, form: Form) -> Id {
    loop {
        let (old, bits) = Content::read(variable);
        if bits == value.bits() && value.object().is_none() {
            return value;
        }
        let old_stripe = old.stripe(variable);
        let new_stripe = value.object().map_or(old_stripe, |new| Stripe::of(new.address()));
        let mut tables = SIDE_TABLES.lock_pair(old_stripe, new_stripe);
        if variable.bits() != bits {
            continue;
        }
        if let Content::Address(old) = old {
            tables.first().weak.unregister(old, variable);
        }
        let Some(object) = value.object() else {
            variable.set(value);
            return value;
        };
        return tables.second().point(variable, object, form);
    }
}

impl SideTable {
    /// Makes `variable`, which is not registered, refer to `object`, or to nil if that is dying.
    #[inline(always)]
    fn point(&mut self, variable: Variable, object: Object, form: Form) -> Id {
        let Some(is_first) = self.admit_weak_reference(object) else {
            variable.set(Id::NIL);
            return Id::NIL;
        };
        match form {
            Form::Address => {
                match is_first {
                    true => self.weak.register_first(object, variable),
                    false => self.weak.register(object, variable),
                }
                variable.set(object.id());
            }
            Form::Handle => Content::Handle(self.weak.handle_for(object)).write(variable),
        }
        object.id()
    }

    /// Sees to it that the object's teardown will look in this table, unless it is too late. The
    /// answer says whether the object is known to have no entry yet.
    #[inline(always)]
    fn admit_weak_reference(&self, object: Object) -> Option<bool> {
        loop {
            match Home::of(object) {
                Home::Packed(isa) if isa.is_deallocating() => return None,
                Home::Packed(isa) if isa.is_weakly_referenced() => return Some(false),
                // Only this table's lock sets the flag, and the teardown of any earlier object at this
                // address removed its entry.
                Home::Packed(isa) => {
                    if object.isa().replace(isa, isa.with_weak_references()).is_ok() {
                        return Some(true);
                    }
                }
                Home::Block(block) => {
                    block_count::note_side_data(block);
                    return (!block_count::is_deallocating(block)).then_some(false);
                }
                Home::Raw => return (!raw_count::is_deallocating(self, object)).then_some(false),
                Home::Permanent => return Some(false),
            }
        }
    }
}

/// The object that `variable` is registered for, with its table locked. Otherwise its content.
#[inline(always)]
fn lock_registered(variable: Variable) -> Result<(Object, Guard<'static, SideTable>), Content> {
    loop {
        let (content, bits) = Content::read(variable);
        let Content::Address(object) = content else { return Err(content) };
        let table = side_table::lock(object);
        if variable.bits() == bits {
            return Ok((object, table));
        }
    }
}

/// Ends a weak variable, and leaves its bytes as they are.
#[inline(always)]
pub fn destroy(variable: Variable) {
    #[inline(never)]
    extern "C" fn unregister(variable: Variable) {
        if let Ok((object, mut table)) = lock_registered(variable) {
            table.weak.unregister(object, variable);
        }
    }
    if variable.bits() != 0 {
        unregister(variable);
    }
}

/// Makes the uninitialised `to` refer to what `from` does.
pub fn copy(to: Variable, from: Variable) {
    thread_stacks::note_this_thread();
    // The lock stands in for a retain and a release, unless the class must see those.
    if let Ok((object, mut table)) = lock_registered(from)
        && table.weak.knows(object)
        && !object.class().has(ClassFlags::SLOW_COUNTING)
    {
        table.point(to, object, usual_form());
        return;
    }
    let value = load_retained(from);
    init(to, value);
    count::release(value);
}

/// Hands `from`'s reference to the uninitialised `to`, without asking the object.
pub fn relocate(to: Variable, from: Variable) {
    thread_stacks::note_this_thread();
    match lock_registered(from) {
        Ok((object, mut table)) => {
            let is_known = table.weak.knows(object);
            if is_known {
                observer::tell(|observer| observer.registering_weak(to));
                table.weak.register(object, to);
            }
            table.weak.unregister(object, from);
            from.set(Id::NIL);
            to.set(if is_known { object.id() } else { Id::NIL });
        }
        Err(content) => {
            from.set(Id::NIL);
            content.write(to);
        }
    }
}

/// For the checks: unregisters a variable whose memory is about to be freed. Returns the address of its
/// object, if it was registered.
pub fn forget(variable: Variable) -> Option<usize> {
    let (object, mut table) = lock_registered(variable).ok()?;
    table.weak.has_variable(object, variable).then(|| {
        table.weak.unregister(object, variable);
        object.address()
    })
}
