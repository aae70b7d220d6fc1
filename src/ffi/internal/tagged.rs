use crate::ffi::types::Class;
use crate::language::tagged_classes;
use crate::object::tagged;
use crate::startup;

/// cbindgen:no-export
#[allow(non_camel_case_types)]
type objc_tag_index_t = u16;

/// Gives a tag to a class, or frees it if the class is Nil. It is fatal if the tag is invalid or
/// another class has it, and under OBJC_DISABLE_TAGGED_POINTERS.
#[unsafe(no_mangle)]
pub extern "C" fn _objc_registerTaggedPointerClass(tag: objc_tag_index_t, cls: Class) {
    startup::start();
    tagged_classes::register(tag, cls);
}

/// The class that has the tag, or Nil if the tag is free or invalid.
#[unsafe(no_mangle)]
pub extern "C" fn _objc_getClassForTag(tag: objc_tag_index_t) -> Class {
    tagged::class_for_tag(tag)
}
