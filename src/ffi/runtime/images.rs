//! The executable and libraries that hold Objective-C code, and their classes.

use crate::class::protocol::{Protocol as Handle, adoption};
use crate::class::{pairs, registry};
use crate::ffi::types::*;
use crate::ffi::{out, text};
use crate::language::loader::images;
use crate::object::{self, block::Block};
use crate::startup;
use std::ffi::{CStr, c_char, c_uint, c_void};
use std::ptr::null;

/// `OBJC_DYNAMIC_CLASSES`.
const DYNAMIC_CLASSES: usize = usize::MAX;

/// The path of the file that defines the class. NULL for a class that was made at run time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn class_getImageName(cls: Class) -> *const c_char {
    let image = cls.and_then(images::of_class);
    image.map_or(null(), |image| image.path().as_ptr())
}

/// The paths of the loaded files that hold Objective-C code, ending with NULL. The caller must
/// free() the array, but not the strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_copyImageNames(count: *mut c_uint) -> *mut *const c_char {
    let paths: Vec<_> = images::all().map(|image| image.path().as_ptr()).collect();
    // SAFETY: the program passes null or a variable.
    unsafe { out::list(&paths, count) }
}

/// The names of the classes in one of those files, ending with NULL. The caller must free() the
/// array, but not the strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_copyClassNamesForImage(
    path: *const c_char,
    count: *mut c_uint,
) -> *mut *const c_char {
    // SAFETY: the program passes null or a string.
    let path = unsafe { text(path) };
    let classes =
        images::all().filter(|image| Some(image.path()) == path).flat_map(|it| it.classes());
    let names: Vec<_> = classes.map(object::Class::name_pointer).collect();
    // SAFETY: the program passes null or a variable.
    unsafe { out::list(&names, count) }
}

/// Calls `block` with the classes of one image, until it sets its flag. `image` is a handle from
/// dlopen(), OBJC_DYNAMIC_CLASSES for the classes made at run time, or NULL for the image that holds
/// the block's code. Each other argument, unless NULL, is a condition that a class must meet.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_enumerateClasses(
    image: *const c_void,
    name_prefix: *const c_char,
    conforming_to: *mut Protocol,
    subclassing: Class,
    block: objc_class_enumerator,
) {
    type Invoke = unsafe extern "C-unwind" fn(Block, object::Class, &mut BOOL);
    startup::start();
    // SAFETY: each pointer is null or valid.
    let (block, prefix, protocol) =
        unsafe { (Block::from_pointer(block), text(name_prefix), Handle::from_ptr(conforming_to)) };
    let Some(block) = block else { return };
    let classes = match image.addr() {
        DYNAMIC_CLASSES => {
            registry::all().into_iter().filter(|&it| pairs::is_allocated(it)).collect()
        }
        0 => classes_at(block.layout().invoke.addr()),
        // SAFETY: anything else is a handle.
        _ => classes_at(unsafe { address_in_library(image) }),
    };
    let is_wanted = |class: &object::Class| {
        class.name().to_bytes().starts_with(prefix.map_or(&[], CStr::to_bytes))
            && protocol.is_none_or(|protocol| adoption::conforms(*class, protocol))
            && subclassing.is_none_or(|parent| class.ancestry().skip(1).any(|it| it == parent))
    };
    let mut stop = 0;
    for class in classes.into_iter().filter(is_wanted) {
        // SAFETY: the block has this signature.
        unsafe {
            std::mem::transmute::<*const c_void, Invoke>(block.layout().invoke)(
                block, class, &mut stop,
            )
        };
        if stop != 0 {
            break;
        }
    }
}

fn classes_at(address: usize) -> Vec<object::Class> {
    images::containing(address).into_iter().flat_map(|image| image.classes()).collect()
}

/// The address of the library's dynamic section, or 0.
///
/// # Safety
/// `handle` must come from `dlopen`.
unsafe fn address_in_library(handle: *const c_void) -> usize {
    /// The start of glibc's `struct link_map`.
    #[repr(C)]
    struct LinkMap {
        bias: usize,
        name: *const c_char,
        dynamic_section: usize,
    }
    let mut map: Option<&LinkMap> = None;
    // SAFETY: the caller's promise, and this request stores one pointer to a link map.
    unsafe { libc::dlinfo(handle.cast_mut(), libc::RTLD_DI_LINKMAP, (&raw mut map).cast()) };
    map.map_or(0, |map| map.dynamic_section)
}
