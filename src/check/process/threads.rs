//! The process's threads, and where each keeps its pointers. None of them is sent a signal.

use super::cpu::{self, REGISTERS};
use crate::language::exceptions::unwinder::{self, Frame};
use crate::sys::{arch, image, sanitizer};
use std::ops::Range;

/// The thread that serves `arcrt-heap`, which holds no object.
const SERVER: &str = "arcrt-snapshot\n";

#[derive(Clone, Copy)]
pub struct Thread {
    pub id: libc::pid_t,
    /// Absent where the kernel does not say, as under qemu.
    pub pointer: Option<usize>,
    /// The lowest address of its stack that is in use.
    pub stack_pointer: Option<usize>,
    pub registers: Option<[usize; REGISTERS]>,
    /// False for a thread of the runtime's own.
    pub is_programs: bool,
}

unsafe extern "C" {
    safe fn _Unwind_GetCFA(frame: Frame) -> usize;
    fn _Unwind_GetGR(frame: Frame, register: i32) -> usize;
}

impl Thread {
    /// The calling thread, with nothing of it taken for a root.
    pub fn of_the_runtime() -> Self {
        // SAFETY: `gettid` has no preconditions.
        let (id, pointer) = (unsafe { libc::gettid() }, Some(arch::thread_pointer()));
        Self { id, pointer, stack_pointer: None, registers: None, is_programs: false }
    }

    /// The calling thread as it was when it called `function`, or else as it is now. The frames
    /// below that lie where earlier calls have left stale pointers.
    #[inline(never)]
    pub fn calling(function: usize) -> Self {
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
        let mut exit = None;
        image::for_each(|image| exit = image.definition("exit").or(exit));
        Self::calling(exit.unwrap_or(0))
    }

    /// The calling thread as a signal found it.
    pub fn interrupted(at: &cpu::Interruption) -> Self {
        let stack_pointer = Some(at.stack_pointer - cpu::RED_ZONE);
        Self {
            stack_pointer,
            registers: Some(at.registers),
            is_programs: true,
            ..Self::of_the_runtime()
        }
    }

    pub fn name(&self, process: libc::pid_t) -> String {
        if self.id == process { "the main thread".into() } else { format!("thread {}", self.id) }
    }
}

/// glibc gives the kernel each thread's list of robust mutexes, which is in the thread's descriptor.
fn robust_list(thread: libc::pid_t) -> Option<usize> {
    let (mut list, mut size) = (0usize, 0usize);
    // SAFETY: both results are writable.
    unsafe { libc::syscall(libc::SYS_get_robust_list, thread, &raw mut list, &raw mut size) };
    (list != 0).then_some(list)
}

/// All but the calling thread. One that waits in a system call has its stack pointer.
pub fn others() -> Vec<Thread> {
    let own = Thread::of_the_runtime();
    let distance = robust_list(0).map(|list| arch::thread_pointer().wrapping_sub(list));
    let tasks = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let threads = tasks.filter_map(|task| {
        let id = task.file_name().to_str()?.parse().ok().filter(|&id| id != own.id)?;
        let read = |name| std::fs::read_to_string(task.path().join(name)).unwrap_or_default();
        // The call's number and arguments, then the stack pointer and the program counter.
        let call = read("syscall");
        let waiting_at = call.split_whitespace().rev().nth(1).and_then(|it| it.strip_prefix("0x"));
        Some(Thread {
            id,
            pointer: robust_list(id)
                .zip(distance)
                .map(|(list, distance)| list.wrapping_add(distance)),
            stack_pointer: waiting_at
                .and_then(|it| usize::from_str_radix(it, 16).ok()?.checked_sub(cpu::RED_ZONE)),
            registers: None,
            is_programs: read("comm") != SERVER,
        })
    });
    threads.collect()
}

/// How glibc lays out a thread, as it tells debuggers and sanitizers.
pub struct Layout {
    storage: usize,
    descriptor: usize,
    /// Whether the kernel says where threads are. If so, one without a `pointer` is starting or has ended.
    pub locates_threads: bool,
    /// Where the list of robust mutexes, and the thread's id, are in the descriptor.
    pub list_and_id: Option<(usize, usize)>,
}

impl Layout {
    pub fn read() -> Self {
        let find = |name| {
            let mut address = None;
            image::for_each(|image| address = address.or(image.definition(name)));
            address
        };
        let number = |name, index: usize| {
            // SAFETY: glibc defines each of these as that many 32-bit numbers at least.
            Some(unsafe { sanitizer::peek(find(name)? + 4 * index) } as u32 as usize)
        };
        let (mut storage, mut alignment) = (0, 0);
        if let Some(function) = find("_dl_get_tls_static_info") {
            // SAFETY: that is its signature.
            unsafe {
                let function =
                    std::mem::transmute::<usize, extern "C" fn(&mut usize, &mut usize)>(function);
                function(&mut storage, &mut alignment);
            }
        }
        let list = robust_list(0).map(|list| list.wrapping_sub(crate::sys::thread::handle()));
        Self {
            storage,
            // Before 2.34 glibc did not export it.
            descriptor: number("_thread_db_sizeof_pthread", 0).unwrap_or(2304),
            locates_threads: list.is_some(),
            list_and_id: list.zip(number("_thread_db_pthread_tid", 2)),
        }
    }

    pub fn block(&self, thread_pointer: usize) -> Range<usize> {
        cpu::thread_block(thread_pointer, self.storage, self.descriptor)
    }
}
