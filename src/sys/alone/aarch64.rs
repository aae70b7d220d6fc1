//! A compare-exchange that orders nothing is the cheapest that a signal cannot split.

use crate::sys::atomic::AtomicUsize;
use crate::sys::thread::is_only_thread;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub fn prepare() {}

#[inline(always)]
pub fn try_exchange(word: &AtomicUsize, old: usize, new: usize) -> bool {
    is_only_thread() && word.compare_exchange(old, new, Relaxed, Relaxed).is_ok()
}

#[inline(always)]
pub fn try_exchange_u32(word: &AtomicU32, old: u32, new: u32) -> bool {
    is_only_thread() && word.compare_exchange(old, new, Relaxed, Relaxed).is_ok()
}
