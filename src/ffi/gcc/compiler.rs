//! What gcc's compiled code calls and refers to.

use crate::dispatch::lookup::{self, Super};
use crate::dispatch::slots::{self, LegacySlot};
use crate::ffi::types::Class;
use crate::gcc::{Module, by_name, exceptions, loader};
use crate::language::exceptions::unwinder::{
    Actions, Exception, FATAL_PHASE1_ERROR, Frame, Reason, VERSION,
};
use crate::object::{self, Name, Sel, abi};
use crate::startup;
use crate::sys::report::fatal;
use std::ffi::c_int;

/// Registers the Objective-C contents of one object file. One for gnustep-1.x is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn __objc_exec_class(module: &'static Module) {
    startup::prepare();
    loader::load(module, startup::start);
}

// Each user of a class refers to such a symbol, so that a missing class fails the link.
#[unsafe(no_mangle)]
static __objc_class_name_Object: usize = 0;
#[unsafe(no_mangle)]
static __objc_class_name_Protocol: usize = 0;
#[unsafe(no_mangle)]
static __objc_class_name_NXConstantString: usize = 0;

#[cold]
#[inline(never)]
extern "C-unwind" fn find(name: Option<Name>) -> Class {
    startup::start();
    by_name::find(name?)
}

#[inline(always)]
fn required(name: Option<Name>) -> Class {
    #[cold]
    #[inline(never)]
    extern "C-unwind" fn afresh(name: Option<Name>) -> Class {
        let class = find(name);
        if class.is_none() && abi::is_gcc() {
            fatal!("cannot find the class {:?}", name.map_or(c"", Name::measured));
        }
        class
    }
    name.and_then(by_name::find_again).or_else(|| afresh(name))
}

/// What each mention of a class calls. On GCC's ABI, a missing class is fatal.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_get_class(name: Option<Name>) -> Class {
    required(name)
}

/// The metaclass of what `objc_get_class` finds.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_get_meta_class(name: Option<Name>) -> Class {
    required(name).map(object::Class::metaclass)
}

/// What clang calls for a mention of a class. It is `objc_getClass`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_lookup_class(name: Option<Name>) -> Class {
    name.and_then(by_name::find_again).or_else(|| find(name))
}

/// The unwinder's adviser on Objective-C functions.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn __gnu_objc_personality_v0(
    version: c_int,
    actions: Actions,
    _class: u64,
    exception: Exception,
    frame: Frame,
) -> Reason {
    match version {
        VERSION => exceptions::personality(actions, exception, frame),
        _ => FATAL_PHASE1_ERROR,
    }
}

/// Code for gnustep-1.x imports it. Were it missing, the dynamic linker would reject such a program
/// before `__objc_exec_class` could say what is wrong with it.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_slot_lookup_super(
    target: &Super,
    selector: Sel,
) -> *mut LegacySlot {
    slots::lasting(selector, lookup::for_super(target, selector))
}
