//! The stack frames that let Rust code run in the middle of a call, with its registers kept.

use std::arch::naked_asm;
use std::sync::atomic::AtomicU32;

/// What the first miss has learnt from the CPU.
#[repr(C)]
struct Cpu {
    /// How much room the vector registers take. It is zero at first, and written last.
    save_area_size: AtomicU32,
    /// Whether it has AVX, and XGETBV can tell which components are in use.
    tells_use: AtomicU32,
}

static CPU: Cpu = Cpu { save_area_size: AtomicU32::new(0), tells_use: AtomicU32::new(0) };
const FXSAVE_SIZE: u32 = 512;
/// The legacy area, the XSAVE header and the upper halves of ymm.
const AVX_SAVE_SIZE: u32 = 832;
/// The XSAVE components that can hold arguments: xmm, and the upper parts of ymm and zmm 0-15.
const ARGUMENT_COMPONENTS: u32 = 1 << 1 | UPPER_COMPONENTS;
const UPPER_COMPONENTS: u32 = 1 << 2 | 1 << 6;

/// Calls the router in r11 on the message that starts r10 bytes into the arguments.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn call_router() {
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
        "mov r8, [rip + {cpu}@GOTPCREL]",
        "mov ebx, [r8]",
        "test ebx, ebx",
        "jz 6f",
        // XSAVE is slow, and mostly the upper parts are all zero.
        "2: cmp dword ptr [r8 + {tells_use}], 0",
        "je 3f",
        "mov ecx, 1",
        "xgetbv",
        "test al, {upper_components}",
        "jnz 3f",
        "sub rsp, 128",
        "and rsp, -16",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movaps [rsp + 16 * \\n], xmm\\n",
        ".endr",
        "call r11",
        "mov r11, rax",
        "vzeroupper",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movaps xmm\\n, [rsp + 16 * \\n]",
        ".endr",
        "jmp 4f",
        "3: sub rsp, rbx",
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
        // Leaf 1 tells whether XSAVE is on, and XCR0 whether AVX is. Leaf 13 tells whether XGETBV
        // reports use, and where the zmm component ends.
        "6: mov eax, 1",
        "cpuid",
        "mov ebx, {fxsave_size}",
        "bt ecx, 27",
        "jnc 7f",
        "xor ecx, ecx",
        "xgetbv",
        "mov r9d, eax",
        "mov eax, 13",
        "mov ecx, 1",
        "cpuid",
        "and eax, r9d",
        "and eax, 1 << 2",
        "mov [r8 + {tells_use}], eax",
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
        cpu = sym CPU,
        tells_use = const std::mem::offset_of!(Cpu, tells_use),
        upper_components = const UPPER_COMPONENTS,
        fxsave_size = const FXSAVE_SIZE,
        avx_size = const AVX_SAVE_SIZE,
        components = const ARGUMENT_COMPONENTS,
    )
}

macro_rules! call_and_report {
    ($receiver:literal, $selector:literal, $enter:path, $leave:path, $copied:expr) => {
        ::std::arch::naked_asm!(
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
            copied = const $copied,
            enter = sym $enter,
            leave = sym $leave,
            call_router = sym $crate::dispatch::arch::call_router,
        )
    };
}
pub(crate) use call_and_report;

/// The code calls what the router `$enter` gives, on a copy of `$copied` bytes of stack arguments,
/// and then shows the router `$leave` the message and the result.
macro_rules! traced_call {
    ($enter:path, $leave:path, $copied:expr) => {
        fn traced_call(returns_structure: bool) -> $crate::object::Imp {
            #[unsafe(naked)]
            unsafe extern "C-unwind" fn plain() {
                $crate::dispatch::arch::call_and_report!("rdi", "rsi", $enter, $leave, $copied)
            }
            #[unsafe(naked)]
            unsafe extern "C-unwind" fn for_structure() {
                $crate::dispatch::arch::call_and_report!("rsi", "rdx", $enter, $leave, $copied)
            }
            if returns_structure { for_structure } else { plain }
        }
    };
}
pub(crate) use traced_call;

/// Returns with every register as it was.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn just_return() {
    naked_asm!(".cfi_startproc", "ret", ".cfi_endproc")
}
