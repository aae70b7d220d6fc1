//! Two threads inside a nonatomic strong store to one variable at once.
//!
//! The window runs from the read of the old value to the write of the new. No user code runs in it,
//! so nothing but a missing lock lets two windows overlap.

use super::pauses::Traffic;
use crate::check::process::thread;
use crate::check::record::stack::{Moment, Stack};
use crate::check::record::{introspect, records, symbols};
use crate::check::report::{self, Finding, Kind, Occurrence};
use crate::memory::variable::Variable;
use crate::object::Id;
use crate::sys::fork::Forkable;
use crate::sys::kernel;
use crate::sys::stripes::{Striped, striped};
use crate::sys::thread::ThreadId;

const ADVICE: &str = "\
Both threads can release the same old value. Declare the property atomic, or hold one
lock (or @synchronized) around every read and write of it.";

struct Store {
    slot: usize,
    thread: ThreadId,
    /// Left here by the second thread, so that the first takes its own stack only when needed.
    intruder: Option<Moment>,
}

pub struct Stores {
    under_way: Vec<Store>,
    traffic: Traffic,
}

impl Forkable for Stores {
    fn forget_other_threads(&mut self) {
        self.under_way.clear();
    }
}

pub static STORES: Striped<Stores> =
    striped!(Stores { under_way: Vec::new(), traffic: Traffic::new() });

/// Stores `new` and returns the old value. It swaps atomically, so that a race that is found does
/// not go on to damage the heap.
pub fn watch(variable: Variable, new: Id) -> Id {
    let (slot, swap) = (variable.address().get(), || variable.swap(new));
    if thread::is_alone() {
        return swap();
    }
    let this_thread = ThreadId::current();
    // A stack cannot be taken under the lock, so a store that finds another under way looks twice.
    let mut second = None;
    let pause = loop {
        let mut stores = STORES.lock(slot);
        if let Some(first) = stores.under_way.iter_mut().find(|store| store.slot == slot) {
            if second.is_some() {
                first.intruder = first.intruder.or(second);
                return swap();
            }
            drop(stores);
            second = Some(Moment::now());
            continue;
        }
        stores.under_way.push(Store { slot, thread: this_thread, intruder: None });
        let is_local = thread::current().stack().contains(&slot);
        break if is_local { None } else { stores.traffic.pause_for(slot, this_thread) };
    };
    let old = swap();
    pause.inspect(|&pause| kernel::sleep(pause));
    let intruder = {
        let under_way = &mut STORES.lock(slot).under_way;
        let own =
            under_way.iter().position(|store| (store.slot, store.thread) == (slot, this_thread));
        own.and_then(|index| under_way.swap_remove(index).intruder)
    };
    intruder.inspect(|&second| report(slot, Moment::now(), second));
    old
}

#[cold]
fn report(slot: usize, first: Moment, second: Moment) {
    // The object is being stored into, so it and its class are alive.
    let holder =
        records::containing(slot).map(|(object, offset)| (object.class().visible(), offset));
    let detail = holder.map_or(slot, |(class, offset)| class.address() ^ offset.rotate_right(16));
    let stacks = [first.stack, second.stack, Stack::default()];
    report::note(Occurrence { kind: Kind::Overlap, stacks, detail }, || {
        let class = holder.map(|(class, _)| class.to_string());
        let variable = match holder {
            Some((class, offset)) => {
                Some(format!("{class}.{}", introspect::field_name(class, offset)))
            }
            None => symbols::variable(slot),
        };
        let name = variable.as_deref().unwrap_or("one variable");
        let summary = format!("two threads stored to {name} at the same time");
        let traces = vec![
            report::trace("first_store", "One store", first),
            report::trace("second_store", "The other", second),
        ];
        Finding {
            class,
            variable,
            address: Some(slot),
            traces,
            ..Finding::new(Kind::Overlap, summary, ADVICE)
        }
    });
}
