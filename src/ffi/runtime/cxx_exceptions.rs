//! How Objective-C++ matches handlers.

use crate::language::exceptions::cxx::type_info;
use std::ffi::c_int;

/// Chooses whether a C++ exception whose type is an Objective-C class selects its handler by the
/// object's real class (nonzero, the default) or by that type. Returns the previous choice. Clang
/// throws every object with the type `id`, which always goes by the real class.
#[unsafe(no_mangle)]
pub extern "C" fn objc_set_apple_compatible_objcxx_exceptions(enabled: c_int) -> c_int {
    type_info::set_matches_dynamic_class(enabled != 0).into()
}
