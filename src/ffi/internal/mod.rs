//! `objc/objc-internal.h`.

mod accessors;
mod debugging;
mod fork;
mod ivars;
mod root;
mod shortcuts;
mod tagged;
