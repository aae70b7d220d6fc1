//! Clean-up that also happens when a `longjmp` leaves a frame, which runs no `Drop`.
//!
//! glibc keeps a list of clean-up buffers for each thread, and its `longjmp` and `siglongjmp` call
//! those of the frames that they leave. `setcontext` does not, nor does a jump from an alternate
//! signal stack that lies in a frame of the thread's own stack.
//!
//! The list must be popped in order, and coroutines end their frames in any order. So a body that runs
//! the program's code must never be open twice on one thread.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

/// `struct _pthread_cleanup_buffer` of `<pthread.h>`, which only glibc reads and writes.
type Buffer = MaybeUninit<[usize; 4]>;

unsafe extern "C" {
    fn _pthread_cleanup_push(
        buffer: *mut Buffer,
        routine: unsafe extern "C" fn(*const c_void),
        argument: *const c_void,
    );
    fn _pthread_cleanup_pop(buffer: *mut Buffer, execute: c_int);
}

/// Runs `body`, and then `clean_up`, whether `body` returns, unwinds or is jumped out of. A jump
/// from a signal handler may come before `body` has begun, or make `clean_up` run a second time.
#[inline(always)]
pub fn finally<R, F: Fn()>(clean_up: F, body: impl FnOnce() -> R) -> R {
    unsafe extern "C" fn on_jump<F: Fn()>(clean_up: *const c_void) {
        // SAFETY: glibc passes the closure given below, before its frame is left.
        unsafe { (*clean_up.cast::<F>())() }
    }
    struct Pushed<'a, F: Fn()>(*mut Buffer, &'a F);
    impl<F: Fn()> Drop for Pushed<'_, F> {
        #[inline(always)]
        fn drop(&mut self) {
            self.1();
            // SAFETY: the buffer is the last that was pushed in a frame which is still there.
            unsafe { _pthread_cleanup_pop(self.0, 0) }
        }
    }
    let mut buffer = Buffer::uninit();
    let pushed = Pushed(&raw mut buffer, &clean_up);
    // SAFETY: the buffer and the closure stay in place until `pushed` is dropped or a jump takes
    // the buffer off the list.
    unsafe { _pthread_cleanup_push(pushed.0, on_jump::<F>, (&raw const clean_up).cast()) };
    body()
}
