use crate::ffi::types::{BOOL, id};
use crate::memory::variable::Variable;
use crate::memory::{autorelease, weak};

/// Makes a weak variable of uninitialised memory. Returns the value, or nil if that is dying. The
/// variable must stay where it is until objc_destroyWeak().
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_initWeak(variable: *mut id, value: id) -> id {
    // SAFETY: the caller passes a variable.
    weak::init(unsafe { Variable::from_pointer(variable) }, value)
}

/// The same as objc_initWeak().
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_initWeakOrNil(variable: *mut id, value: id) -> id {
    // SAFETY: the caller passes a variable.
    weak::init(unsafe { Variable::from_pointer(variable) }, value)
}

/// Assigns to a weak or zeroed variable. Returns the value, or nil if that is dying.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_storeWeak(variable: *mut id, value: id) -> id {
    // SAFETY: the caller passes a variable.
    weak::store(unsafe { Variable::from_pointer(variable) }, value)
}

/// The same as objc_storeWeak().
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_storeWeakOrNil(variable: *mut id, value: id) -> id {
    // SAFETY: the caller passes a variable.
    weak::store(unsafe { Variable::from_pointer(variable) }, value)
}

/// A weak variable's object, retained, or nil once that has had its last release.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_loadWeakRetained(variable: *mut id) -> id {
    // SAFETY: the caller passes a variable.
    weak::load_retained(unsafe { Variable::from_pointer(variable) })
}

/// A weak variable's object, retained and autoreleased, or nil.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_loadWeak(variable: *mut id) -> id {
    // SAFETY: the caller passes a variable.
    autorelease::autorelease(weak::load_retained(unsafe { Variable::from_pointer(variable) }))
}

/// Ends a weak variable, so that its memory may be used again.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_destroyWeak(variable: *mut id) {
    // SAFETY: the caller passes a variable.
    weak::destroy(unsafe { Variable::from_pointer(variable) });
}

/// Makes a weak variable of the uninitialised `to`, with the object of `from`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_copyWeak(to: *mut id, from: *mut id) {
    // SAFETY: the caller passes two variables.
    unsafe { weak::copy(Variable::from_pointer(to), Variable::from_pointer(from)) }
}

/// Like objc_copyWeak(), and leaves `from` nil.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_moveWeak(to: *mut id, from: *mut id) {
    // SAFETY: the caller passes two variables.
    unsafe { weak::relocate(Variable::from_pointer(to), Variable::from_pointer(from)) }
}

/// Clears the weak variables of a dying object now, rather than when it is disposed of. NO if the
/// object is alive.
#[unsafe(no_mangle)]
pub extern "C" fn objc_delete_weak_refs(value: id) -> BOOL {
    value.object().is_some_and(weak::clear_early).into()
}
