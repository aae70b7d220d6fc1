//! `objc/objc.h`.

mod selector;
