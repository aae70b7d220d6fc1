//! The bodies of the exports that offer and claim a return value.
//!
//! Only assembly can read the return address. A jump from there to Rust costs x86-64 a tenth of the
//! handshake, so it repeats the usual case of `memory::return_value`, and jumps for the rest. A
//! plain load acquires on that CPU, as the read of a class's flags must.

#[cfg(target_arch = "aarch64")]
pub(super) use crate::sys::arch::{
    pass_return_address as claim_or, pass_return_address as offer_or,
};

/// Parks the argument as `return_value::park` would, or else continues in `$target`, which gets the
/// return address as a second argument.
#[cfg(target_arch = "x86_64")]
macro_rules! offer_or {
    ($target:path) => {
        ::std::arch::naked_asm!(
            ".p2align 6",
            ".cfi_startproc",
            "mov rcx, [rip + arcrt_pools@GOTTPOFF]",
            "mov rsi, [rsp]",
            "mov rax, rdi",
            "test dil, {tag_mask}",
            "jnz 2f",
            "test rdi, rdi",
            "jz 2f",
            "mov r8, [rdi]",
            "movabs rdx, {class_mask}",
            "and rdx, r8",
            "shr r8, {count_shift}",
            "jz 3f",
            "test dword ptr [rdx + {flags}], {awaits_initialize}",
            "jnz 3f",
            "cmp byte ptr fs:[rcx + {parks_quickly}], 0",
            "je 3f",
            "cmp qword ptr fs:[rcx + {parked}], 0",
            "jne 3f",
            "mov fs:[rcx + {parked}], rdi",
            "mov fs:[rcx + {return_address}], rsi",
            "2: ret",
            "3: jmp {target}",
            ".cfi_endproc",
            tag_mask = const $crate::object::tagged::MARKER_MASK,
            class_mask = const $crate::object::isa::CLASS_MASK,
            count_shift = const $crate::object::isa::COUNT_SHIFT,
            flags = const ::std::mem::offset_of!($crate::object::ClassLayout, info),
            awaits_initialize = const $crate::object::ClassFlags::AWAITS_INITIALIZE.bits(),
            parks_quickly = const ::std::mem::offset_of!($crate::memory::pool::stack::PoolStack, parks_quickly),
            parked = const ::std::mem::offset_of!($crate::memory::pool::stack::PoolStack, parked),
            return_address = const ::std::mem::offset_of!($crate::memory::pool::stack::PoolStack, return_address),
            target = sym $target,
        )
    };
}

/// Takes the parked object as `return_value::take` would, or else continues in `$target` likewise.
#[cfg(target_arch = "x86_64")]
macro_rules! claim_or {
    ($target:path) => {
        ::std::arch::naked_asm!(
            ".p2align 6",
            ".cfi_startproc",
            "mov rcx, [rip + arcrt_pools@GOTTPOFF]",
            "mov rsi, [rsp]",
            "mov rax, rdi",
            "test rdi, rdi",
            "jz 2f",
            "cmp rdi, fs:[rcx + {parked}]",
            "jne {target}",
            "lea rdx, [rsi - {gap}]",
            "cmp rdx, fs:[rcx + {return_address}]",
            "jne {target}",
            "xor edx, edx",
            "mov fs:[rcx + {return_address}], rdx",
            "mov fs:[rcx + {parked}], rdx",
            "2: ret",
            ".cfi_endproc",
            gap = const $crate::memory::return_value::GAP,
            parked = const ::std::mem::offset_of!($crate::memory::pool::stack::PoolStack, parked),
            return_address = const ::std::mem::offset_of!($crate::memory::pool::stack::PoolStack, return_address),
            target = sym $target,
        )
    };
}

#[cfg(target_arch = "x86_64")]
pub(super) use {claim_or, offer_or};
