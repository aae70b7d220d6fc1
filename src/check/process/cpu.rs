//! What reading a process differs in between the CPUs.

use std::ops::Range;

pub const WORD: usize = size_of::<usize>();

/// How many words the kernel gives a debugger of a thread's general registers, at most.
pub const GENERAL: usize = 34;
/// After those come the low 16 bytes of each vector register, in which a loop may keep pointers.
/// They are left out for a thread in a system call, when all that they hold is stale.
pub const REGISTERS: usize = GENERAL + 64;

#[cfg(target_arch = "x86_64")]
mod facts {
    /// By their DWARF numbers.
    pub const CALLEE_SAVED: &[i32] = &[3, 6, 12, 13, 14, 15];
    /// Its place among a debugger's registers.
    pub const STACK_POINTER: usize = 19;
    /// How much a function may keep below the stack pointer.
    pub const RED_ZONE: usize = 128;
    /// Where the kernel has put a handler's `ucontext_t`, from the stack pointer that it returns with.
    pub const SIGNAL_CONTEXT: usize = 0;
}

#[cfg(target_arch = "aarch64")]
mod facts {
    pub const CALLEE_SAVED: &[i32] = &[19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29];
    pub const STACK_POINTER: usize = 31;
    pub const RED_ZONE: usize = 0;
    pub const SIGNAL_CONTEXT: usize = size_of::<libc::siginfo_t>();
}

pub use facts::*;

/// The kernel restarts most calls that a stop has interrupted, but fails a few with `EINTR`, such as
/// `epoll_wait`. This changes a debugger's `registers` so that such a call is made again, and says
/// whether it did. `first_argument` is known if the thread was waiting in the call.
pub fn restart_interrupted_call(registers: &mut [usize], first_argument: Option<usize>) -> bool {
    let (interrupted, close) = (-libc::EINTR as usize, libc::SYS_close as usize);
    if cfg!(target_arch = "x86_64") {
        const RESULT: usize = 10;
        const NUMBER: usize = 15;
        /// `ERESTARTNOHAND`, which debuggers see too. It turns into `EINTR` if a handler runs.
        const RESTART: usize = -514isize as usize;
        let is_in_call = registers[NUMBER] != usize::MAX && registers[NUMBER] != close;
        let is_due = is_in_call && registers[RESULT] == interrupted;
        if is_due {
            registers[RESULT] = RESTART;
        }
        return is_due;
    }
    const NUMBER: usize = 8;
    const INSTRUCTION: usize = 32;
    let is_due = registers[0] == interrupted && registers[NUMBER] != close;
    let Some(argument) = first_argument.filter(|_| is_due) else { return false };
    (registers[0], registers[INSTRUCTION]) = (argument, registers[INSTRUCTION] - 4);
    true
}

pub fn instruction(context: &libc::ucontext_t) -> usize {
    #[cfg(target_arch = "x86_64")]
    return context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize;
    #[cfg(target_arch = "aarch64")]
    return context.uc_mcontext.pc as usize;
}

/// A thread as a signal found it.
pub struct Interruption {
    pub general: Vec<usize>,
    pub instruction: usize,
    pub stack_pointer: usize,
    pub frame_pointer: usize,
    /// Where a function that has only just been entered would return to, and its stack pointer then.
    pub first_return: Option<(usize, usize)>,
    /// For a fault, if the CPU says.
    pub is_write: Option<bool>,
}

#[cfg(target_arch = "x86_64")]
pub fn interruption(context: &libc::ucontext_t) -> Interruption {
    let registers = context.uc_mcontext.gregs.map(|it| it as usize);
    let [stack_pointer, frame_pointer, error] =
        [libc::REG_RSP, libc::REG_RBP, libc::REG_ERR].map(|it| registers[it as usize]);
    Interruption {
        general: registers[..libc::REG_RSP as usize].into(),
        instruction: instruction(context),
        stack_pointer,
        frame_pointer,
        first_return: super::space::word(stack_pointer).map(|to| (to, stack_pointer + WORD)),
        is_write: Some(error & 2 != 0),
    }
}

#[cfg(target_arch = "aarch64")]
pub fn interruption(context: &libc::ucontext_t) -> Interruption {
    let machine = &context.uc_mcontext;
    let registers = machine.regs.map(|it| it as usize);
    Interruption {
        general: registers.into(),
        instruction: instruction(context),
        stack_pointer: machine.sp as usize,
        frame_pointer: registers[29],
        first_return: Some((registers[30], machine.sp as usize)),
        is_write: None,
    }
}

/// A thread's static thread-local storage with glibc's descriptor of it, given their sizes as glibc
/// states them.
pub fn thread_block(thread_pointer: usize, storage: usize, descriptor: usize) -> Range<usize> {
    match cfg!(target_arch = "x86_64") {
        true => thread_pointer + descriptor - storage..thread_pointer + descriptor,
        false => thread_pointer - descriptor..thread_pointer + storage,
    }
}

/// Whether the code at `address` is the kernel's way out of a signal handler on aarch64. That has no
/// unwind table, and the kernel promises these two instructions: `mov x8, #139; svc #0`.
pub fn leaves_a_handler(address: usize) -> bool {
    cfg!(target_arch = "aarch64") && super::space::word(address) == Some(0xd400_0001_d280_1168)
}

/// Whether these eight bytes of code end in a direct call, or one through the offset table.
pub fn ends_in_call(code: usize) -> bool {
    match cfg!(target_arch = "x86_64") {
        true => matches!(code.to_le_bytes(), [_, _, _, 0xe8, ..] | [_, _, 0xff, 0x15, ..]),
        false => code >> 58 == 0b100101,
    }
}
