use std::arch::asm;

/// User-space addresses fit in this many bits.
pub const ADDRESS_BITS: u32 = 47;

/// The thread pointer, which is different for every running thread.
#[inline(always)]
pub fn thread_pointer() -> usize {
    let pointer;
    // SAFETY: the psABI keeps the thread pointer itself at fs:0.
    unsafe {
        asm!("mov {}, fs:0", out(reg) pointer, options(pure, nomem, nostack, preserves_flags))
    };
    pointer
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: only reads a register.
    unsafe { asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// Starts to fetch the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: it is only a hint, and cannot fault.
    unsafe { asm!("prefetcht0 [{}]", in(reg) address, options(nomem, nostack, preserves_flags)) };
}

/// The distance from the thread pointer to the initial-exec variable `$symbol`.
macro_rules! tls_offset {
    ($symbol:literal) => {{
        let offset: usize;
        ::std::arch::asm!(
            concat!("mov {}, qword ptr [rip + ", $symbol, "@GOTTPOFF]"),
            out(reg) offset,
            options(pure, nomem, nostack, preserves_flags),
        );
        offset
    }};
}
pub(crate) use tls_offset;

/// The body of a naked function of one argument: it continues in `$target`, which gets the
/// caller's return address as a second argument.
macro_rules! pass_return_address {
    ($target:path) => {
        ::std::arch::naked_asm!(
            ".p2align 4",
            ".cfi_startproc",
            "mov rsi, [rsp]",
            "jmp {}",
            ".cfi_endproc",
            sym $target,
        )
    };
}
pub(crate) use pass_return_address;

/// Makes one of valgrind's client requests. Outside valgrind it does nothing.
#[inline(always)]
pub fn ask_valgrind(request: &[usize; 6]) {
    // SAFETY: the rotations add up to 128 bits, and the exchange is of a register with itself.
    unsafe {
        asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") request, inout("rdx") 0usize => _, options(nostack),
        )
    };
}

/// Makes a system call in line, and drops its result.
///
/// # Safety
/// The arguments must be valid for the system call.
#[inline(always)]
pub unsafe fn system_call(number: i64, [a, b, c]: [usize; 3]) {
    // SAFETY: the caller's promise; the kernel changes only the registers that are named.
    unsafe {
        asm!(
            "syscall",
            inout("rax") number => _, in("rdi") a, in("rsi") b, in("rdx") c,
            out("rcx") _, out("r11") _, options(nostack),
        )
    };
}

/// The body of a naked function of two arguments, which calls the second with the first. The
/// unwinder asks `$personality` about its frame.
macro_rules! call_under_personality {
    ($personality:path) => {
        ::std::arch::naked_asm!(
            ".cfi_startproc",
            // The encoding is a signed four-byte distance.
            ".cfi_personality 0x1b, {}",
            "sub rsp, 8",
            ".cfi_adjust_cfa_offset 8",
            "call rsi",
            "add rsp, 8",
            ".cfi_adjust_cfa_offset -8",
            "ret",
            ".cfi_endproc",
            sym $personality,
        )
    };
}
pub(crate) use call_under_personality;
