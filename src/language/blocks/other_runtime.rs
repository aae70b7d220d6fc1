//! Living with a blocks runtime, such as libBlocksRuntime, that the loader finds before arcrt.
//!
//! Its calls would count blocks in another way than `objc_retain` does, and would not retain
//! captured objects. So every image's calls are sent to ours instead.

use super::classes;
use crate::sys::image::{self, Newcomers};
use once_cell::race::OnceBox;

const CALLS: [&str; 4] =
    ["_Block_copy", "_Block_release", "_Block_object_assign", "_Block_object_dispose"];

/// Our definitions of `CALLS`, set only if the other runtime hides them.
static OURS: OnceBox<[usize; CALLS.len()]> = OnceBox::new();

/// Runs once, at start-up.
pub fn detect() {
    classes::fill_blank_symbols();
    let mut is_hidden = false;
    let mut is_past_ours = false;
    image::for_each(|image| {
        if image.contains((&raw const OURS).addr()) {
            is_past_ours = true;
            if is_hidden
                && let [Some(a), Some(b), Some(c), Some(d)] =
                    CALLS.map(|name| image.definition(name))
            {
                OURS.get_or_init(|| Box::new([a, b, c, d]));
            }
        } else if !is_past_ours {
            // Another Objective-C runtime keeps the blocks that go with its objects.
            is_hidden |=
                image.definition(CALLS[0]).is_some() && image.definition("__objc_load").is_none();
        }
    });
    redirect_new_images();
}

pub fn redirect_new_images() {
    static IMAGES: Newcomers = Newcomers::new();
    let Some(ours) = OURS.get() else { return };
    IMAGES.for_each(|image| {
        for (name, &address) in CALLS.iter().zip(ours) {
            // SAFETY: it is our function of the same name.
            unsafe { image.rebind(name, std::ptr::with_exposed_provenance(address)) };
        }
    });
}
