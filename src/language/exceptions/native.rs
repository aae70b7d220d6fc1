//! The carrier for a thrown object in a process that has no C++ library.

use super::payload::Payload;
use super::unwinder::{Exception, Header, Reason};
use crate::object::Id;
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
    let mut carrier = Box::new(carrier);
    // SAFETY: the payload stays in its box until `cleanup` empties it.
    unsafe {
        Payload::fill(carrier.payload.as_mut_ptr(), object);
        Exception::from_header(NonNull::from(Box::leak(carrier)).cast())
    }
}

pub fn object_in(exception: Exception) -> Option<Id> {
    // SAFETY: an exception of our class has a filled payload right after its header.
    (exception.class() == CLASS).then(|| unsafe { exception.value_address().cast::<Id>().read() })
}

unsafe extern "C-unwind" fn cleanup(_: Reason, exception: Exception) {
    // SAFETY: `carry` leaked this box, and an exception is deleted once.
    unsafe {
        let mut carrier = Box::<Carrier>::from_raw(exception.header().cast().as_ptr());
        Payload::empty(carrier.payload.as_mut_ptr());
    }
}
