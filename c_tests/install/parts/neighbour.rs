//! Another Rust static library for the same program, with its own copy of std and its unwinder.

#[unsafe(no_mangle)]
extern "C" fn neighbour() {
    std::panic::set_hook(Box::new(|_| println!("the neighbour panicked")));
    assert!(std::panic::catch_unwind(|| panic!()).is_err());
}
