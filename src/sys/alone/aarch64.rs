//! A compare-exchange that orders nothing is the cheapest that a signal cannot split.

use crate::sys::atomic::AtomicUsize;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub fn prepare() {}

#[inline(always)]
pub fn try_exchange(_: &AtomicUsize, _: usize, _: usize) -> bool {
    false
}

#[inline(always)]
pub fn try_exchange_u32(_: &AtomicU32, _: u32, _: u32) -> bool {
    false
}

#[inline(always)]
pub fn exchange(word: &AtomicUsize, old: usize, new: usize) -> Result<(), usize> {
    word.compare_exchange(old, new, Relaxed, Relaxed).map(drop)
}

#[inline(always)]
pub fn exchange_u32(word: &AtomicU32, old: u32, new: u32) -> Result<(), u32> {
    word.compare_exchange(old, new, Relaxed, Relaxed).map(drop)
}
