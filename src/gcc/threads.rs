//! The threads, mutexes and conditions of GCC's `objc/thr.h`, on those of POSIX.

use crate::dispatch::hooks::Hook;
use crate::dispatch::send::send_with;
use crate::object::{Id, Sel};
use crate::sys::tls::thread_state;
use std::cell::{Cell, UnsafeCell};
use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize};

pub const FAILED: c_int = -1;

pub fn current() -> usize {
    crate::sys::thread::handle()
}

/// A recursive mutex. The header shows its first two fields to the program.
///
/// They are relaxed: `inner` orders them, and a thread finds itself in `owner` only if it wrote that.
#[repr(C)]
pub struct Mutex {
    owner: AtomicUsize,
    depth: AtomicI32,
    backend: usize,
    inner: UnsafeCell<libc::pthread_mutex_t>,
}

impl Default for Mutex {
    fn default() -> Self {
        let inner = libc::PTHREAD_MUTEX_INITIALIZER.into();
        Self { owner: 0.into(), depth: 0.into(), backend: 0, inner }
    }
}

impl Mutex {
    fn is_ours(&self) -> bool {
        self.owner.load(Relaxed) == current()
    }

    /// Returns the new depth, or [`FAILED`] if `take` does not give the mutex.
    fn enter(&self, take: unsafe extern "C" fn(*mut libc::pthread_mutex_t) -> c_int) -> c_int {
        // SAFETY: the mutex is initialised, and does not move.
        if !self.is_ours() && unsafe { take(self.inner.get()) } != 0 {
            return FAILED;
        }
        self.owner.store(current(), Relaxed);
        self.depth.fetch_add(1, Relaxed) + 1
    }

    pub fn lock(&self) -> c_int {
        self.enter(libc::pthread_mutex_lock)
    }

    pub fn try_lock(&self) -> c_int {
        self.enter(libc::pthread_mutex_trylock)
    }

    /// Returns the new depth.
    pub fn unlock(&self) -> c_int {
        if !self.is_ours() {
            return FAILED;
        }
        let depth = self.depth.fetch_sub(1, Relaxed) - 1;
        if depth == 0 {
            self.owner.store(0, Relaxed);
            // SAFETY: this thread holds it.
            unsafe { libc::pthread_mutex_unlock(self.inner.get()) };
        }
        depth
    }

    /// Waits until no other thread holds the mutex, and frees it. Returns the depth of that lock.
    ///
    /// # Safety
    /// It must be a leaked box, which nothing uses again.
    pub unsafe fn free(mutex: *mut Self) -> c_int {
        // SAFETY: the caller's promise.
        unsafe {
            let depth = (*mutex).lock();
            while (*mutex).unlock() > 0 {}
            drop(Box::from_raw(mutex));
            depth
        }
    }
}

pub struct Condition(UnsafeCell<libc::pthread_cond_t>);

impl Default for Condition {
    fn default() -> Self {
        Self(libc::PTHREAD_COND_INITIALIZER.into())
    }
}

impl Condition {
    /// The thread must have locked the mutex exactly once.
    pub fn wait(&self, mutex: &Mutex) -> c_int {
        unsafe extern "C-unwind" {
            /// A thread may be cancelled here.
            fn pthread_cond_wait(_: *mut libc::pthread_cond_t, _: *mut libc::pthread_mutex_t);
        }
        if !mutex.is_ours() || mutex.depth.load(Relaxed) != 1 {
            return FAILED;
        }
        mutex.owner.store(0, Relaxed);
        mutex.depth.store(0, Relaxed);
        // SAFETY: both are initialised, and this thread holds the mutex.
        unsafe { pthread_cond_wait(self.0.get(), mutex.inner.get()) };
        mutex.owner.store(current(), Relaxed);
        mutex.depth.store(1, Relaxed);
        0
    }

    pub fn signal(&self) -> c_int {
        // SAFETY: it is initialised.
        unsafe { libc::pthread_cond_signal(self.0.get()) }
    }

    pub fn broadcast(&self) -> c_int {
        // SAFETY: it is initialised.
        unsafe { libc::pthread_cond_broadcast(self.0.get()) }
    }

    /// Wakes any waiters, and returns once they have left. It may then be freed.
    pub fn destroy(&self) -> c_int {
        self.broadcast();
        // SAFETY: nothing uses it again.
        unsafe { libc::pthread_cond_destroy(self.0.get()) }
    }
}

pub type Callback = unsafe extern "C-unwind" fn();

/// Runs on the first thread from [`detach`], unless the program has announced one of its own.
pub static ON_FIRST_THREAD: Hook<Callback> = Hook::new(None);
/// Relaxed: it only picks one thread.
static HAS_THREADS: AtomicBool = AtomicBool::new(false);

/// Whether it is the first.
pub fn note_thread() -> bool {
    !HAS_THREADS.swap(true, Relaxed)
}

thread_state!(pub fn data() -> Cell<usize> = "arcrt_gcc_thread_data");

/// Sends a message on a new thread, and returns that thread or zero. It retains nothing.
pub fn detach(receiver: Id, selector: Sel, argument: Id) -> usize {
    #[repr(C)]
    struct Message(Id, Sel, Id);
    type Body = unsafe extern "C-unwind" fn(*mut Message) -> *mut c_void;
    unsafe extern "C" {
        /// The body may end by `pthread_exit`, which unwinds.
        fn pthread_create(
            thread: *mut libc::pthread_t,
            attributes: *const libc::pthread_attr_t,
            body: Body,
            message: *mut Message,
        ) -> c_int;
    }
    unsafe extern "C-unwind" fn body(message: *mut Message) -> *mut c_void {
        // SAFETY: the box is this thread's, and the program vouches for the callback and the method.
        unsafe {
            let Message(receiver, selector, argument) = *Box::from_raw(message);
            if note_thread()
                && let Some(callback) = ON_FIRST_THREAD.get()
            {
                callback();
            }
            send_with::<Id, ()>(receiver, selector, argument);
        }
        std::ptr::null_mut()
    }
    let (message, mut thread) = (Box::into_raw(Box::new(Message(receiver, selector, argument))), 0);
    // SAFETY: the new thread takes the box, if there is one.
    unsafe {
        if pthread_create(&mut thread, std::ptr::null(), body, message) != 0 {
            drop(Box::from_raw(message));
            return 0;
        }
        libc::pthread_detach(thread);
    }
    thread as usize
}

/// The thread's scheduling policy, and its parameters.
fn schedule() -> Option<(c_int, libc::sched_param)> {
    let (mut policy, mut parameters) = (0, MaybeUninit::uninit());
    // SAFETY: it fills in both on success.
    unsafe {
        let error =
            libc::pthread_getschedparam(libc::pthread_self(), &mut policy, parameters.as_mut_ptr());
        (error == 0).then(|| (policy, parameters.assume_init()))
    }
}

pub fn priority() -> c_int {
    schedule().map_or(FAILED, |(_, parameters)| parameters.sched_priority)
}

/// Takes the nearest priority that the thread's policy has. The usual policy has only zero.
pub fn set_priority(priority: c_int) -> c_int {
    let Some((policy, mut parameters)) = schedule() else { return FAILED };
    // SAFETY: these calls only read their arguments.
    let error = unsafe {
        let [least, most] =
            [libc::sched_get_priority_min(policy), libc::sched_get_priority_max(policy)];
        parameters.sched_priority = priority.max(least).min(most);
        libc::pthread_setschedparam(libc::pthread_self(), policy, &parameters)
    };
    if error == 0 { 0 } else { FAILED }
}
