//! The base level of the Itanium exception ABI, which libgcc or LLVM's libunwind provides.

use std::ffi::{c_int, c_void};
use std::ptr::NonNull;

/// Of the interface between the unwinder and a personality routine.
pub const VERSION: c_int = 1;

/// `_Unwind_Reason_Code`.
pub type Reason = c_int;
const NO_REASON: Reason = 0;
pub const FATAL_PHASE1_ERROR: Reason = 3;
const NORMAL_STOP: Reason = 4;
pub const HANDLER_FOUND: Reason = 6;
const INSTALL_CONTEXT: Reason = 7;
pub const CONTINUE_UNWIND: Reason = 8;

bitflags::bitflags! {
    /// `_Unwind_Action`.
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Actions: c_int {
        const SEARCH_PHASE = 1;
        const HANDLER_FRAME = 4;
        const FORCE_UNWIND = 8;
    }
}

pub type Cleanup = unsafe extern "C-unwind" fn(Reason, Exception);

/// `_Unwind_Exception`.
#[repr(C, align(16))]
pub struct Header {
    class: u64,
    cleanup: Option<Cleanup>,
    /// Both unwinders keep the stop function of a forced unwind here, and otherwise zero.
    stop_function: usize,
    private: usize,
}

impl Header {
    pub fn new(class: u64, cleanup: Cleanup) -> Self {
        Self { class, cleanup: Some(cleanup), stop_function: 0, private: 0 }
    }
}

/// An exception of any language that stays alive for as long as it is used.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Exception(NonNull<Header>);

/// The unwinder's view of one frame, valid during the call that received it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Frame(NonNull<c_void>);

// The first two also return a reason, but on aarch64 libgcc 12 overwrites it on its way out.
unsafe extern "C-unwind" {
    fn _Unwind_RaiseException(exception: Exception);
    fn _Unwind_Resume_or_Rethrow(exception: Exception);
    fn _Unwind_DeleteException(exception: Exception);
}

unsafe extern "C" {
    safe fn _Unwind_GetLanguageSpecificData(frame: Frame) -> *const u8;
    safe fn _Unwind_GetRegionStart(frame: Frame) -> usize;
    safe fn _Unwind_GetIPInfo(frame: Frame, is_exact: &mut c_int) -> usize;
    safe fn _Unwind_GetCFA(frame: Frame) -> usize;
    fn _Unwind_GetGR(frame: Frame, register: c_int) -> usize;
    fn _Unwind_SetGR(frame: Frame, register: c_int, value: usize);
    fn _Unwind_SetIP(frame: Frame, address: usize);
    fn _Unwind_Backtrace(visit: extern "C" fn(Frame, *mut c_void) -> Reason, state: *mut c_void);
}

impl Exception {
    /// # Safety
    /// `header` must keep this type's promise.
    pub unsafe fn from_header(header: NonNull<Header>) -> Self {
        Self(header)
    }

    pub fn header(self) -> NonNull<Header> {
        self.0
    }

    /// The address just past the header, where languages keep the thrown value.
    pub fn value_address(self) -> *mut c_void {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    fn fields(&self) -> &Header {
        // SAFETY: the type promises a live exception.
        unsafe { self.0.as_ref() }
    }

    /// Eight characters that name the vendor and the language.
    pub fn class(self) -> u64 {
        self.fields().class
    }

    /// An address in the image whose code made the exception, or zero.
    pub fn origin(self) -> usize {
        self.fields().cleanup.map_or(0, |cleanup| cleanup as usize)
    }

    /// Whether it is `pthread_exit` or a cancellation, which no handler may stop.
    pub fn is_forced(self) -> bool {
        self.fields().stop_function != 0
    }

    /// Throws it. Returns, with the stack untouched, only if no frame will catch it.
    ///
    /// # Safety
    /// The caller must own the exception, and gives it up unless this returns.
    #[inline(always)]
    pub unsafe fn raise(self) {
        // SAFETY: the caller's promise.
        unsafe { _Unwind_RaiseException(self) }
    }

    /// Like `raise`, but continues a forced unwind as one.
    ///
    /// # Safety
    /// As for `raise`.
    pub unsafe fn resume(self) {
        // SAFETY: the caller's promise.
        unsafe { _Unwind_Resume_or_Rethrow(self) }
    }

    /// # Safety
    /// The caller must own the exception, and never use it again.
    pub unsafe fn delete(self) {
        // SAFETY: the caller's promise.
        unsafe { _Unwind_DeleteException(self) }
    }
}

impl Frame {
    /// The function's table of call sites and handlers, or null.
    pub fn language_data(self) -> *const u8 {
        _Unwind_GetLanguageSpecificData(self)
    }

    pub fn function_start(self) -> usize {
        _Unwind_GetRegionStart(self)
    }

    /// An address inside the instruction that the frame is executing.
    pub fn call_address(self) -> usize {
        let mut is_exact = 0;
        let address = _Unwind_GetIPInfo(self, &mut is_exact);
        // Except in a frame that a signal interrupted, this is a return address.
        address.wrapping_sub(usize::from(is_exact == 0))
    }

    /// What it will be when the call returns. The unwinder's name for it is the callee's CFA.
    pub fn stack_pointer(self) -> usize {
        _Unwind_GetCFA(self)
    }

    /// # Safety
    /// `register` must be the DWARF number of one that calls preserve.
    pub unsafe fn preserved(self, register: c_int) -> usize {
        // SAFETY: the unwinder knows where each such register is kept.
        unsafe { _Unwind_GetGR(self, register) }
    }

    /// Makes the frame continue at `landing_pad`. A personality returns the result.
    ///
    /// # Safety
    /// `landing_pad` and `selector` must come from this frame's table.
    pub unsafe fn land(self, landing_pad: usize, exception: Exception, selector: isize) -> Reason {
        // SAFETY: the caller's promise.
        unsafe { self.land_with(landing_pad, exception.0.expose_provenance().get(), selector) }
    }

    /// `land`, for a landing pad that takes something other than the exception.
    ///
    /// # Safety
    /// As for `land`.
    pub unsafe fn land_with(self, landing_pad: usize, value: usize, selector: isize) -> Reason {
        // SAFETY: on both CPUs a landing pad takes its two values in DWARF registers 0 and 1.
        unsafe {
            _Unwind_SetGR(self, 0, value);
            _Unwind_SetGR(self, 1, selector as usize);
            _Unwind_SetIP(self, landing_pad);
        }
        INSTALL_CONTEXT
    }
}

type GoesOn<'a> = &'a mut dyn FnMut(Frame) -> bool;

/// Shows `goes_on` this thread's frames, innermost first, until it says no.
pub fn walk_stack(mut goes_on: GoesOn) {
    extern "C" fn visit(frame: Frame, state: *mut c_void) -> Reason {
        // SAFETY: it is the argument given below.
        let goes_on = unsafe { &mut *state.cast::<GoesOn>() };
        if goes_on(frame) { NO_REASON } else { NORMAL_STOP }
    }
    // SAFETY: the unwinder hands `goes_on` to `visit` and keeps neither.
    unsafe { _Unwind_Backtrace(visit, (&raw mut goes_on).cast()) };
}

/// Whether the function that starts at `function` has a frame on this thread's stack.
pub fn is_on_stack(function: usize) -> bool {
    let mut found = false;
    walk_stack(&mut |frame| {
        found = frame.function_start() == function;
        !found
    });
    found
}
