//! `@synchronized`: a recursive lock for any address, which exists only while it is held.
//!
//! Waiters sleep in order of arrival, and only a lock's first is ever awake. It competes with
//! newcomers, which keeps a busy lock moving; once it has lost a few times, the lock is handed to
//! it instead.

use crate::sys::fork::Forkable;
use crate::sys::inline_map::{InlineMap, Key};
use crate::sys::kernel;
use crate::sys::lock::Guard;
use crate::sys::options::Variable;
use crate::sys::report::{breakpoint_body, report};
use crate::sys::stripes::{Stripe, Striped, striped};
use crate::sys::table::{LazyMap, shrink_if_sparse};
use crate::sys::thread::ThreadId;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const LOSSES_BEFORE_HANDOVER: u32 = 3;

#[derive(PartialEq)]
struct Hold {
    owner: ThreadId,
    /// 0 between a handover and its new owner's waking.
    depth: usize,
}

impl Hold {
    #[inline(always)]
    fn once_by_this_thread() -> Self {
        Self { owner: ThreadId::current(), depth: 1 }
    }
}

struct Waiter {
    thread: ThreadId,
    losses: u32,
    /// Relaxed: it is written under the table's lock, which the waiter takes when its sleep ends.
    is_woken: Arc<AtomicU32>,
}

pub struct Table {
    holds: InlineMap<Hold, 2>,
    /// The line for each lock that has one.
    waiters: LazyMap<Key, VecDeque<Waiter>>,
}

pub static TABLES: Striped<Table> =
    striped!(Table { holds: InlineMap::new(), waiters: LazyMap::new() });

impl Forkable for Table {
    fn forget_other_threads(&mut self) {
        self.waiters.to_mut().clear();
        std::mem::take(&mut self.holds).consume(|key, hold| {
            if hold.owner == ThreadId::current() {
                self.holds.add(key, hold);
            }
        });
    }
}

impl Table {
    #[inline(always)]
    fn try_enter(&mut self, key: Key) -> bool {
        match self.holds.get_mut(key) {
            Some(hold) if hold.owner == ThreadId::current() => hold.depth += 1,
            Some(_) => return false,
            None => drop(self.holds.add(key, Hold::once_by_this_thread())),
        }
        true
    }

    fn line(&mut self, key: Key) -> &mut VecDeque<Waiter> {
        self.waiters.to_mut().entry(key).or_default()
    }

    fn leave_line(&mut self, key: Key) {
        self.line(key).pop_front();
        if self.line(key).is_empty() {
            self.waiters.to_mut().remove(&key);
            shrink_if_sparse(self.waiters.to_mut());
        }
    }
}

pub fn try_enter(key: Key) -> bool {
    TABLES.lock(key.get()).try_enter(key)
}

#[inline(always)]
pub fn enter(key: Key) {
    let take = |table: &mut Table| table.holds.add_if_empty(key, Hold::once_by_this_thread());
    // SAFETY: no guard of these tables leaves this file, and the closure calls nothing.
    if unsafe { TABLES.get(Stripe::of(key.get())).if_free(take) } != Some(true) {
        enter_slowly(key);
    }
}

#[inline(never)]
extern "C" fn enter_slowly(key: Key) {
    let mut table = TABLES.lock(key.get());
    if !table.try_enter(key) {
        wait_in_line(table, key);
    }
}

#[cold]
#[inline(never)]
fn wait_in_line(mut table: Guard<'_, Table>, key: Key) {
    let is_woken = Arc::new(AtomicU32::new(0));
    let thread = ThreadId::current();
    table.line(key).push_back(Waiter { thread, losses: 0, is_woken: is_woken.clone() });
    loop {
        let lock = table.unlock();
        while is_woken.load(Relaxed) == 0 {
            kernel::wait(&is_woken, 0);
        }
        table = lock.lock();
        // A woken waiter is first in line.
        if table.try_enter(key) {
            return table.leave_line(key);
        }
        table.line(key)[0].losses += 1;
        is_woken.store(0, Relaxed);
    }
}

/// False if this thread does not hold the lock.
#[inline(always)]
pub fn exit(key: Key) -> bool {
    let give_up = |table: &mut Table| {
        table.waiters.is_empty() && table.holds.remove_if_first(key, Hold::once_by_this_thread())
    };
    // SAFETY: as in `enter`.
    let is_done = unsafe { TABLES.get(Stripe::of(key.get())).if_free(give_up) };
    is_done == Some(true) || exit_slowly(key)
}

#[inline(never)]
extern "C" fn exit_slowly(key: Key) -> bool {
    let mut table = TABLES.lock(key.get());
    match table.holds.get_mut(key) {
        Some(hold) if hold.owner == ThreadId::current() && hold.depth > 1 => hold.depth -= 1,
        Some(hold) if hold.owner == ThreadId::current() => {
            table.holds.remove(key);
            if !table.waiters.is_empty() {
                wake_next(table, key);
            }
        }
        _ => return false,
    }
    true
}

#[cold]
#[inline(never)]
fn wake_next(mut table: Guard<'_, Table>, key: Key) {
    let Table { holds, waiters } = &mut *table;
    let Some(waiter) = waiters.get(&key).and_then(VecDeque::front) else { return };
    if waiter.is_woken.load(Relaxed) != 0 {
        return;
    }
    if waiter.losses >= LOSSES_BEFORE_HANDOVER {
        holds.add(key, Hold { owner: waiter.thread, depth: 0 });
    }
    let is_woken = waiter.is_woken.clone();
    is_woken.store(1, Relaxed);
    drop(table);
    kernel::wake_all(&is_woken);
}

/// Holds a lock until it is dropped, by an exception too.
pub struct Scope(Key);

impl Scope {
    pub fn enter(key: Key) -> Self {
        enter(key);
        Self(key)
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        exit(self.0);
    }
}

/// Called at each `@synchronized(nil)`, for a debugger to break on.
#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C" fn objc_sync_nil() {
    breakpoint_body!("objc_sync_nil");
}

#[cold]
pub fn note_nil() {
    if Variable::DebugNilSync.is_on() {
        report!(
            "@synchronized was given nil, so its body runs with nothing locked. A breakpoint on \
             objc_sync_nil shows where"
        );
    }
    objc_sync_nil();
    Variable::DebugNilSync.halt_if_fatal();
}

#[cold]
pub fn note_exit_error(key: Key, result: i32) {
    if Variable::DebugSyncErrors.is_on() {
        report!("this thread does not hold the lock of {key:#x}, so objc_sync_exit gives {result}");
        Variable::DebugSyncErrors.halt_if_fatal();
    }
}
