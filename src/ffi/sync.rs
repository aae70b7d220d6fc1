//! `objc/objc-sync.h`.

use super::types::{BOOL, id};
use crate::language::synchronized;
use std::ffi::c_int;
use std::num::NonZeroUsize;

const SUCCESS: c_int = 0;
const NOT_OWNING_THREAD: c_int = -1;

/// Takes the recursive lock that belongs to the value's address. Nil locks nothing.
#[unsafe(no_mangle)]
pub extern "C" fn objc_sync_enter(value: id) -> c_int {
    NonZeroUsize::new(value.bits()).map_or_else(synchronized::note_nil, synchronized::enter);
    SUCCESS
}

/// Like objc_sync_enter(), but gives NO instead of waiting.
#[unsafe(no_mangle)]
pub extern "C" fn objc_sync_try_enter(value: id) -> BOOL {
    let Some(key) = NonZeroUsize::new(value.bits()) else {
        synchronized::note_nil();
        return true.into();
    };
    synchronized::try_enter(key).into()
}

/// Undoes one objc_sync_enter(). Gives OBJC_SYNC_NOT_OWNING_THREAD_ERROR if this thread made none.
#[unsafe(no_mangle)]
pub extern "C" fn objc_sync_exit(value: id) -> c_int {
    match NonZeroUsize::new(value.bits()) {
        Some(key) if !synchronized::exit(key) => {
            synchronized::note_exit_error(key, NOT_OWNING_THREAD);
            NOT_OWNING_THREAD
        }
        _ => SUCCESS,
    }
}
