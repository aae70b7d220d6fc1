//! `<pthread.h>` and `<threads.h>`.

use crate::check::process::next::{self, ForkHandler, Routine};
use crate::check::process::threads;
use crate::startup::fork;
use libc::{c_int, c_void, pthread_attr_t, pthread_t};

super::stand_ins! {
    fn pthread_create(thread: *mut pthread_t, attributes: *const pthread_attr_t, routine: Routine, argument: *mut c_void) -> c_int {
        threads::start(routine, argument, |routine, argument| next::pthread_create(thread, attributes, routine, argument))
    }

    /// Its routine returns an `int`, in the register that a pointer would be in.
    fn thrd_create(thread: *mut pthread_t, routine: Routine, argument: *mut c_void) -> c_int {
        threads::start(routine, argument, |routine, argument| next::thrd_create(thread, routine, argument))
    }

    fn pthread_exit(result: *mut c_void) -> ! {
        threads::note_result(result);
        threads::note_ending();
        next::pthread_exit(result)
    }

    fn pthread_join(thread: pthread_t, result: *mut *mut c_void) -> c_int {
        let mut own = std::ptr::null_mut();
        let result = result.as_mut().unwrap_or(&mut own);
        let error = next::pthread_join(thread, result);
        if error == 0 {
            threads::note_joined(thread, *result);
        }
        error
    }

    /// What `pthread_atfork` calls. Our handlers must be the first, and so lock last: another's may
    /// wait for a thread that is in `malloc`.
    fn __register_atfork(before: ForkHandler, parent: ForkHandler, child: ForkHandler, owner: *mut c_void) -> c_int {
        fork::install_handlers();
        next::__register_atfork(before, parent, child, owner)
    }
}
