//! Classes for C programs: a name, a size and a destructor.

use crate::class::selectors::known;
use crate::class::{ivars, methods, pairs};
use crate::dispatch::initialize;
use crate::memory::teardown;
use crate::object::{Class, Id, Imp};
use crate::sys::report::report;
use std::ffi::{CStr, CString};
use std::mem::transmute;

pub type Destructor = unsafe extern "C-unwind" fn(Id);

/// An ivar's offset is a signed 32-bit number, and a subclass needs room too.
const MAX_SIZE: usize = 1 << 30;
const ISA_SIZE: usize = size_of::<usize>();

/// A root class whose instances take `size` bytes, isa included. Absent after a report.
pub fn create(name: Option<&CStr>, size: usize, destructor: Option<Destructor>) -> Option<Class> {
    let Some(name) = name.filter(|name| !name.is_empty()) else {
        report!("arcrt_class_create: a class needs a name");
        return None;
    };
    if !(ISA_SIZE..=MAX_SIZE).contains(&size) {
        report!(
            "arcrt_class_create: class {name:?} cannot have a size of {size} bytes. The size is that \
             of the whole struct, with its leading isa: from {ISA_SIZE} to {MAX_SIZE}"
        );
        return None;
    }
    let Some(class) = pairs::allocate(None, name, 0) else {
        report!("arcrt_class_create: the name {name:?} is taken by another class");
        return None;
    };
    if let bytes @ 1.. = size - ISA_SIZE {
        let types = CString::new(format!("[{bytes}C]")).ok()?;
        ivars::add(class, c"fields", bytes, 0, &types);
    }
    // As `.cxx_destruct` it runs first in every teardown, and in a subclass's too.
    let dealloc: Destructor = dealloc;
    for (selector, code) in [(known::DEALLOC, Some(dealloc)), (known::CXX_DESTRUCT, destructor)] {
        // SAFETY: it is called with the receiver and a selector, which C lets it ignore.
        let imp = code.map(|code| unsafe { transmute::<Destructor, Imp>(code) });
        imp.inspect(|&imp| _ = methods::add(class, selector, imp, Some(c"v16@0:8")));
    }
    pairs::register(class).then(|| {
        initialize::ensure(class);
        class
    })
}

unsafe extern "C-unwind" fn dealloc(receiver: Id) {
    // SAFETY: `dealloc` is the last message that an object gets.
    receiver.object().inspect(|&object| unsafe { teardown::dispose(object) });
}
