use std::arch::asm;

/// User-space addresses fit in this many bits.
pub const ADDRESS_BITS: u32 = 48;

/// The thread pointer, which is different for every running thread.
#[inline(always)]
pub fn thread_pointer() -> usize {
    let pointer;
    // SAFETY: only reads a register.
    unsafe {
        asm!("mrs {}, tpidr_el0", out(reg) pointer, options(pure, nomem, nostack, preserves_flags))
    };
    pointer
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: only reads a register.
    unsafe { asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// Starts to fetch the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: it is only a hint, and cannot fault.
    unsafe {
        asm!("prfm pldl1keep, [{}]", in(reg) address, options(nomem, nostack, preserves_flags))
    };
}

/// The distance from the thread pointer to the initial-exec variable `$symbol`.
macro_rules! tls_offset {
    ($symbol:literal) => {{
        let offset: usize;
        ::std::arch::asm!(
            concat!("adrp {0}, :gottprel:", $symbol),
            concat!("ldr {0}, [{0}, :gottprel_lo12:", $symbol, "]"),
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
        ::std::arch::naked_asm!(".cfi_startproc", "mov x1, x30", "b {}", ".cfi_endproc", sym $target)
    };
}
pub(crate) use pass_return_address;

/// Makes one of valgrind's client requests. Outside valgrind it does nothing.
#[inline(always)]
pub fn ask_valgrind(request: &[usize; 6]) {
    // SAFETY: the rotations add up to 128 bits, and the `orr` is of a register with itself.
    unsafe {
        asm!(
            "ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61",
            "orr x10, x10, x10",
            in("x4") request, inout("x3") 0usize => _, options(nostack),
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
        asm!("svc 0", in("x8") number, inout("x0") a => _, in("x1") b, in("x2") c, options(nostack))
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
            "stp x29, x30, [sp, #-16]!",
            ".cfi_def_cfa_offset 16",
            ".cfi_offset x29, -16",
            ".cfi_offset x30, -8",
            "mov x29, sp",
            "blr x1",
            "ldp x29, x30, [sp], #16",
            ".cfi_def_cfa_offset 0",
            ".cfi_restore x29",
            ".cfi_restore x30",
            "ret",
            ".cfi_endproc",
            sym $personality,
        )
    };
}
pub(crate) use call_under_personality;
