//! The events of a GNUstep Base that was built for GCC's ABI, which does its own memory management.
//!
//! | Event | Is seen |
//! |---|---|
//! | A birth | When a fresh block gets a class after its header, by `object_setClass` |
//! | A death | When the block goes to `free` |
//! | A retain or release | By replacing the methods of the root classes, and the calls that others make to the `ExtraRefCount` functions |
//! | An autorelease, and its end | By wrapping the methods of `NSAutoreleasePool` |
//!
//! Only those last calls depend on how Base was linked. The counts and the pools stay Base's own, so
//! a call that is missed loses an event and damages nothing.

use super::process::blocks;
use super::process::thread::Inside;
use super::record::base::{self, COUNTING, Chunk, Counting, POOLS, Pool, PoolLayout, Stage};
use super::record::dead::is_dead;
use super::record::event::{Action, Event};
use super::record::records::{self, HEADER};
use super::record::stack::Moment;
use crate::class::selectors::{self, known};
use crate::class::{hierarchy, lookup, methods};
use crate::dispatch::send::send;
use crate::memory::observer::{self, Observer, Use};
use crate::object::isa::Isa;
use crate::object::{Class, Id, Imp, Object, Sel};
use crate::sys::image::Image;
use crate::sys::tls::thread_state;
use std::cell::Cell;
use std::ffi::CStr;
use std::mem::transmute;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

/// What Base stores as the class of an object that it is about to free.
const POISON: usize = 0xdead_face;

/// `object_setClass`. False if the word must not be stored.
#[inline(always)]
pub fn setting_class(observer: &dyn Observer, object: Object, word: usize) -> bool {
    let block = blocks::at(object.address().wrapping_sub(HEADER)).filter(|it| !it.is_freed());
    let Some(block) = block.filter(|_| COUNTING.get().is_some()) else { return true };
    // The check for dead objects needs the class, and marks the object in its own way.
    if word == POISON {
        return records::with(object, |_| ()).is_none();
    }
    // SAFETY: Base passes no other word that is not a class.
    let Some(class) = unsafe { Id::from_bits(word) }.object().and_then(Object::as_class) else {
        return true;
    };
    if object.isa().load().bits() == 0 && block.size() > HEADER {
        object.isa().store(Isa::raw(class));
        observer.allocated(object, block.size() - HEADER);
    } else if class.superclass().is_none() && class.name() == c"NSZombie" {
        observer.destructed(object);
    }
    true
}

/// Called for each image of this ABI, after those that it needs.
pub fn adapt_image(image: &Image) {
    if let Some(counting) = Counting::of(image) {
        COUNTING.get_or_init(|| Box::new(counting));
    }
    if COUNTING.get().is_some() && observer::current().is_some() {
        // SAFETY: each has that function's signature, and calls it.
        unsafe {
            image.rebind(base::INCREMENT, None, increment as *const ());
            image.rebind(base::DECREMENT, None, decrement as *const ());
        }
    }
}

/// Called for each class of this ABI, before its first message.
pub fn adapt_class(class: Class) {
    // A report may have to name any method.
    hierarchy::link(class);
    if COUNTING.get().is_none() {
        return;
    }
    let sees_counting = observer::current().is_some();
    match class.name().to_bytes() {
        b"NSObject" | b"NSProxy" if sees_counting => {
            replace(class, c"retain", retain as *const ());
            replace(class, c"release", release as *const ());
        }
        b"NSAutoreleasePool" => {
            let Some(layout) = PoolLayout::of(class) else { return };
            POOLS.get_or_init(|| Box::new(layout));
            if sees_counting {
                wrap_pools(class);
            }
        }
        _ => {}
    }
}

/// Returns the address of the old code.
fn replace(class: Class, name: &CStr, code: *const ()) -> Option<usize> {
    let method = lookup::find(class, selectors::register(name, None))?;
    // SAFETY: each caller passes a function with the method's signature.
    let old = methods::set_implementation(method, unsafe { transmute::<*const (), Imp>(code) });
    Some(old as usize)
}

/// Base's method that a wrapper calls.
struct Original(AtomicUsize);

impl Original {
    fn wrap(&self, class: Class, name: &CStr, wrapper: *const ()) -> Option<()> {
        let old = lookup::find(class, selectors::register(name, None))?.imp() as usize;
        // Release: pairs with `call`.
        self.0.store(old, Release);
        base::WRAPPED.push(old);
        replace(class, name, wrapper).map(drop)
    }

    /// # Safety
    /// The method must have been wrapped, return nothing, and take one word or none.
    #[inline(always)]
    unsafe fn call(&self, receiver: Object, selector: Sel, argument: Id) {
        type Method = unsafe extern "C-unwind" fn(Object, Sel, Id);
        // Acquire: pairs with `wrap`.
        // SAFETY: the caller's promise.
        unsafe { transmute::<usize, Method>(self.0.load(Acquire))(receiver, selector, argument) }
    }
}

static ADD_TO_CURRENT: Original = Original(AtomicUsize::new(0));
static ADD: Original = Original(AtomicUsize::new(0));
static EMPTY: Original = Original(AtomicUsize::new(0));

