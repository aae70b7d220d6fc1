//! Dead objects wait here, oldest first, so that their memory is not reused while a stale pointer
//! is still likely to be followed.

use super::records::Record;
use crate::sys::arch::prefetch;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::table::{Map, new_map};
use std::collections::VecDeque;

const LOOK_AHEAD: usize = 4;

pub struct Quarantine {
    dead: VecDeque<Record>,
    bytes: usize,
    /// How many have left; with a position in `dead`, it makes a number that does not change.
    departed: usize,
    /// From address to number, for the first `indexed` of `dead`. It is filled in only when a dead
    /// object is used, so a correct program never pays for it.
    index: Map<usize, usize>,
    indexed: usize,
}

impl Forkable for Quarantine {}

pub static QUARANTINE: Lock<Quarantine> = Lock::new(Quarantine {
    dead: VecDeque::new(),
    bytes: 0,
    departed: 0,
    index: new_map(),
    indexed: 0,
});

fn footprint(record: &Record) -> usize {
    const MALLOC_HEADER: usize = 16;
    record.size + MALLOC_HEADER + size_of::<Record>()
}

impl Quarantine {
    /// Takes over the object's memory, and frees that of the oldest until `limit` is kept.
    pub fn admit(&mut self, record: Record, limit: usize) {
        // One giant must not push out everyone else only to leave itself.
        if footprint(&record) > limit {
            return free(&record);
        }
        self.bytes += footprint(&record);
        if self.dead.len() == self.dead.capacity() {
            // Doubling could take the queue far past the limit.
            self.dead.reserve_exact(self.dead.len() / 8 + 16);
        }
        self.dead.push_back(record);
        while self.bytes > limit
            && let Some(oldest) = self.dead.pop_front()
        {
            self.bytes -= footprint(&oldest);
            self.departed += 1;
            if self.indexed > 0 {
                self.indexed -= 1;
                self.index.remove(&oldest.object.address());
            }
            free(&oldest);
        }
        // `free` will soon read the header before each of the next to leave, and they are long cold.
        if let Some(record) = self.dead.get(LOOK_AHEAD) {
            prefetch(record.object.address() - size_of::<usize>());
            prefetch(record.object.address() + record.size);
        }
    }

    pub fn find(&mut self, address: usize) -> Option<&mut Record> {
        let numbered = self.dead.range(self.indexed..).zip(self.departed + self.indexed..);
        self.index.extend(numbered.map(|(record, number)| (record.object.address(), number)));
        self.indexed = self.dead.len();
        self.dead.get_mut(self.index.get(&address)? - self.departed)
    }
}

fn free(record: &Record) {
    // A pool that still holds it is certain to come back for it.
    if record.pooled > 0 {
        return;
    }
    // SAFETY: the runtime allocated the object with `malloc`, and left it to us to free.
    unsafe { libc::free(record.object.memory().as_ptr().cast()) }
}
