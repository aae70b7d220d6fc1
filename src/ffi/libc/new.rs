//! C++'s `operator new` and `operator delete`, which an allocator may define without `malloc`. As the
//! standard asks, each form calls the most basic one. A form that the program has replaced in one of its
//! libraries is passed on to that.

use super::malloc::{free, malloc};
use crate::check::allocator::{self, Request};
use crate::check::process::{images, next};
use crate::sys::image::{self, Image};
use crate::sys::report::fatal;
use once_cell::race::{OnceBool, OnceNonZeroUsize};
use std::ffi::c_void;
use std::mem::transmute;
use std::num::NonZeroUsize;

type Block = *mut c_void;
/// A `std::nothrow_t const&`.
type NoThrow = *const c_void;
type Handler = unsafe extern "C-unwind" fn();

fn is_cxx_library(image: &Image) -> bool {
    ["libstdc++.so", "libc++.so", "libc++abi.so"]
        .into_iter()
        .any(|name| images::is_named(image, name))
}

fn is_ours(image: &Image) -> bool {
    image.contains(is_ours as fn(&Image) -> bool as usize)
}

/// The definition that the program would get without ours, unless that is a stock one. Only the
/// libraries that it started with can replace one for everybody.
#[cold]
fn find_replacement(name: &str) -> Option<usize> {
    let define = |image: &'static Image| Some((image.definition(name)?, image));
    let (address, image) =
        images::originals().skip(1).filter(|it| !is_ours(it)).find_map(define)?;
    (!is_cxx_library(image) && !image.contains(next::allocator())).then_some(address)
}

/// Whether the program has replaced any form that may throw.
fn has_own_new() -> bool {
    const FORMS: [&str; 4] = ["_Znwm", "_Znam", "_ZnwmSt11align_val_t", "_ZnamSt11align_val_t"];
    static ANSWER: OnceBool = OnceBool::new();
    let is_replaced =
        |name| image::executable().definition(name).or_else(|| find_replacement(name)).is_some();
    ANSWER.get_or_init(|| FORMS.into_iter().any(is_replaced))
}

/// Calls the program's new-handler for as long as it has one and `attempt` fails.
#[inline(always)]
fn insist(attempt: impl Fn() -> Block) -> Block {
    #[cold]
    fn handle_failure() {
        let get = images::find_map(|it| it.definition("_ZSt15get_new_handlerv"));
        let throw = images::find_map(|it| it.definition("_ZSt17__throw_bad_allocv"));
        let Some((get, throw)) = get.zip(throw) else { fatal!("out of memory in operator new") };
        // SAFETY: those are the signatures of `std::get_new_handler` and `std::__throw_bad_alloc`.
        unsafe {
            let handler = transmute::<usize, extern "C" fn() -> Option<Handler>>(get)();
            handler.unwrap_or(transmute::<usize, Handler>(throw))();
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

fn aligned(size: usize, alignment: usize) -> Block {
    allocator::allocate(Request::aligned(size, alignment))
}

/// Each body is what the form does unless a library has replaced it.
macro_rules! forms {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        super::stand_ins! {$(
            fn $name($($argument: $type),*) $(-> $result)? {
                /// An address, or 1 if there is none.
                static REPLACEMENT: OnceNonZeroUsize = OnceNonZeroUsize::new();
                let find = || find_replacement(stringify!($name)).and_then(NonZeroUsize::new).unwrap_or(NonZeroUsize::MIN);
                match REPLACEMENT.get_or_init(find).get() {
                    1 => $body,
                    code => transmute::<usize, unsafe extern "C-unwind" fn($($type),*) $(-> $result)?>(code)($($argument),*),
                }
            }
        )*}
    };
}

/// The body of a form that returns null. It must catch what a basic one throws, which only the C++
/// library's can, so that takes every case but the plain success of `$attempt`.
macro_rules! without_throwing {
    ($attempt:expr, $name:ident($($argument:ident),*)) => {{
        static STOCK: OnceNonZeroUsize = OnceNonZeroUsize::new();
        let block = if has_own_new() { std::ptr::null_mut() } else { $attempt };
        let definition = |it: &Image| it.definition(stringify!($name)).filter(|_| is_cxx_library(it));
        let find = || images::find_map(definition).and_then(NonZeroUsize::new).ok_or(());
        if !block.is_null() {
            block
        } else if let Ok(code) = STOCK.get_or_try_init(find) {
            type Form = unsafe extern "C" fn($(without_throwing!(@word $argument)),*) -> Block;
            transmute::<usize, Form>(code.get())($($argument as usize),*)
        } else {
            $attempt
        }
    }};
    (@word $argument:ident) => { usize };
}

forms! {
    fn _Znwm(size: usize) -> Block { insist(|| malloc(size)) }
    fn _Znam(size: usize) -> Block { _Znwm(size) }
    fn _ZnwmRKSt9nothrow_t(size: usize, tag: NoThrow) -> Block {
        without_throwing!(malloc(size), _ZnwmRKSt9nothrow_t(size, tag))
    }
    fn _ZnamRKSt9nothrow_t(size: usize, tag: NoThrow) -> Block {
        without_throwing!(malloc(size), _ZnamRKSt9nothrow_t(size, tag))
    }

    fn _ZnwmSt11align_val_t(size: usize, to: usize) -> Block { insist(|| aligned(size, to)) }
    fn _ZnamSt11align_val_t(size: usize, to: usize) -> Block { _ZnwmSt11align_val_t(size, to) }
    fn _ZnwmSt11align_val_tRKSt9nothrow_t(size: usize, to: usize, tag: NoThrow) -> Block {
        without_throwing!(aligned(size, to), _ZnwmSt11align_val_tRKSt9nothrow_t(size, to, tag))
    }
    fn _ZnamSt11align_val_tRKSt9nothrow_t(size: usize, to: usize, tag: NoThrow) -> Block {
        without_throwing!(aligned(size, to), _ZnamSt11align_val_tRKSt9nothrow_t(size, to, tag))
    }

    fn _ZdlPv(block: Block) { free(block) }
    fn _ZdaPv(block: Block) { _ZdlPv(block) }
    fn _ZdlPvm(block: Block, size: usize) { _ZdlPv(block) }
    fn _ZdaPvm(block: Block, size: usize) { _ZdaPv(block) }
    fn _ZdlPvRKSt9nothrow_t(block: Block, tag: NoThrow) { _ZdlPv(block) }
    fn _ZdaPvRKSt9nothrow_t(block: Block, tag: NoThrow) { _ZdaPv(block) }

    fn _ZdlPvSt11align_val_t(block: Block, to: usize) { free(block) }
    fn _ZdaPvSt11align_val_t(block: Block, to: usize) { _ZdlPvSt11align_val_t(block, to) }
    fn _ZdlPvmSt11align_val_t(block: Block, size: usize, to: usize) { _ZdlPvSt11align_val_t(block, to) }
    fn _ZdaPvmSt11align_val_t(block: Block, size: usize, to: usize) { _ZdaPvSt11align_val_t(block, to) }
    fn _ZdlPvSt11align_val_tRKSt9nothrow_t(block: Block, to: usize, tag: NoThrow) {
        _ZdlPvSt11align_val_t(block, to)
    }
    fn _ZdaPvSt11align_val_tRKSt9nothrow_t(block: Block, to: usize, tag: NoThrow) {
        _ZdaPvSt11align_val_t(block, to)
    }
}
