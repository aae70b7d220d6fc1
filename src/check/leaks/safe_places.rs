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
    /// Empty if the runtime is part of the program. Only symbols then tell its code.
    runtime_library: Vec<Range<usize>>,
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
                places.has_malloc_linked_in |= defines("malloc");
            } else if is_runtime {
                places.runtime_library.extend(image.segments());
            } else if CALLED_UNDER_LOCKS.into_iter().any(defines) {
                places.unsafe_libraries.extend(image.segments());
            }
        });
        places
    }

    pub fn rules_out(&self, instruction: usize) -> bool {
        // Reading symbols allocates.
        let goes_by_symbols = self.runtime_library.is_empty() && !self.has_malloc_linked_in;
        has(&self.runtime_library, instruction)
            || has(&self.unsafe_libraries, instruction)
            || goes_by_symbols && symbols::is_runtime(instruction)
    }

    /// For a handler that has interrupted `instruction`. The runtime also calls the program's own
    /// code, such as a `dealloc`, so this may stay true for good.
    pub fn doubts(&self, instruction: usize) -> bool {
        if !self.has_malloc_linked_in {
            return false;
        }
        let (mut depth, mut is_called_by_runtime) = (0, false);
        unwinder::walk_stack(&mut |frame| {
            is_called_by_runtime = depth > 0 && has(&self.runtime_library, frame.call_address());
            depth += usize::from(depth > 0 || frame.call_address() == instruction);
            !is_called_by_runtime && depth <= DEEPEST_CALL
        });
        // The unwinder finds no caller of a stub that lld has made.
        is_called_by_runtime || depth < 2
    }
}

fn has(code: &[Range<usize>], address: usize) -> bool {
    code.iter().any(|range| range.contains(&address))
}
