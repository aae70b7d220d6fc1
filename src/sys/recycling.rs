//! The memory of a thread's small dead objects, kept for its next ones.
//!
//! glibc keeps only seven chunks of a size at hand, and a pool that drains frees hundreds. Each chunk
//! here came from `malloc` and is still in use as far as glibc knows, so a program may pass an object
//! to `free`, or memory from `malloc` to `object_dispose`.

use super::arch::prefetch;
use super::glibc_malloc::{self, GRAIN, SMALLEST_CHUNK};
use super::options::Variable;
use super::report::fatal;
use super::thread::ExitHook;
use super::tls::{ThreadState, thread_state};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{NonNull, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// That is, objects of up to 136 bytes.
const SIZES: usize = 8;
/// More than this would have left the CPU's second cache before it was used again.
const MOST_BYTES: usize = 256 << 10;

/// Relaxed: a thread that misses the change only keeps nothing.
static IS_ON: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
enum Stage {
    /// Nothing would yet give its chunks back when the thread ends.
    Unarmed = 0,
    Keeping,
    /// More died at once than fits, so all goes to `free` until the thread next makes an object.
    /// Chunks that stayed would keep glibc from merging their neighbours, and scatter the next objects.
    Flooded,
    /// Recycling is off, or the thread is ending.
    Closed,
}

struct Bins {
    /// The newest chunk of each size, or zero. The first word of each leads to the next, as in glibc's
    /// own lists, so a stray write to a dead object's ivars does no more harm than it does there.
    newest: [Cell<usize>; SIZES],
    bytes: Cell<usize>,
    stage: Cell<Stage>,
}

// SAFETY: zero is valid for each field, and `Cell` is not `Sync`.
unsafe impl ThreadState for Bins {}

thread_state!(fn bins() -> Bins = "arcrt_recycling");

static AT_EXIT: ExitHook = {
    extern "C" fn close(_: *mut c_void) {
        bins().empty_and_enter(Stage::Closed);
    }
    ExitHook::new(close)
};

/// False if someone wants to see each object come and go.
pub fn is_allowed() -> bool {
    !Variable::DisableRecycling.is_on() && glibc_malloc::is_unwatched()
}

pub fn start() {
    IS_ON.store(is_allowed(), Relaxed);
    // It may have freed a block already.
    if bins().stage.get() == Stage::Closed {
        bins().stage.set(Stage::Unarmed);
    }
}

/// The low bits of a link. An isa has them only together with some of the top 16, which a link lacks.
const LINK_MARK: usize = 0b011;

/// Its own inverse. A link stands where the isa was, and must not lead to a class.
#[inline(always)]
fn disguised(link: usize, address: usize) -> usize {
    link ^ (address >> 12 << 4 | LINK_MARK)
}

#[inline(always)]
fn is_link(word: usize) -> bool {
    word & (0xffff << 48 | 0b111) == LINK_MARK
}

/// glibc would have stopped here too.
#[cold]
#[inline(never)]
fn misused(address: usize, how: &str) -> ! {
    fatal!("the object at {address:#x} {how}. ARCRT_CHECK=zombies shows where objects die");
}

impl Bins {
    #[inline(always)]
    fn newest_of(&self, chunk_size: usize) -> Option<&Cell<usize>> {
        self.newest.get(chunk_size.wrapping_sub(SMALLEST_CHUNK) / GRAIN)
    }

    #[inline(always)]
    fn take(&self, chunk_size: usize) -> Option<NonNull<u8>> {
        let newest = self.newest_of(chunk_size)?;
        let memory = NonNull::new(with_exposed_provenance_mut::<usize>(newest.get()))?;
        // SAFETY: `free` wrote that word, and the chunk has been this thread's since.
        let next = disguised(unsafe { memory.read() }, newest.get());
        if !next.is_multiple_of(GRAIN) {
            misused(newest.get(), "was written to, or passed to free, after its death");
        }
        newest.set(next);
        prefetch(next);
        self.bytes.set(self.bytes.get() - chunk_size);
        Some(memory.cast())
    }

    fn empty_and_enter(&self, stage: Stage) {
        self.stage.set(stage);
        for chunk_size in (SMALLEST_CHUNK..).step_by(GRAIN).take(SIZES) {
            while let Some(memory) = self.take(chunk_size) {
                // SAFETY: it came from `malloc`, and was given up.
                unsafe { libc::free(memory.as_ptr().cast()) }
            }
        }
    }
}

/// Like `malloc`, for a `size` of more than 8.
#[inline(always)]
pub fn allocate(size: usize) -> Option<NonNull<u8>> {
    let bins = bins();
    bins.take(glibc_malloc::chunk_size_for(size)).or_else(|| {
        if bins.stage.get() == Stage::Flooded {
            std::hint::cold_path();
            bins.stage.set(Stage::Keeping);
        }
        // SAFETY: `malloc` has no preconditions.
        NonNull::new(unsafe { libc::malloc(size) }.cast())
    })
}

/// # Safety
/// `memory` must be from `malloc`, and not be used again.
#[inline(always)]
pub unsafe fn free(memory: NonNull<u8>) {
    let bins = bins();
    // SAFETY: the caller's promise. A thread keeps chunks only if `start` found them to be glibc's.
    unsafe {
        if bins.stage.get() == Stage::Keeping {
            let chunk_size = glibc_malloc::chunk_size_at(memory);
            if let Some(newest) = bins.newest_of(chunk_size) {
                let (address, bytes) = (memory.expose_provenance().get(), bins.bytes.get());
                if is_link(memory.cast().read()) {
                    misused(address, "is being freed a second time");
                }
                if bytes + chunk_size > MOST_BYTES {
                    return free_and_change_stage(memory);
                }
                memory.cast().write(disguised(newest.replace(address), address));
                return bins.bytes.set(bytes + chunk_size);
            }
        } else if bins.stage.get() == Stage::Unarmed {
            return free_and_change_stage(memory);
        }
        libc::free(memory.as_ptr().cast());
    }
}

/// For a thread's first chunk, and for one too many.
///
/// # Safety
/// As for [`free`].
#[cold]
#[inline(never)]
unsafe extern "C" fn free_and_change_stage(memory: NonNull<u8>) {
    // SAFETY: the caller's promise.
    unsafe { libc::free(memory.as_ptr().cast()) };
    let bins = bins();
    if bins.stage.get() == Stage::Keeping {
        bins.empty_and_enter(Stage::Flooded);
    } else {
        let may_keep = IS_ON.load(Relaxed) && AT_EXIT.try_arm().is_ok();
        bins.stage.set(if may_keep { Stage::Keeping } else { Stage::Closed });
    }
}
