//! The carrier for a thrown object in a process that has no C++ library.

use super::payload::Payload;
use super::unwinder::{Exception, Header, Reason};
use crate::object::Id;
use crate::sys::heap;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// Not libobjc2's `GNUCOBJC`, which promises another layout.
const CLASS: u64 = u64::from_be_bytes(*b"ARCROBJC");

#[repr(C)]
struct Carrier {
    header: Header,
    payload: MaybeUninit<Payload>,
}

/// The caller owns the result, which keeps `object` alive.
pub fn carry(object: Id) -> Exception {
    let carrier = Carrier { header: Header::new(CLASS, cleanup), payload: MaybeUninit::uninit() };
    let place = heap::or_stop(heap::allocate_as_root(size_of::<Carrier>()), size_of::<Carrier>());
    // SAFETY: `malloc` aligns well enough, and the payload stays there until `cleanup` empties it.
    unsafe {
        let place = NonNull::new_unchecked(place).cast::<Carrier>();
        place.write(carrier);
        Payload::fill((*place.as_ptr()).payload.as_mut_ptr(), object);
        Exception::from_header(place.cast())
    }
}

pub fn object_in(exception: Exception) -> Option<Id> {
    // SAFETY: an exception of our class has a filled payload right after its header.
    (exception.class() == CLASS).then(|| unsafe { exception.value_address().cast::<Id>().read() })
}

unsafe extern "C-unwind" fn cleanup(_: Reason, exception: Exception) {
    struct Memory(*mut Carrier);
    impl Drop for Memory {
        fn drop(&mut self) {
            // SAFETY: it is from `malloc`, and an exception is deleted once.
            unsafe { libc::free(self.0.cast()) }
        }
    }
    let memory = Memory(exception.header().cast().as_ptr());
    // SAFETY: `carry` filled it.
    unsafe { Payload::empty((*memory.0).payload.as_mut_ptr()) }
}
