//! Methods whose code is a block.
//!
//! A trampoline moves `self` into the place of `_cmd`, puts the block in the place of `self`, and
//! jumps to the block's function. Trampolines are mapped in chunks of two halves: the first holds
//! identical copies of the code, and each copy finds its block at the same offset in the second.
//! The code is written once, before it becomes executable, and no page is ever both.

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod code;

use super::copying;
use crate::object::Imp;
use crate::object::block::{Block, BlockLayout};
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::pages;
use crate::sys::report::{fatal, report};
use crate::sys::table::{self, Map};
use std::ffi::c_void;
use std::io;
use std::mem::offset_of;
use std::sync::atomic::{AtomicPtr, Ordering::Release};

const INVOKE_OFFSET: usize = offset_of!(BlockLayout, invoke);

pub static TRAMPOLINES: Lock<Trampolines> =
    Lock::new(Trampolines { blocks: table::new_map(), free: Vec::new() });

pub struct Trampolines {
    /// By entry point. Leak checkers do not scan the chunks, and find the blocks here.
    blocks: Map<usize, Block>,
    free: Vec<Slot>,
}

impl Forkable for Trampolines {}

/// The address of one copy of the code, in a chunk that is never unmapped.
#[derive(Clone, Copy)]
struct Slot(usize);

impl Slot {
    fn containing(entry: usize) -> Self {
        Self(entry - entry % code::SIZE)
    }

    fn aim_at(self, block: *const c_void) {
        let word = std::ptr::with_exposed_provenance_mut(self.0 + half_chunk_size());
        // Release: pairs with the trampoline's load, on which its later loads depend.
        // SAFETY: the chunk's second half is writable.
        unsafe { AtomicPtr::from_ptr(word) }.store(block.cast_mut(), Release);
    }
}

fn half_chunk_size() -> usize {
    const LEAST: usize = 16 << 10;
    LEAST.max(pages::size())
}

fn map_chunk() -> io::Result<impl Iterator<Item = Slot>> {
    let half = half_chunk_size();
    let (writable, private) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the mapping is new, and every access stays in its first half.
    unsafe {
        let chunk = libc::mmap(std::ptr::null_mut(), 2 * half, writable, private, -1, 0);
        if chunk == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        std::slice::from_raw_parts_mut(chunk.cast(), half / code::SIZE).fill(code::assemble(half));
        code::publish(chunk, half);
        if libc::mprotect(chunk, half, libc::PROT_READ | libc::PROT_EXEC) != 0 {
            let error = io::Error::last_os_error();
            libc::munmap(chunk, 2 * half);
            return Err(error);
        }
        let start = chunk.expose_provenance();
        // `-fsanitize=function` reads the bytes before a function, so the first copy stays unused.
        Ok((start + code::SIZE..start + half).step_by(code::SIZE).rev().map(Slot))
    }
}

impl Trampolines {
    fn insert(&mut self, block: Block) -> io::Result<usize> {
        if self.free.is_empty() {
            self.free.extend(map_chunk()?);
        }
        let slot = self.free.pop().expect("a chunk has slots");
        slot.aim_at(block.as_ptr());
        let entry = slot.0 + if block.returns_in_memory() { code::MEMORY_RETURN_ENTRY } else { 0 };
        self.blocks.insert(entry, block);
        Ok(entry)
    }

    fn remove(&mut self, entry: usize) -> Option<Block> {
        let block = self.blocks.remove(&entry)?;
        table::shrink_if_sparse(&mut self.blocks);
        let slot = Slot::containing(entry);
        slot.aim_at((&raw const REMOVED).cast());
        self.free.push(slot);
        Some(block)
    }
}

/// As much of a block as a trampoline reads.
#[repr(C)]
struct Tombstone {
    header: [u8; INVOKE_OFFSET],
    invoke: extern "C" fn() -> !,
}

static REMOVED: Tombstone = Tombstone { header: [0; _], invoke: called_after_removal };

extern "C" fn called_after_removal() -> ! {
    fatal!(
        "a method made by imp_implementationWithBlock was called after imp_removeBlock. \
         Give the method another implementation before removing its block."
    )
}

/// Returns a method that calls a copy of `block`.
pub fn create(block: Block) -> Option<Imp> {
    let block = copying::copy(block);
    let entry = TRAMPOLINES.lock().insert(block);
    match entry {
        // SAFETY: the entry is executable code.
        Ok(entry) => Some(unsafe {
            std::mem::transmute::<*const (), Imp>(std::ptr::with_exposed_provenance(entry))
        }),
        Err(error) => {
            report!("imp_implementationWithBlock returns NULL: no executable memory: {error}");
            copying::release(block);
            None
        }
    }
}

pub fn block_of(method: Imp) -> Option<Block> {
    TRAMPOLINES.lock().blocks.get(&(method as usize)).copied()
}

/// Returns whether `method` was a trampoline in use.
pub fn destroy(method: Imp) -> bool {
    let block = TRAMPOLINES.lock().remove(method as usize);
    block.map(copying::release).is_some()
}

/// The addresses of the blocks that are methods now.
pub fn blocks() -> Vec<usize> {
    TRAMPOLINES.lock().blocks.values().map(|block| block.as_ptr().addr()).collect()
}
