//! Every concession to GNUstep Base, which was written against libobjc2's way of doing things.
//!
//! | Base's habit | The answer | When |
//! |---|---|---|
//! | Pops a pool token twice, or late | Tokens become positions | Once Base is loaded |
//! | Moves and frees weak slots | Its own stores leave a shared handle | Once Base is loaded |
//! | Stores a weak slot's contents as an object | Its own stores look the handle up | Once Base is loaded |
//! | `NSCopyObject` copies the isa | [`copy`] replaces it | Once Base is loaded |
//! | Retains a stack block to keep it | Its own retains copy the block | Once Base is loaded |
//! | Makes a call for each superclass in `-isKindOfClass:` | Its own walks are made in one call | Once Base is loaded |
//! | Runs the resolvers in its proxy hook | The runtime does not run them too | Once Base is loaded |
//! | Its forwarding code dies with the pool | Lookups return `_objc_msgForward` | Once Base is loaded |
//! | Defines `objc_enumerationMutation` | [`enumeration`] passes the call on | Always |
//! | Key-value observing reads the isa | See [`kvo`] | Always: it costs others nothing |
//! | Watches a collection's isa for mutations | `dispatch::enumeration` | Always: other code does it too |
//! | Sets the class of stack garbage | `memory::set_class` trusts no old word | Always |

pub mod copy;
pub mod enumeration;
mod kinds;
pub mod kvo;
mod stack_blocks;
mod weak_slots;

use crate::class::registry;
use crate::dispatch::forwarding;
use crate::memory::pool;
use crate::sys::image::{self, Image};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static BASE_IS_LOADED: AtomicBool = AtomicBool::new(false);

/// Called for each Objective-C image, by an address in it, before any of its `+load` methods.
pub fn image_loaded(address: usize) {
    // Base cannot be linked without this class, however few of its symbols are exported.
    let telltale = registry::look_up(c"GSMutableString").map(|class| class.address());
    image::for_each(|image| {
        if image.contains(address)
            && (exports_copy_object(image) || telltale.is_some_and(|class| image.contains(class)))
        {
            adapt_to(image);
        }
    });
    // Relaxed: the dynamic linker's lock, which `for_each` takes, orders it after `adapt_to`.
    if BASE_IS_LOADED.load(Relaxed) {
        copy::rebind_new_callers();
    }
}

/// The image that holds the runtime exports the runtime's own definition.
fn exports_copy_object(image: &Image) -> bool {
    image.definition(copy::NAME).is_some() && !holds_the_runtime(image)
}

fn holds_the_runtime(image: &Image) -> bool {
    image.contains((&raw const BASE_IS_LOADED).addr())
}

fn adapt_to(base: &Image) {
    pool::treat_tokens_as_positions();
    weak_slots::adapt_to(base);
    copy::adapt_to(base);
    stack_blocks::adapt_to(base);
    kinds::adapt_to(base);
    forwarding::leave_questions_to_proxy_hook();
    forwarding::keep_hooked_code_private();
    if !holds_the_runtime(base) {
        enumeration::adapt_to(base);
    }
    // Relaxed: see `image_loaded`.
    BASE_IS_LOADED.store(true, Relaxed);
}
