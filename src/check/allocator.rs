//! What the checked build's `malloc` family does. Each block comes from the next allocator and is
//! entered in the table. Once the process uses Objective-C, it also gets a stack and a pattern, and
//! the checks see it freed.

use super::bypass;
use super::faults::{blocks as plain, quarantine, zombies};
use super::process::blocks::{self, ALIGNMENT, Block, Note};
use super::process::settings::{Check, Settings};
use super::process::thread::Inside;
use super::process::{fill, guard, next, spares};
use super::record::origin::Origin;
use super::record::stack::Moment;
use super::record::{left_behind, records};
use crate::sys::arch::ADDRESS_BITS;
use crate::sys::kernel;
use once_cell::race::OnceRef;
use std::ffi::c_void;
use std::ptr::{null_mut, with_exposed_provenance_mut};

/// A smaller block always moves in `realloc`, so that a stale pointer to it shows. A larger one gets
/// room to grow, or a loop that adds a byte at a time would take quadratic time.
const RESIZED_IN_PLACE: usize = 1 << 10;

static WATCHED: OnceRef<Settings> = OnceRef::new();

pub fn watch(settings: &'static Settings) {
    let _ = WATCHED.set(settings);
}

/// Whether the program's calls of `malloc` come here.
pub fn is_in_use() -> bool {
    // SAFETY: the block is freed at once.
    unsafe {
        let block = std::hint::black_box(libc::malloc(1));
        let is_known = blocks::at(block.addr()).is_some();
        libc::free(block);
        is_known
    }
}

/// Absent for a call that is not the program's, or that comes before it uses Objective-C.
#[inline(always)]
fn watched(inside: &Inside) -> Option<&'static Settings> {
    WATCHED.get().filter(|_| !inside.is_nested)
}

#[derive(Clone, Copy)]
pub struct Request {
    size: usize,
    /// What is asked of the allocator.
    room: usize,
    /// A power of two.
    alignment: usize,
    is_zeroed: bool,
}

impl Request {
    #[inline(always)]
    pub fn new(size: usize) -> Self {
        Self { size, room: spares::room_for(size), alignment: ALIGNMENT, is_zeroed: false }
    }

    #[inline(always)]
    pub fn zeroed(size: usize) -> Self {
        Self { is_zeroed: true, ..Self::new(size) }
    }

    #[inline(always)]
    pub fn aligned(size: usize, alignment: usize) -> Self {
        Self { alignment, ..Self::new(size) }
    }

    /// Null if there is no spare for it.
    #[inline(always)]
    fn take_spare(self, settings: &Settings, origin: Origin) -> *mut c_void {
        if self.alignment > ALIGNMENT {
            return null_mut();
        }
        let Some(start) = spares::take(self.room, settings.spare_bytes()) else {
            return null_mut();
        };
        let block = with_exposed_provenance_mut::<c_void>(start);
        // SAFETY: the block is the allocator's, has that room, and is ours alone.
        unsafe {
            if self.is_zeroed {
                block.write_bytes(0, self.size);
            }
            self.enter(block, origin)
        }
    }

    /// Null, with `errno` set, if there is no memory.
    #[inline(always)]
    fn pass_on(self, origin: Origin) -> *mut c_void {
        // SAFETY: an alignment is a power of two, and the block is fresh.
        unsafe {
            let mut block = null_mut();
            if self.is_zeroed {
                block = next::calloc(1, self.room);
            } else if self.alignment <= ALIGNMENT {
                block = next::malloc(self.room);
            } else {
                next::posix_memalign(&mut block, self.alignment, self.room);
            }
            if block.is_null() { out_of_memory() } else { self.enter(block, origin) }
        }
    }

    /// Puts the block in the table, or else frees it and returns null.
    ///
    /// # Safety
    /// It must be the allocator's, and not in use yet.
    #[inline(always)]
    unsafe fn enter(self, block: *mut c_void, origin: Origin) -> *mut c_void {
        if blocks::insert(block.expose_provenance(), self.size, false, origin.note()) {
            return block;
        }
        // SAFETY: the caller's promise.
        unsafe { next::free(block) };
        out_of_memory()
    }
}

#[cold]
pub fn out_of_memory() -> *mut c_void {
    // SAFETY: `errno` is this thread's own.
    unsafe { *libc::__errno_location() = libc::ENOMEM };
    null_mut()
}

#[inline(always)]
pub fn allocate(request: Request) -> *mut c_void {
    debug_assert!(!kernel::is_a_copy(), "malloc may be locked for good");
    let inside = Inside::enter();
    match watched(&inside) {
        Some(settings) => allocate_watched(settings, request),
        None => {
            bypass::close_once();
            request.pass_on(Origin::UNKNOWN)
        }
    }
}

