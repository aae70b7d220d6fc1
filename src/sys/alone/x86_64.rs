//! A compare and a plain store are faster than even a `cmpxchg` with no `lock`. Here they form a
//! *restartable sequence*: if the kernel interrupts one, it resumes at the abort address, which
//! leads to the `cmpxchg`. So does a system without such sequences.

use crate::sys::image;
use std::arch::asm;
use std::ptr::with_exposed_provenance;
use std::sync::atomic::{AtomicIsize, AtomicU32, AtomicUsize, Ordering::Relaxed};

/// From the thread pointer to the `rseq_cs` field that glibc has registered with the kernel, or zero.
/// Relaxed: either value is right at any time.
static SEQUENCE_FIELD: AtomicIsize = AtomicIsize::new(0);

/// Looks for the registration, which glibc makes from 2.35 on, where the kernel allows it.
pub fn prepare() {
    const RSEQ_CS: isize = 8;
    image::for_each(|image| {
        if let Some(offset) = image.definition("__rseq_offset")
            && let Some(size) = image.definition("__rseq_size")
        {
            let (offset, size) = (with_exposed_provenance(offset), with_exposed_provenance(size));
            // SAFETY: `<sys/rseq.h>` declares them with these types, as constants.
            let (offset, size): (isize, u32) = unsafe { (*offset, *size) };
            if size != 0 {
                SEQUENCE_FIELD.store(offset + RSEQ_CS, Relaxed);
            }
        }
    });
}

macro_rules! exchange {
    ($name:ident, $atomic:ty, $integer:ty, $old:literal, $new:literal) => {
        #[inline(always)]
        pub fn $name(word: &$atomic, old: $integer, new: $integer) -> Result<(), $integer> {
            #[inline(always)]
            fn in_one_instruction(word: &$atomic, old: $integer, new: $integer) -> $integer {
                std::hint::cold_path();
                let found;
                // SAFETY: the word is valid, and the instruction writes only it, rax and the flags.
                unsafe {
                    asm!(
                        concat!("cmpxchg [{word}], ", $new),
                        word = in(reg) word, new = in(reg) new, inout("rax") old => found,
                        options(nostack),
                    )
                };
                found
            }
            // SAFETY: the word is valid, the field is this thread's, and the library, which holds
            // the description, is never unloaded.
            unsafe {
                asm!(
                    "test {field}, {field}",
                    "jz {otherwise}",
                    "lea {description}, [rip + 5f]",
                    "mov fs:[{field}], {description}",
                    "2:",
                    concat!("cmp [{word}], ", $old),
                    "jne {otherwise}",
                    concat!("mov [{word}], ", $new),
                    "3:",
                    // The kernel wants glibc's signature just before the abort address.
                    ".pushsection .text.arcrt_aborts, \"ax\"",
                    ".long 0x53053053",
                    "4: jmp {otherwise}",
                    ".popsection",
                    // A `struct rseq_cs`: version, flags, start, length and abort address.
                    ".pushsection .data.rel.ro.arcrt_sequences, \"aw\"",
                    ".balign 32",
                    "5: .long 0, 0",
                    ".quad 2b, 3b - 2b, 4b",
                    ".popsection",
                    field = in(reg) SEQUENCE_FIELD.load(Relaxed), description = out(reg) _,
                    word = in(reg) word, old = in(reg) old, new = in(reg) new,
                    otherwise = label {
                        let found = in_one_instruction(word, old, new);
                        return if found == old { Ok(()) } else { Err(found) };
                    },
                    options(nostack),
                )
            };
            Ok(())
        }
    };
}
exchange!(exchange, AtomicUsize, usize, "{old}", "{new}");
exchange!(exchange_u32, AtomicU32, u32, "{old:e}", "{new:e}");
