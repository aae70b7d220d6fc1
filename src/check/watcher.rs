//! The observer that the memory manager calls: it records each event, and hands it to the checks
//! that are on.

use crate::check::faults::races::Side;
use crate::check::faults::zombies::{self, Misuse};
use crate::check::faults::{blocks as plain, pools, races, stack_blocks};
use crate::check::gcc_base;
use crate::check::process::settings::{Check, Settings};
use crate::check::process::thread::{self, Inside};
use crate::check::process::{blocks, fill};
use crate::check::record::base;
use crate::check::record::dead::{self, is_dead};
use crate::check::record::event::{Action, Event, Slot};
use crate::check::record::origin::Origin;
use crate::check::record::stack::{Moment, Stack};
use crate::check::record::{application, captures, plumbing, records};
use crate::class::flags;
use crate::dispatch::lookup;
use crate::memory::observer::{self, Observer, Use};
use crate::memory::return_value;
use crate::memory::variable::Variable;
use crate::object::block::Block;
use crate::object::{Class, ClassFlags, Id, Object};
use crate::sys::image::Image;
use crate::sys::tls::{ThreadState, thread_state};
use std::cell::Cell;

/// Must run before the first object is made.
pub fn start(settings: &'static Settings) {
    if observer::is_to_see_counting() {
        flags::add_to_every_class(ClassFlags::WATCHED);
        dead::prepare();
        lookup::screen_messages(zombies::swallows);
    }
    flags::add_to_every_class(ClassFlags::RECORDED);
    observer::install(settings);
}

impl Settings {
    /// False if the operation is to be skipped.
    #[inline(always)]
    fn see(&self, operation: Use, object: Object) -> bool {
        let slot = match (operation == Use::Release).then(|| expected().take_release(object)) {
            // `unpooled` has recorded it. If the object is dead, that was reported when it died.
            Some(Some(None)) => return !is_dead(object),
            expectation => expectation.flatten().flatten(),
        };
        if is_dead(object) {
            zombies::report_use(object, Misuse::from(operation));
            return false;
        }
        // A signal handler has interrupted the checks, which may hold any of their locks.
        if Inside::is_active() {
            return true;
        }
        if operation == Use::Release {
            // Or the ledger would take this release for that of the value which was returned.
            return_value::pool_if_parked(object);
        }
        if !is_counted(object) {
            let _inside = Inside::enter();
            zombies::clues::note_uncounted(operation, object);
            return !self.checks.has(Check::Zombies) || stack_blocks::permits(operation, object);
        }
        let is_wanted = self.keeps_ledgers() || self.checks.has(Check::Races);
        let action = match operation {
            Use::Retain if is_wanted => Action::Retain,
            Use::Release if is_wanted => Action::Release,
            Use::Return => Action::Return,
            // An autorelease is recorded once it has its slot in a pool.
            _ => return true,
        };
        let moment = record(object, action, slot);
        match action {
            Action::Retain => captures::note_owned(object),
            Action::Release => captures::note_released(object),
            _ => expected().returned_to.set(moment.stack.id()),
        }
        match action {
            Action::Retain => self.watch_caller(moment, object, Side::New),
            Action::Release => self.watch_caller(moment, object, Side::Old),
            _ => {}
        }
        true
    }

    #[inline(always)]
    fn watch_caller(&self, moment: Moment, object: Object, side: Side) {
        if self.checks.has(Check::Races) && !thread::is_alone() {
            let _inside = Inside::enter();
            races::watch_caller(moment, object, side);
        }
    }
}

/// What one hook has learnt about an event that another will record.
struct Expected {
    /// The object that is about to be released, or zero.
    release: Cell<usize>,
    /// The variable that it is leaving. Without one, it is leaving a pool.
    slot: Cell<Option<Slot>>,
    /// The id of the stack of the latest return value.
    returned_to: Cell<u32>,
    /// That value, once its caller has not claimed it; or zero.
    unclaimed: Cell<usize>,
}

// SAFETY: zero is valid for each field, and `Cell` is not `Sync`.
unsafe impl ThreadState for Expected {}

thread_state!(fn expected() -> Expected = "arcrt_check_expected");

impl Expected {
    #[inline(always)]
    fn expect_release(&self, object: Object, slot: Option<Slot>) {
        self.release.set(object.address());
        self.slot.set(slot);
    }

    #[inline(always)]
    fn take_release(&self, object: Object) -> Option<Option<Slot>> {
        (self.release.get() == object.address()).then(|| {
            self.release.set(0);
            self.slot.get()
        })
    }

    /// An unclaimed value is autoreleased by whatever the thread does next, which says nothing
    /// about it. Its return stands in for that.
    #[inline(always)]
    fn return_of(&self, object: Object) -> Option<Moment> {
        (self.unclaimed.get() == object.address()).then(|| Moment {
            stack: Stack::from_id(self.returned_to.get()),
            thread: thread::current().number(),
        })
    }
}

#[inline(always)]
fn record(object: Object, action: Action, slot: Option<Slot>) -> Moment {
    let _inside = Inside::enter();
    records::with_after(
        object,
        #[inline(always)]
        || plumbing::request_for(object),
        #[inline(always)]
        |record, moment| record.add(Event::new(action, moment).with_slot(slot)),
    )
}

