//! What happens when a collection changes during `for (... in ...)`.
//!
//! Base defines `objc_enumerationMutation` itself, to raise an exception, and counts on coming
//! before the runtime in the search for symbols. A preloaded runtime comes first.

use crate::object::Id;
use crate::sys::image::Image;
use crate::sys::report::fatal;
use std::ffi::{CStr, c_void};
use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

pub type Handler = unsafe extern "C-unwind" fn(Id);

const NAME: &CStr = c"objc_enumerationMutation";

// Both are accessed relaxed: they point to code, and publish no data.
static PROGRAMS_HANDLER: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
static BASES_DEFINITION: AtomicPtr<c_void> = AtomicPtr::new(null_mut());

pub fn set_handler(handler: Option<Handler>) {
    PROGRAMS_HANDLER.store(handler.map_or(null_mut(), |handler| handler as _), Relaxed);
}

/// `RTLD_NEXT` would miss a Base that was opened with `RTLD_LOCAL`.
pub(super) fn adapt_to(base: &Image) {
    if let Some(definition) = NAME.to_str().ok().and_then(|name| base.definition(name)) {
        BASES_DEFINITION.store(with_exposed_provenance_mut(definition), Relaxed);
    }
}

pub fn mutated(collection: Id) {
    let known = [&PROGRAMS_HANDLER, &BASES_DEFINITION].map(|handler| handler.load(Relaxed));
    let handler = known.into_iter().find(|handler| !handler.is_null()).unwrap_or_else(|| {
        // SAFETY: the name is terminated.
        unsafe { libc::dlsym(libc::RTLD_NEXT, NAME.as_ptr()) }
    });
    // SAFETY: each source gives null or a function with this signature.
    match unsafe { std::mem::transmute::<*mut c_void, Option<Handler>>(handler) } {
        // SAFETY: a handler takes any collection.
        Some(handler) => unsafe { handler(collection) },
        None => fatal!(
            "collection {collection} was mutated while being enumerated. Enumerate a copy, or \
             handle it with objc_setEnumerationMutationHandler"
        ),
    }
}
