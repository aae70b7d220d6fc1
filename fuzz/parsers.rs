//! The runtime's parsers, compiled from its own source files.

#[path = "../src/class"]
pub mod class {
    #[path = "property/attributes.rs"]
    pub mod attributes;
    pub mod encoding;
}

#[path = "../src/sys/options/switch.rs"]
pub mod switch;

/// The input up to its first zero, in a block of its own, so that ASan sees a read past the end.
pub fn c_string(input: &[u8]) -> std::ffi::CString {
    let text = input.split(|&byte| byte == 0).next().unwrap_or_default();
    std::ffi::CString::new(text).expect("the text stops before any zero")
}
