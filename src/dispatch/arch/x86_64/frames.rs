//! The stack frames that let Rust code run in the middle of a call, with its registers kept.

use crate::dispatch::tracing;
use crate::object::Imp;
use std::arch::naked_asm;
use std::sync::atomic::AtomicU32;

/// How much room the vector registers take. Zero until the first miss has asked the CPU.
static SAVE_AREA_SIZE: AtomicU32 = AtomicU32::new(0);
const FXSAVE_SIZE: u32 = 512;
/// The legacy area, the XSAVE header and the upper halves of ymm.
const AVX_SAVE_SIZE: u32 = 832;
/// The XSAVE components that can hold arguments: xmm, and the upper parts of ymm and zmm 0-15.
const ARGUMENT_COMPONENTS: u32 = 1 << 1 | 1 << 2 | 1 << 6;

/// Calls the router in r11 on the message that starts r10 bytes into the arguments.
#[unsafe(naked)]
pub(super) unsafe extern "C-unwind" fn call_router() {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "push rbx",
        ".cfi_offset rbx, -24",
        "push rax; push r9; push r8; push rcx; push rdx; push rsi; push rdi",
        "lea rdi, [rsp + r10]",
        "xor esi, esi",
        "test r10d, r10d",
        "setnz sil",
        "mov r8, [rip + {size}@GOTPCREL]",
        "mov ebx, [r8]",
        "test ebx, ebx",
        "jz 6f",
        "2: sub rsp, rbx",
        "and rsp, -64",
        "cmp ebx, {fxsave_size}",
        "je 5f",
        // XSAVE leaves most of its header alone, and XRSTOR wants that part zero.
        "xor edx, edx",
        ".irp offset, 0, 8, 16, 24, 32, 40, 48, 56",
        "mov [rsp + {fxsave_size} + \\offset], rdx",
        ".endr",
        "mov eax, {components}",
        "xsave [rsp]",
        "call r11",
        "mov r11, rax",
        // A rounding mode that +initialize has set must stay.
        "stmxcsr [rsp + 24]",
        "xor edx, edx",
        "mov eax, {components}",
        "xrstor [rsp]",
        "4: lea rsp, [rbp - 64]",
        "pop rdi; pop rsi; pop rdx; pop rcx; pop r8; pop r9; pop rax; pop rbx",
        ".cfi_remember_state",
        "pop rbp",
        ".cfi_def_cfa rsp, 8",
        ".cfi_restore rbx",
        ".cfi_restore rbp",
        "jmp r11",
        ".cfi_restore_state",
        "5: fxsave [rsp]",
        "call r11",
        "mov r11, rax",
        "stmxcsr [rsp + 24]",
        "fxrstor [rsp]",
        "jmp 4b",
        // Leaf 1 tells whether XSAVE is on, and leaf 13 where the zmm component ends.
        "6: mov eax, 1",
        "cpuid",
        "mov ebx, {fxsave_size}",
        "bt ecx, 27",
        "jnc 7f",
        "mov eax, 13",
        "mov ecx, 6",
        "cpuid",
        "add ebx, eax",
        "mov eax, {avx_size}",
        "cmp ebx, eax",
        "cmovb ebx, eax",
        "7: mov [r8], ebx",
        "jmp 2b",
        ".cfi_endproc",
        size = sym SAVE_AREA_SIZE,
        fxsave_size = const FXSAVE_SIZE,
        avx_size = const AVX_SAVE_SIZE,
        components = const ARGUMENT_COMPONENTS,
    )
}

macro_rules! call_and_report {
    ($receiver:literal, $selector:literal) => {
        naked_asm!(
            ".cfi_startproc",
            "push rbp",
            ".cfi_def_cfa_offset 16",
            ".cfi_offset rbp, -16",
            "mov rbp, rsp",
            ".cfi_def_cfa_register rbp",
            concat!("push ", $receiver, "; push ", $selector),
            // A vector that is passed on the stack may need this much alignment.
            "and rsp, -64",
            "mov r10d, {copied}",
            "2: push qword ptr [rbp + r10 + 8]",
            "sub r10d, 8",
            "jnz 2b",
            "mov r11, [rip + {enter}@GOTPCREL]",
            "call {call_router}@PLT",
            // The results go round the second router as if they were arguments.
            "mov rcx, [rbp - 8]; mov r8, [rbp - 16]; mov r9, rax",
            "mov r10d, 24",
            "mov r11, [rip + {leave}@GOTPCREL]",
            "call {call_router}@PLT",
            "leave",
            ".cfi_def_cfa rsp, 8",
            ".cfi_restore rbp",
            "ret",
            ".cfi_endproc",
            copied = const tracing::STACK_BYTES_PASSED_ON,
            enter = sym tracing::take_pending,
            leave = sym tracing::report_return,
            call_router = sym call_router,
        )
    };
}

/// The implementation that calls a traced method and then its hook.
pub fn traced_call(returns_structure: bool) -> Imp {
    #[unsafe(naked)]
    unsafe extern "C-unwind" fn plain() {
        call_and_report!("rdi", "rsi")
    }
    #[unsafe(naked)]
    unsafe extern "C-unwind" fn for_structure() {
        call_and_report!("rsi", "rdx")
    }
    if returns_structure { for_structure } else { plain }
}

/// Returns with every register as it was.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn just_return() {
    naked_asm!(".cfi_startproc", "ret", ".cfi_endproc")
}
