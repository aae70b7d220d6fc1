//! Stores to weak slots whose owner moves and frees them without notice.
//!
//! Such a slot gets a handle, which every other weak call understands, and is not registered.

use super::content::Handle;
use super::store::{Form, Previous, assign};
use crate::memory::variable::Variable;
use crate::object::Id;

pub fn init(slot: Variable, value: Id) -> Id {
    assign(slot, Previous::Uninitialised, value, Form::Handle)
}

pub fn store(slot: Variable, value: Id) -> Id {
    assign(slot, Previous::Weak, value, Form::Handle)
}

/// Whether `value` is really what such a slot holds.
pub fn is_handle(value: Id) -> bool {
    !value.is_tagged() && Handle::is_one(value.bits())
}
