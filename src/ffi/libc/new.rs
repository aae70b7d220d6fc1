//! C++'s `operator new` and `operator delete`, which an allocator may define without `malloc`. As the
//! standard asks, each form calls the most basic one, which a program may have replaced.

use super::malloc::{free, malloc, memalign};
use crate::sys::image::{self, Image};
use crate::sys::report::fatal;
use once_cell::race::OnceBool;
use std::ffi::c_void;

type Block = *mut c_void;
/// A `std::nothrow_t const&`.
type NoThrow = *const c_void;
type Handler = unsafe extern "C-unwind" fn();

/// Calls the program's new-handler for as long as it has one and `attempt` fails.
#[inline(always)]
fn insist(attempt: impl Fn() -> Block) -> Block {
    #[cold]
    fn handle_failure() {
        let get = image::first_definition("_ZSt15get_new_handlerv");
        let throw = image::first_definition("_ZSt17__throw_bad_allocv");
        let Some((get, throw)) = get.zip(throw) else { fatal!("out of memory in operator new") };
        // SAFETY: those are the signatures of `std::get_new_handler` and `std::__throw_bad_alloc`.
        unsafe {
            let handler = std::mem::transmute::<usize, extern "C" fn() -> Option<Handler>>(get)();
            handler.unwrap_or(std::mem::transmute::<usize, Handler>(throw))();
        }
    }
    loop {
        let block = attempt();
        if !block.is_null() {
            return block;
        }
        handle_failure();
    }
}

/// Whether the program has its own function of that name. The forms that return null cannot catch
/// what a basic one throws, so they call that only if it has.
macro_rules! is_replaced {
    ($name:ident) => {{
        static ANSWER: OnceBool = OnceBool::new();
        let is_ours = |it: &Image| it.contains((&raw const ANSWER).addr());
        let first = |it: &Image| it.definition(stringify!($name)).map(|_| is_ours(it));
        ANSWER.get_or_init(|| image::find_map(first) == Some(false))
    }};
}

super::stand_ins! {
    fn _Znwm(size: usize) -> Block { insist(|| malloc(size)) }
    fn _Znam(size: usize) -> Block { _Znwm(size) }
    fn _ZnwmRKSt9nothrow_t(size: usize, _tag: NoThrow) -> Block {
        if is_replaced!(_Znwm) { _Znwm(size) } else { malloc(size) }
    }
    fn _ZnamRKSt9nothrow_t(size: usize, tag: NoThrow) -> Block {
        if is_replaced!(_Znam) { _Znam(size) } else { _ZnwmRKSt9nothrow_t(size, tag) }
    }

    fn _ZnwmSt11align_val_t(size: usize, alignment: usize) -> Block { insist(|| memalign(alignment, size)) }
    fn _ZnamSt11align_val_t(size: usize, alignment: usize) -> Block { _ZnwmSt11align_val_t(size, alignment) }
    fn _ZnwmSt11align_val_tRKSt9nothrow_t(size: usize, alignment: usize, _tag: NoThrow) -> Block {
        if is_replaced!(_ZnwmSt11align_val_t) { _ZnwmSt11align_val_t(size, alignment) } else { memalign(alignment, size) }
    }
    fn _ZnamSt11align_val_tRKSt9nothrow_t(size: usize, alignment: usize, tag: NoThrow) -> Block {
        if is_replaced!(_ZnamSt11align_val_t) {
            _ZnamSt11align_val_t(size, alignment)
        } else {
            _ZnwmSt11align_val_tRKSt9nothrow_t(size, alignment, tag)
        }
    }

    fn _ZdlPv(block: Block) { free(block) }
    fn _ZdaPv(block: Block) { _ZdlPv(block) }
    fn _ZdlPvm(block: Block, _size: usize) { _ZdlPv(block) }
    fn _ZdaPvm(block: Block, _size: usize) { _ZdaPv(block) }
    fn _ZdlPvRKSt9nothrow_t(block: Block, _tag: NoThrow) { _ZdlPv(block) }
    fn _ZdaPvRKSt9nothrow_t(block: Block, _tag: NoThrow) { _ZdaPv(block) }

    fn _ZdlPvSt11align_val_t(block: Block, _alignment: usize) { free(block) }
    fn _ZdaPvSt11align_val_t(block: Block, alignment: usize) { _ZdlPvSt11align_val_t(block, alignment) }
    fn _ZdlPvmSt11align_val_t(block: Block, _size: usize, alignment: usize) { _ZdlPvSt11align_val_t(block, alignment) }
    fn _ZdaPvmSt11align_val_t(block: Block, _size: usize, alignment: usize) { _ZdaPvSt11align_val_t(block, alignment) }
    fn _ZdlPvSt11align_val_tRKSt9nothrow_t(block: Block, alignment: usize, _tag: NoThrow) { _ZdlPvSt11align_val_t(block, alignment) }
    fn _ZdaPvSt11align_val_tRKSt9nothrow_t(block: Block, alignment: usize, _tag: NoThrow) { _ZdaPvSt11align_val_t(block, alignment) }
}
