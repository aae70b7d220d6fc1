//! A compare and a plain store are faster than even a `cmpxchg` with no `lock`. Here they form a
//! *restartable sequence*: if the kernel interrupts one, it resumes at the abort address, and the
//! caller goes on to a locked instruction. So does a system without such sequences.

use crate::sys::{image, thread};
use std::arch::asm;
use std::ptr::with_exposed_provenance;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicIsize, AtomicPtr, AtomicU8, AtomicU32, AtomicUsize};

/// From the thread pointer to the `rseq_cs` field that glibc has registered with the kernel.
/// Relaxed: `MAY_USE_SEQUENCES` publishes it.
static SEQUENCE_FIELD: AtomicIsize = AtomicIsize::new(0);

/// Leads to glibc's flag for a lone thread once the field is known, so that one test does for both.
static MAY_USE_SEQUENCES: AtomicPtr<AtomicU8> = AtomicPtr::new((&raw const NEVER).cast_mut());
static NEVER: AtomicU8 = AtomicU8::new(0);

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
                // Release: pairs with the load in each `try_exchange`.
                MAY_USE_SEQUENCES.store(thread::only_thread_flag().cast_mut(), Release);
            }
        }
    });
}

macro_rules! exchange {
    ($name:ident, $atomic:ty, $integer:ty, $old:literal, $new:literal) => {
        #[inline(always)]
        pub fn $name(word: &$atomic, old: $integer, new: $integer) -> bool {
            // SAFETY: the word and the flag are valid, the field is this thread's if the flag is
            // set, and the library, which holds the description, is never unloaded. A plain load
            // acquires on this CPU, and the first pairs with `prepare`.
            unsafe {
                asm!(
                    "mov {field}, [rip + {may_use}]",
                    "cmp byte ptr [{field}], 0",
                    "je {otherwise}",
                    "mov {field}, [rip + {offset}]",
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
                    may_use = sym MAY_USE_SEQUENCES, offset = sym SEQUENCE_FIELD,
                    field = out(reg) _, description = out(reg) _,
                    word = in(reg) word, old = in(reg) old, new = in(reg) new,
                    otherwise = label { return false },
                    options(nostack),
                )
            };
            true
        }
    };
}
exchange!(try_exchange, AtomicUsize, usize, "{old}", "{new}");
exchange!(try_exchange_u32, AtomicU32, u32, "{old:e}", "{new:e}");
