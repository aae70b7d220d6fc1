use crate::class::ivars::Ownership;
use crate::ffi::types::{Class, Ivar};
use std::ffi::c_uint;

/// An ivar's ownership, as the compiler recorded it: 0 unknown, 1 strong, 2 weak, 3 unretained.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _class_getIvarMemoryManagement(_cls: Class, ivar: Ivar) -> c_uint {
    ivar.map_or(Ownership::Unknown, |ivar| ivar.ownership()) as c_uint
}