/// False for what never dies, and for what a `dealloc` does to its own object, which must not push
/// the last release out of sight.
#[inline(always)]
fn is_counted(object: Object) -> bool {
    let isa = object.isa().load();
    if isa.is_packed() {
        return !isa.is_deallocating();
    }
    !isa.class().has(ClassFlags::META | ClassFlags::PERMANENT_INSTANCES)
        && !base::is_deallocating(object)
}

impl Observer for Settings {
    fn allocated(&self, object: Object, size: usize) {
        if self.checks.has(Check::Pools) {
            pools::note_allocation(object);
        }
        if self.keeps_records()
            && let Some(_inside) = Inside::enter_first()
        {
            // If the object is a whole block, `malloc` has just taken the same stack.
            let origin = blocks::at(object.address()).and_then(Origin::of_plain);
            let known = origin.filter(|&it| it != Origin::UNKNOWN).map(Origin::moment);
            let moment = known.unwrap_or_else(Moment::now);
            plumbing::find_asker_once(moment.stack, object);
            records::begin(object, size, Event::new(Action::Allocate, moment));
            captures::note_owned(object);
            application::note_birth(object, size);
            self.watch_caller(moment, object, Side::New);
        }
    }

    fn copied_bitwise(&self, copy: Object) {
        zombies::clues::note_bitwise_copy(copy);
    }

    fn catching(&self) {
        crate::check::faults::leaks::causes::note_catch();
    }

    fn throwing(&self) {
        crate::check::faults::leaks::causes::note_throw();
    }

    fn copy_captures(&self, block: Block, helper: &dyn Fn()) {
        captures::watch(block, helper);
    }

    fn permits(&self, operation: Use, object: Object) -> bool {
        // The two commonest each get code of their own.
        match operation {
            Use::Retain => self.see(Use::Retain, object),
            Use::Release => self.see(Use::Release, object),
            _ => self.see(operation, object),
        }
    }

    fn unclaimed(&self, object: Object) {
        expected().unclaimed.set(object.address());
    }

    fn pooled(&self, object: Object, depth: usize) {
        let Some(_inside) = Inside::enter_first() else { return };
        let returned = expected().return_of(object);
        expected().unclaimed.set(0);
        captures::note_released(object);
        let moment = records::with_after(
            object,
            || returned.unwrap_or_else(|| plumbing::request_for(object)),
            |record, moment| {
                if self.keeps_ledgers() {
                    record.pooled = record.pooled.saturating_add(1);
                    record.add(Event::new(Action::Autorelease, moment));
                }
            },
        );
        if self.checks.has(Check::Pools) {
            pools::note_addition(object, depth, moment);
        }
    }

    fn unpooled(&self, object: Object) {
        let Some(_inside) = Inside::enter_first() else { return };
        if self.checks.has(Check::Pools) {
            pools::note_removal();
        }
        if is_dead(object) {
            zombies::leave_pool(object);
        } else if self.keeps_ledgers() {
            records::with_after(object, Moment::now, |record, moment| {
                record.pooled = record.pooled.saturating_sub(1);
                record.add(Event::new(Action::Drain, moment));
            });
        }
        expected().expect_release(object, None);
    }

    fn missing_pool(&self, object: Object) {
        if self.checks.has(Check::Pools) {
            pools::report_missing(object, expected().return_of(object));
        }
    }

    fn destructed(&self, object: Object) {
        let Some(_inside) = Inside::enter_first() else { return };
        records::end(object);
    }

    fn registering_weak(&self, variable: Variable) {
        let address = variable.address().get();
        if self.checks.has(Check::Zombies) && !thread::current().stack().contains(&address) {
            blocks::mark_weak(address);
        }
    }

    fn replacing(&self, variable: Variable, old: Id, new: Id) {
        let Some(_inside) = Inside::enter_first().filter(|_| self.keeps_ledgers()) else { return };
        let slot = Slot::in_use(variable.address().get());
        if let Some(new) = new.object() {
            records::with(new, |record| record.stored_in(slot, thread::current().number()));
        }
        old.object().inspect(|&old| expected().expect_release(old, Some(slot)));
    }

    fn loading_image(&self, image: &Image) {
        gcc_base::adapt_image(image);
    }

    fn loading_class(&self, class: Class) {
        gcc_base::adapt_class(class);
    }

    fn permits_class(&self, object: Object, word: usize) -> bool {
        gcc_base::setting_class(self, object, word)
    }

    fn exchange_strong(&self, variable: Variable, new: Id) -> Id {
        if variable.bits() == fill::NEW_WORD && self.checks.has(Check::Zombies) {
            plain::report_uninitialised(Some(variable.address().get()), Moment::now());
            variable.set(Id::NIL);
        }
        let old = if self.checks.has(Check::Races)
            && let Some(_inside) = Inside::enter_first()
        {
            races::watch(variable, new)
        } else {
            let old = variable.get();
            variable.set(new);
            old
        };
        self.replacing(variable, old, new);
        old
    }
}
