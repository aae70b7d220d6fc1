//! The record of each object that the runtime allocated, from its birth until it is freed.

use super::event::Event;
use super::record_table::{self, REGION_BITS, RecordTable};
use crate::object::Object;
use crate::sys::lock::Guard;
use crate::sys::stripes::{Striped, striped};
use crate::sys::thread::is_only_thread;
use std::collections::HashMap;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

pub use super::history::Record;

pub static LIVE: Striped<RecordTable> = striped!(RecordTable::new());
/// Relaxed, both: they guard no other data.
static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
static LARGEST_SIZE: AtomicUsize = AtomicUsize::new(0);

#[inline(always)]
fn table_of(address: usize) -> Guard<'static, RecordTable> {
    LIVE.lock(address >> REGION_BITS)
}

pub fn next_serial() -> u64 {
    NEXT_SERIAL.load(Relaxed)
}

#[inline(always)]
pub fn begin(object: Object, size: usize, allocation: Event) {
    let serial = if is_only_thread() {
        NEXT_SERIAL.store(next_serial() + 1, Relaxed);
        next_serial() - 1
    } else {
        NEXT_SERIAL.fetch_add(1, Relaxed)
    };
    if size > LARGEST_SIZE.load(Relaxed) {
        LARGEST_SIZE.fetch_max(size, Relaxed);
    }
    table_of(object.address()).insert(object.address(), serial, size, allocation);
}

/// Absent for an object that the runtime did not allocate.
#[inline(always)]
pub fn with<T>(object: Object, action: impl FnOnce(&mut Record) -> T) -> Option<T> {
    table_of(object.address()).get(object.address()).map(action)
}

#[inline(always)]
pub fn end(object: Object) {
    end_with(object, |_| ());
}

/// Shows `last_look` the record, if there is one.
#[inline(always)]
pub fn end_with<T>(object: Object, last_look: impl FnOnce(&mut Record) -> T) -> Option<T> {
    let mut table = table_of(object.address());
    let result = last_look(table.remove(object.address())?);
    *table.freed.entry(object.class().visible().address()).or_default() += 1;
    Some(result)
}

/// Worth calling before a stack is taken for an event of the object.
#[inline(always)]
pub fn prefetch(object: Object) {
    record_table::prefetch_entry(object.address());
}

/// By the address of the class that they had at the end, which may since have been disposed of.
pub fn freed_by_class() -> Vec<(usize, u64)> {
    let mut freed = HashMap::new();
    for table in LIVE.iter() {
        table
            .lock()
            .freed
            .iter()
            .for_each(|(&class, count)| *freed.entry(class).or_default() += count);
    }
    freed.into_iter().collect()
}

/// # Safety
/// A table must have a record for the address.
unsafe fn object_at(address: usize) -> Object {
    // SAFETY: records are made only for objects, whose `address` exposed them.
    unsafe {
        Object::from_memory(NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address)))
    }
}

fn visit_region(table: &RecordTable, region: usize, visit: &mut impl FnMut(Object, &Record)) {
    for (address, record) in table.objects(region, usize::MAX) {
        // SAFETY: this is its record.
        visit(unsafe { object_at(address) }, record);
    }
}

/// `visit` runs under a lock, which keeps the object's memory from being freed.
pub fn for_each(mut visit: impl FnMut(Object, &Record)) {
    for table in LIVE.iter() {
        let table = table.lock();
        table.regions().for_each(|region| visit_region(&table, region, &mut visit));
    }
}

/// Like `for_each`, for the objects that begin within about `distance` bytes of `address`.
pub fn for_each_near(address: usize, distance: usize, mut visit: impl FnMut(Object, &Record)) {
    let (low, high) = (address.saturating_sub(distance), address.saturating_add(distance));
    for region in low >> REGION_BITS..=high >> REGION_BITS {
        visit_region(&LIVE.lock(region), region, &mut visit);
    }
}

/// Like `with`, for any word that may be the address of an object.
pub fn at<T>(address: usize, action: impl FnOnce(Object, &Record) -> T) -> Option<T> {
    let mut table = table_of(address);
    table.get(address)?;
    let nearest = table.objects(address >> REGION_BITS, address).next_back();
    let (_, record) = nearest.filter(|&(start, _)| start == address)?;
    // SAFETY: this is its record.
    Some(action(unsafe { object_at(address) }, record))
}

/// The object that `address` lies in, and the offset there.
pub fn containing(address: usize) -> Option<(Object, usize)> {
    let lowest = address.saturating_sub(LARGEST_SIZE.load(Relaxed));
    let (start, size) =
        (lowest >> REGION_BITS..=address >> REGION_BITS).rev().find_map(|region| {
            let table = LIVE.lock(region);
            table.objects(region, address).next_back().map(|(start, record)| (start, record.size()))
        })?;
    // SAFETY: it had a record just now.
    (address - start < size).then(|| (unsafe { object_at(start) }, address - start))
}
