//! arcrt, an Objective-C runtime for Linux. `docs/architecture.md` is the tour.
//!
//! Each layer uses only those listed before it: `sys`, `object`, `class`, `dispatch`, `memory`,
//! `language`, `gcc`, `check`, `gnustep`, `startup`, `ffi`.
//!
//! Pointers from the program are trusted once, where an export receives them as an `Id`, `Class`
//! or `Sel`. Each of those types states what it promises, and code that holds one relies on that.

// Much that the runtime can tell is asked only by the checks. Their build finds what is really unused.
#![cfg_attr(not(feature = "checked"), allow(dead_code, unused_imports))]

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("arcrt supports Linux on x86-64 and aarch64");

#[cfg_attr(not(feature = "checked"), path = "unchecked/mod.rs")]
mod check;
mod class;
mod dispatch;
mod ffi;
mod gcc;
mod gnustep;
mod language;
mod memory;
#[cfg(all(test, feature = "loom"))]
mod models;
mod object;
mod startup;
mod sys;
