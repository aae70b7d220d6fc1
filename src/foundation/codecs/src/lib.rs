//! Unicode and base64 for libarcrt-foundation. `Codecs.h` declares and describes the exports, and
//! `c_tests/foundation/` tests them.
//!
//! Every export trusts its caller to pass pointers that are not null, to as many items as the
//! header says.

mod encodings;
mod mappings;
mod segments;

include!(concat!(env!("OUT_DIR"), "/sets.rs"));
