//! Associated objects.

use super::home::Home;
use super::pins::{HasPins, Pins};
use super::{autorelease, block_count, count, overrides, pinned_count, unwinding};
use crate::class::selectors::known;
use crate::dispatch::optional::Answer;
use crate::object::{Id, Object};
use crate::sys::fork::Forkable;
use crate::sys::inline_map::{InlineMap, Key};
use crate::sys::report::fatal;
use crate::sys::stripes::{Striped, striped};
use crate::sys::table::StripeHasher;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Policy(pub usize);

impl Policy {
    const SETTER: usize = 0xff;
    const ASSIGN: usize = 0;
    const RETAIN: usize = 1;
    const COPY: usize = 3;
    const ATOMIC: usize = 0x300;
    /// Survives `objc_removeAssociatedObjects`, and is released last.
    const SYSTEM: usize = 1 << 16;

    /// For a reference that the runtime itself holds.
    pub const SYSTEM_RETAIN: Self = Self(Self::SYSTEM | Self::RETAIN);

    pub fn owns_value(self) -> bool {
        self.0 & Self::SETTER != Self::ASSIGN
    }

    fn is_atomic(self) -> bool {
        self.0 & Self::ATOMIC != 0
    }

    fn is_system(self) -> bool {
        self.0 & Self::SYSTEM != 0
    }
}

#[derive(Clone, Copy)]
pub struct Association {
    pub value: Id,
    pub policy: Policy,
}

type Owned = InlineMap<Association, 2>;

pub struct Table {
    /// No entry is empty.
    owners: InlineMap<Owned, 1, StripeHasher>,
    /// Values that an atomic getter is retaining.
    pins: Pins,
}

pub static TABLES: Striped<Table> = striped!(Table { owners: InlineMap::new(), pins: Pins::new() });

impl Table {
    #[inline(always)]
    fn remove(&mut self, owner: Id) -> Option<Owned> {
        self.owners.remove(Key::new(owner.bits())?)
    }

    #[inline(always)]
    fn get_mut(&mut self, owner: Id) -> Option<&mut Owned> {
        self.owners.get_mut(Key::new(owner.bits())?)
    }

    fn remove_one(&mut self, owner: Id, key: Key) -> Option<Association> {
        let owned = self.get_mut(owner)?;
        let old = owned.remove(key);
        if owned.is_empty() {
            self.remove(owner);
        }
        old
    }
}

impl HasPins for Table {
    fn pins(&mut self) -> &mut Pins {
        &mut self.pins
    }
}

impl Forkable for Table {
    fn forget_other_threads(&mut self) {
        self.pins.forget_other_threads();
    }
}

/// Every key, null too, is valid. Mixing in an address that no program has leaves zero free.
#[inline(always)]
fn disguise(key: usize) -> usize {
    key ^ (&raw const TABLES).addr()
}

#[inline(always)]
fn table_key(key: usize) -> Key {
    Key::new(disguise(key)).unwrap_or(Key::MAX)
}

/// Associates `value` with `owner`, or removes the key if it is nil. `copy` serves the copying
/// policies.
#[inline(always)]
pub fn set(owner: Id, key: usize, value: Id, policy: Policy, copy: impl FnOnce(Id) -> Id) {
    let Some(owner_key) = Key::new(owner.bits()) else {
        if !value.is_nil() {
            fatal!("cannot associate {value} with nil: objc_setAssociatedObject needs an owner");
        }
        return;
    };
    let value = match policy.0 & Policy::SETTER {
        _ if value.is_nil() => value,
        Policy::ASSIGN => value,
        Policy::RETAIN => count::retain(value),
        Policy::COPY => copy(value),
        _ => fatal!("cannot associate {value} with {owner}: {:#x} is not a policy", policy.0),
    };
    let mut table = TABLES.lock(owner.bits());
    let (key, association) = (table_key(key), Association { value, policy });
    let (old, is_first_raw) = if value.is_nil() {
        (table.remove_one(owner, key), false)
    } else if let Some(owned) = table.owners.get_mut(owner_key) {
        (owned.insert(key, association), false)
    } else {
        table.owners.add(owner_key, Owned::with(key, association));
        // Under the lock, so that no other setter can return before `get` would look here.
        (None, owner.object().is_some_and(|owner| !flag_associations(owner)))
    };
    let old = old.filter(|old| old.policy.owns_value());
    pinned_count::unlock_and_release(table, old.map_or(Id::NIL, |old| old.value));
    if is_first_raw && let Some(owner) = owner.object() {
        announce_first_association(owner);
    }
}

