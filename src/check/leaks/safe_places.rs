//! Where a signal may have found a thread for the checks to run on it. They take locks and allocate,
//! so that is anywhere but in the runtime and in what the runtime calls under a lock.

use crate::check::symbols;
use crate::language::exceptions::unwinder;
use crate::sys::image;
use std::ops::Range;

/// One name from each of the allocator, the unwinder, the dynamic linker and the kernel's clock.
const CALLED_UNDER_LOCKS: [&str; 5] = [
    "malloc",
    "_Unwind_Backtrace",
    "__tls_get_addr",
    "__vdso_clock_gettime",
    "__kernel_clock_gettime",
];

/// How many frames deep a sanitizer's `malloc` or `memcpy` may go.
const DEEPEST_CALL: usize = 12;

#[derive(Default)]
pub struct SafePlaces {
    unsafe_libraries: Vec<Range<usize>>,
    /// Only symbols then tell the runtime's code from the program's.
    has_runtime_linked_in: bool,
    /// As it is with a sanitizer. Only its callers then tell that code from the program's.
    has_malloc_linked_in: bool,
}

impl SafePlaces {
    pub fn find() -> Self {
        let mut places = Self::default();
        image::for_each(|image| {
            let is_runtime = image.contains(Self::find as fn() -> _ as usize);
            let defines = |name| image.definition(name).is_some();
            if image.path.is_empty() {
                places.has_runtime_linked_in |= is_runtime;
                places.has_malloc_linked_in |= defines("malloc");
            } else if is_runtime || CALLED_UNDER_LOCKS.into_iter().any(defines) {
                places.unsafe_libraries.extend(image.segments());
            }
        });
        places
    }

    pub fn rules_out(&self, instruction: usize) -> bool {
        self.unsafe_libraries.iter().any(|code| code.contains(&instruction))
            || self.has_runtime_linked_in && symbols::is_runtime(instruction)
    }

    /// For a handler that has interrupted `instruction`. The runtime also calls the program's own
    /// code, such as a `dealloc`, so this may stay true for good.
    pub fn doubts(&self, instruction: usize) -> bool {
        let (mut depth, mut is_called_by_runtime) = (0, false);
        if self.has_malloc_linked_in {
            unwinder::walk_stack(&mut |frame| {
                is_called_by_runtime = depth > 0 && symbols::is_runtime(frame.call_address());
                depth += usize::from(depth > 0 || frame.call_address() == instruction);
                !is_called_by_runtime && depth <= DEEPEST_CALL
            });
        }
        is_called_by_runtime
    }
}
