//! The observer that the memory manager calls: it hands each event to the checks that are on.

use super::leaks::captures;
use super::records::{self, Action};
use super::settings::{Check, Settings};
use super::thread;
use super::zombies::{self, Misuse};
use super::{pools, races};
use crate::memory::observer::{Observer, Use};
use crate::memory::root;
use crate::memory::variable::Variable;
use crate::object::block::Block;
use crate::object::{Id, Object};

impl Settings {
    /// The pools check alone needs to know nothing about objects.
    #[inline(always)]
    pub(super) fn keeps_records(&self) -> bool {
        [Check::Zombies, Check::Races, Check::Leaks, Check::Census]
            .iter()
            .any(|&check| self.checks.has(check))
    }

    #[inline(always)]
    fn keeps_histories(&self) -> bool {
        self.checks.has(Check::Zombies) || self.checks.has(Check::Leaks)
    }
}

impl Observer for Settings {
    fn allocated(&self, object: Object, size: usize) {
        pools::note_allocation(object);
        if self.keeps_records() {
            records::begin(object, size);
            captures::note_owned(object);
        }
    }

    fn copy_captures(&self, block: Block, helper: &dyn Fn()) {
        captures::watch(block, helper);
    }

    fn permits(&self, operation: Use, object: Object) -> bool {
        if zombies::is_dead(object) {
            let misuse = match operation {
                Use::Retain => Misuse::Retain,
                Use::Release => Misuse::Release,
                Use::Autorelease | Use::Return => Misuse::Autorelease,
                Use::WeakStore => Misuse::WeakStore,
            };
            zombies::report_use(object, misuse);
            return false;
        }
        if self.keeps_histories() {
            add_to_history(operation, object);
        }
        true
    }

    fn pooled(&self, object: Object) {
        if self.checks.has(Check::Zombies) {
            records::with(object, |record| record.pooled = record.pooled.saturating_add(1));
        }
    }

    fn unpooled(&self, object: Object) {
        if zombies::is_dead(object) {
            zombies::leave_pool(object);
        } else if self.keeps_histories() {
            records::leave_pool(object);
        }
    }

    fn missing_pool(&self, object: Object) {
        if self.checks.has(Check::Pools) {
            pools::report_missing(object);
        }
    }

    fn destructed(&self, object: Object) {
        records::end(object);
    }

    fn keeps_memory(&self, object: Object) -> bool {
        if zombies::is_dead(object) {
            zombies::report_use(object, Misuse::Dispose);
            return true;
        }
        let record = records::end(object).filter(|_| self.checks.has(Check::Zombies));
        record.map(|record| zombies::bury(record, self.quarantine_bytes)).is_some()
    }

    fn exchange_strong(&self, variable: Variable, new: Id) -> Id {
        let slot = variable.address().get();
        if let Some(object) = new.object()
            && self.checks.has(Check::Leaks)
            && thread::current().top_of_stack_holding(slot).is_none()
        {
            records::with(object, |record| {
                if record.stored_in[0] != slot {
                    record.stored_in = [slot, record.stored_in[0]];
                }
            });
        }
        if self.checks.has(Check::Races) {
            return races::watch(variable, new);
        }
        let old = variable.get();
        variable.set(new);
        old
    }
}

#[inline(always)]
fn add_to_history(operation: Use, object: Object) {
    let before = root::retain_count(object);
    // What a `dealloc` does to its own object must not push the last release out of sight.
    if before == usize::MAX || root::is_deallocating(object) {
        return;
    }
    let (action, count) = match operation {
        Use::Retain => (Action::Retain, before + 1),
        Use::Release => (Action::Release, before.saturating_sub(1)),
        Use::Autorelease => (Action::Autorelease, before),
        Use::Return => (Action::Return, before),
        Use::WeakStore => return,
    };
    match action {
        Action::Retain => captures::note_owned(object),
        _ => captures::note_released(object),
    }
    records::add_event(object, action, count);
}