/// If the end of a pool cannot be seen, neither is its filling, and its releases count as plain ones.
fn wrap_pools(class: Class) -> Option<()> {
    // After 1.31, each way of emptying a pool ends in a method that leaves inner pools alone.
    let newer = EMPTY.wrap(class, c"_emptySelf", empty::<false> as *const ());
    newer.or_else(|| EMPTY.wrap(class, c"emptyPool", empty::<true> as *const ()))?;
    ADD.wrap(class, c"addObject:", add as *const ())?;
    ADD_TO_CURRENT.wrap(class.metaclass(), c"addObject:", add_to_current as *const ())
}

/// A class may keep what its `dealloc` has emptied, and hand it out again as new.
#[inline(always)]
fn revive_if_reused(object: Object) {
    #[cold]
    #[inline(never)]
    fn revive(object: Object) {
        let _inside = Inside::enter();
        let again = Event::new(Action::Retain, Moment::now());
        records::with(object, |record| {
            record.set_stage(Stage::Living);
            record.add(again);
        });
    }
    if records::with(object, |record| record.stage()) == Some(Stage::AfterDealloc) {
        revive(object);
    }
}

extern "C-unwind" fn increment(object: Object) {
    revive_if_reused(object);
    if let Some(base) = COUNTING.get().filter(|_| observer::permits(Use::Retain, object)) {
        (base.increment)(object);
    }
}

/// If that was the last reference, the object's serial number, or zero if it has no record.
#[inline(always)]
fn give_up(object: Object) -> Option<u64> {
    revive_if_reused(object);
    let base = COUNTING.get().filter(|_| observer::permits(Use::Release, object))?;
    if (base.decrement)(object) == 0 {
        return None;
    }
    let serial = records::with(object, |record| {
        record.set_stage(Stage::InDealloc);
        record.serial()
    });
    Some(serial.unwrap_or(0))
}

extern "C-unwind" fn decrement(object: Object) -> bool {
    give_up(object).is_some()
}

extern "C-unwind" fn retain(object: Object) -> Object {
    increment(object);
    object
}

extern "C-unwind" fn release(object: Object) {
    let Some(serial) = give_up(object) else { return };
    // SAFETY: `-dealloc` takes and returns nothing.
    unsafe { send::<()>(object.id(), known::DEALLOC) };
    records::with(object, |record| {
        if record.serial() == serial {
            record.set_stage(Stage::AfterDealloc);
        }
    });
}

thread_state!(
    /// The object that this thread last offered to a pool.
    fn last_added() -> Cell<usize> = "arcrt_check_last_added"
);

unsafe extern "C-unwind" fn add_to_current(class: Object, selector: Sel, value: Id) {
    last_added().set(0);
    // SAFETY: this is its wrapper.
    unsafe { ADD_TO_CURRENT.call(class, selector, value) };
    if let Some(object) = value.object().filter(|it| it.address() != last_added().get()) {
        observer::tell(|observer| observer.missing_pool(object));
    }
}

unsafe extern "C-unwind" fn add(receiver: Object, selector: Sel, value: Id) {
    let Some((pool, object)) = Pool::new(receiver).zip(value.object()) else {
        // SAFETY: this is its wrapper.
        return unsafe { ADD.call(receiver, selector, value) };
    };
    revive_if_reused(object);
    let before = pool.count();
    if observer::permits(Use::Autorelease, object) {
        // SAFETY: as above.
        unsafe { ADD.call(receiver, selector, value) };
    }
    last_added().set(object.address());
    if pool.count() > before {
        let depth = std::iter::successors(Some(pool), |pool| pool.parent()).count();
        observer::tell(|observer| observer.pooled(object, depth));
    }
}

/// Base's own loop would send releases that look like any others. So this takes the objects out
/// first, just as that would, and leaves it nothing to do.
unsafe extern "C-unwind" fn empty<const ENDS_INNER_POOLS: bool>(receiver: Object, selector: Sel) {
    while let Some(pool) = Pool::new(receiver) {
        // An exception has left these open.
        let inner = std::iter::successors(pool.child(), |pool| pool.child());
        let inner: Vec<_> = inner.take(if ENDS_INNER_POOLS { usize::MAX } else { 0 }).collect();
        for pool in inner.into_iter().rev() {
            // SAFETY: `-dealloc` takes and returns nothing.
            unsafe { send::<()>(pool.0.id(), known::DEALLOC) };
        }
        if pool.count() == 0 {
            break;
        }
        release_contents(pool);
    }
    // SAFETY: this is its wrapper.
    unsafe { EMPTY.call(receiver, selector, Id::NIL) }
}

/// A `dealloc` may add to the pool meanwhile.
fn release_contents(pool: Pool) {
    let mut next = pool.first_chunk();
    while let Some(chunk) = next {
        // SAFETY: a pool's chunks last as long as it does, and hold `count` objects or nils. No
        // reference to one is kept across a release.
        unsafe {
            let mut index = 0;
            while index < chunk.as_ref().count {
                if let Some(object) = Chunk::slot(chunk, index).replace(Id::NIL).object() {
                    observer::tell(|observer| observer.unpooled(object));
                    if is_dead(object) {
                        observer::permits(Use::Release, object);
                    } else {
                        send::<()>(object.id(), known::RELEASE);
                    }
                }
                index += 1;
            }
            let count = std::mem::take(&mut (*chunk.as_ptr()).count);
            if pool.count() > 0 {
                pool.set_count(pool.count().saturating_sub(count));
            }
            next = chunk.as_ref().next;
        }
    }
}
