//! The exports, one module for each header. Each converts its arguments and makes one call.
//! Nothing inside the runtime calls them.
#![allow(non_snake_case, non_upper_case_globals)]

mod arc;
mod arcrt;
mod encoding;
mod internal;
mod out;
mod runtime;
mod sync;
mod types;
