//! The cold hooks through which the checks watch the memory manager.
//!
//! They are reached only from slow paths, and never under a lock. Whoever installs an observer
//! gives every class `ClassFlags::RECORDED`, which turns off the fast paths for making and freeing
//! objects, and if it is to see counting too, `ClassFlags::WATCHED`, which turns off the rest.

use super::variable::Variable;
use crate::object::block::Block;
use crate::object::{Id, Object};
use crate::sys::options;
use arcrt_findings::{Check, Selection};
use once_cell::race::OnceBox;
use std::ptr::NonNull;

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
    /// Unused memory from `malloc` for an instance of `size` bytes, if the observer has some.
    fn spare_memory(&self, size: usize) -> Option<NonNull<u8>>;
    /// A new instance or heap block of `size` bytes, before any constructor has run.
    fn allocated(&self, object: Object, size: usize);
    /// A new instance has been given the bytes of another, with no retain of what they point to.
    fn copied_bitwise(&self, copy: Object);
    /// An exception is about to be thrown.
    fn throwing(&self);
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
    /// Teardown is over. On `true` the observer has the memory, and passes it to `free` itself.
    fn keeps_memory(&self, object: Object) -> bool;
    /// An atomic setter has retained `new` for `variable`, and will release what it finds there.
    fn replacing(&self, variable: Variable, old: Id, new: Id);
    /// Carries out the middle of a nonatomic strong store: puts `new`, which is retained, in
    /// `variable`, and returns the value to release.
    fn exchange_strong(&self, variable: Variable, new: Id) -> Id;
}

static OBSERVER: OnceBox<&'static dyn Observer> = OnceBox::new();
static OF_LIVES: OnceBox<&'static dyn Observer> = OnceBox::new();

/// Whether a check is asked for that needs more than births and deaths. It is known from the
/// variable, even before the observer is installed.
pub fn is_to_see_counting() -> bool {
    options::Variable::Check.text().is_some_and(|list| {
        let (checks, _) = Selection::parse(&list.to_string_lossy());
        Check::ALL.into_iter().any(|check| checks.has(check))
    })
}

/// Must be called before the first object is made. Only the first call counts.
pub fn install(observer: &'static dyn Observer) {
    OF_LIVES.get_or_init(|| Box::new(observer));
    if is_to_see_counting() {
        OBSERVER.get_or_init(|| Box::new(observer));
    }
}

/// For `allocated`, `copy_captures`, `destructed` and `keeps_memory`.
#[inline(always)]
pub fn of_lives() -> Option<&'static dyn Observer> {
    OF_LIVES.get().copied()
}

/// For everything else.
#[inline(always)]
pub fn current() -> Option<&'static dyn Observer> {
    OBSERVER.get().copied()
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
