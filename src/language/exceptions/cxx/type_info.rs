//! The `std::type_info` objects by which Objective-C++ handlers name `id` and classes.

use crate::class::registry;
use crate::language::exceptions::payload;
use crate::object::Id;
use std::ffi::{CStr, c_char, c_void};
use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[repr(C)]
pub struct TypeInfo {
    methods: *const c_void,
    name: *const c_char,
}

// SAFETY: both fields point to constant data.
unsafe impl Sync for TypeInfo {}
// SAFETY: as above.
unsafe impl Send for TypeInfo {}

/// In libstdc++'s order. libc++abi calls only `can_catch`, which it keeps in the same place.
#[repr(C)]
struct Vtable {
    offset_to_top: isize,
    own_type: &'static TypeInfo,
    destructors: [extern "C" fn(); 2],
    is_pointer: extern "C" fn() -> bool,
    is_function: extern "C" fn() -> bool,
    can_catch: unsafe extern "C" fn(&TypeInfo, &TypeInfo, &mut *mut c_void) -> bool,
    upcast: extern "C" fn() -> bool,
}

const _: () = assert!(size_of::<Vtable>() == 64 && size_of::<TypeInfo>() == 16);

const ID: &CStr = c"@id";

/// Clang pairs this with a class's name for each class that a handler names.
#[unsafe(export_name = "_ZTVN7gnustep7libobjc22__objc_class_type_infoE")]
static VTABLE: Vtable = Vtable {
    offset_to_top: 0,
    own_type: &OWN_TYPE,
    destructors: [nothing; 2],
    is_pointer: no,
    is_function: no,
    can_catch,
    upcast: no,
};

static OWN_TYPE: TypeInfo = TypeInfo::ours(c"N7gnustep7libobjc22__objc_class_type_infoE");

/// Writable, because libobjc2's initialiser stores to it if that library is loaded as well.
#[unsafe(export_name = "__objc_id_type_info")]
static mut ID_TYPE: TypeInfo = TypeInfo::ours(ID);

// Relaxed: it guards no other data.
static MATCHES_DYNAMIC_CLASS: AtomicBool = AtomicBool::new(true);

/// Chooses whether a thrown value's class or its declared type selects the handler, and returns
/// the previous choice. What `@throw` and `throw` throw is declared `id`, and matches by class.
pub fn set_matches_dynamic_class(value: bool) -> bool {
    MATCHES_DYNAMIC_CLASS.swap(value, Relaxed)
}

impl TypeInfo {
    const METHODS: usize = offset_of!(Vtable, destructors);

    pub(super) fn new(vtable: usize, name: &'static CStr) -> Self {
        let methods = std::ptr::with_exposed_provenance(vtable + Self::METHODS);
        Self { methods, name: name.as_ptr() }
    }

    const fn ours(name: &'static CStr) -> Self {
        let methods = (&raw const VTABLE).cast::<c_void>().wrapping_byte_add(Self::METHODS);
        Self { methods, name: name.as_ptr() }
    }

    fn is_ours(&self) -> bool {
        self.methods == Self::ours(ID).methods
    }

    pub(super) fn is_object(&self) -> bool {
        self.is_ours()
            || super::library().is_some_and(|library| std::ptr::eq(self, &library.object_type))
    }

    /// The class that the type names, if it is one of ours and not `id`.
    fn class_name(&self) -> Option<&CStr> {
        // SAFETY: a type's name is a terminated string.
        self.is_ours().then(|| unsafe { CStr::from_ptr(self.name) }).filter(|&name| name != ID)
    }
}

extern "C" fn nothing() {}

extern "C" fn no() -> bool {
    false
}

/// `value` comes in as the address of the thrown value, and goes out as what the handler receives.
unsafe extern "C" fn can_catch(
    handler: &TypeInfo,
    thrown: &TypeInfo,
    value: &mut *mut c_void,
) -> bool {
    if !thrown.is_object() {
        return false;
    }
    // SAFETY: a thrown value of such a type is an `id`.
    let object = unsafe { value.cast::<Id>().read() };
    let matches = match (handler.class_name(), thrown.class_name()) {
        (None, _) => true,
        (Some(wanted), Some(declared)) if !MATCHES_DYNAMIC_CLASS.load(Relaxed) => {
            registry::look_up(declared)
                .is_some_and(|declared| declared.ancestry().any(|class| class.name() == wanted))
        }
        (Some(wanted), _) => payload::is_kind_of(object, wanted.into()),
    };
    if matches {
        *value = object.as_ptr();
    }
    matches
}
