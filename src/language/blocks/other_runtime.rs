//! Living with a blocks runtime, such as libBlocksRuntime, that the loader finds before arcrt.
//!
//! Its calls would count blocks in another way than `objc_retain` does, and would not retain
//! captured objects. So every image's calls are sent to ours instead. What it has put on the heap
//! before, or for an image that holds its own copy, remains its own to count.

use super::classes;
use super::variable::Variable;
use crate::object::block::Block;
use crate::sys::image::{self, Image, Newcomers};
use once_cell::race::OnceBox;
use std::ffi::c_int;

/// In the flags of a block or `__block` cell that another runtime has put on the heap.
pub(super) const ON_ITS_HEAP: u32 = 1 << 24;
/// That flag, and the count that goes with it.
pub(super) const ITS_FLAGS: u32 = ON_ITS_HEAP | 0xffff;

const NAMES: [&str; 4] =
    ["_Block_copy", "_Block_release", "_Block_object_assign", "_Block_object_dispose"];

type Addresses = [usize; NAMES.len()];

/// In the order of `NAMES`.
#[repr(C)]
pub(super) struct Calls {
    pub copy: extern "C-unwind" fn(Block) -> Block,
    pub release: extern "C-unwind" fn(Block),
    pub assign: extern "C-unwind" fn(&mut Variable, Variable, c_int),
    pub dispose: extern "C-unwind" fn(Variable, c_int),
}

struct Takeover {
    theirs: Calls,
    ours: Addresses,
}

static TAKEOVER: OnceBox<Takeover> = OnceBox::new();

fn definitions(image: &Image) -> Option<Addresses> {
    let mut addresses = Addresses::default();
    for (address, name) in addresses.iter_mut().zip(NAMES) {
        *address = image.definition(name)?;
    }
    Some(addresses)
}

/// Runs once, at start-up.
pub fn detect() {
    // A GNUstep Base for GCC's ABI keeps its own blocks, and has a single word for their class.
    let first_is_gccs = image::find_map(|image| {
        image.definition("_NSConcreteStackBlock")?;
        Some(image.mentions("__objc_exec_class") && image.definition("__objc_load").is_none())
    });
    if first_is_gccs == Some(true) {
        return;
    }
    classes::fill_blank_symbols();
    let mut earlier = None;
    image::for_each(|image| match earlier {
        // Another Objective-C runtime, like this one, keeps the blocks that go with its objects.
        None => earlier = definitions(image).map(|found| (found, image.definition("__objc_load"))),
        Some((theirs, None)) if image.contains((&raw const TAKEOVER).addr()) => {
            if let Some(ours) = definitions(image) {
                // SAFETY: these are the functions that `NAMES` lists.
                let theirs = unsafe { std::mem::transmute::<Addresses, Calls>(theirs) };
                TAKEOVER.get_or_init(|| Box::new(Takeover { theirs, ours }));
            }
        }
        Some(_) => {}
    });
}

/// It may wait for another thread's `dlopen`.
pub fn redirect_new_images() {
    static IMAGES: Newcomers = Newcomers::new();
    let Some(takeover) = TAKEOVER.get() else { return };
    let Calls { copy, release, assign, dispose } = takeover.theirs;
    let theirs = [copy as usize, release as usize, assign as usize, dispose as usize];
    IMAGES.for_each(|image| {
        for ((name, theirs), ours) in NAMES.into_iter().zip(theirs).zip(takeover.ours) {
            // SAFETY: it is our function of the same name.
            unsafe {
                let ours = std::ptr::with_exposed_provenance(ours);
                image.rebind(name, Some(theirs), ours);
                // For the C libraries that are opened later, whose loading the runtime does not see.
                if image.definition(name) == Some(theirs) {
                    image.redefine(&[(name, ours)]);
                }
            }
        }
    });
}

/// The other runtime, if it counts the block or cell whose flags these are. In a process that has
/// none they are not read, so they may be in a cell that another thread is still moving.
#[inline(always)]
pub(super) fn owner(flags: impl FnOnce() -> u32) -> Option<&'static Calls> {
    TAKEOVER.get().filter(|_| flags() & ON_ITS_HEAP != 0).map(|takeover| &takeover.theirs)
}
