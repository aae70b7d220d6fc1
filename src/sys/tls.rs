//! Initial-exec thread-local storage, which costs no call to `__tls_get_addr`.
//!
//! When the library is opened with `dlopen`, all of its thread-local data comes out of a reserve
//! of about 1.5 KiB that glibc shares between libraries. Keep each variable to a few words.

/// A type whose all-zero value is a thread's starting state. It is never dropped.
///
/// # Safety
/// All-zero bytes must be a valid value. The type must not be `Sync`, so that the reference
/// handed out by `thread_state!` cannot reach another thread.
pub unsafe trait ThreadState {}

// SAFETY: zero is a valid `usize`, and `Cell` is not `Sync`.
unsafe impl ThreadState for std::cell::Cell<usize> {}

/// `thread_state!(fn name() -> Type = "arcrt_symbol")` defines a variable and its accessor.
macro_rules! thread_state {
    ($(#[$attribute:meta])* $visibility:vis fn $name:ident() -> $type:ty = $symbol:literal) => {
        ::std::arch::global_asm!(
            concat!(".pushsection .tbss.", $symbol, ",\"awT\",%nobits"),
            concat!(".globl ", $symbol),
            concat!(".hidden ", $symbol),
            concat!(".type ", $symbol, ",%tls_object"),
            concat!(".size ", $symbol, ",{size}"),
            ".balign {align}",
            concat!($symbol, ": .zero {size}"),
            ".popsection",
            size = const size_of::<$type>(),
            align = const align_of::<$type>(),
        );

        $(#[$attribute])*
        #[inline(always)]
        $visibility fn $name() -> &'static $type {
            fn starts_zeroed<T: $crate::sys::tls::ThreadState>(address: usize) -> *const T {
                ::std::ptr::with_exposed_provenance(address)
            }
            // SAFETY: the storage above is zeroed, sized and aligned for the type, and lasts as
            // long as the thread, which the reference cannot leave.
            unsafe {
                let offset = $crate::sys::arch::tls_offset!($symbol);
                &*starts_zeroed($crate::sys::arch::thread_pointer().wrapping_add(offset))
            }
        }
    };
}
pub(crate) use thread_state;
