use crate::ffi::types::id;
use crate::memory::return_value;
use crate::sys::arch::pass_return_address;

/// Autoreleases a result, unless the caller claims it at once. It must be a tail call for that.
#[unsafe(no_mangle)]
#[unsafe(naked)]
pub extern "C-unwind" fn objc_autoreleaseReturnValue(value: id) -> id {
    extern "C-unwind" fn body(value: id, return_address: usize) -> id {
        return_value::offer(value, return_address)
    }
    pass_return_address!(body)
}

/// Retains, then does what objc_autoreleaseReturnValue() does.
#[unsafe(no_mangle)]
#[unsafe(naked)]
pub extern "C-unwind" fn objc_retainAutoreleaseReturnValue(value: id) -> id {
    extern "C-unwind" fn body(value: id, return_address: usize) -> id {
        return_value::retain_and_offer(value, return_address)
    }
    pass_return_address!(body)
}

extern "C-unwind" fn claim(value: id, return_address: usize) -> id {
    return_value::claim(value, return_address)
}

/// Takes a reference to the result of the call just made: the callee's own if it offered one.
#[unsafe(no_mangle)]
#[unsafe(naked)]
pub extern "C-unwind" fn objc_retainAutoreleasedReturnValue(value: id) -> id {
    pass_return_address!(claim)
}

/// The same as objc_retainAutoreleasedReturnValue().
#[unsafe(no_mangle)]
#[unsafe(naked)]
pub extern "C-unwind" fn objc_claimAutoreleasedReturnValue(value: id) -> id {
    pass_return_address!(claim)
}

/// Takes no reference to the result of the call just made, and releases one that it offered.
#[unsafe(no_mangle)]
#[unsafe(naked)]
pub extern "C-unwind" fn objc_unsafeClaimAutoreleasedReturnValue(value: id) -> id {
    extern "C-unwind" fn body(value: id, return_address: usize) -> id {
        return_value::claim_unowned(value, return_address)
    }
    pass_return_address!(body)
}
