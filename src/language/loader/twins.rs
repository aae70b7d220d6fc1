//! Classes that share a name. A category names its class, and means the one that its own image's
//! code refers to.

use super::sections::ObjcSections;
use crate::class::registry;
use crate::object::{Class, ClassFlags, ClassLayout};
use std::ffi::{CStr, CString, c_void};
use std::ptr::NonNull;

/// If several classes have this name, the one that `image` uses. `handle` is the image's own.
pub(super) fn chosen_by(
    image: &ObjcSections,
    handle: Option<NonNull<c_void>>,
    name: &CStr,
) -> Option<Class> {
    registry::look_up(name).filter(|first| first.has(ClassFlags::HAS_TWIN))?;
    // The dynamic linker has relocated these entries, so an interposed class is already replaced.
    let mut own = image.classes.entries().iter().flatten().copied();
    own.find(|class| class.name() == name).or_else(|| {
        let symbol = CString::new([b"._OBJC_CLASS_", name.to_bytes()].concat()).ok()?;
        // `RTLD_DEFAULT` would not do: if a plug-in brought the runtime in, it covers every plug-in.
        // SAFETY: a null path asks for the global scope, and loads nothing.
        let global = NonNull::new(unsafe { libc::dlopen(std::ptr::null(), libc::RTLD_LAZY) });
        // The order in which the dynamic linker searches on the image's behalf.
        let mut scopes = [global, handle].into_iter().flatten().map(NonNull::as_ptr);
        // SAFETY: each scope is valid, and such a symbol is a class, whose image gets pinned.
        // `dlerror` drops the message of a miss, which the program would take for its own.
        scopes.find_map(|scope| unsafe {
            let layout = libc::dlsym(scope, symbol.as_ptr()).cast::<ClassLayout>();
            libc::dlerror();
            NonNull::new(layout).map(|layout| Class::from_layout(layout))
        })
    })
}
