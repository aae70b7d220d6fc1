//! Runs the comparisons that `build.rs` generates.

// Generated code, with C's names.
#![allow(warnings, clippy::all)]

use std::ffi::{c_char, c_int, c_uint, c_void};

// Each is one pointer in the runtime too.
type id = *mut c_void;
type Class = *mut c_void;
type SEL = *mut c_void;
type IMP = *mut c_void;

include!(concat!(env!("OUT_DIR"), "/plain.rs"));
include!(concat!(env!("OUT_DIR"), "/checks.rs"));

#[test]
fn rust_and_c_agree() {
    main();
}