/// False for a raw-isa instance, which has no flag and is always assumed to have associations.
#[inline(always)]
fn flag_associations(owner: Object) -> bool {
    loop {
        match Home::of(owner) {
            Home::Packed(isa) if isa.has_associations() => {}
            Home::Packed(isa) if owner.isa().replace(isa, isa.with_associations()).is_ok() => {}
            Home::Packed(_) => continue,
            Home::Block(block) => block_count::note_side_data(block),
            Home::Permanent => {}
            Home::Raw => return false,
        }
        return true;
    }
}

#[inline(never)]
fn announce_first_association(owner: Object) {
    if let Some(class) = overrides::known_class(owner)
        && let Some(note) = Answer::from_class(class, owner.id(), known::NOTE_ASSOCIATED_OBJECTS)
    {
        // SAFETY: the method takes and returns nothing.
        unsafe { note.get() }
    }
}

#[inline(always)]
pub fn get(owner: Id, key: usize) -> Id {
    if let Some(object) = owner.object()
        && let Home::Packed(isa) = Home::of(object)
        && !isa.has_associations()
    {
        return Id::NIL;
    }
    let mut table = TABLES.lock(owner.bits());
    let found = table.get_mut(owner).and_then(|owned| owned.get_mut(table_key(key)));
    match found.copied() {
        Some(Association { value, policy }) if policy.is_atomic() => {
            pinned_count::retain_and_unlock(table, value);
            autorelease::autorelease(value)
        }
        found => found.map_or(Id::NIL, |found| found.value),
    }
}

/// Removes all but the system's associations.
pub fn remove_all(owner: Id) {
    let mut table = TABLES.lock(owner.bits());
    let (mut kept, mut to_release) = (Owned::new(), Vec::new());
    table.remove(owner).unwrap_or_default().consume(|key, association| {
        if association.policy.is_system() {
            kept.add(key, association);
        } else if association.policy.owns_value() && !table.pins.adopt(association.value) {
            to_release.push(association.value);
        }
    });
    if !kept.is_empty()
        && let Some(owner) = Key::new(owner.bits())
    {
        table.owners.add(owner, kept);
    }
    drop(table);
    release_each(&to_release);
}

/// For teardown. It repeats, since a value's `dealloc` may give the owner another association.
#[inline(always)]
pub(super) fn release_all(owner: Id) {
    unwinding::finish_each(
        #[inline(always)]
        move || TABLES.lock(owner.bits()).remove(owner),
        #[inline(always)]
        |owned| match owned.lone_entry() {
            Some((_, lone)) if lone.policy.owns_value() => count::release(lone.value),
            _ => release_in_order(owned),
        },
    );
}

/// The system's values go last.
#[inline(never)]
fn release_in_order(owned: Owned) {
    let (mut values, mut ordinary) = (SmallVec::<[Id; 4]>::new(), 0);
    owned.consume(|_, Association { value, policy }| match policy {
        _ if !policy.owns_value() => {}
        _ if policy.is_system() => values.push(value),
        _ => {
            values.insert(ordinary, value);
            ordinary += 1;
        }
    });
    release_each(&values);
}

fn release_each(values: &[Id]) {
    let mut values = values.iter().copied();
    unwinding::finish_each(|| values.next(), count::release);
}

/// Each key of `owner`, with what it holds. Nothing is retained.
pub fn list(owner: Id) -> Vec<(usize, Association)> {
    let mut table = TABLES.lock(owner.bits());
    let all = table.get_mut(owner).into_iter().flat_map(|owned| owned.iter());
    all.map(|(key, association)| (disguise(key.get()), *association)).collect()
}

/// Every owner, key and association. Nothing is retained.
pub fn all() -> Vec<(Id, usize, Association)> {
    let mut all = Vec::new();
    for table in TABLES.iter() {
        for (owner, owned) in table.lock().owners.iter() {
            // SAFETY: the key was an owner's, whose teardown removes it.
            let owner = unsafe { Id::from_bits(owner.get()) };
            all.extend(owned.iter().map(|(key, it)| (owner, disguise(key.get()), *it)));
        }
    }
    all
}
