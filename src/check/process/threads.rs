//! The program's threads, which enrol as they start, and where each keeps its pointers.

use super::cpu::{self, REGISTERS};
use super::next::Routine;
use super::table::Table;
use super::thread::{self, Undisturbed};
use super::{images, settings, signals};
use crate::language::exceptions::unwinder::{self, Frame};
use crate::sys::table::{Map, new_map};
use crate::sys::thread::{ExitHook, handle};
use crate::sys::{arch, kernel, stack};
use libc::{c_int, c_void, pid_t};
use once_cell::race::OnceBox;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Under `ulimit -s unlimited` the main thread's bounds take in the heap's room to grow.
const LARGEST_STACK: usize = 1 << 30;

#[derive(Clone, Copy)]
pub struct Thread {
    pub id: pid_t,
    /// What its thread-local storage is found by.
    pub pointer: usize,
    stack: [usize; 2],
    /// The lowest address of its stack that is in use.
    pub stack_pointer: Option<usize>,
    pub registers: Option<[usize; REGISTERS]>,
    /// False for a thread of the runtime's own.
    pub is_programs: bool,
    /// Its routine is over, and only destructors are left to run.
    pub is_ending: bool,
}

#[derive(Clone, Copy)]
struct Enrolled {
    pointer: usize,
    stack: [usize; 2],
    is_ending: bool,
}

pub struct Threads {
    /// A thread cannot say when it is quite gone, so those that have ended are dropped now and then.
    enrolled: Map<pid_t, Enrolled>,
    /// What is on its way to a thread that is starting, by the address of its `Start`.
    arguments: Map<usize, usize>,
    /// What waits for `pthread_join`, by the thread's handle.
    results: Map<usize, usize>,
    /// Those that the program has given the kernel, by the thread's handle.
    signal_stacks: Map<usize, usize>,
}

pub static THREADS: Table<Threads> = Table::new(Threads {
    enrolled: new_map(),
    arguments: new_map(),
    results: new_map(),
    signal_stacks: new_map(),
});

/// Relaxed: the start of a thread orders it for that thread.
static HAS_COMPANY: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    safe fn _Unwind_GetCFA(frame: Frame) -> usize;
    fn _Unwind_GetGR(frame: Frame, register: i32) -> usize;
    fn pthread_attr_getdetachstate(
        attributes: *const libc::pthread_attr_t,
        state: &mut c_int,
    ) -> c_int;
}

/// Whether the program has only ever had one thread in this process.
#[inline(always)]
pub fn is_alone() -> bool {
    !HAS_COMPANY.load(Relaxed)
}

fn own_id() -> pid_t {
    // SAFETY: `gettid` has no preconditions.
    unsafe { libc::gettid() }
}

fn exists(id: pid_t) -> bool {
    let arguments = [std::process::id() as usize, id as usize];
    // SAFETY: with no signal, the call only looks for the thread.
    unsafe { kernel::call(libc::SYS_tgkill, &arguments) != Err(libc::ESRCH) }
}

/// Enters the calling thread.
pub fn enrol(stack: Range<usize>) {
    let (own, stack) =
        (thread::current(), [stack.start.max(stack.end.saturating_sub(LARGEST_STACK)), stack.end]);
    own.stack_bottom.set(stack[0]);
    own.stack_top.set(stack[1]);
    THREADS.with(|threads| {
        if threads.enrolled.len() == threads.enrolled.capacity() {
            threads.enrolled.retain(|&id, _| exists(id));
            threads.enrolled.reserve(threads.enrolled.len());
        }
        let pointer = arch::thread_pointer();
        threads.enrolled.insert(own_id(), Enrolled { pointer, stack, is_ending: false });
        threads.results.remove(&handle());
        HAS_COMPANY.fetch_or(threads.enrolled.len() > 1, Relaxed);
    });
    signals::provide_stack();
}

pub fn after_fork_in_child() {
    HAS_COMPANY.store(false, Relaxed);
    THREADS.with(|threads| {
        let own = thread::current();
        let (pointer, stack) =
            (arch::thread_pointer(), [own.stack_bottom.get(), own.stack_top.get()]);
        threads.enrolled.clear();
        threads.enrolled.insert(own_id(), Enrolled { pointer, stack, is_ending: false });
    });
}

struct Start {
    routine: Routine,
    argument: *mut c_void,
}

