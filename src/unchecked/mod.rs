//! What stands for `check` in the plain build. Its calls answer as they do with the checks off, and
//! `ARCRT_CHECK` starts the program again on the checked build.

mod restart;

use crate::sys::fork::ForkLock;

pub use restart::{once_loaded, start};

pub static LOCKS: [&dyn ForkLock; 0] = [];
pub static LAST_LOCKS: [&dyn ForkLock; 0] = [];

pub fn prepare(_take_locks: extern "C" fn(), _release_locks: extern "C" fn()) {}

pub mod census {
    use crate::object::Class;

    pub struct Group {
        pub class: Class,
        pub site: String,
        pub count: usize,
    }

    pub fn count(_class: Option<Class>) -> Option<usize> {
        None
    }

    pub fn take() -> Option<Vec<Group>> {
        None
    }
}

pub mod leaks {
    use crate::object::{Id, Object};

    pub fn expect_dealloc(_value: Id) {}

    pub fn check_deallocs(_entry: usize) -> Option<usize> {
        None
    }

    pub fn describe(_object: Object, _entry: usize) -> Vec<String> {
        Vec::new()
    }
}

pub mod snapshot {
    use crate::sys::report::report;
    use std::path::Path;

    pub fn write_now(path: Option<&Path>, _entry: usize) -> bool {
        report!(
            "cannot write the snapshot {}: objects are not being recorded; run the program with \
             ARCRT_CHECK=heap",
            path.unwrap_or(Path::new("")).display()
        );
        false
    }
}

/// So that a debugger can set its breakpoint before the program starts again.
#[unsafe(no_mangle)]
extern "C" fn arcrt_on_finding() {
    crate::sys::report::breakpoint_body!("arcrt_on_finding");
}
