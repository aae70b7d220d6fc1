//! The assembly that lets Rust code run in the middle of a call whose arguments it does not know.
//!
//! `call_router` saves every argument register, calls a *router* (`fn(&mut Message,
//! returns_structure) -> Imp`, which may ignore either), restores them, and jumps to the result.
//! `route!` is the body of an implementation that does so at once. `miss!` is the same, for the
//! end of a send. `traced_call!` defines the function that gives the code for a traced method.

#[cfg(target_arch = "aarch64")]
mod aarch64;
#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "aarch64")]
pub use aarch64::*;
#[cfg(target_arch = "x86_64")]
pub use x86_64::*;

// To step into a message, gdb reads its class as NeXT's runtime laid it out, and fails with
// "Cannot access memory". It looks for the sends under these names first, and so leaves ours alone.
std::arch::global_asm!(
    ".pushsection .rodata.arcrt_gdb_decoys, \"aR\"",
    ".irp name, _objc_msgSend, _objc_msgSend_stret, _objc_msgSendSuper, _objc_msgSendSuper_stret",
    "\\name: .byte 0",
    ".size \\name, 1",
    ".endr",
    ".popsection",
);
