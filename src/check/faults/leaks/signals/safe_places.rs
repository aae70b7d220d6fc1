//! Where a signal may have found a thread for the checks to run on it. They take locks and allocate,
//! so that is anywhere but in the runtime and in what the runtime calls under a lock.

use crate::check::process::ranges::Ranges;
use crate::check::record::symbols;
use crate::language::exceptions::unwinder;
use crate::sys::image;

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

pub struct SafePlaces {
    unsafe_libraries: Ranges,
    /// Absent if the runtime is part of the program. Only symbols then tell its code.
    runtime_library: Option<Ranges>,
    /// As it is with a sanitizer. Only its callers then tell that code from the program's.
    has_malloc_linked_in: bool,
}

impl SafePlaces {
    pub fn find() -> Self {
        let (mut libraries, mut runtime_library, mut has_malloc_linked_in) =
            (Vec::new(), None, false);
        image::for_each(|image| {
            let defines = |name| image.definition(name).is_some();
            if image.path.is_empty() {
                has_malloc_linked_in |= defines("malloc");
            } else if image.contains(Self::find as fn() -> _ as usize) {
                runtime_library = Some(image.segments().collect());
            } else if CALLED_UNDER_LOCKS.into_iter().any(defines) {
                libraries.extend(image.segments());
            }
        });
        Self {
            unsafe_libraries: Ranges::from_iter(libraries),
            runtime_library,
            has_malloc_linked_in,
        }
    }

    pub fn rules_out(&self, instruction: usize) -> bool {
        self.unsafe_libraries.around(instruction).is_some() || self.is_in_runtime(instruction)
    }

    /// For a handler that has interrupted `instruction`: whether that is in the runtime, or in a
    /// call that the runtime has made to one of those libraries.
    pub fn serves_runtime(&self, instruction: usize) -> bool {
        let (mut has_arrived, mut caller) = (false, None);
        unwinder::walk_stack(&mut |frame| {
            has_arrived |= frame.call_address() == instruction;
            let is_outside = self.unsafe_libraries.around(frame.call_address()).is_none();
            caller = (has_arrived && is_outside).then(|| frame.call_address());
            caller.is_none()
        });
        caller.is_some_and(|caller| self.is_in_runtime(caller))
    }

    fn is_in_runtime(&self, address: usize) -> bool {
        // Reading symbols allocates.
        let goes_by_symbols = self.runtime_library.is_none() && !self.has_malloc_linked_in;
        self.is_in_runtime_library(address) || goes_by_symbols && symbols::is_runtime(address)
    }

    fn is_in_runtime_library(&self, address: usize) -> bool {
        self.runtime_library.as_ref().is_some_and(|code| code.around(address).is_some())
    }

    pub fn can_doubt(&self) -> bool {
        self.has_malloc_linked_in
    }

    /// For a handler that has interrupted `instruction`. The runtime also calls the program's own
    /// code, such as a `dealloc`, so this may stay true for good.
    pub fn doubts(&self, instruction: usize) -> bool {
        let (mut depth, mut is_called_by_runtime) = (0, false);
        unwinder::walk_stack(&mut |frame| {
            is_called_by_runtime = depth > 0 && self.is_in_runtime_library(frame.call_address());
            depth += usize::from(depth > 0 || frame.call_address() == instruction);
            !is_called_by_runtime && depth <= DEEPEST_CALL
        });
        // The unwinder finds no caller of a stub that lld has made.
        is_called_by_runtime || depth < 2
    }
}
