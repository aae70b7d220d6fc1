//! What the helpers that clang writes ask for when a block or a `__block` variable moves or dies.

use super::copying;
use super::variable::Variable;
use crate::memory::count;
use crate::object::Id;
use crate::object::block::Block;
use crate::sys::report::fatal;
use std::ffi::{c_int, c_void};
use std::ptr::NonNull;

const OBJECT: c_int = 3;
const BLOCK: c_int = 7;
pub(super) const VARIABLE: c_int = 8;
const WEAK: c_int = 16;
/// The value is inside a `__block` variable of code without ARC, which owns nothing.
const IN_VARIABLE: c_int = 128;

/// A value together with its kind.
pub enum Capture {
    Object(Id),
    Block(Block),
    Variable(Variable),
    Unowned(*mut c_void),
}

impl Capture {
    /// # Safety
    /// `value` must be null or what `kind` says.
    #[inline(always)]
    pub unsafe fn new(value: *mut c_void, kind: c_int) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            match kind {
                OBJECT => Self::Object(Id::from_bits(value.expose_provenance())),
                BLOCK => Block::from_pointer(value).map_or(Self::Unowned(value), Self::Block),
                _ if kind & !WEAK == VARIABLE => NonNull::new(value)
                    .map_or(Self::Unowned(value), |cell| Self::Variable(Variable::at(cell))),
                _ if matches!(kind & !(WEAK | IN_VARIABLE), OBJECT | BLOCK) => Self::Unowned(value),
                _ => refuse(kind),
            }
        }
    }

    /// Returns what the heap copy holds in its place.
    #[inline(always)]
    pub fn keep(self) -> *mut c_void {
        match self {
            Self::Object(object) => count::retain(object).as_ptr(),
            Self::Block(block) => copying::copy(block).as_ptr(),
            Self::Variable(variable) => variable.share().as_ptr(),
            Self::Unowned(value) => value,
        }
    }

    #[inline(always)]
    pub fn let_go(self) {
        match self {
            Self::Object(object) => count::release(object),
            Self::Block(block) => copying::release(block),
            Self::Variable(variable) => variable.release(),
            Self::Unowned(_) => {}
        }
    }
}

#[cold]
fn refuse(kind: c_int) -> ! {
    fatal!(
        "a block's helper passed {kind} as the kind of a capture, which the blocks ABI does not define"
    )
}
