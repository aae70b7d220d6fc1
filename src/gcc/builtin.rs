//! What GCC's runtime has built in: two methods of `Object`, and the class `NXConstantString`.

use crate::class::pairs::{self, MethodDefinition};
use crate::class::protocol::ROOT_CLASS;
use crate::class::{methods, selectors};
use crate::object::{Class, ClassFlags, ClassLayout, Id, Imp, Sel};
use std::ffi::{c_char, c_uint};

#[repr(C)]
struct ConstantString {
    isa: Class,
    bytes: *const c_char,
    length: c_uint,
}

static STRING_META: ClassLayout = ClassLayout::for_metaclass(c"NXConstantString");
static STRING: ClassLayout = ClassLayout::for_class(
    c"NXConstantString",
    &STRING_META,
    Some(&crate::class::protocol::ROOT),
    size_of::<ConstantString>(),
    ClassFlags::PERMANENT_INSTANCES,
);

pub fn define() {
    let method = |name, code: *const (), types| -> MethodDefinition {
        // SAFETY: each is a function, which a sender calls with the signature in `types`.
        (name, unsafe { std::mem::transmute::<*const (), Imp>(code) }, types)
    };
    for (name, imp, types) in [
        method(c"class", class as _, c"#16@0:8"),
        method(c"isEqual:", is_equal as _, c"C24@0:8@16"),
    ] {
        methods::add(ROOT_CLASS, selectors::register(name, Some(types)), imp, None);
    }
    let string_methods =
        [method(c"cString", bytes as _, c"r*16@0:8"), method(c"length", length as _, c"I16@0:8")];
    pairs::define_static(Class::from_static(&STRING), &string_methods, &[]);
}

extern "C" fn class(this: Id) -> Option<Class> {
    this.class()
}

extern "C" fn is_equal(this: Id, _: Sel, other: Id) -> bool {
    this == other
}

extern "C" fn bytes(this: &ConstantString) -> *const c_char {
    this.bytes
}

extern "C" fn length(this: &ConstantString) -> c_uint {
    this.length
}
