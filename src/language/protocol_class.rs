//! The methods of protocol objects, which programs retain, compare and keep in collections.

use crate::class::pairs::{self, MethodDefinition};
use crate::class::protocol::{PROTOCOL_CLASS, Protocol, ROOT_CLASS};
use crate::dispatch::responds_to;
use crate::object::{Class, Id, Imp, Sel};
use crate::sys::table::WordHasher;
use std::ffi::c_char;
use std::hash::Hasher;

/// Registers the classes `Object` and `Protocol`.
pub fn define() {
    let method = |name, code: *const (), types| -> MethodDefinition {
        // SAFETY: each is a function, which a sender calls with the signature in `types`.
        (name, unsafe { std::mem::transmute::<*const (), Imp>(code) }, types)
    };
    let instance_methods = [
        method(c"retain", itself as _, c"@16@0:8"),
        method(c"release", nothing as _, c"Vv16@0:8"),
        method(c"autorelease", itself as _, c"@16@0:8"),
        method(c"retainCount", retain_count as _, c"Q16@0:8"),
        method(c"_ARCCompliantRetainRelease", nothing as _, c"v16@0:8"),
        method(c"copy", itself as _, c"@16@0:8"),
        method(c"copyWithZone:", itself as _, c"@24@0:8^{_NSZone=}16"),
        method(c"self", itself as _, c"@16@0:8"),
        method(c"class", class as _, c"#16@0:8"),
        method(c"isKindOfClass:", is_kind_of as _, c"C24@0:8#16"),
        method(c"isMemberOfClass:", is_member_of as _, c"C24@0:8#16"),
        method(c"respondsToSelector:", responds as _, c"C24@0:8:16"),
        method(c"hash", hash as _, c"Q16@0:8"),
        method(c"isEqual:", is_equal as _, c"C24@0:8@16"),
        method(c"name", name as _, c"r*16@0:8"),
        method(c"conformsTo:", conforms_to as _, c"C24@0:8@16"),
    ];
    pairs::define_static(ROOT_CLASS, &[], &[]);
    pairs::define_static(
        PROTOCOL_CLASS,
        &instance_methods,
        &[method(c"class", itself as _, c"#16@0:8")],
    );
}

extern "C" fn itself(this: Id) -> Id {
    this
}

extern "C" fn nothing() {}

extern "C" fn retain_count() -> usize {
    usize::MAX
}

extern "C" fn class() -> Class {
    PROTOCOL_CLASS
}

extern "C" fn is_kind_of(_: Id, _: Sel, class: Option<Class>) -> bool {
    PROTOCOL_CLASS.ancestry().any(|ancestor| Some(ancestor) == class)
}

extern "C" fn is_member_of(_: Id, _: Sel, class: Option<Class>) -> bool {
    class == Some(PROTOCOL_CLASS)
}

extern "C" fn responds(_: Id, _: Sel, selector: Option<Sel>) -> bool {
    selector.is_some_and(|selector| responds_to(PROTOCOL_CLASS, selector))
}

extern "C" fn hash(this: Protocol) -> u64 {
    let mut hasher = WordHasher::default();
    hasher.write(this.name().to_bytes());
    hasher.finish()
}

extern "C" fn is_equal(this: Protocol, _: Sel, other: Id) -> bool {
    other.object().and_then(Protocol::from_object).is_some_and(|other| this.is_equal(other))
}

extern "C" fn name(this: Protocol) -> *const c_char {
    this.name().as_ptr()
}

extern "C" fn conforms_to(this: Protocol, _: Sel, other: Option<Protocol>) -> bool {
    other.is_some_and(|other| this.conforms_to(other))
}
