//! The three registers that a stack walk follows, on each CPU.

use crate::check::process::cpu::Interruption;
use addr2line::gimli::{Register, Vendor};
use std::mem::MaybeUninit;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Registers {
    pub return_address: usize,
    pub stack: usize,
    pub frame: usize,
}

impl Registers {
    /// As they are in the calling function, at this call.
    #[inline(always)]
    pub fn here() -> Self {
        let mut registers = MaybeUninit::uninit();
        store(&mut registers);
        // SAFETY: `store` wrote all three words.
        unsafe { registers.assume_init() }
    }

    /// As if the interrupted instruction had been a call.
    pub fn at(at: &Interruption) -> Self {
        let return_address = at.instruction.wrapping_add(1);
        Self { return_address, stack: at.stack_pointer, frame: at.frame_pointer }
    }
}

pub use cpu::*;

#[cfg(target_arch = "x86_64")]
mod cpu {
    use super::*;
    use addr2line::gimli::X86_64;

    pub const STACK_POINTER: Register = X86_64::RSP;
    pub const FRAME_POINTER: Register = X86_64::RBP;
    pub const VENDOR: Vendor = Vendor::Default;

    #[unsafe(naked)]
    pub(super) extern "C" fn store(registers: &mut MaybeUninit<Registers>) {
        std::arch::naked_asm!(
            "mov rax, [rsp]",
            "mov [rdi], rax",
            "lea rax, [rsp + 8]",
            "mov [rdi + 8], rax",
            "mov [rdi + 16], rbp",
            "ret",
        )
    }
}

#[cfg(target_arch = "aarch64")]
mod cpu {
    use super::*;
    use addr2line::gimli::AArch64;

    pub const STACK_POINTER: Register = AArch64::SP;
    pub const FRAME_POINTER: Register = AArch64::X29;
    pub const VENDOR: Vendor = Vendor::AArch64;

    #[unsafe(naked)]
    pub(super) extern "C" fn store(registers: &mut MaybeUninit<Registers>) {
        std::arch::naked_asm!("mov x1, sp", "stp x30, x1, [x0]", "str x29, [x0, 16]", "ret")
    }
}
