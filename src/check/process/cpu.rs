//! What reading a process differs in between the CPUs.

use crate::sys::{kernel, sanitizer::peek};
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
}

#[cfg(target_arch = "aarch64")]
mod facts {
    pub const CALLEE_SAVED: &[i32] = &[19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29];
    pub const STACK_POINTER: usize = 31;
    pub const RED_ZONE: usize = 0;
}

pub use facts::*;

/// A thread as a signal found it.
pub struct Interruption {
    pub registers: [usize; REGISTERS],
    pub stack_pointer: usize,
    pub instruction: usize,
    /// The one from which it has just come, if any.
    pub call: Option<SystemCall>,
}

/// What is left of one in the registers. Its result has replaced its number or its first argument.
#[derive(Clone, Copy)]
pub struct SystemCall {
    pub result: isize,
    /// The second, third and fourth.
    pub arguments: [usize; 3],
}

pub fn interruption(context: &libc::ucontext_t) -> Interruption {
    let machine = &context.uc_mcontext;
    #[cfg(target_arch = "x86_64")]
    let (general, [stack_pointer, instruction, result, arguments @ ..]) = (
        &machine.gregs[..=libc::REG_RIP as usize],
        [libc::REG_RSP, libc::REG_RIP, libc::REG_RAX, libc::REG_RSI, libc::REG_RDX, libc::REG_R10]
            .map(|it| machine.gregs[it as usize] as usize),
    );
    #[cfg(target_arch = "aarch64")]
    let (general, [stack_pointer, instruction, result, arguments @ ..]) = {
        let [first, second, third, fourth, ..] = machine.regs;
        (
            &machine.regs,
            [machine.sp, machine.pc, first, second, third, fourth].map(|it| it as usize),
        )
    };
    let call = follows_system_call(instruction)
        .then_some(SystemCall { result: result as isize, arguments });
    let vectors = if call.is_some() { &[] } else { vectors_of(machine) };
    let registers = std::array::from_fn(|index| match index.checked_sub(GENERAL) {
        None => general.get(index).map_or(0, |&it| it as usize),
        Some(index) => vectors.get(index).copied().unwrap_or(0),
    });
    Interruption { registers, stack_pointer, instruction, call }
}

#[cfg(target_arch = "x86_64")]
fn vectors_of(machine: &libc::mcontext_t) -> &[usize] {
    // SAFETY: it is null, or leads to the aligned state that the kernel saved beside the context.
    unsafe {
        let Some(state) = machine.fpregs.as_ref() else { return &[] };
        std::slice::from_raw_parts(state._xmm.as_ptr().cast(), size_of_val(&state._xmm) / WORD)
    }
}

#[cfg(target_arch = "aarch64")]
fn vectors_of(machine: &libc::mcontext_t) -> &[usize] {
    const RESERVED: usize = 4096;
    const FPSIMD_MAGIC: u32 = 0x4650_8001;
    // SAFETY: the context ends in that many aligned bytes of records, and `struct fpsimd_context`
    // has its registers after two words.
    unsafe {
        let record = std::ptr::from_ref(machine).add(1).byte_sub(RESERVED).cast::<usize>();
        let length = if record.read() as u32 == FPSIMD_MAGIC { REGISTERS - GENERAL } else { 0 };
        std::slice::from_raw_parts(record.add(2), length)
    }
}

fn follows_system_call(instruction: usize) -> bool {
    let call: &[u8] = if cfg!(target_arch = "x86_64") { &[0x0f, 0x05] } else { &[1, 0, 0, 0xd4] };
    let start = instruction.wrapping_sub(WORD);
    let is_readable = kernel::can_read(start) && kernel::can_read(instruction - 1);
    // SAFETY: the kernel has just read both ends of the word.
    is_readable && unsafe { peek(start) }.to_le_bytes().ends_with(call)
}

/// A thread's static thread-local storage with glibc's descriptor of it, given their sizes as glibc
/// states them.
pub fn thread_block(thread_pointer: usize, storage: usize, descriptor: usize) -> Range<usize> {
    match cfg!(target_arch = "x86_64") {
        true => thread_pointer + descriptor - storage..thread_pointer + descriptor,
        false => thread_pointer - descriptor..thread_pointer + storage,
    }
}

/// Whether these eight bytes of code end in a direct call, or one through the offset table.
pub fn ends_in_call(code: usize) -> bool {
    match cfg!(target_arch = "x86_64") {
        true => matches!(code.to_le_bytes(), [_, _, _, 0xe8, ..] | [_, _, 0xff, 0x15, ..]),
        false => code >> 58 == 0b100101,
    }
}