/// Has `create` start a thread that enrols, and then calls `routine`. Zero from it means success.
pub fn start(
    routine: Routine,
    argument: *mut c_void,
    create: impl FnOnce(Routine, *mut c_void) -> c_int,
) -> c_int {
    unsafe extern "C-unwind" fn run(start: *mut c_void) -> *mut c_void {
        struct Running;
        impl Drop for Running {
            fn drop(&mut self) {
                note_ending();
            }
        }
        let Start { routine, argument } = {
            let _undisturbed = Undisturbed::new();
            enrol(stack::bounds().unwrap_or_default());
            // SAFETY: `start` made it for this thread alone.
            unsafe { take(start) }
        };
        let _running = Running;
        // SAFETY: the program gave the two together.
        let result = unsafe { routine(argument) };
        note_result(result);
        result
    }
    unsafe fn take(start: *mut c_void) -> Start {
        // The argument is in this frame from before the table lets go of it.
        // SAFETY: each caller has the only pointer to the box.
        let taken = std::hint::black_box(unsafe { start.cast::<Start>().read() });
        THREADS.with(|threads| threads.arguments.remove(&start.addr()));
        // SAFETY: as above.
        drop(unsafe { Box::from_raw(start.cast::<Start>()) });
        taken
    }
    HAS_COMPANY.store(true, Relaxed);
    let start = Box::into_raw(Box::new(Start { routine, argument })).cast::<c_void>();
    THREADS.with(|threads| threads.arguments.insert(start.addr(), argument.addr()));
    let error = create(run, start);
    if error != 0 {
        // SAFETY: no thread has it.
        unsafe { take(start) };
    }
    error
}

pub fn note_ending() {
    thread::current().set_ending();
    if settings::get().is_some() {
        AFTER_DESTRUCTORS.arm();
    }
    THREADS.with(|threads| {
        if let Some(own) = threads.enrolled.get_mut(&own_id()) {
            own.is_ending = true;
        }
        threads.signal_stacks.remove(&handle());
    });
}

/// glibc then empties the thread's cache under the allocator's locks, where a handler must not wait for a
/// `fork`. It blocks the signals itself only a moment later.
static AFTER_DESTRUCTORS: ExitHook = {
    /// POSIX's `PTHREAD_DESTRUCTOR_ITERATIONS`.
    const ROUNDS: u8 = 4;
    extern "C" fn block_signals(_: *mut c_void) {
        let rounds = &thread::current().destructor_rounds;
        rounds.update(|it| it + 1);
        if rounds.get() < ROUNDS {
            return AFTER_DESTRUCTORS.arm();
        }
        // Or this may be the last thread, which goes on to run the exit handlers.
        let main = std::process::id() as pid_t;
        if THREADS.with(|threads| threads.enrolled.get(&main).is_some_and(|it| !it.is_ending)) {
            signals::block_all_but_crashes();
        }
    }
    ExitHook::new(block_signals)
};

/// The calling thread is ending with `result`.
pub fn note_result(result: *mut c_void) {
    let _undisturbed = Undisturbed::new();
    if !result.is_null() && !is_detached() {
        THREADS.with(|threads| threads.results.insert(handle(), result.addr()));
    }
}

