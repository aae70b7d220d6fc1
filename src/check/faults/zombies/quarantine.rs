//! Dead objects wait here, oldest first, so that their memory is not reused while a stale pointer
//! is still likely to be followed.

use super::disguised::Disguised;
use super::loops::Uses;
use super::spares::{Size, Spares};
use crate::check::record::history::Record;
use crate::object::Class;
use crate::sys::arch::prefetch;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::table::{Map, new_map};
use std::collections::VecDeque;
use std::ptr::NonNull;

const LOOK_AHEAD: usize = 4;
const LIMIT_PER_SPARE_BYTE: usize = 4;

#[derive(Clone)]
pub struct Grave {
    pub object: Disguised,
    /// It may since have been disposed of, but not while the version of the method caches is
    /// still `version`.
    pub class: Class,
    pub version: u64,
    pub spare_size: Option<Size>,
    pub record: Record,
}

pub struct Quarantine {
    dead: VecDeque<Grave>,
    bytes: usize,
    /// How many have left; with a position in `dead`, it makes a number that does not change.
    departed: usize,
    /// From address to number, for the first `indexed` of `dead`. It is filled in only when a dead
    /// object is used, so a correct program never pays for it.
    index: Map<usize, usize>,
    indexed: usize,
    /// Of those that have been reported, by address.
    pub uses: Map<usize, Uses>,
    spares: Spares,
}

impl Forkable for Quarantine {}

pub static QUARANTINE: Lock<Quarantine> = Lock::new(Quarantine {
    dead: VecDeque::new(),
    bytes: 0,
    departed: 0,
    index: new_map(),
    indexed: 0,
    uses: new_map(),
    spares: Spares::new(),
});

impl Grave {
    #[inline(always)]
    fn footprint(&self) -> usize {
        const MALLOC_HEADER: usize = 16;
        let beside_record = size_of::<Self>() - size_of::<Record>();
        self.record.size() + MALLOC_HEADER + beside_record + self.record.footprint()
    }
}

impl Quarantine {
    /// Takes over the object's memory, and frees that of the oldest until `limit` is kept.
    #[inline(always)]
    pub fn admit(&mut self, grave: Grave, limit: usize) {
        // One giant must not push out everyone else only to leave itself.
        if grave.footprint() > limit {
            return self.free(&grave, 0);
        }
        self.bytes += grave.footprint();
        while self.bytes > limit
            && let Some(oldest) = self.dead.pop_front()
        {
            self.bytes -= oldest.footprint();
            self.departed += 1;
            if self.indexed > 0 {
                self.indexed -= 1;
                self.index.remove(&oldest.object.address());
            }
            self.free(&oldest, limit / LIMIT_PER_SPARE_BYTE);
        }
        if self.dead.len() == self.dead.capacity() {
            // Doubling could take the queue far past the limit.
            self.dead.reserve_exact(self.dead.len() / 8 + 16);
        }
        self.dead.push_back(grave);
        // The next to leave are long cold.
        if let Some(grave) = self.dead.get(LOOK_AHEAD) {
            let start = std::ptr::from_ref(grave).addr();
            (start..start + size_of::<Grave>()).step_by(64).for_each(prefetch);
        }
    }

    /// Memory for a new object.
    #[inline(always)]
    pub fn take_spare(&mut self, size: Size, limit: usize) -> Option<NonNull<u8>> {
        let object = self.spares.take(size, limit / LIMIT_PER_SPARE_BYTE)?;
        self.forget_uses(object);
        Some(object.memory())
    }

    #[inline(always)]
    fn forget_uses(&mut self, object: Disguised) {
        if !self.uses.is_empty() {
            self.uses.remove(&object.address());
        }
    }

    pub fn find(&mut self, address: usize) -> Option<&mut Grave> {
        let numbered = self.dead.range(self.indexed..).zip(self.departed + self.indexed..);
        self.index.extend(numbered.map(|(grave, number)| (grave.object.address(), number)));
        self.indexed = self.dead.len();
        self.dead.get_mut(self.index.get(&address)? - self.departed)
    }

    #[inline(always)]
    fn free(&mut self, grave: &Grave, room_for_spares: usize) {
        // A pool that still holds it is certain to come back for it.
        if grave.record.pooled > 0 {
            return;
        }
        if grave
            .spare_size
            .is_some_and(|size| self.spares.keep(grave.object, size, room_for_spares))
        {
            return;
        }
        self.forget_uses(grave.object);
        // SAFETY: the runtime allocated the object with `malloc`, and left it to us to free.
        unsafe { libc::free(grave.object.memory().as_ptr().cast()) }
    }
}
