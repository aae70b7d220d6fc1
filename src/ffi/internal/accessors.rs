use crate::ffi::types::{BOOL, SEL, id};
use crate::language::accessors::{self, Taking};
use crate::memory::variable::Variable;
use crate::memory::{return_value, set_class};
use crate::sys::arch::pass_return_address;
use std::ffi::{c_schar, c_void};

/// cbindgen:no-export
#[allow(non_camel_case_types)]
type objc_copy_helper = unsafe extern "C-unwind" fn(*mut c_void, *const c_void);

/// The object ivar at `offset`, retained and autoreleased if `atomic`. Offset 0 gives the class.
#[unsafe(no_mangle)]
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn objc_getProperty(
    owner: id,
    selector: SEL,
    offset: isize,
    atomic: BOOL,
) -> id {
    // The return address takes the place of the selector.
    unsafe extern "C-unwind" fn body(
        owner: id,
        return_address: usize,
        offset: isize,
        atomic: BOOL,
    ) -> id {
        let Some(object) = owner.object().filter(|_| offset != 0) else {
            let class = owner.class().filter(|_| offset == 0);
            return class.map(|class| class.visible().as_object()).into();
        };
        // SAFETY: the caller passes the offset of an object ivar.
        let ivar = unsafe { Variable::in_object(object, offset) };
        if atomic == 0 {
            return ivar.get();
        }
        return_value::offer(accessors::get_atomic(ivar), return_address)
    }
    pass_return_address!(body)
}

/// # Safety
/// `offset` must be 0, or that of an object ivar.
#[inline(always)]
unsafe fn set(owner: id, offset: isize, value: id, is_atomic: bool, taking: Taking) {
    #[cold]
    #[inline(never)]
    fn set_isa(object: crate::object::Object, value: id) {
        value
            .object()
            .and_then(|value| value.as_class())
            .map(|class| set_class::set_class(object, class));
    }
    let Some(object) = owner.object() else { return };
    if offset == 0 {
        return set_isa(object, value);
    }
    // SAFETY: the caller's promise.
    let ivar = unsafe { Variable::in_object(object, offset) };
    if is_atomic {
        accessors::set_atomic(ivar, value, taking);
    } else {
        accessors::set_nonatomic(ivar, value, taking);
    }
}

/// Sets the object ivar at `offset`. `copy` is 0 to retain, 2 for a mutable copy, and anything else
/// for a copy. Offset 0 sets the class.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_setProperty(
    owner: id,
    _selector: SEL,
    offset: isize,
    value: id,
    atomic: BOOL,
    copy: c_schar,
) {
    let taking = match copy {
        0 => Taking::Retain,
        2 => Taking::MutableCopy,
        _ => Taking::Copy,
    };
    // SAFETY: the caller passes the offset of an object ivar.
    unsafe { set(owner, offset, value, atomic != 0, taking) }
}

/// The setter of an atomic, strong property.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_setProperty_atomic(
    owner: id,
    _selector: SEL,
    value: id,
    offset: isize,
) {
    // SAFETY: the caller passes the offset of an object ivar.
    unsafe { set(owner, offset, value, true, Taking::Retain) }
}

/// The setter of a nonatomic, strong property.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_setProperty_nonatomic(
    owner: id,
    _selector: SEL,
    value: id,
    offset: isize,
) {
    // SAFETY: the caller passes the offset of an object ivar.
    unsafe { set(owner, offset, value, false, Taking::Retain) }
}

/// The setter of an atomic, copying property.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_setProperty_atomic_copy(
    owner: id,
    _selector: SEL,
    value: id,
    offset: isize,
) {
    // SAFETY: the caller passes the offset of an object ivar.
    unsafe { set(owner, offset, value, true, Taking::Copy) }
}

/// The setter of a nonatomic, copying property.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_setProperty_nonatomic_copy(
    owner: id,
    _selector: SEL,
    value: id,
    offset: isize,
) {
    // SAFETY: the caller passes the offset of an object ivar.
    unsafe { set(owner, offset, value, false, Taking::Copy) }
}

/// Copies a struct, and if `atomic` excludes other atomic copies of either address.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_copyStruct(
    to: *mut c_void,
    from: *const c_void,
    size: isize,
    atomic: BOOL,
    _strong: BOOL,
) {
    let guarded = (atomic != 0).then_some([to.addr(), from.addr()]);
    // SAFETY: the caller passes two structs of that size.
    unsafe { accessors::copy_struct(to, from, size, guarded) }
}

/// The getter of a struct property, whose ivar is `from`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_getPropertyStruct(
    to: *mut c_void,
    from: *const c_void,
    size: isize,
    atomic: BOOL,
    _strong: BOOL,
) {
    let guarded = (atomic != 0).then_some([from.addr(); 2]);
    // SAFETY: the caller passes two structs of that size.
    unsafe { accessors::copy_struct(to, from, size, guarded) }
}

/// The setter of a struct property, whose ivar is `to`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_setPropertyStruct(
    to: *mut c_void,
    from: *const c_void,
    size: isize,
    atomic: BOOL,
    _strong: BOOL,
) {
    let guarded = (atomic != 0).then_some([to.addr(); 2]);
    // SAFETY: the caller passes two structs of that size.
    unsafe { accessors::copy_struct(to, from, size, guarded) }
}

/// Runs `helper` while excluding other atomic copies of either address.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_copyCppObjectAtomic(
    to: *mut c_void,
    from: *const c_void,
    helper: objc_copy_helper,
) {
    // SAFETY: the caller passes the helper that copies these objects.
    accessors::copy_cxx_object([to.addr(), from.addr()], || unsafe { helper(to, from) });
}

/// The getter of an atomic C++ property, whose ivar is `from`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_getCppObjectAtomic(
    to: *mut c_void,
    from: *const c_void,
    helper: objc_copy_helper,
) {
    // SAFETY: the caller passes the helper that copies these objects.
    accessors::copy_cxx_object([from.addr(), 0], || unsafe { helper(to, from) });
}

/// The setter of an atomic C++ property, whose ivar is `to`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_setCppObjectAtomic(
    to: *mut c_void,
    from: *const c_void,
    helper: objc_copy_helper,
) {
    // SAFETY: the caller passes the helper that copies these objects.
    accessors::copy_cxx_object([to.addr(), 0], || unsafe { helper(to, from) });
}
