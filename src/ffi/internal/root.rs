use crate::class::flags;
use crate::class::selectors::known;
use crate::dispatch::send::send;
use crate::ffi::types::{BOOL, Class, id};
use crate::memory::{allocation, autorelease, root, teardown};
use crate::object::ClassFlags;
use crate::sys::arch::pass_return_address;
use crate::sys::report::fatal;
use std::ffi::c_void;

/// cbindgen:no-export
#[allow(non_camel_case_types)]
type objc_bad_alloc_handler = Option<allocation::FailureHandler>;

/// A root class's `-retain`. Like the other `_objc_root` calls, it ignores overrides.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn _objc_rootRetain(value: id) -> id {
    value.object().map_or(value, root::retain)
}

/// A root class's `-release`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn _objc_rootRelease(value: id) {
    if let Some(object) = value.object() {
        root::release(object);
    }
}

/// Releases, but after the last release returns true instead of sending `dealloc`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn _objc_rootReleaseWasZero(value: id) -> bool {
    value.object().is_some_and(root::release_was_last)
}

/// A root class's `-autorelease`. As a tail call it takes part in the return-value handshake.
#[unsafe(no_mangle)]
#[unsafe(naked)]
pub extern "C-unwind" fn _objc_rootAutorelease(value: id) -> id {
    extern "C-unwind" fn body(value: id, return_address: usize) -> id {
        value.object().map_or(value, |object| autorelease::root_autorelease(object, return_address))
    }
    pass_return_address!(body)
}

/// Retains unless the object is deallocating. It may race with the last release only if the object
/// has had a weak reference.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn _objc_rootTryRetain(value: id) -> bool {
    value.object().map_or(value.is_tagged(), root::try_retain)
}

/// Whether the object has had its last release.
#[unsafe(no_mangle)]
pub extern "C" fn _objc_rootIsDeallocating(value: id) -> bool {
    value.object().is_some_and(root::is_deallocating)
}

/// A root class's `-retainCount`. For a tagged pointer it is the pointer's own bits.
#[unsafe(no_mangle)]
pub extern "C" fn _objc_rootRetainCount(value: id) -> usize {
    value.object().map_or(value.bits(), root::retain_count)
}

/// A root class's `-dealloc`: destructors, associations, weak variables, then the memory.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn _objc_rootDealloc(value: id) {
    if let Some(object) = value.object() {
        // SAFETY: `dealloc` is the last use of an object.
        unsafe { teardown::dispose(object) }
    }
}

/// Always fatal: there is no garbage collector.
#[unsafe(no_mangle)]
pub extern "C" fn _objc_rootFinalize(value: id) {
    fatal!("_objc_rootFinalize was called for {value}, but there is no garbage collector");
}

/// A root class's `+alloc`: it sends `+allocWithZone:` if the class overrides allocation.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn _objc_rootAlloc(cls: Class) -> id {
    cls.map_or(id::NIL, allocation::root_alloc)
}

/// A root class's `+allocWithZone:`. The zone is ignored, and failure goes to the bad-alloc handler.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn _objc_rootAllocWithZone(cls: Class, _zone: *mut c_void) -> id {
    cls.map_or(id::NIL, allocation::allocate)
}

/// A root class's `-init`: it returns its argument.
#[unsafe(no_mangle)]
pub extern "C" fn _objc_rootInit(value: id) -> id {
    value
}

/// A root class's `-hash`: the address.
#[unsafe(no_mangle)]
pub extern "C" fn _objc_rootHash(value: id) -> usize {
    value.bits()
}

/// A root class's `-zone`: NULL, since there are no zones.
#[unsafe(no_mangle)]
pub extern "C" fn _objc_rootZone(_value: id) -> *mut c_void {
    std::ptr::null_mut()
}

/// Sets the function whose result `+alloc` gives when it fails. With none, failure is fatal.
#[unsafe(no_mangle)]
pub extern "C" fn _objc_setBadAllocHandler(handler: objc_bad_alloc_handler) {
    allocation::set_failure_handler(handler);
}

/// Sets the object's weak variables to nil and drops its side-table entry, as teardown does.
#[unsafe(no_mangle)]
pub extern "C" fn objc_clear_deallocating(value: id) {
    if let Some(object) = value.object() {
        teardown::clear_side_table(object);
    }
}

/// Makes the last release of an instance of this class or a subclass send `_objc_initiateDealloc`.
/// That method must get `dealloc` sent, on any thread.
#[unsafe(no_mangle)]
pub extern "C" fn _class_setCustomDeallocInitiation(cls: Class) {
    if let Some(class) = cls {
        flags::add_to_subclasses(class, ClassFlags::INITIATES_DEALLOC);
    }
}

/// Sends `dealloc` to `object`, in a form that a work queue can call.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn _objc_deallocOnMainThreadHelper(object: *mut c_void) {
    // SAFETY: the caller passes an object, and `-dealloc` takes and returns nothing.
    unsafe { send(id::from_bits(object.expose_provenance()), known::DEALLOC) }
}

/// Always YES.
#[unsafe(no_mangle)]
pub extern "C" fn objc_should_deallocate(_value: id) -> BOOL {
    true.into()
}

/// Returns its argument as an object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_retainedObject(pointer: *const c_void) -> id {
    // SAFETY: the caller passes an object.
    unsafe { id::from_bits(pointer.expose_provenance()) }
}

/// Returns its argument as an object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_unretainedObject(pointer: *const c_void) -> id {
    // SAFETY: the caller passes an object.
    unsafe { id::from_bits(pointer.expose_provenance()) }
}

/// Returns its argument as a plain pointer.
#[unsafe(no_mangle)]
pub extern "C" fn objc_unretainedPointer(value: id) -> *const c_void {
    std::ptr::with_exposed_provenance(value.bits())
}
