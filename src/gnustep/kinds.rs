//! Base answers `-isKindOfClass:` with a call into the runtime for each superclass. Frameworks ask so
//! often that the walk is better made here.

use crate::object::Class;
use crate::sys::image::Image;

pub(super) fn adapt_to(base: &Image) {
    // SAFETY: it has that function's signature and contract.
    unsafe { base.rebind("GSObjCIsKindOf", None, is_kind_of as *const ()) };
}

extern "C" fn is_kind_of(class: Option<Class>, ancestor: Option<Class>) -> bool {
    class.is_some_and(|class| class.ancestry().any(|it| Some(it) == ancestor))
}
