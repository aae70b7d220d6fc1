//! Finding a class for compiled code, which asks by name at every mention.
//!
//! The name is a literal in an image that stays loaded, so its address alone identifies the class.

use crate::class::cache::{CacheWords, GATE, Room};
use crate::language::loader::{by_name, images};
use crate::object::{Class, ClassFlags, Name};
use std::ptr::NonNull;

static BY_LITERAL: CacheWords = CacheWords::new();

/// A cache takes its bucket from the bits above the lowest four.
#[inline(always)]
fn key(name: Name) -> usize {
    name.as_ptr().addr() << 4
}

/// What [`find`] has found for this very string before.
#[inline(always)]
pub fn find_again(name: Name) -> Option<Class> {
    let address = BY_LITERAL.cache().get(key(name))?;
    // SAFETY: `find` stores only classes that are never freed.
    Some(unsafe {
        Class::from_layout(NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address)))
    })
}

/// `objc_getClass`, which also remembers the answer if it can never change.
pub fn find(name: Name) -> Option<Class> {
    let class = by_name::find(name)?;
    let address = name.as_ptr().addr();
    let is_final = class.has(ClassFlags::DEFERRED)
        && class.unmeasured_name() == name
        && images::all().any(|image| image.is_constant(address));
    if is_final {
        GATE.try_with(|pass| {
            BY_LITERAL.cache().fill(pass, key(name), class.address(), Room::Ample)
        });
    }
    Some(class)
}