fn is_detached() -> bool {
    let (mut attributes, mut state) = (std::mem::MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are read and destroyed only after glibc has filled them in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            pthread_attr_getdetachstate(attributes.as_ptr(), &mut state);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    state == libc::PTHREAD_CREATE_DETACHED
}

pub fn note_joined(thread: libc::pthread_t, result: *mut c_void) {
    THREADS.with(|threads| {
        // A new thread may have the handle by now.
        if threads.results.get(&(thread as usize)) == Some(&result.addr()) {
            threads.results.remove(&(thread as usize));
        }
    });
}

/// The values that are on their way to a new thread, or from one that has ended.
pub fn values_in_passing() -> Vec<usize> {
    THREADS.with(|it| it.arguments.values().chain(it.results.values()).copied().collect())
}

/// The calling thread has set its signal stack, or none if `start` is zero.
pub fn note_signal_stack(start: usize) {
    // A handler may have interrupted the holder of the lock.
    if super::owns_its_memory() && !thread::Inside::is_active() {
        THREADS.with(|threads| threads.signal_stacks.insert(handle(), start));
    }
}

pub fn signal_stacks() -> Vec<usize> {
    THREADS.with(|it| it.signal_stacks.values().copied().collect())
}

impl Thread {
    /// The calling thread, with nothing of it taken for a root.
    pub fn of_the_runtime() -> Self {
        let own = thread::current();
        Self {
            id: own_id(),
            pointer: arch::thread_pointer(),
            stack: [own.stack_bottom.get(), own.stack_top.get()],
            stack_pointer: None,
            registers: None,
            is_programs: false,
            is_ending: false,
        }
    }

    /// The calling thread as it was when it called `function`, or else as it is now. The frames
    /// below that lie where earlier calls have left stale pointers.
    #[inline(never)]
    pub fn calling(function: usize) -> Self {
        thread::current().number();
        let mut thread = Self { is_programs: true, ..Self::of_the_runtime() };
        let mut is_caller = false;
        unwinder::walk_stack(&mut |frame| {
            if is_caller || thread.registers.is_none() {
                let saved = |index| {
                    // SAFETY: the unwinder knows where each frame's callee-saved registers are.
                    cpu::CALLEE_SAVED.get(index).map(|&it| unsafe { _Unwind_GetGR(frame, it) })
                };
                // The rest hold its place in the code, as a debugger's would.
                let place = frame.call_address() + 1;
                thread.registers = Some(std::array::from_fn(|index| saved(index).unwrap_or(place)));
                // That is the frame address of its callee.
                thread.stack_pointer = Some(_Unwind_GetCFA(frame));
            }
            !std::mem::replace(&mut is_caller, frame.function_start() == function)
        });
        thread
    }

    /// The calling thread as it was when it called `exit`.
    pub fn exiting() -> Self {
        let exit = images::originals().filter_map(|image| image.definition("exit")).last();
        Self::calling(exit.unwrap_or(0))
    }

    pub fn name(&self, process: pid_t) -> String {
        if self.id == process { "the main thread".into() } else { format!("thread {}", self.id) }
    }

    /// The part that is in use. That is all of it while the thread runs on another, as a coroutine does.
    pub fn stack_in_use(&self) -> Range<usize> {
        let [bottom, top] = self.stack;
        self.stack_pointer.filter(|it| (bottom..top).contains(it)).unwrap_or(bottom)..top
    }

    /// Its static thread-local storage, and the C library's description of it, which has its keys.
    pub fn storage(&self) -> Range<usize> {
        static SIZES: OnceBox<(usize, usize)> = OnceBox::new();
        let &(storage, descriptor) = SIZES.get_or_init(|| Box::new(storage_sizes()));
        cpu::thread_block(self.pointer, storage, descriptor)
    }

    /// The part of that which is the runtime's.
    pub fn storage_of_the_runtime(&self) -> Range<usize> {
        let own = images::own_thread_storage();
        own.start.wrapping_add(self.pointer)..own.end.wrapping_add(self.pointer)
    }
}

/// As glibc tells them to debuggers and sanitizers.
fn storage_sizes() -> (usize, usize) {
    let find =
        |name| images::find_map(|it| it.definition(name)).expect("glibc exports it from 2.34 on");
    let (mut storage, mut alignment) = (0, 0);
    // SAFETY: those are the function's signature and the variable's type.
    unsafe {
        type Ask = extern "C" fn(&mut usize, &mut usize);
        std::mem::transmute::<usize, Ask>(find("_dl_get_tls_static_info"))(
            &mut storage,
            &mut alignment,
        );
        let descriptor =
            *std::ptr::with_exposed_provenance::<u32>(find("_thread_db_sizeof_pthread"));
        (storage, descriptor as usize)
    }
}

/// The system call that a thread is waiting in.
pub struct Waiting {
    pub first_argument: usize,
    pub stack_pointer: usize,
}

pub fn waiting(process: pid_t, thread: pid_t) -> Option<Waiting> {
    // The call's number and six arguments, then the stack pointer and the program counter.
    let line = std::fs::read_to_string(format!("/proc/{process}/task/{thread}/syscall")).ok()?;
    let field =
        |index| usize::from_str_radix(line.split(' ').nth(index)?.strip_prefix("0x")?, 16).ok();
    Some(Waiting { first_argument: field(1)?, stack_pointer: field(7)? })
}

/// All but the calling thread. One that waits in a system call has its stack pointer.
pub fn others() -> Vec<Thread> {
    let (own, process) = (own_id(), std::process::id() as pid_t);
    let enrolled: Vec<_> =
        THREADS.with(|it| it.enrolled.iter().map(|(&id, &it)| (id, it)).collect());
    let describe = |(id, Enrolled { pointer, stack, is_ending })| Thread {
        id,
        pointer,
        stack,
        stack_pointer: waiting(process, id)
            .and_then(|it| it.stack_pointer.checked_sub(cpu::RED_ZONE)),
        registers: None,
        is_programs: true,
        is_ending,
    };
    let mut threads: Vec<_> =
        enrolled.into_iter().filter(|&(id, _)| id != own && exists(id)).map(describe).collect();
    threads.sort_unstable_by_key(|thread| thread.id);
    threads
}
