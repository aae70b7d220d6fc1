use super::{MEMORY, Probe, class, explore, race};
use crate::class::flags;
use crate::memory::variable::Variable;
use crate::memory::{inspect, weak};
use crate::object::{ClassFlags, Id};

fn variable() -> Variable {
    // SAFETY: the word is static, and no probe lives there.
    unsafe { Variable::from_pointer(MEMORY[3][0].as_ptr().cast()) }
}

fn referrers(probe: &Probe) -> usize {
    inspect::bookkeeping(probe.object).weak_variables.len()
}

#[test]
fn a_load_against_the_last_release() {
    let (packed, raw) = (class(c"LoadedPacked"), class(c"LoadedRaw"));
    flags::add_to_subclasses(raw, ClassFlags::RAW_ISA);
    let address: fn(Variable, Id) -> Id = weak::init;
    for (class, init) in [(packed, address), (raw, address), (packed, weak::movable::init)] {
        explore(move || {
            let probe = Probe::new(class, 0);
            init(variable(), probe.object.id());
            let owner = probe.clone();
            let (theirs, ours) = race(
                move || owner.use_and_release(),
                || !weak::load_retained(variable()).is_nil() && probe.use_and_release(),
            );
            assert!(theirs != ours, "the object dies exactly once");
            assert!(weak::load_retained(variable()).is_nil());
        });
    }
}

#[test]
fn a_store_against_the_old_values_last_release() {
    let class = class(c"Replaced");
    explore(move || {
        let (old, new) = (Probe::new(class, 0), Probe::new(class, 1));
        weak::init(variable(), old.object.id());
        race(move || old.use_and_release(), || weak::store(variable(), new.object.id()));
        assert_eq!((variable().get(), referrers(&new)), (new.object.id(), 1));
        new.discard();
    });
}

#[test]
fn a_store_against_another_owners_release() {
    let class = class(c"Stored");
    explore(move || {
        let probe = Probe::new(class, 0);
        crate::memory::root::retain(probe.object);
        let other = probe.clone();
        race(
            move || other.use_and_release(),
            || {
                weak::init(variable(), probe.object.id());
                probe.use_and_release();
            },
        );
        assert!(!probe.is_alive() && variable().get().is_nil());
    });
}

#[test]
fn two_stores_leave_one_registration() {
    let class = class(c"Rivals");
    for starts_nil in [true, false] {
        explore(move || {
            let probes = [0, 1, 2].map(|place| Probe::new(class, place));
            let [first, second, old] = probes.each_ref().map(|probe| probe.object.id());
            weak::init(variable(), if starts_nil { Id::NIL } else { old });
            race(move || weak::store(variable(), first), || weak::store(variable(), second));
            let winner = variable().get();
            assert!(winner == first || winner == second);
            for probe in probes {
                assert_eq!(referrers(&probe), usize::from(probe.object.id() == winner));
                probe.discard();
            }
        });
    }
}
