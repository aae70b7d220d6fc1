//! Finding, adding and changing methods.

use crate::class::{self, methods};
use crate::dispatch::lookup::{self, _objc_msgForward};
use crate::dispatch::{initialize, responds_to};
use crate::ffi::sends::_objc_msgForward_stret;
use crate::ffi::types::*;
use crate::ffi::{out, text};
use crate::gnustep::kvo;
use crate::object::{self, abi};
use std::ffi::{CStr, c_char, c_uint};

/// Whether instances have a method for the selector. It runs no resolver and no +initialize.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn class_respondsToSelector(cls: Class, selector: SEL) -> BOOL {
    /// GCC's runtime does run it.
    #[inline(never)]
    extern "C-unwind" fn after_initialize(class: object::Class, selector: object::Sel) -> BOOL {
        initialize::ensure(class);
        responds_to(class, selector).into()
    }
    match cls.map(kvo::class_in).zip(selector) {
        Some((class, selector)) if abi::is_gcc() => after_initialize(class, selector),
        Some((class, selector)) => responds_to(class, selector).into(),
        None => false.into(),
    }
}

/// The class's own or inherited method, or NULL. If there is none, the class's resolver is asked.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn class_getInstanceMethod(cls: Class, selector: SEL) -> Method {
    lookup::method(cls?, selector?)
}

/// Like class_getInstanceMethod(), for a class method. `cls` may be the metaclass.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn class_getClassMethod(cls: Class, selector: SEL) -> Method {
    lookup::method(class::hierarchy::class_side(cls?), selector?)
}

/// The code that an instance would run for the selector, after +initialize. With no method it is
/// _objc_msgForward, or what the program's __objc_msg_forward2 hook answers for a nil receiver.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn class_getMethodImplementation(cls: Class, selector: SEL) -> IMP {
    lookup::for_class(cls?, selector?, _objc_msgForward)
}

/// Apple's older name for class_getMethodImplementation().
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn class_lookupMethod(cls: Class, selector: SEL) -> IMP {
    lookup::for_class(cls?, selector?, _objc_msgForward)
}

/// Like class_getMethodImplementation(), for a result that comes back in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn class_getMethodImplementation_stret(
    cls: Class,
    selector: SEL,
) -> IMP {
    lookup::for_class(cls?, selector?, _objc_msgForward_stret)
}

/// The class's own methods, ending with NULL, for the caller to free(). NULL if there are none.
/// `count` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_copyMethodList(cls: Class, count: *mut c_uint) -> *mut Method {
    // SAFETY: the program passes null or a variable.
    unsafe { out::list_of_counted(cls.map(methods::own), count) }.cast()
}

/// Adds a method, which may override an inherited one. NO if the class has its own of that name.
/// `types` is copied, and may be NULL. With a NULL `imp` the method forwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_addMethod(
    cls: Class,
    selector: SEL,
    imp: IMP,
    types: *const c_char,
) -> BOOL {
    let (Some(class), Some(selector)) = (cls, selector) else { return 0 };
    if abi::is_gcc() && (imp.is_none() || types.is_null()) {
        return 0;
    }
    // SAFETY: the program passes null or a string.
    methods::add(class, selector, imp.unwrap_or(_objc_msgForward), unsafe { text(types) }).into()
}

/// Changes the class's own method and returns its old code, or else adds one and returns NULL. A
/// NULL `imp` adds one that forwards, and changes none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_replaceMethod(
    cls: Class,
    selector: SEL,
    imp: IMP,
    types: *const c_char,
) -> IMP {
    // GCC's runtime changes an inherited method where it is.
    if abi::is_gcc()
        && let Some(method) = class::lookup::find(cls?, selector?)
    {
        return Some(methods::set_implementation(method, imp?));
    }
    // SAFETY: the program passes null or a string.
    replace_or_add(cls?, selector, imp, unsafe { text(types) })
}

pub(super) fn replace_or_add(
    class: object::Class,
    name: SEL,
    imp: IMP,
    types: Option<&CStr>,
) -> IMP {
    if imp.is_none() {
        methods::add(class, name?, _objc_msgForward, types);
    }
    methods::replace(class, name?, imp?, types)
}

/// The method's selector, which has its types.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_getName(method: Method) -> SEL {
    Some(method?.selector())
}

/// The same as method_getName().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_getTypedSelector_np(method: Method) -> SEL {
    Some(method?.selector())
}

/// The encoding of the method's result and arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_getTypeEncoding(method: Method) -> *const c_char {
    method.map_or(std::ptr::null(), |method| method.types().as_ptr())
}

/// The method's code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_getImplementation(method: Method) -> IMP {
    Some(method?.imp())
}

/// Changes the method's code, and returns the old. A NULL argument changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_setImplementation(method: Method, imp: IMP) -> IMP {
    Some(methods::set_implementation(method?, imp?))
}

/// Gives each method the other's code. A NULL argument changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn method_exchangeImplementations(a: Method, b: Method) {
    if let Some((a, b)) = a.zip(b) {
        methods::exchange_implementations(a, b);
    }
}

/// Empties the method caches of a class and its subclasses, or of every class if given Nil. The
/// runtime's own calls never make this necessary.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _objc_flush_caches(cls: Class) {
    class::lookup::flush_caches(cls);
}
