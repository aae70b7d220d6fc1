//! Autorelease: which objects go into a pool, who decides, and how they come out again.

use super::debugging::Debugging;
use super::page::Page;
use super::stack::{PoolStack, Position, stack};
use super::{debug, spare};
use crate::dispatch;
use crate::memory::home::Home;
use crate::memory::observer::{self, Use};
use crate::memory::weak::thread_stacks;
use crate::memory::{count, overrides, root};
use crate::object::{ClassFlags, Id, Object};
use crate::sys::thread::ExitHook;

/// No claim is 8 bytes past this.
const NO_RETURN_ADDRESS: usize = 0;

/// Honours an overriding `-autorelease`.
#[inline(always)]
pub fn autorelease(value: Id) -> Id {
    autorelease_returning_to(value, NO_RETURN_ADDRESS)
}

/// A caller that claims the result right after `return_address` may take it back out of the pool.
#[inline(always)]
pub fn autorelease_returning_to(value: Id, return_address: usize) -> Id {
    #[inline(never)]
    extern "C-unwind" fn slowly(object: Object) -> Id {
        // An override may come back here to do the work, as GNUstep's does.
        match overrides::counting_class(object) {
            Some(class) if !dispatch::autorelease::is_being_sent_to(object) => {
                dispatch::autorelease::send(class, object)
            }
            _ => add_slowly(object),
        }
    }
    match value.object() {
        Some(object) if !add_quickly(object, return_address, ClassFlags::SLOW_COUNTING) => {
            slowly(object)
        }
        _ => value,
    }
}

/// What a root class's `-autorelease` does.
#[inline(always)]
pub fn root_autorelease(object: Object, return_address: usize) -> Id {
    if add_quickly(object, return_address, ClassFlags::WATCHED) {
        object.id()
    } else {
        add_slowly(object)
    }
}

#[inline(always)]
fn add_quickly(object: Object, return_address: usize, unless: ClassFlags) -> bool {
    let isa = object.isa().load();
    let is_added = isa.inline_count() != 0
        && !isa.class().has(unless)
        && stack().ready_page().and_then(|page| page.add(Some(object))).is_some();
    if is_added {
        stack().return_address.set(return_address);
    }
    is_added
}

#[inline(never)]
extern "C-unwind" fn add_slowly(object: Object) -> Id {
    if observer::permits(Use::Autorelease, object) && can_wait_for_release(object) {
        add(object);
    }
    stack().return_address.set(NO_RETURN_ADDRESS);
    std::hint::black_box(object.id())
}

/// A deallocating object or a stack block would be gone by the time of the release, and a
/// permanent object has no use for one.
pub(in crate::memory) fn can_wait_for_release(object: Object) -> bool {
    match Home::of(object) {
        Home::Permanent => overrides::known_class(object).is_some(),
        _ => !root::is_deallocating(object),
    }
}

/// Schedules a release, for when any page will do.
fn add(object: Object) {
    pool_unclaimed();
    let stack = stack();
    stack.role.settle();
    if Debugging::current().is_any() && stack.open_pools.get() == 0 && !stack.role.is_worker() {
        observer::tell(|observer| observer.missing_pool(object));
        if debug::leaks_without_pool(object) {
            return;
        }
    }
    stack.prepare_to_grow();
    stack.add(Some(object));
    if Debugging::current().contains(Debugging::HIGH_WATER) {
        debug::report_growth(stack);
    }
    observer::tell(|observer| observer.pooled(object, stack.open_pools.get()));
}

/// Moves a parked object, if there is one, to the pool.
#[inline(always)]
pub fn pool_unclaimed() {
    #[inline(never)]
    fn move_to_pool() {
        while let Some(object) = stack().parked.take() {
            observer::tell(|observer| observer.unclaimed(object));
            autorelease(object.id());
            // An override that offers its receiver again must not be asked for ever.
            if stack().parked.get() == Some(object) {
                stack().parked.set(None);
                add_slowly(object);
            }
        }
    }
    if stack().parked.get().is_some() {
        move_to_pool();
    }
}

impl PoolStack {
    pub fn drain_at_thread_exit(&self) {
        static AT_EXIT: ExitHook = ExitHook::new(drain_at_exit);
        AT_EXIT.arm();
        thread_stacks::note_this_thread();
        self.role.settle();
        self.parks_quickly.set(!Debugging::current().contains(Debugging::OBSERVED));
    }

    /// Call before anything that may give the thread its first page.
    pub(super) fn prepare_to_grow(&self) {
        if self.hot.get().is_none() {
            self.drain_at_thread_exit();
        }
    }

    /// Releases everything from `stop` up, newest first, and whatever that adds.
    pub(super) fn drain_to(&self, stop: Position) {
        /// Meanwhile an autorelease has a pool, even when the last boundary is gone.
        struct Draining<'a>(&'a PoolStack);
        impl Drop for Draining<'_> {
            fn drop(&mut self) {
                self.0.open_pools.set(self.0.open_pools.get().saturating_sub(1));
            }
        }
        self.open_pools.set(self.open_pools.get() + 1);
        let _draining = Draining(self);
        loop {
            pool_unclaimed();
            let Some(page) = self.hot.get() else { return };
            if !page.looks_intact() {
                page.verify();
            }
            if (Position { depth: page.depth(), index: page.used() }) <= stop {
                return;
            }
            if page.used() == 0 {
                self.set_hot(page.parent());
                continue;
            }
            let floor = page.slot_address(if page.depth() == stop.depth { stop.index } else { 0 });
            self.release_next(page);
            // Each release may change any of this. A page that is still hot has not been freed.
            while self.ready_page() == Some(page) && page.next_address() > floor {
                if let Some(Some(object)) = page.take() {
                    count::release(object.id());
                }
            }
        }
    }

    fn release_next(&self, page: Page) {
        match page.take().flatten() {
            Some(object) => {
                observer::tell(|observer| observer.unpooled(object));
                count::release(object.id());
            }
            None => self.open_pools.set(self.open_pools.get().saturating_sub(1)),
        }
    }
}

extern "C" fn drain_at_exit(_: *mut std::ffi::c_void) {
    let stack = stack();
    // An unclaimed return value is pooled first, while it can still be seen to have no pool.
    pool_unclaimed();
    stack.drain_to(Position::BOTTOM);
    stack.free_empty_hot_page();
    spare::free_all();
    stack.has_placeholder.set(false);
    stack.open_pools.set(0);
    // A later key destructor may use pools again, and must then arm the hook again.
    stack.parks_quickly.set(false);
}
