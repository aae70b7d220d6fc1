fn main() {
    // With libobjc2's soname, a preloaded arcrt keeps the original from being mapped at all.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libobjc.so.4.6");
    // Thread-exit and fork handlers point into the library, so dlclose must leave it mapped.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
