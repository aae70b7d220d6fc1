//! Loaded ELF images: the symbols that each defines, and the slots through which it calls others.

mod contents;
mod link_maps;
mod visits;
mod walk;

pub use contents::{Image, Rebinding, executable};
pub use visits::VISITS;
pub use walk::{Newcomers, find_map, first_definition, for_each, prepare, with_containing};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_is_found_where_the_dynamic_linker_finds_it() {
        // SAFETY: the name is terminated.
        let expected = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"getppid".as_ptr()) }.addr();
        let mut found = Vec::new();
        for_each(|image| {
            found.extend(image.definition("getppid"));
            assert_eq!(image.definition("no_such_symbol"), None);
        });
        assert_eq!(found, [expected]);
    }

    #[test]
    fn a_call_through_a_read_only_slot_is_rebound() {
        extern "C" fn stand_in() -> libc::c_long {
            42
        }
        #[inline(never)]
        fn host_id() -> libc::c_long {
            // SAFETY: `gethostid` has no preconditions.
            unsafe { libc::gethostid() }
        }
        let mut outcomes = Vec::new();
        for_each(|image| {
            if image.contains((stand_in as *const ()).addr()) {
                for name in ["gethostid", "no_such_symbol"] {
                    // SAFETY: the signatures agree, and nothing else here asks for the host's id.
                    outcomes.push(unsafe { image.rebind(name, None, stand_in as *const ()) });
                }
            }
        });
        assert_eq!(outcomes, [Rebinding::Done, Rebinding::NoSlot]);
        assert_eq!(host_id(), 42);
    }
}
