//! The function on which a debugger stops at each finding.
//!
//! Many frames of the runtime lie between it and the faulty code. Its unwind information leaves
//! them out: it says that the caller's registers are those of the innermost frame outside the runtime.

use crate::check::record::symbols;
use crate::language::exceptions::unwinder;
use std::arch::naked_asm;
use std::ffi::{CString, c_char, c_int};

/// Takes the DWARF number of the return address, `DW_OP_breg` for the register of the second
/// argument, and the numbers of the registers that calls preserve.
macro_rules! define {
    ($return_column:literal, $base:literal, $($register:literal),*) => {
        const PRESERVED: &[c_int] = &[$($register),*];

        /// `arcrt.h` declares it by hand. It does nothing.
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        extern "C" fn arcrt_on_finding(headline: *const c_char, frame: &SavedFrame) {
            naked_asm!(
                ".cfi_startproc",
                // DW_CFA_def_cfa_expression: the word at the base.
                concat!(".cfi_escape 0x0f, 3, ", $base, ", 0, 0x06"),
                ".set .Larcrt_saved_at, 8",
                concat!(".irp register, ", $return_column, $(", ", $register),*),
                // DW_CFA_expression: at the base plus an offset, which takes two bytes.
                concat!(".cfi_escape 0x10, \\register, 3, ", $base, ", .Larcrt_saved_at | 0x80, 0"),
                ".set .Larcrt_saved_at, .Larcrt_saved_at + 8",
                ".endr",
                // On a return instruction, gdb ignores the unwind information.
                "nop",
                "ret",
                ".cfi_endproc",
            )
        }
    };
}

#[cfg(target_arch = "x86_64")]
define!(16, 0x74, 3, 6, 12, 13, 14, 15);
#[cfg(target_arch = "aarch64")]
define!(30, 0x71, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29);

#[derive(Default)]
#[repr(C)]
struct SavedFrame {
    stack_pointer: usize,
    return_address: usize,
    preserved: [usize; PRESERVED.len()],
}

pub fn visit(headline: &str) {
    let mut saved = SavedFrame::default();
    unwinder::walk_stack(&mut |frame| {
        let is_runtime = symbols::is_runtime(frame.call_address());
        if !is_runtime {
            saved = SavedFrame {
                stack_pointer: frame.stack_pointer(),
                return_address: frame.call_address().wrapping_add(1),
                // SAFETY: calls preserve these registers.
                preserved: std::array::from_fn(|index| unsafe {
                    frame.preserved(PRESERVED[index])
                }),
            };
        }
        is_runtime
    });
    arcrt_on_finding(CString::new(headline).unwrap_or_default().as_ptr(), &saved);
}
