use crate::startup::fork;

/// Takes every lock of the runtime. fork() does this itself; call it only around a raw clone.
#[unsafe(no_mangle)]
pub extern "C" fn _objc_atfork_prepare() {
    fork::before();
}

/// Undoes _objc_atfork_prepare() in the parent.
#[unsafe(no_mangle)]
pub extern "C" fn _objc_atfork_parent() {
    fork::in_parent();
}

/// Undoes _objc_atfork_prepare() in the child.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _objc_atfork_child() {
    // SAFETY: the caller is the new child.
    unsafe { fork::in_child() }
}
