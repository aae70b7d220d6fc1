//! Two threads inside a nonatomic strong store to one variable at once.
//!
//! The window runs from the read of the old value to the write of the new. No user code runs in it,
//! so nothing but a missing lock lets two windows overlap.

use super::findings::{self, Finding, Kind, Occurrence};
use super::pauses::Traffic;
use super::stack::Stack;
use super::thread::{self, Moment};
use super::{introspect, records, symbols};
use crate::memory::variable::Variable;
use crate::object::Id;
use crate::sys::fork::Forkable;
use crate::sys::kernel;
use crate::sys::stripes::{Striped, striped};
use crate::sys::thread::{ThreadId, is_only_thread};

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
    if is_only_thread() {
        return swap();
    }
    let this_thread = ThreadId::current();
    let pause = {
        let mut stores = STORES.lock(slot);
        if let Some(first) = stores.under_way.iter_mut().find(|store| store.slot == slot) {
            // Under the lock, which keeps the first thread from leaving without it.
            first.intruder.get_or_insert_with(Moment::now_in_full);
            return swap();
        }
        stores.under_way.push(Store { slot, thread: this_thread, intruder: None });
        let is_local = thread::current().top_of_stack_holding(slot).is_some();
        if is_local { None } else { stores.traffic.pause_for(slot, this_thread) }
    };
    let old = swap();
    pause.inspect(|&pause| kernel::sleep(pause));
    let intruder = {
        let under_way = &mut STORES.lock(slot).under_way;
        let own =
            under_way.iter().position(|store| (store.slot, store.thread) == (slot, this_thread));
        own.and_then(|index| under_way.swap_remove(index).intruder)
    };
    intruder.inspect(|&second| report(slot, Moment::now_in_full(), second));
    old
}

#[cold]
fn report(slot: usize, first: Moment, second: Moment) {
    let stacks = [first.stack, second.stack, Stack::default()];
    findings::note(Occurrence { kind: Kind::Overlap, stacks, detail: slot }, || {
        let holder = records::holder_of(slot);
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
            findings::trace("first_store", "One store", first),
            findings::trace("second_store", "The other", second),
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
