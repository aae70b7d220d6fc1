//! C++ exceptions: reading them, and making one that carries an object.

use super::library::{Library, Vendor};
use super::type_info::TypeInfo;
use crate::language::exceptions::payload::Payload;
use crate::language::exceptions::uncaught;
use crate::language::exceptions::unwinder::{Exception, Header, Reason};
use crate::object::Id;
use std::ffi::{c_int, c_void};
use std::mem::offset_of;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicUsize};

/// `__cxa_exception`, as far as both libraries agree. The thrown value follows it. In front of it
/// each keeps a count of owners: the exception itself while it is thrown or handled, and every
/// `std::exception_ptr`.
#[repr(C)]
pub(super) struct Record {
    value_type: *const TypeInfo,
    destructor: unsafe extern "C-unwind" fn(*mut Payload),
    unexpected_handler: extern "C-unwind" fn() -> !,
    terminate_handler: extern "C-unwind" fn() -> !,
    next: *mut c_void,
    /// Negative while it is being rethrown.
    handler_count: c_int,
    personality_notes: [c_int; 9],
    pub header: Header,
}

const _: () = assert!(offset_of!(Record, header) == 80 && size_of::<Record>() == 112);

/// The last byte of the class of what `std::rethrow_exception` throws: a record with no value,
/// which points to the value of another.
const DEPENDENT: u64 = 1;

impl Vendor {
    fn exception_class(self) -> u64 {
        u64::from_be_bytes(match self {
            Self::Gnu => *b"GNUCC++\0",
            Self::Llvm => *b"CLNGC++\0",
        })
    }
}

/// An exception that belongs to the C++ library in use.
#[derive(Clone, Copy)]
pub struct Thrown {
    library: &'static Library,
    exception: Exception,
}

impl Thrown {
    pub fn recognize(exception: Exception) -> Option<Self> {
        let library = super::library()?;
        (exception.class() & !DEPENDENT == library.vendor.exception_class())
            .then_some(Self { library, exception })
    }

    /// Does what `__cxa_throw` does before it raises. That call itself will not do: it leaves no
    /// way to report an uncaught object. The caller owns the result, which keeps `object` alive.
    pub fn carry(library: &'static Library, object: Id) -> Self {
        let value = (library.entries.allocate_exception)(size_of::<Payload>());
        // SAFETY: the library put a zeroed record and count in front of the value, and the payload
        // stays in place until the destructor empties it.
        let exception = unsafe {
            Payload::fill(value.cast().as_ptr(), object);
            let record = value.cast::<Record>().sub(1);
            record.write(Record {
                value_type: &library.object_type,
                destructor: Payload::empty,
                unexpected_handler: uncaught::terminate,
                terminate_handler: uncaught::terminate,
                next: std::ptr::null_mut(),
                handler_count: 0,
                personality_notes: [0; _],
                header: Header::new(library.vendor.exception_class(), cleanup),
            });
            Exception::from_header(NonNull::new_unchecked(&raw mut (*record.as_ptr()).header))
        };
        let thrown = Self { library, exception };
        // Relaxed: no other thread knows of it yet.
        match thrown.owners() {
            Owners::Gnu(count) => count.store(1, Relaxed),
            Owners::Llvm(count) => count.store(1, Relaxed),
        }
        library.count_in_flight(1);
        thrown
    }

    pub fn library(self) -> &'static Library {
        self.library
    }

    pub fn exception(self) -> Exception {
        self.exception
    }

    fn record(self) -> *mut Record {
        record_of(self.exception.value_address())
    }

    fn owners(&self) -> Owners<'_> {
        // SAFETY: this is where each library keeps the count, which it changes atomically.
        unsafe {
            match self.library.vendor {
                Vendor::Gnu => Owners::Gnu(AtomicU32::from_ptr(self.record().byte_sub(16).cast())),
                Vendor::Llvm => {
                    Owners::Llvm(AtomicUsize::from_ptr(self.record().byte_sub(8).cast()))
                }
            }
        }
    }

    pub fn value_address(self) -> *mut c_void {
        if self.exception.class() & DEPENDENT == 0 {
            return self.exception.value_address();
        }
        let words_before_record = usize::from(self.library.vendor == Vendor::Llvm);
        // SAFETY: this is where each library keeps a dependent exception's pointer.
        unsafe { self.record().cast::<*mut c_void>().sub(words_before_record).read() }
    }

    /// The thrown value, if it is an object.
    pub fn object(self) -> Option<Id> {
        let value = self.value_address();
        // SAFETY: the record in front of a value names its type, and an object's value is an `id`.
        unsafe { (*(*record_of(value)).value_type).is_object().then(|| value.cast::<Id>().read()) }
    }

    pub fn is_rethrown(self) -> bool {
        // SAFETY: the exception is alive, and only the thread that handles it writes the count.
        unsafe { (*self.record()).handler_count < 0 }
    }

    /// # Safety
    /// The exception must just have stopped being in flight, and `Library::end_catch` must follow.
    pub unsafe fn begin_catch(self) {
        // SAFETY: the caller's promise.
        unsafe { (self.library.entries.begin_catch)(self.exception) };
    }
}

enum Owners<'a> {
    Gnu(&'a AtomicU32),
    Llvm(&'a AtomicUsize),
}

fn record_of(value: *mut c_void) -> *mut Record {
    value.cast::<Record>().wrapping_sub(1)
}

unsafe extern "C-unwind" fn cleanup(_: Reason, exception: Exception) {
    /// Frees the exception even if the object's `dealloc` throws.
    struct Storage(Thrown);
    impl Drop for Storage {
        fn drop(&mut self) {
            // SAFETY: the value came from `allocate_exception`, and has no owner left.
            unsafe { (self.0.library.entries.free_exception)(self.0.value_address()) }
        }
    }
    let thrown = Thrown::recognize(exception).expect("only `carry` installs this cleanup");
    // AcqRel: pairs with the library's decrements for `std::exception_ptr`, so that the last owner
    // comes after every use.
    let was_last = match thrown.owners() {
        Owners::Gnu(count) => count.fetch_sub(1, AcqRel) == 1,
        Owners::Llvm(count) => count.fetch_sub(1, AcqRel) == 1,
    };
    if was_last {
        let _storage = Storage(thrown);
        // SAFETY: `carry` filled the payload, and nobody else can reach it.
        unsafe { Payload::empty(thrown.value_address().cast()) }
    }
}
