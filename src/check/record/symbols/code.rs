//! This process's machine code, for `arcrt_symbols::code` to read.

use crate::sys::kernel;
use arcrt_symbols::code::{AARCH64, Code, Cpu, X86_64};
use std::cell::Cell;
use std::ptr::with_exposed_provenance;

pub static CPU: &Cpu = if cfg!(target_arch = "x86_64") { &X86_64 } else { &AARCH64 };

pub fn with_code<T>(question: impl FnOnce(Code) -> T) -> T {
    /// No page is smaller.
    const PAGE: u64 = 4096;
    let readable_page = Cell::new(None);
    let byte = |address: u64| {
        if readable_page.get() != Some(address / PAGE) && !kernel::can_read(address as usize) {
            return None;
        }
        readable_page.set(Some(address / PAGE));
        // SAFETY: the kernel has just read the page.
        Some(unsafe { with_exposed_provenance::<u8>(address as usize).read_volatile() })
    };
    question(Code { cpu: CPU, byte: &byte })
}
