//! Tagged pointers. Any of the low three bits marks one, and the low four pick its class.
//!
//! | Scheme                      | Slots          | Payload |
//! |-----------------------------|----------------|---------|
//! | Apple's tag n, 0 to 6       | 2n + 1         | bits 4-63, obfuscated |
//! | Apple's tag n, 8 to 263     | 15, then n - 8 in bits 4-11 | bits 12-63, obfuscated |
//! | GNUstep's tag t, 1 to 7     | t and t + 8    | the class's own business |
//!
//! clang's short string literals are GNUstep's tag 4.
#![allow(non_upper_case_globals)]

use super::{Class, ClassLayout};
use crate::sys::lock::Lock;
use crate::sys::options::Variable;
use crate::sys::report::fatal;
use std::hash::{BuildHasher, RandomState};
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};

pub const MARKER_MASK: usize = 7;
pub const SLOT_MASK: usize = 15;
pub const EXTENDED_SLOT: usize = 15;
pub const EXTENDED_SHIFT: u32 = 4;
pub const EXTENDED_MASK: usize = 0xff;
pub const FIRST_EXTENDED_TAG: u16 = 8;
const PAYLOAD_SHIFT: u32 = 4;
const EXTENDED_PAYLOAD_SHIFT: u32 = 12;

type Slot = AtomicPtr<ClassLayout>;

#[unsafe(no_mangle)]
pub static objc_debug_taggedpointer_classes: [Slot; 16] = [const { Slot::new(null_mut()) }; _];
#[unsafe(no_mangle)]
pub static objc_debug_taggedpointer_ext_classes: [Slot; 256] = [const { Slot::new(null_mut()) }; _];
#[unsafe(no_mangle)]
pub static objc_debug_taggedpointer_obfuscator: AtomicUsize = AtomicUsize::new(0);

/// The class that stands in [`EXTENDED_SLOT`] once an extended tag is registered.
pub static EXTENDED_MARKER: Slot = Slot::new(null_mut());

/// Orders registrations. Readers take no lock.
pub static REGISTRATION: Lock<()> = Lock::new(());

/// The variables that describe Apple's scheme to debuggers and to the header's inline functions.
/// They are all zero when it is turned off.
macro_rules! layout_variables {
    ($($name:ident: $type:ident = $value:expr;)*) => {
        $(#[unsafe(no_mangle)] static $name: $type = $type::new($value);)*

        fn zero_layout_variables() {
            // Relaxed: start-up runs before any thread that could read them.
            $($name.store(0, Relaxed);)*
        }
    };
}

layout_variables! {
    objc_debug_taggedpointer_mask: AtomicUsize = MARKER_MASK;
    objc_debug_taggedpointer_slot_shift: AtomicU32 = 0;
    objc_debug_taggedpointer_slot_mask: AtomicUsize = SLOT_MASK;
    objc_debug_taggedpointer_payload_lshift: AtomicU32 = 0;
    objc_debug_taggedpointer_payload_rshift: AtomicU32 = PAYLOAD_SHIFT;
    objc_debug_taggedpointer_ext_mask: AtomicUsize = EXTENDED_SLOT;
    objc_debug_taggedpointer_ext_slot_shift: AtomicU32 = EXTENDED_SHIFT;
    objc_debug_taggedpointer_ext_slot_mask: AtomicUsize = EXTENDED_MASK;
    objc_debug_taggedpointer_ext_payload_lshift: AtomicU32 = 0;
    objc_debug_taggedpointer_ext_payload_rshift: AtomicU32 = EXTENDED_PAYLOAD_SHIFT;
}

/// Runs once, at start-up.
pub fn configure() {
    if Variable::DisableTaggedPointers.is_on() {
        zero_layout_variables();
    } else if !Variable::DisableTagObfuscation.is_on() {
        let random = RandomState::new().hash_one(0) as usize;
        // Relaxed: start-up runs before any thread that could read it.
        objc_debug_taggedpointer_obfuscator.store(random & !SLOT_MASK, Relaxed);
    }
}

fn obfuscator() -> usize {
    // Relaxed: constant after start-up.
    objc_debug_taggedpointer_obfuscator.load(Relaxed)
}

#[inline(always)]
fn read(slot: &Slot) -> Option<Class> {
    // Acquire: pairs with `write`, and publishes the class.
    // SAFETY: a slot holds null or a class.
    NonNull::new(slot.load(Acquire)).map(|layout| unsafe { Class::from_layout(layout) })
}

fn write(slot: &Slot, class: Option<Class>) {
    // Release: pairs with `read` and with the message sends.
    slot.store(class.map_or(null_mut(), Class::as_ptr), Release);
}

/// The class of a tagged pointer, or none for nil and for a free tag.
#[inline]
pub fn class_of(bits: usize) -> Option<Class> {
    let class = read(&objc_debug_taggedpointer_classes[bits & SLOT_MASK])?;
    if bits & SLOT_MASK == EXTENDED_SLOT && Some(class) == read(&EXTENDED_MARKER) {
        return read(&objc_debug_taggedpointer_ext_classes[bits >> EXTENDED_SHIFT & EXTENDED_MASK]);
    }
    Some(class)
}

/// Whether a GNUstep tag, which takes two slots, owns the slot of these bits.
fn is_small_object(bits: usize) -> bool {
    // Relaxed: written under `REGISTRATION` before any such value exists.
    bits & 1 == 0 || SMALL_OBJECT_TAGS.load(Relaxed) & 1 << (bits & MARKER_MASK) != 0
}

static SMALL_OBJECT_TAGS: AtomicUsize = AtomicUsize::new(0);

fn slot_for_tag(tag: u16) -> Option<&'static Slot> {
    match tag.checked_sub(FIRST_EXTENDED_TAG).map(usize::from) {
        None if tag < 7 => Some(&objc_debug_taggedpointer_classes[usize::from(tag) * 2 + 1]),
        Some(index) if index <= EXTENDED_MASK => {
            let scrambled = (index ^ obfuscator() >> EXTENDED_SHIFT) & EXTENDED_MASK;
            Some(&objc_debug_taggedpointer_ext_classes[scrambled])
        }
        _ => None,
    }
}