#[inline(never)]
fn allocate_watched(settings: &Settings, request: Request) -> *mut c_void {
    let moment = Moment::now();
    let mut block = if settings.guards { allocate_guarded(request, moment) } else { null_mut() };
    if block.is_null() {
        block = request.take_spare(settings, Origin::new(moment));
    }
    if block.is_null() {
        block = request.pass_on(Origin::new(moment));
    }
    if block.is_null() && request.size < 1 << (ADDRESS_BITS - 1) {
        quarantine::empty();
        spares::free_all();
        block = request.pass_on(Origin::new(moment));
    }
    if !block.is_null() && !request.is_zeroed {
        // SAFETY: the block is new.
        unsafe { fill::as_new(block.addr()..block.addr() + request.size) };
    }
    block
}

#[inline(never)]
fn allocate_guarded(Request { size, room, alignment, .. }: Request, moment: Moment) -> *mut c_void {
    // One that has room to grow could not end at the guard.
    let is_exact = room == spares::room_for(size);
    let Some(start) = guard::allocate(size, alignment, moment.stack.site(), is_exact) else {
        return null_mut();
    };
    // SAFETY: the pages are new.
    unsafe {
        fill::as_new(guard::slack_of(start..start + size));
        if !blocks::insert(start, size, true, Origin::new(moment).note()) {
            guard::release(start..start + size);
            return null_mut();
        }
    }
    with_exposed_provenance_mut(start)
}

/// # Safety
/// As for C's `free`, though the checks survive most breaches.
#[inline(always)]
pub unsafe fn free(pointer: *mut c_void) {
    if pointer.is_null() {
        return;
    }
    let inside = Inside::enter();
    match (blocks::at(pointer.addr()), watched(&inside)) {
        (Some(block), Some(_)) if is_stale(block) => {
            block.remove();
            // SAFETY: the caller's promise.
            unsafe { next::free(pointer) }
        }
        (Some(block), Some(settings)) => free_watched(settings, block),
        (Some(block), None) => {
            // A signal handler that frees an object may have interrupted the holder of its record's lock.
            if Origin::of_plain(block).is_some() && !block.is_freed() {
                quarantine::give_back(block);
            }
        }
        (None, settings) if is_invalid(settings, pointer) => {}
        // SAFETY: the caller's promise.
        (None, _) => unsafe { next::free(pointer) },
    }
}

#[inline(always)]
fn is_plain_in_use(block: Block) -> bool {
    !block.is_freed() && !block.is_guarded() && Origin::of_plain(block).is_some()
}

/// For a block that the program is giving up. True if the allocator says that it is smaller than the
/// table does: the program has then freed it, and got the address again, by the allocator's own calls.
#[inline(always)]
fn is_stale(block: Block) -> bool {
    // SAFETY: the program takes it for a block that is in use.
    bypass::may_be_open()
        && is_plain_in_use(block)
        && unsafe { next::malloc_usable_size(with_exposed_provenance_mut(block.start())) }
            < spares::room_for(block.size())
}

/// Reports a pointer at which no block begins, if it is certainly not the allocator's.
#[cold]
fn is_invalid(settings: Option<&Settings>, pointer: *mut c_void) -> bool {
    settings.is_some_and(|it| it.checks.has(Check::Zombies))
        && plain::report_invalid_free(pointer.addr(), Moment::now())
}

#[inline(never)]
fn free_watched(settings: &Settings, block: Block) {
    let quarantines = settings.checks.has(Check::Zombies);
    if quarantines && !block.is_freed() {
        plain::check_weak_variables(block);
        if block.is_guarded() {
            plain::check_slack(block);
        }
    }
    let freed = match Origin::of_plain(block) {
        Some(origin) => free_plain(block, origin, quarantines),
        None => free_object(settings, block).map(|block| (block, Moment::default())),
    };
    match freed {
        Some((block, moment)) if quarantines => quarantine::admit(block, moment, settings),
        Some((block, _)) => quarantine::give_back(block),
        None => report_second_free(block),
    }
}

#[inline(always)]
fn free_plain(block: Block, origin: Origin, needs_moment: bool) -> Option<(Block, Moment)> {
    let block = block.mark_freed()?;
    if origin.is_left_behind() {
        left_behind::forget(block);
    }
    // SAFETY: the program has given it up.
    unsafe { fill::as_freed(block.range()) };
    Some((block, if needs_moment { Moment::now() } else { Moment::default() }))
}

