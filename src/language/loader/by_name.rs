//! Finding a class by name for the program, whose hooks may supply one.

use crate::class::registry;
use crate::dispatch::hooks::Hook;
use crate::object::{Class, Name};
use crate::sys::lock_rules::before_user_code;
use crate::sys::tls::thread_state;
use std::cell::Cell;
use std::ffi::{CStr, c_char};

pub type LookUpClass = unsafe extern "C-unwind" fn(*const c_char) -> Option<Class>;
pub type GetClass = unsafe extern "C-unwind" fn(*const c_char, *mut Option<Class>) -> u8;

/// libobjc2's hook, and GCC's handler.
#[allow(non_upper_case_globals)]
#[unsafe(no_mangle)]
pub static _objc_lookup_class: Hook<LookUpClass> = Hook::new(None);

/// Apple's hook.
pub static GET_CLASS: Hook<GetClass> = Hook::new(Some(know_no_class));

#[inline(never)]
unsafe extern "C-unwind" fn know_no_class(_: *const c_char, class: *mut Option<Class>) -> u8 {
    // SAFETY: a hook's caller passes a variable.
    unsafe { class.write(None) };
    0
}

thread_state!(
    /// The address of the innermost [`Request`], or zero.
    fn innermost() -> Cell<usize> = "arcrt_class_requests"
);

/// A name that Apple's hook is being asked for. If it looks that up itself, it is not asked again.
struct Request<'a> {
    name: &'a CStr,
    outer: usize,
}

impl Drop for Request<'_> {
    fn drop(&mut self) {
        innermost().set(self.outer);
    }
}

fn ask_apples_hook(name: &CStr) -> Option<Class> {
    let hook = GET_CLASS.installed(know_no_class as _)?;
    // SAFETY: each address is that of a request in a live frame of this thread.
    let at = |address| unsafe { std::ptr::with_exposed_provenance::<Request>(address).as_ref() };
    let mut open = std::iter::successors(at(innermost().get()), |request| at(request.outer));
    if open.any(|request| request.name == name) {
        return None;
    }
    before_user_code();
    let (request, mut class) = (Request { name, outer: innermost().get() }, None);
    innermost().set((&raw const request).expose_provenance());
    // SAFETY: the hook has this signature.
    let is_found = unsafe { hook(name.as_ptr(), &mut class) } != 0;
    class.filter(|_| is_found)
}

/// `objc_lookUpClass`.
#[inline(always)]
pub fn look_up(name: Name) -> Option<Class> {
    #[inline(never)]
    fn afresh(name: &CStr) -> Option<Class> {
        registry::look_up(name).or_else(|| ask_apples_hook(name))
    }
    registry::look_up_again(name).or_else(|| afresh(name.measured()))
}

/// `objc_getClass`, which also tries aliases and libobjc2's hook.
#[inline(always)]
pub fn find(name: Name) -> Option<Class> {
    #[inline(never)]
    fn afresh(name: &CStr) -> Option<Class> {
        // SAFETY: the hook has this signature.
        let ask_hook = || unsafe { _objc_lookup_class.get()?(name.as_ptr()) };
        let known = registry::look_up(name).or_else(|| registry::look_up_alias(name));
        known.or_else(|| ask_apples_hook(name)).or_else(ask_hook)
    }
    registry::look_up_again(name).or_else(|| afresh(name.measured()))
}
