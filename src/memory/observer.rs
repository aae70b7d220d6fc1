//! The cold hooks through which the checks watch the memory manager.
//!
//! In the plain build there is no observer, and they compile to nothing. They are reached only from slow paths, and never under a lock. Whoever installs an observer
//! gives every class `ClassFlags::RECORDED`, which turns off the fast paths for making and freeing
//! objects, and if it is to see counting too, `ClassFlags::WATCHED`, which turns off the rest.

use super::variable::Variable;
use crate::object::block::Block;
use crate::object::{Class, Id, Object};
use crate::sys::image::Image;
use once_cell::race::OnceBox;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Use {
    Retain,
    Release,
    Autorelease,
    /// Offered to the caller as a return value. An `Autorelease` follows if it is not claimed.
    Return,
    WeakStore,
}

pub trait Observer: Sync {
    /// A new instance or heap block of `size` bytes, before any constructor has run.
    fn allocated(&self, object: Object, size: usize);
    /// A new instance has been given the bytes of another, with no retain of what they point to.
    fn copied_bitwise(&self, copy: Object);
    /// An exception is about to be thrown.
    fn throwing(&self);
    /// A handler is being entered.
    fn catching(&self);
    /// Calls `helper`, which gives a new heap block its own references to what it captures.
    fn copy_captures(&self, block: Block, helper: &dyn Fn());
    /// Asked before the operation, which is skipped on `false`.
    fn permits(&self, operation: Use, object: Object) -> bool;
    /// No one has claimed this return value, so it is about to be autoreleased.
    fn unclaimed(&self, object: Object);
    /// The object has taken a slot in the innermost of `depth` open pools.
    fn pooled(&self, object: Object, depth: usize);
    /// The object has left a pool, which is about to release it.
    fn unpooled(&self, object: Object);
    fn missing_pool(&self, object: Object);
    /// Teardown is over, and the memory belongs to the program.
    fn destructed(&self, object: Object);
    /// The variable is about to be registered as weak.
    fn registering_weak(&self, variable: Variable);
    /// An atomic setter has retained `new` for `variable`, and will release what it finds there.
    fn replacing(&self, variable: Variable, old: Id, new: Id);
    /// Carries out the middle of a nonatomic strong store: puts `new`, which is retained, in
    /// `variable`, and returns the value to release.
    fn exchange_strong(&self, variable: Variable, new: Id) -> Id;
    /// On GCC's ABI: an image has come, and none of its code has run.
    fn loading_image(&self, image: &Image);
    /// On GCC's ABI: a class has come, and its `+load` is next.
    fn loading_class(&self, class: Class);
    /// On GCC's ABI: asked before `object_setClass` stores a word, which it skips on `false`.
    fn permits_class(&self, object: Object, word: usize) -> bool;
}

static OBSERVER: OnceBox<&'static dyn Observer> = OnceBox::new();
static OF_LIVES: OnceBox<&'static dyn Observer> = OnceBox::new();

/// Whether a check is asked for that needs more than births and deaths. It is known from the
/// variable, even before the observer is installed.
pub fn is_to_see_counting() -> bool {
    #[cfg(feature = "checked")]
    if let Some(list) = crate::sys::options::Variable::Check.text() {
        use arcrt_findings::{Check, Selection};
        let (checks, _) = Selection::parse(&list.to_string_lossy());
        let counting = [Check::Zombies, Check::Races, Check::Leaks, Check::Pools];
        let guards = crate::sys::options::Variable::CheckGuard.is_on() && !checks.is_empty();
        return guards || counting.into_iter().any(|check| checks.has(check));
    }
    false
}

/// Must be called before the first object is made. Only the first call counts.
pub fn install(observer: &'static dyn Observer) {
    OF_LIVES.get_or_init(|| Box::new(observer));
    if is_to_see_counting() {
        OBSERVER.get_or_init(|| Box::new(observer));
    }
}

/// For `allocated`, `copy_captures` and `destructed`.
#[inline(always)]
pub fn of_lives() -> Option<&'static dyn Observer> {
    if cfg!(feature = "checked") { OF_LIVES.get().copied() } else { None }
}

/// For everything else.
#[inline(always)]
pub fn current() -> Option<&'static dyn Observer> {
    if cfg!(feature = "checked") { OBSERVER.get().copied() } else { None }
}

#[inline(always)]
pub fn permits(operation: Use, object: Object) -> bool {
    current().is_none_or(|observer| observer.permits(operation, object))
}

#[inline(always)]
pub fn tell(event: impl FnOnce(&dyn Observer)) {
    if let Some(observer) = current() {
        event(observer);
    }
}
