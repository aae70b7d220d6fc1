//! Compare-exchanges that make no call.
//!
//! Newer CPUs do one in a single instruction, of the *Large System Extensions* (LSE), and older ones
//! need a loop. The compiler chooses by calling a helper, which costs every fast path a stack frame.
//! These choose in line. The two ways may be mixed on one word.

use std::arch::asm;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};

/// Relaxed: the loop is right on any CPU, so an early reader loses only time.
static HAS_LSE: AtomicBool = AtomicBool::new(false);

#[used]
#[unsafe(link_section = ".init_array.00099")]
static DETECT: extern "C" fn() = {
    extern "C" fn detect() {
        HAS_LSE.store(std::arch::is_aarch64_feature_detected!("lse"), Relaxed);
    }
    detect
};

/// `$size` is the letter of the registers, and the next two are the instructions' ordering letters.
macro_rules! exchange {
    ($word:expr, $old:expr, $new:expr, $size:literal, $acquire:literal, $release:literal) => {{
        let mut found = $old;
        // SAFETY: the word is valid and aligned, and the CPU has the instructions that are run.
        unsafe {
            if HAS_LSE.load(Relaxed) {
                asm!(
                    ".arch_extension lse",
                    concat!("cas", $acquire, $release, " {0:", $size, "}, {1:", $size, "}, [{2}]"),
                    inout(reg) found, in(reg) $new, in(reg) $word,
                    options(nostack, preserves_flags),
                )
            } else {
                asm!(
                    concat!("2: ld", $acquire, "xr {found:", $size, "}, [{word}]"),
                    concat!("cmp {found:", $size, "}, {old:", $size, "}"),
                    "b.ne 3f",
                    concat!("st", $release, "xr {failed:w}, {new:", $size, "}, [{word}]"),
                    "cbnz {failed:w}, 2b",
                    "3:",
                    found = out(reg) found, failed = out(reg) _,
                    old = in(reg) $old, new = in(reg) $new, word = in(reg) $word,
                    options(nostack),
                )
            }
        };
        found
    }};
}

macro_rules! atomic {
    ($name:ident, $integer:ty, $size:literal) => {
        #[derive(Default)]
        #[repr(transparent)]
        pub struct $name(std::sync::atomic::$name);

        impl std::ops::Deref for $name {
            type Target = std::sync::atomic::$name;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl $name {
            #[inline(always)]
            pub fn compare_exchange(
                &self,
                old: $integer,
                new: $integer,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$integer, $integer> {
                let word = self.0.as_ptr();
                let found = match (success, failure) {
                    (Relaxed, Relaxed) => exchange!(word, old, new, $size, "", ""),
                    (Acquire, Relaxed) => exchange!(word, old, new, $size, "a", ""),
                    (Release, Relaxed) => exchange!(word, old, new, $size, "", "l"),
                    _ => exchange!(word, old, new, $size, "a", "l"),
                };
                if found == old { Ok(found) } else { Err(found) }
            }
        }
    };
}
atomic!(AtomicUsize, usize, "x");
atomic!(AtomicU32, u32, "w");

impl AtomicU32 {
    pub const fn new(value: u32) -> Self {
        Self(std::sync::atomic::AtomicU32::new(value))
    }
}
