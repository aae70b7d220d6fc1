//! Working with the program's C++ library, libstdc++ or libc++abi, without linking to either.

mod discovery;
mod library;
mod thrown;
pub mod type_info;

pub use discovery::{library, look_for_library, look_for_library_behind};
pub use library::Library;
pub use thrown::Thrown;
