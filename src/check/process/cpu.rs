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

/// The data that the instruction at `address`, which begins with `bytes`, may refer to. On x86-64
/// any four bytes are taken for a displacement or an address, since instructions are not decoded.
pub fn data_referred_to(address: usize, bytes: u32) -> [Range<usize>; 2] {
    if cfg!(target_arch = "x86_64") {
        // Up to four bytes of an immediate operand may follow the displacement.
        let relative = (address + 4).wrapping_add_signed(bytes as i32 as isize);
        return [relative..relative.saturating_add(5), bytes as usize..bytes as usize + 1];
    }
    [page_referred_to(address, bytes).map_or(0..0, |page| page..page.saturating_add(0x1000)), 0..0]
}

/// For aarch64's `adrp`, and for `adr`, which the linker may put in its place.
fn page_referred_to(address: usize, instruction: u32) -> Option<usize> {
    let distance = ((instruction >> 5 << 2 | instruction >> 29 & 3) << 11) as i32 >> 11;
    let scale = if instruction >> 31 == 1 { 12 } else { 0 };
    (address.is_multiple_of(4) && instruction & 0x1f00_0000 == 0x1000_0000)
        .then(|| address.wrapping_add_signed((distance as isize) << scale) & !0xfff)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_of_aarch64s_address_instructions_lead_to_a_page() {
        const ADRP: u32 = 0x9000_0135;
        const ADR: u32 = 0x1011_c974;
        const NOP: u32 = 0xd503_201f;
        assert_eq!(page_referred_to(0x13e90, ADRP), Some(0x37000));
        assert_eq!(page_referred_to(0x13ef4, ADR), Some(0x37000));
        assert_eq!(page_referred_to(0x13ef0, NOP), None);
    }
}