pub fn class_for_tag(tag: u16) -> Option<Class> {
    slot_for_tag(tag).and_then(read)
}

/// Gives one of Apple's tags to `class`, or frees it. `marker` is the class for [`EXTENDED_SLOT`].
pub fn register(tag: u16, class: Option<Class>, marker: Class) {
    if Variable::DisableTaggedPointers.is_on() {
        fatal!(
            "cannot register tag {tag}: tagged pointers are disabled by OBJC_DISABLE_TAGGED_POINTERS. \
             Test _objc_taggedPointersEnabled() first"
        );
    }
    let Some(slot) = slot_for_tag(tag) else {
        fatal!("tag {tag} is invalid: tagged pointer tags are 0 to 6 and 8 to 263");
    };
    let _registering = REGISTRATION.lock();
    if let Some(class) = class {
        let refuse = |holder: Class| -> ! {
            fatal!(
                "tag {tag} is already taken: it is used for class {holder} ({:#x}), and cannot also \
                 be used for class {class} ({:#x})",
                holder.address(),
                class.address()
            )
        };
        read(slot).filter(|&holder| holder != class).map(refuse);
        if tag >= FIRST_EXTENDED_TAG {
            let gate = &objc_debug_taggedpointer_classes[EXTENDED_SLOT];
            read(gate).filter(|&holder| holder != marker).map(refuse);
            write(&EXTENDED_MARKER, Some(marker));
            write(gate, Some(marker));
        }
    } else if tag < FIRST_EXTENDED_TAG && is_small_object(usize::from(tag) * 2 + 1) {
        // The slot is not Apple's to free.
        return;
    }
    write(slot, class);
}

/// Gives one of GNUstep's tags to `class`. False if the tag is invalid or taken.
pub fn register_small_object(tag: usize, class: Class) -> bool {
    if !(1..=MARKER_MASK).contains(&tag) {
        return false;
    }
    let slots = [tag, tag + 8].map(|index| &objc_debug_taggedpointer_classes[index]);
    let _registering = REGISTRATION.lock();
    let is_free = slots.iter().all(|slot| read(slot).is_none_or(|holder| holder == class));
    if is_free {
        // Relaxed: see `is_small_object`.
        SMALL_OBJECT_TAGS.fetch_or(1 << tag, Relaxed);
        slots.iter().for_each(|slot| write(slot, Some(class)));
    }
    is_free
}

/// What a tagged pointer says.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Decoded {
    Apple { tag: u16, payload: usize },
    SmallObject { tag: usize, payload: usize },
}

pub fn decode(bits: usize) -> Decoded {
    if is_small_object(bits) {
        Decoded::SmallObject { tag: bits & MARKER_MASK, payload: bits >> MARKER_MASK.count_ones() }
    } else {
        decode_apple(bits ^ obfuscator())
    }
}

fn decode_apple(plain: usize) -> Decoded {
    if plain & SLOT_MASK == EXTENDED_SLOT {
        let tag = FIRST_EXTENDED_TAG + (plain >> EXTENDED_SHIFT & EXTENDED_MASK) as u16;
        Decoded::Apple { tag, payload: plain >> EXTENDED_PAYLOAD_SHIFT }
    } else {
        Decoded::Apple { tag: (plain & SLOT_MASK) as u16 >> 1, payload: plain >> PAYLOAD_SHIFT }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_each_scheme() {
        assert_eq!(decode_apple(0x2a7), Decoded::Apple { tag: 3, payload: 42 });
        assert_eq!(decode_apple(0x2a_fff), Decoded::Apple { tag: 263, payload: 42 });
        assert_eq!(decode(42 << 3 | 4), Decoded::SmallObject { tag: 4, payload: 42 });
    }

    #[test]
    fn only_valid_tags_have_slots() {
        let valid: Vec<u16> = (0..1000).filter(|&tag| slot_for_tag(tag).is_some()).collect();
        assert_eq!(valid, (0..7).chain(8..=263).collect::<Vec<_>>());
    }
}
