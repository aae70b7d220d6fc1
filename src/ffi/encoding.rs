//! `objc/encoding.h`: measuring and walking type encodings.
//!
//! These calls have no way to report a failure, and their callers copy memory by their answers, so
//! an encoding that is refused ends the process.

use super::out::store;
use super::types::BOOL;
use crate::class::encoding::{Cursor, Malformed, Member, Members, Qualifiers, Type, skip_offset};
use crate::object::abi;
use crate::sys::report::fatal;
use std::ffi::{c_char, c_uint};
use std::ptr::null;

/// The state of a walk over a structure's members. Only the runtime reads its fields.
#[repr(C)]
#[allow(non_camel_case_types)]
pub struct objc_struct_layout {
    pub original_type: *const c_char,
    pub r#type: *const c_char,
    pub prev_type: *const c_char,
    pub record_size: c_uint,
    pub record_align: c_uint,
}

/// Asks `question` of an encoding, unless it is null.
///
/// # Safety
/// `encoding` must be null or a terminated string.
pub(super) unsafe fn ask<'a, T>(
    call: &str,
    encoding: *const c_char,
    question: impl FnOnce(Cursor<'a>) -> Result<T, Malformed<'a>>,
) -> Option<T> {
    // SAFETY: the caller's promise.
    let mut text = unsafe { Cursor::from_ptr(encoding) }?;
    // GCC's runtime takes a member's name in front of its type.
    if abi::is_gcc() && text.eat(b'"') {
        text.skip_while(|byte| byte != b'"');
        text.take();
    }
    Some(question(text).unwrap_or_else(|fault| fatal!("{call}: {}", fault.within(text))))
}

fn is_void(mut text: Cursor) -> bool {
    Qualifiers::take(&mut text);
    text.peek() == b'v'
}

/// The size of the first type in `encoding`, as `sizeof` gives it, or 0 for NULL.
/// A malformed encoding is fatal, here and in the other calls that parse one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_sizeof_type(encoding: *const c_char) -> usize {
    let size = |text| match Type::parse(text)?.size()? {
        0 if abi::is_gcc() && is_void(text) => Ok(1),
        size => Ok(size),
    };
    // SAFETY: the program passes null or a string.
    unsafe { ask("objc_sizeof_type", encoding, size) }.unwrap_or(0)
}

/// The alignment of the first type in `encoding`, as `_Alignof` gives it, or 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_alignof_type(encoding: *const c_char) -> usize {
    let alignment = |text| Type::parse(text)?.alignment();
    // SAFETY: the program passes null or a string.
    unsafe { ask("objc_alignof_type", encoding, alignment) }.unwrap_or(0)
}

/// The size of the first type in `encoding`, rounded up to its alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_aligned_size(encoding: *const c_char) -> usize {
    let size = |text| {
        let found = Type::parse(text)?;
        Ok(found.size()?.next_multiple_of(found.alignment()?))
    };
    // SAFETY: the program passes null or a string.
    unsafe { ask("objc_aligned_size", encoding, size) }.unwrap_or(0)
}

/// The size of the first type in `encoding`, rounded up to whole words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_promoted_size(encoding: *const c_char) -> usize {
    let size = |text| Ok(Type::parse(text)?.size()?.next_multiple_of(size_of::<usize>()));
    // SAFETY: the program passes null or a string.
    unsafe { ask("objc_promoted_size", encoding, size) }.unwrap_or(0)
}

/// The `_F_*` flags of the qualifiers at the front of `encoding`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_get_type_qualifiers(encoding: *const c_char) -> c_uint {
    // SAFETY: the program passes null or a string.
    unsafe { Cursor::from_ptr(encoding) }.map_or(0, |mut text| Qualifiers::take(&mut text).flags)
}

/// What follows the qualifiers at the front of `encoding`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_skip_type_qualifiers(encoding: *const c_char) -> *const c_char {
    // SAFETY: the program passes null or a string.
    unsafe { Cursor::from_ptr(encoding) }.map_or(null(), |mut text| {
        Qualifiers::take(&mut text);
        text.as_ptr()
    })
}

/// What follows the first type in `encoding`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_skip_typespec(encoding: *const c_char) -> *const c_char {
    let end = |text| Ok(Type::parse(text)?.end.as_ptr());
    // SAFETY: the program passes null or a string.
    unsafe { ask("objc_skip_typespec", encoding, end) }.unwrap_or(null())
}

/// What follows the first type in a method signature, and that type's frame offset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_skip_argspec(encoding: *const c_char) -> *const c_char {
    let end = |text| Ok(skip_offset(Type::parse_in_signature(text)?.end).as_ptr());
    // SAFETY: the program passes null or a string.
    unsafe { ask("objc_skip_argspec", encoding, end) }.unwrap_or(null())
}

/// Starts a walk over the members of a structure or union. `encoding` must outlive the walk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_layout_structure(
    encoding: *const c_char,
    layout: *mut objc_struct_layout,
) {
    let start = objc_struct_layout {
        original_type: encoding,
        r#type: null(),
        prev_type: null(),
        record_size: 0,
        record_align: 0,
    };
    if !layout.is_null() {
        // SAFETY: the program passes room for the structure.
        unsafe { layout.write(start) };
    }
}

/// Moves to the first or the next member. Returns NO if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_layout_structure_next_member(
    layout: *mut objc_struct_layout,
) -> BOOL {
    // SAFETY: `objc_layout_structure` filled it in.
    let Some(layout) = (unsafe { layout.as_mut() }) else { return false.into() };
    // SAFETY: both are null, or point into the encoding.
    let last = unsafe { Cursor::from_ptr(layout.prev_type).zip(Cursor::from_ptr(layout.r#type)) };
    let (first_bit, alignment) = (layout.record_size, layout.record_align);
    let step = |record| match last {
        Some((start, type_start)) => {
            Members::after(record, Member { start, type_start, first_bit, alignment })
        }
        None => Members::first(record),
    };
    // SAFETY: the program keeps the encoding alive.
    let next = unsafe { ask("objc_layout_structure_next_member", layout.original_type, step) };
    let Some(member) = next.flatten() else { return false.into() };
    layout.prev_type = member.start.as_ptr();
    layout.r#type = member.type_start.as_ptr();
    layout.record_size = member.first_bit;
    // GCC's runtime gives the alignment of all the members so far.
    layout.record_align = member.alignment.max(if abi::is_gcc() { alignment } else { 0 });
    true.into()
}

/// Describes the current member, through those of the pointers that are not NULL. A bit-field's
/// offset is that of the byte that holds its first bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_layout_structure_get_info(
    layout: *mut objc_struct_layout,
    offset: *mut c_uint,
    alignment: *mut c_uint,
    encoding: *mut *const c_char,
) {
    // SAFETY: each pointer is null or valid.
    unsafe {
        let Some(layout) = layout.as_ref() else { return };
        store(offset, layout.record_size / u8::BITS);
        store(alignment, layout.record_align);
        store(encoding, layout.r#type);
    }
}
