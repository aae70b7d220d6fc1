//! The calls that map memory, and `dlclose`, which unmaps an image.

use crate::check::process::{mappings, next};
use crate::sys::image;
use libc::{MAP_FAILED, c_int, c_void, off_t};
use std::ops::Range;

fn span(start: *mut c_void, size: usize) -> Range<usize> {
    start.addr()..start.addr().saturating_add(size)
}

super::stand_ins! {
    fn mmap(start: *mut c_void, size: usize, access: c_int, kind: c_int, file: c_int, offset: off_t) -> *mut c_void {
        mappings::change(|table| {
            let start = next::mmap(start, size, access, kind, file, offset);
            if let Some(table) = table.filter(|_| start != MAP_FAILED) {
                table.remove(span(start, size));
                if mappings::is_for_data(access, kind, file) {
                    table.add(span(start, size));
                }
            }
            start
        })
    }

    fn mmap64(start: *mut c_void, size: usize, access: c_int, kind: c_int, file: c_int, offset: off_t) -> *mut c_void {
        mmap(start, size, access, kind, file, offset)
    }

    /// Both CPUs pass the optional last argument as they would a named one.
    fn mremap(start: *mut c_void, size: usize, new_size: usize, flags: c_int, to: *mut c_void) -> *mut c_void {
        mappings::change(|table| {
            let moved = next::mremap(start, size, new_size, flags, to);
            if let Some(table) = table.filter(|_| moved != MAP_FAILED) {
                let was_known = table.remove(span(start, size));
                if was_known {
                    table.add(span(moved, new_size));
                }
                if was_known && flags & libc::MREMAP_DONTUNMAP != 0 {
                    table.add(span(start, size));
                }
            }
            moved
        })
    }

    fn munmap(start: *mut c_void, size: usize) -> c_int {
        mappings::change(|table| {
            let result = next::munmap(start, size);
            if let Some(table) = table.filter(|_| result == 0) {
                table.remove(span(start, size));
            }
            result
        })
    }

    fn madvise(start: *mut c_void, size: usize, advice: c_int) -> c_int {
        let result = next::madvise(start, size, advice);
        if result == 0 {
            mappings::note_advice(span(start, size), advice);
        }
        result
    }

    fn sbrk(change: isize) -> *mut c_void {
        mappings::change(|table| {
            let end = next::sbrk(change);
            if let Some(table) = table.filter(|_| end != MAP_FAILED && change > 0) {
                table.add_exactly(span(end, change as usize));
            }
            end
        })
    }

    fn shmat(id: c_int, start: *const c_void, flags: c_int) -> *mut c_void {
        mappings::change(|table| {
            let (start, mut status) = (next::shmat(id, start, flags), std::mem::zeroed());
            if let Some(table) = table.filter(|_| start != MAP_FAILED)
                && libc::shmctl(id, libc::IPC_STAT, &mut status) == 0
            {
                table.add(span(start, status.shm_segsz));
            }
            start
        })
    }

    fn dlclose(library: *mut c_void) -> c_int {
        image::walk_with_lock_again();
        next::dlclose(library)
    }
}