#[inline(always)]
fn free_object(settings: &Settings, block: Block) -> Option<Block> {
    let (block, death) = records::mark_freed(block, |object, class, record| {
        settings.keeps_ledgers().then(|| zombies::Death::of(object, class, record))
    })?;
    if let Some(zombies::Death { object, class: Some(class), .. }) = death
        && settings.checks.has(Check::Leaks)
    {
        // SAFETY: the object reaches to the end of its block.
        unsafe { left_behind::note_death(object, class, block.range().end - object.address()) };
    }
    match death.filter(|_| settings.checks.has(Check::Zombies)) {
        Some(death) => death.bury(block),
        // SAFETY: the program has given it up.
        None => unsafe { fill::as_freed(block.range()) },
    }
    Some(block)
}

#[cold]
fn report_second_free(block: Block) {
    let block = block.again().unwrap_or(block);
    match records::of_block(block, |record| records::object_in(block, record)) {
        Some(object) => zombies::report_use(object, zombies::Misuse::Dispose),
        None => plain::report_double_free(block, Moment::now()),
    }
}

/// # Safety
/// As for C's `realloc`.
pub unsafe fn reallocate(pointer: *mut c_void, size: usize) -> *mut c_void {
    if pointer.is_null() {
        return allocate(Request::new(size));
    }
    if size == 0 {
        // SAFETY: the caller's promise. It is what glibc does.
        unsafe { free(pointer) };
        return null_mut();
    }
    let inside = Inside::enter();
    match (blocks::at(pointer.addr()), watched(&inside)) {
        (Some(block), Some(settings)) if !is_stale(block) && !is_giant(settings, block) => {
            reallocate_watched(settings, block, size)
        }
        (None, Some(settings)) if is_invalid(Some(settings), pointer) => {
            allocate_watched(settings, Request::new(size))
        }
        (Some(block), None) if block.is_guarded() || Origin::of_plain(block).is_none() => {
            copied(block, Request::new(size).pass_on(Origin::UNKNOWN), size)
        }
        (known, settings) => {
            let origin = settings.map_or(Origin::UNKNOWN, |_| Origin::new(Moment::now()));
            let old_size = known.map(Block::size);
            if let Some(block) = known {
                block.remove();
            }
            // SAFETY: the caller's promise.
            let moved = unsafe { next::realloc(pointer, spares::room_for(size)) };
            let (start, size) =
                if moved.is_null() { (pointer, old_size) } else { (moved, Some(size)) };
            if let Some(size) = size {
                blocks::insert(start.expose_provenance(), size, false, origin.note());
            }
            moved
        }
    }
}

/// The quarantine would not keep it, and the allocator can move its pages without touching them.
fn is_giant(settings: &Settings, block: Block) -> bool {
    is_plain_in_use(block) && block.size() > settings.quarantine_bytes.max(32 << 20)
}

/// Returns `to`, a new block of `size` bytes or null, with the contents of `from`.
pub fn copied(from: Block, to: *mut c_void, size: usize) -> *mut c_void {
    if !to.is_null() {
        let source = with_exposed_provenance_mut::<u8>(from.start());
        // SAFETY: both blocks are in use, and have that many bytes.
        unsafe { source.copy_to_nonoverlapping(to.cast(), from.size().min(size)) };
    }
    to
}

fn reallocate_watched(settings: &Settings, block: Block, size: usize) -> *mut c_void {
    if block.is_freed() {
        report_second_free(block);
        return allocate_watched(settings, Request::new(size));
    }
    let (start, old_size) = (block.start(), block.size());
    let pointer = with_exposed_provenance_mut(start);
    let is_large = size.min(old_size) >= RESIZED_IN_PLACE;
    if is_large && !block.is_guarded() && matches!(block.note(), Note::Bits(_)) {
        // SAFETY: the block is the allocator's, and in use. What is filled lies in its room, outside
        // what the program keeps.
        unsafe {
            let room = next::malloc_usable_size(pointer);
            if (room / 2..=room).contains(&size) && blocks::insert(start, size, false, block.note())
            {
                fill::as_new(start + old_size.min(size)..start + size);
                fill::as_freed(start + size..start + old_size.max(size));
                return pointer;
            }
        }
    }
    let mut moved = null_mut();
    if is_large && size > old_size && size - old_size < size / 4 {
        moved = allocate_watched(
            settings,
            Request { room: size.saturating_add(size / 4), ..Request::new(size) },
        );
    }
    if moved.is_null() {
        moved = allocate_watched(settings, Request::new(size));
    }
    if let Some(new) = blocks::at(copied(block, moved, size).addr()) {
        records::relocate(block, new);
        free_watched(settings, block.again().unwrap_or(block));
    }
    moved
}

/// Only what was asked for, since the search reads no further.
///
/// # Safety
/// As for `malloc_usable_size`.
pub unsafe fn usable_size(pointer: *mut c_void) -> usize {
    // SAFETY: the caller's promise.
    blocks::at(pointer.addr())
        .map_or_else(|| unsafe { next::malloc_usable_size(pointer) }, Block::size)
}
