//! A pool that gathers very many objects and stays open.
//!
//! A thread only counts what its pools hold. Once one is large, what comes into it is also summed
//! by site, where the thread that exits can see it.

use crate::check::process::thread::{Boxed, Undisturbed};
use crate::check::record::stack::{Moment, with_room};
use crate::check::record::{introspect, symbols};
use crate::check::report::{self, Finding, Kind};
use crate::object::{Class, Object};
use crate::sys::arch::thread_pointer;
use crate::sys::fork::Forkable;
use crate::sys::stripes::{Striped, striped};
use crate::sys::table::LazyMap;
use crate::sys::thread::ExitHook;
use crate::sys::tls::thread_state;
use arcrt_findings::Tally;
use std::cmp::Reverse;

const LARGE: u64 = 1_000;
/// A pool with this many is reported if it is still open at exit...
const TOO_LARGE_AT_EXIT: u64 = 50_000;
/// ...and one with this many at once, since the program may never get to exit.
const TOO_LARGE: u64 = 1_000_000;
const MOST_SITES: usize = 8;

const ADVICE: &str = "\
None of these objects is released until the pool ends. Put an @autoreleasepool around the
body of the loop that makes them.";

struct Pool {
    /// How many pools are open, counting this one.
    depth: usize,
    objects: u64,
    is_large: bool,
}

// The thread's pools that hold something, innermost last.
thread_state!(fn pools() -> Boxed<Vec<Pool>> = "arcrt_check_pools");

static AT_EXIT: ExitHook = {
    extern "C" fn discard(_: *mut std::ffi::c_void) {
        pools().discard();
        LARGE_POOLS
            .lock(thread_pointer())
            .0
            .to_mut()
            .retain(|&(thread, _), _| thread != thread_pointer());
    }
    ExitHook::new(discard)
};

#[derive(Clone, Default)]
struct Contents {
    objects: u64,
    /// By site and class, with the first such autorelease.
    sources: hashbrown::HashMap<(u32, Class), (Moment, u64), Hasher>,
}

type Hasher = std::hash::BuildHasherDefault<crate::sys::table::WordHasher>;

/// By thread and depth.
pub struct LargePools(LazyMap<(usize, usize), Contents>);

impl Forkable for LargePools {
    /// What the pools held before the fork is the parent's to report.
    fn forget_other_threads(&mut self) {
        self.0 = LazyMap::new();
    }
}

pub static LARGE_POOLS: Striped<LargePools> = striped!(LargePools(LazyMap::new()));

#[inline(always)]
pub fn note_addition(object: Object, depth: usize, moment: Moment) {
    let is_large = pools().with(&AT_EXIT, |pools| match pools.last_mut() {
        Some(pool) if pool.depth == depth => {
            pool.objects += 1;
            // With no pool at all, that is the finding.
            pool.is_large |= pool.objects > LARGE && depth > 0;
            pool.is_large
        }
        _ => {
            pools.push(Pool { depth, objects: 1, is_large: false });
            false
        }
    });
    if is_large {
        add_to_large_pool(object.class().visible(), depth, moment);
    }
}

#[inline(never)]
fn add_to_large_pool(class: Class, depth: usize, moment: Moment) {
    let mut large = LARGE_POOLS.lock(thread_pointer());
    let contents = large.0.to_mut().entry((thread_pointer(), depth)).or_default();
    contents.sources.entry((moment.stack.asker().site(), class)).or_insert((moment, 0)).1 += 1;
    contents.objects += 1;
    if contents.objects + LARGE == TOO_LARGE {
        let contents = contents.clone();
        drop(large);
        let _undisturbed = Undisturbed::new();
        with_room(|| report(&contents));
    }
}

/// Only the end of a pool takes anything out of it.
#[inline(always)]
pub fn note_removal() {
    pools().with(&AT_EXIT, |pools| {
        let Some(pool) = pools.last_mut() else { return };
        if std::mem::take(&mut pool.is_large) {
            LARGE_POOLS.lock(thread_pointer()).0.to_mut().remove(&(thread_pointer(), pool.depth));
        }
        pool.objects -= 1;
        pools.pop_if(|pool| pool.objects == 0);
    });
}

/// For the exit.
pub fn report_open_pools() {
    for large in LARGE_POOLS.iter() {
        let is_due =
            |it: &&Contents| (TOO_LARGE_AT_EXIT..TOO_LARGE).contains(&(it.objects + LARGE));
        let due: Vec<_> = large.lock().0.iter().map(|(_, it)| it).filter(is_due).cloned().collect();
        due.iter().for_each(report);
    }
}

fn report(contents: &Contents) {
    let mut sources: Vec<_> = contents.sources.iter().collect();
    sources.sort_by_key(|&(_, &(moment, count))| (Reverse(count), moment.stack));
    let Some(&(_, &(busiest, _))) = sources.first() else { return };
    let tally = |(&(_, class), &(moment, count)): (&(u32, Class), &(Moment, u64))| Tally {
        class: introspect::vouch_for(class).map_or("?".into(), introspect::class_name),
        count,
        bytes: 0,
        site: symbols::site(moment.stack),
    };
    let holds: Vec<_> = sources.into_iter().take(MOST_SITES).map(tally).collect();
    let class = holds[0].class.clone();
    let summary =
        format!("an autorelease pool keeps growing, most of all with objects of class {class}");
    let note = format!(
        "It holds {} objects, and is still open. The first {LARGE} are not listed below.",
        contents.objects + LARGE
    );
    let finding = Finding {
        class: Some(class),
        notes: vec![note],
        traces: vec![report::trace("autorelease", "Most often autoreleased", busiest)],
        holds,
        ..Finding::new(Kind::PoolGrowth, summary, ADVICE)
    };
    report::add(finding, 1);
}
