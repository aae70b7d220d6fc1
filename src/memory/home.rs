//! Where an object's count is kept. Each home that has a count has a file: `packed_count`,
//! `raw_count` and `block_count`.

use crate::object::block::Block;
use crate::object::isa::Isa;
use crate::object::{ClassFlags, Object};

/// `Packed` may become `Raw`, under the object's side-table lock; nothing else changes.
#[derive(Clone, Copy)]
pub(super) enum Home {
    /// In the isa.
    Packed(Isa),
    /// In the side table, since the isa is a plain class pointer.
    Raw,
    Block(Block),
    Permanent,
}

impl Home {
    #[inline(always)]
    pub(super) fn of(object: Object) -> Self {
        let isa = object.isa().load();
        if isa.is_packed() {
            return Self::Packed(isa);
        }
        let flags = isa.class().flags();
        if flags.contains(ClassFlags::HEAP_BLOCK) {
            // SAFETY: the flag marks the class of heap blocks.
            Self::Block(unsafe { Block::from_object(object) })
        } else if flags.intersects(ClassFlags::META | ClassFlags::PERMANENT_INSTANCES)
            // Only the compiler makes instances of a class that is not loaded yet.
            || !flags.contains(ClassFlags::REGISTERED)
        {
            Self::Permanent
        } else {
            Self::Raw
        }
    }

    /// The home of a block, literal or class whose counting neither its class nor a checker sees.
    #[inline(always)]
    pub(super) fn if_unobserved(object: Object) -> Option<Self> {
        let isa = object.isa().load();
        let flags = isa.class().flags();
        if isa.is_packed() || flags.contains(ClassFlags::WATCHED) {
            None
        } else if flags.contains(ClassFlags::HEAP_BLOCK) {
            // SAFETY: the flag marks the class of heap blocks.
            Some(Self::Block(unsafe { Block::from_object(object) }))
        } else {
            let is_plain_class = flags & (ClassFlags::META | ClassFlags::CUSTOM_COUNTING);
            (flags.contains(ClassFlags::PERMANENT_INSTANCES) || is_plain_class == ClassFlags::META)
                .then_some(Self::Permanent)
        }
    }
}
