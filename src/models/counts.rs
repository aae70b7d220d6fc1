use super::{Probe, class, explore, race};
use crate::class::flags;
use crate::memory::{root, set_class};
use crate::object::isa::{HALF, MAX_INLINE_COUNT};
use crate::object::{ClassFlags, Object};

/// Stands for that many retains or releases, which would each be a step for loom.
fn set_inline_count(object: Object, count: usize) {
    let isa = object.isa().load();
    object.isa().store(isa.refilled(count, isa.has_side_count()));
}

#[test]
fn the_last_release_follows_every_use() {
    let class = class(c"LastRelease");
    explore(move || {
        let probe = Probe::new(class, 0);
        root::retain(probe.object);
        let other = probe.clone();
        let (theirs, ours) = race(move || other.use_and_release(), || probe.use_and_release());
        assert!(theirs != ours, "exactly one release is the last");
    });
}

#[test]
fn retains_and_a_release_across_an_overflow() {
    let class = class(c"Overflow");
    explore(move || {
        let probe = Probe::new(class, 0);
        let object = probe.object;
        set_inline_count(object, MAX_INLINE_COUNT);
        race(
            move || root::retain(object),
            || {
                root::retain(object);
                assert!(root::retain_count(object) > MAX_INLINE_COUNT);
                assert!(!probe.use_and_release());
            },
        );
        assert_eq!(root::retain_count(object), MAX_INLINE_COUNT + 1);
        probe.discard();
    });
}

#[test]
fn releases_and_a_retain_across_a_borrow() {
    let class = class(c"Borrow");
    explore(move || {
        let probe = Probe::new(class, 0);
        let object = probe.object;
        set_inline_count(object, MAX_INLINE_COUNT);
        root::retain(object);
        set_inline_count(object, 0);
        let (theirs, ours) = race(
            move || root::release_was_last(object),
            || {
                let was_last = root::release_was_last(object);
                root::retain(object);
                was_last
            },
        );
        assert_eq!((theirs, ours, root::retain_count(object)), (false, false, HALF - 1));
        probe.discard();
    });
}

#[test]
fn a_class_change_against_a_retain() {
    let (old, packed, raw) = (class(c"Old"), class(c"Packed"), class(c"Raw"));
    flags::add_to_subclasses(raw, ClassFlags::RAW_ISA);
    for (new, count) in [(packed, 2), (raw, 2), (raw, MAX_INLINE_COUNT)] {
        explore(move || {
            let probe = Probe::new(old, 0);
            let object = probe.object;
            set_inline_count(object, count);
            race(
                move || set_class::set_class(object, new),
                || {
                    root::retain(object);
                    assert_eq!(root::retain_count(object), count + 1);
                },
            );
            assert_eq!((object.class(), root::retain_count(object)), (new, count + 1));
            probe.discard();
        });
    }
}
