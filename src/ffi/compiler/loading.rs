//! The calls that an image's constructor makes.

use crate::language::libdispatch;
use crate::language::loader::{self, sections::ObjcSections};
use crate::{gnustep, startup};

/// Registers the Objective-C contents of one linked image, and runs its `+load` methods.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn __objc_load(image: &'static ObjcSections) {
    startup::start();
    libdispatch::hook_new_images();
    loader::load(image, gnustep::image_loaded);
}

/// Where GCC's ABI and gnustep-1.x register a module. It names the file and exits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __objc_exec_class(module: &usize) -> ! {
    loader::foreign::refuse(module)
}
