//! The cold hooks through which the checks watch the memory manager.
//!
//! They are reached only from slow paths, and never under a lock. Whoever installs an observer
//! gives every class `ClassFlags::WATCHED`, which turns the fast paths off.

use super::variable::Variable;
use crate::object::block::Block;
use crate::object::{Id, Object};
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
    /// Calls `helper`, which gives a new heap block its own references to what it captures.
    fn copy_captures(&self, block: Block, helper: &dyn Fn());
    /// Asked before the operation, which is skipped on `false`.
    fn permits(&self, operation: Use, object: Object) -> bool;
    /// The object has taken a slot in a pool.
    fn pooled(&self, object: Object);
    /// The object has left a pool, which is about to release it.
    fn unpooled(&self, object: Object);
    fn missing_pool(&self, object: Object);
    /// Teardown is over, and the memory belongs to the program.
    fn destructed(&self, object: Object);
    /// Teardown is over. On `true` the observer has the memory, and passes it to `free` itself.
    fn keeps_memory(&self, object: Object) -> bool;
    /// Carries out the middle of a nonatomic strong store: puts `new`, which is retained, in
    /// `variable`, and returns the value to release.
    fn exchange_strong(&self, variable: Variable, new: Id) -> Id;
}

static OBSERVER: OnceBox<&'static dyn Observer> = OnceBox::new();

/// Must be called before the first object is made. Only the first call counts.
pub fn install(observer: &'static dyn Observer) {
    OBSERVER.get_or_init(|| Box::new(observer));
}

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
