//! Two threads inside a nonatomic strong store to one variable at once.
//!
//! A store has a *window*, in which nothing can take or give up a lock, so only a missing lock lets
//! two windows overlap. When the runtime stores, it runs from the read of the old value to the write
//! of the new. When the program does, it is the retain or release just before.

mod pauses;
mod plain_stores;

pub use plain_stores::{SITES, Side};

use crate::check::process::thread::{self, Undisturbed};
use crate::check::record::stack::{Moment, Stack};
use crate::check::record::{introspect, records, symbols};
use crate::check::report::{self, Finding, Kind, Occurrence};
use crate::memory::variable::Variable;
use crate::object::{Id, Object};
use crate::sys::fork::Forkable;
use crate::sys::kernel;
use crate::sys::stripes::{Striped, striped};
use crate::sys::thread::ThreadId;
use pauses::Traffic;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

const ADVICE: &str = "\
Both threads can release the same old value. Declare the property atomic, or hold one
lock (or @synchronized) around every read and write of it.";

struct Store {
    slot: usize,
    thread: ThreadId,
    /// Known at the start if the program stores, since the race may then crash it at once.
    moment: Option<Moment>,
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
        PAUSED.store(0, Relaxed);
    }
}

pub static STORES: Striped<Stores> =
    striped!(Stores { under_way: Vec::new(), traffic: Traffic::new() });

/// How many threads are pausing in a window. Relaxed: a late value costs one look for a race.
static PAUSED: AtomicU32 = AtomicU32::new(0);

/// Stores `new` and returns the old value. It swaps atomically, so that a race that is found does
/// not go on to damage the heap.
pub fn watch(variable: Variable, new: Id) -> Id {
    if thread::is_alone() {
        return variable.swap(new);
    }
    let slot = variable.address().get();
    let is_local = thread::current().stack().contains(&slot);
    let pause = |traffic: &mut Traffic| match is_local {
        true => None,
        false => traffic.pause_for(slot, ThreadId::current()),
    };
    in_window(slot, None, pause, || variable.swap(new))
}

/// For each allocation, retain and release among threads, in case the program stores right after it.
#[inline(always)]
pub fn watch_caller(moment: Moment, object: Object, side: Side) {
    if plain_stores::may_follow(moment.stack.asker()) {
        watch_plain_store(moment, object, side);
    }
}

/// Finding the variable is slow. So a thread does it only to pause, or while another is pausing,
/// and its pauses are spread by the line instead of by the variable.
#[inline(never)]
fn watch_plain_store(moment: Moment, object: Object, side: Side) {
    let call = moment.stack.asker();
    let key = (call.return_address() + usize::from(moment.thread) * 0x9e5) << 3 | 1;
    let pause = STORES.lock(key).traffic.pause_for(key, ThreadId::current());
    if pause.is_some() || PAUSED.load(Relaxed) > 0 {
        let _undisturbed = Undisturbed::new();
        if let Some(slot) = plain_stores::variable(call, object, side) {
            in_window(slot, Some(moment), |_| pause, || ());
        }
    }
}

fn in_window<T>(
    slot: usize,
    mut moment: Option<Moment>,
    pause: impl FnOnce(&mut Traffic) -> Option<Duration>,
    work: impl FnOnce() -> T,
) -> T {
    let thread = ThreadId::current();
    let pause = loop {
        let mut stores = STORES.lock(slot);
        let Some(first) = stores.under_way.iter_mut().find(|store| store.slot == slot) else {
            stores.under_way.push(Store { slot, thread, moment, intruder: None });
            break pause(&mut stores.traffic);
        };
        let Some(second) = moment else {
            // A stack cannot be taken under the lock, so this looks twice.
            drop(stores);
            moment = Some(Moment::now());
            continue;
        };
        match first.moment {
            Some(first) => {
                drop(stores);
                report(slot, first, second);
            }
            None => first.intruder = first.intruder.or(moment),
        }
        return work();
    };
    let result = work();
    if let Some(pause) = pause {
        PAUSED.fetch_add(1, Relaxed);
        kernel::sleep(pause);
        PAUSED.fetch_sub(1, Relaxed);
    }
    let intruder = {
        let under_way = &mut STORES.lock(slot).under_way;
        let own = under_way.iter().position(|store| (store.slot, store.thread) == (slot, thread));
        own.and_then(|index| under_way.swap_remove(index).intruder)
    };
    if let Some(second) = intruder {
        report(slot, Moment::now(), second);
    }
    result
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
