//! The calls and the per-thread state of a C++ library, as the Itanium C++ ABI defines them.

use super::thrown::{Record, Thrown};
use super::type_info::TypeInfo;
use crate::language::exceptions::unwinder::{Actions, Exception, Frame, Reason, VERSION};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr::NonNull;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Vendor {
    /// libstdc++.
    Gnu,
    /// libc++abi.
    Llvm,
}

/// `discovery` lists the symbols in this order.
#[repr(C)]
pub(super) struct Entries {
    personality: extern "C-unwind" fn(c_int, Actions, u64, Exception, Frame) -> Reason,
    pub allocate_exception: extern "C" fn(usize) -> NonNull<c_void>,
    pub free_exception: unsafe extern "C" fn(*mut c_void),
    get_globals: extern "C" fn() -> &'static Globals,
    pub begin_catch: unsafe extern "C" fn(Exception) -> *mut c_void,
    end_catch: unsafe extern "C-unwind" fn(),
    rethrow: extern "C-unwind" fn() -> !,
    class_type_vtable: usize,
    terminate: Option<extern "C-unwind" fn() -> !>,
}

/// `__cxa_eh_globals`, of which each thread has its own.
#[repr(C)]
struct Globals {
    /// For a foreign exception: where its record would be, if it had one.
    caught: Cell<*mut u8>,
    in_flight: Cell<u32>,
}

pub struct Library {
    pub(super) vendor: Vendor,
    pub(super) entries: Entries,
    /// The C++ type of a thrown object. Handlers for C++ types inspect it with the library's own
    /// machinery, so it is one of the library's: a class with no bases.
    pub(super) object_type: TypeInfo,
}

impl Library {
    pub(super) fn new(vendor: Vendor, entries: Entries) -> Self {
        let object_type = TypeInfo::new(entries.class_type_vtable, c"N4objc9exceptionE");
        Self { vendor, entries, object_type }
    }

    fn globals(&self) -> &Globals {
        (self.entries.get_globals)()
    }

    /// How far a record's unwind header is from where the list of caught exceptions points.
    fn header_offset(&self) -> usize {
        let before_record = if self.vendor == Vendor::Llvm { 16 } else { 0 };
        before_record + std::mem::offset_of!(Record, header)
    }

    /// The exception of the innermost handler that the library knows of on this thread.
    pub fn caught(&self) -> Option<Exception> {
        let caught = NonNull::new(self.globals().caught.get())?;
        let header = NonNull::new(caught.as_ptr().wrapping_add(self.header_offset()))?;
        // SAFETY: an exception lives for as long as it is on the list.
        Some(unsafe { Exception::from_header(header.cast()) })
    }

    /// Whether `exception` is in a handler, and the library has not heard of a rethrow.
    pub fn is_handling(&self, exception: Exception) -> bool {
        self.caught() == Some(exception)
            && Thrown::recognize(exception).is_none_or(|thrown| !thrown.is_rethrown())
    }

    /// Whether `value` is what entering `catch (...)` returns for `exception`.
    pub fn is_token_for(&self, exception: Exception, value: *mut c_void) -> bool {
        match (Thrown::recognize(exception), self.vendor) {
            (Some(thrown), _) => value == thrown.value_address(),
            (None, Vendor::Gnu) => value.is_null(),
            (None, Vendor::Llvm) => value == exception.value_address(),
        }
    }

    /// Keeps the end of the current handler from destroying its exception, which is foreign and
    /// so the only one on the list.
    pub fn forget_foreign_exception(&self) {
        self.globals().caught.set(std::ptr::null_mut());
    }

    /// Changes what `std::uncaught_exceptions` returns.
    pub fn count_in_flight(&self, change: i32) {
        let in_flight = &self.globals().in_flight;
        in_flight.set(in_flight.get().wrapping_add_signed(change));
    }

    pub fn personality(&self, actions: Actions, exception: Exception, frame: Frame) -> Reason {
        (self.entries.personality)(VERSION, actions, exception.class(), exception, frame)
    }

    /// # Safety
    /// Must pair with `Thrown::begin_catch`.
    pub unsafe fn end_catch(&self) {
        // SAFETY: the caller's promise.
        unsafe { (self.entries.end_catch)() }
    }

    /// `std::terminate`. It returns only if the library does not export that.
    pub fn terminate(&self) {
        self.entries.terminate.inspect(|terminate| terminate());
    }

    /// C++'s `throw;`.
    pub fn rethrow(&self) -> ! {
        (self.entries.rethrow)()
    }
}
