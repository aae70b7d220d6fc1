//! GCC's `objc/thr.h`. A call that fails, as each does for NULL, gives -1.

use crate::ffi::types::{SEL, id};
use crate::gcc::threads::{self, Callback, Condition, FAILED, Mutex};
use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicI32;

/// A recursive mutex.
#[unsafe(no_mangle)]
pub extern "C" fn objc_mutex_allocate() -> Box<Mutex> {
    Box::default()
}

/// Locks the mutex and frees it. Returns the depth of that lock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_mutex_deallocate(mutex: *mut Mutex) -> c_int {
    // SAFETY: the program passes a mutex that it is done with.
    if mutex.is_null() { FAILED } else { unsafe { Mutex::free(mutex) } }
}

/// Returns how many times this thread now holds the mutex. So do the next two.
#[unsafe(no_mangle)]
pub extern "C" fn objc_mutex_lock(mutex: Option<&Mutex>) -> c_int {
    mutex.map_or(FAILED, Mutex::lock)
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_mutex_trylock(mutex: Option<&Mutex>) -> c_int {
    mutex.map_or(FAILED, Mutex::try_lock)
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_mutex_unlock(mutex: Option<&Mutex>) -> c_int {
    mutex.map_or(FAILED, Mutex::unlock)
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_condition_allocate() -> Box<Condition> {
    Box::default()
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_condition_deallocate(condition: Option<Box<Condition>>) -> c_int {
    condition.map_or(FAILED, |condition| condition.destroy())
}

/// This thread must hold the mutex exactly once.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn objc_condition_wait(
    condition: Option<&Condition>,
    mutex: Option<&Mutex>,
) -> c_int {
    condition.zip(mutex).map_or(FAILED, |(condition, mutex)| condition.wait(mutex))
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_condition_signal(condition: Option<&Condition>) -> c_int {
    condition.map_or(FAILED, Condition::signal)
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_condition_broadcast(condition: Option<&Condition>) -> c_int {
    condition.map_or(FAILED, Condition::broadcast)
}

/// Sends the message on a new thread, and returns that thread or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objc_thread_detach(selector: SEL, receiver: id, argument: id) -> usize {
    selector.map_or(0, |selector| threads::detach(receiver, selector, argument))
}

/// What a thread that ends by objc_thread_exit() leaves a pointer to, as its result.
#[unsafe(no_mangle)]
static __objc_thread_exit_status: AtomicI32 = AtomicI32::new(0);

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_thread_exit() -> ! {
    unsafe extern "C-unwind" {
        fn pthread_exit(result: *mut c_void) -> !;
    }
    // SAFETY: this frame has nothing to drop, and the program asks for the rest to be unwound.
    unsafe { pthread_exit(__objc_thread_exit_status.as_ptr().cast()) }
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_thread_yield() {
    std::thread::yield_now();
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_thread_id() -> usize {
    threads::current()
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_thread_get_priority() -> c_int {
    threads::priority()
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_thread_set_priority(priority: c_int) -> c_int {
    threads::set_priority(priority)
}

/// The one pointer that each thread may keep.
#[unsafe(no_mangle)]
pub extern "C" fn objc_thread_get_data() -> usize {
    threads::data().get()
}

#[unsafe(no_mangle)]
pub extern "C" fn objc_thread_set_data(data: usize) -> c_int {
    threads::data().set(data);
    0
}

/// Announces a thread that the program made. The callback for the first thread is then never called.
#[unsafe(no_mangle)]
pub extern "C" fn objc_thread_add() {
    threads::note_thread();
}

/// The runtime keeps no list of threads to take it from.
#[unsafe(no_mangle)]
pub extern "C" fn objc_thread_remove() {}

/// Sets what the first thread from objc_thread_detach() calls, and returns the previous function.
#[unsafe(no_mangle)]
pub extern "C" fn objc_set_thread_callback(callback: Option<Callback>) -> Option<Callback> {
    threads::ON_FIRST_THREAD.replace(callback)
}

/// Threads need no preparation, so it succeeds.
#[unsafe(no_mangle)]
pub extern "C" fn __objc_init_thread_system() -> c_int {
    0
}
