//! GNUstep's methods of a single object.

use super::method::replace_or_add;
use crate::class::methods;
use crate::dispatch::lookup::_objc_msgForward;
use crate::ffi::text;
use crate::ffi::types::*;
use crate::language::prototypes;
use std::ffi::c_char;

/// Adds a method to this object alone, which object_getClass() does not reveal. NO if it has its
/// own of that name, and for nil, a tagged pointer or a block. A class gets a class method.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn object_addMethod_np(
    object: id,
    selector: SEL,
    imp: IMP,
    types: *const c_char,
) -> BOOL {
    let Some(selector) = selector else { return 0 };
    let Some(class) = prototypes::private_class(object) else { return 0 };
    // SAFETY: the program passes null or a string.
    methods::add(class, selector, imp.unwrap_or(_objc_msgForward), unsafe { text(types) }).into()
}

/// Changes the object's own method and returns its old code, or else adds one and returns NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn object_replaceMethod_np(
    object: id,
    selector: SEL,
    imp: IMP,
    types: *const c_char,
) -> IMP {
    let class = selector.and_then(|_| prototypes::private_class(object))?;
    // SAFETY: the program passes null or a string.
    replace_or_add(class, selector, imp, unsafe { text(types) })
}

/// A new instance of the object's class, with zeroed ivars, that keeps the object alive and
/// inherits the methods that are added to it. The caller owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn object_clone_np(object: id) -> id {
    prototypes::clone(object)
}

/// The object that object_clone_np() made this one from, or nil.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn object_getPrototype_np(object: id) -> id {
    prototypes::prototype_of(object)
}
