//! Visiting the images that are loaded.

use super::contents::{Image, executable};
use super::link_maps::{self, LinkMap, image_of};
use super::visits::VISITS;
use libc::dl_phdr_info;
use once_cell::race::OnceNonZeroUsize;
use std::ffi::{CStr, c_int, c_void};
use std::mem::MaybeUninit;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Visits the images in the order of loading, up to the first for which `visit` has an answer. The
/// dynamic linker holds its lock meanwhile, so no two threads visit at once. Unlike `dladdr`, this
/// does not wait for a `dlopen` that is running constructors.
pub fn find_map<T>(mut visit: impl FnMut(&Image) -> Option<T>) -> Option<T> {
    match link_maps::all_in_a_copy() {
        Some(mut images) => images.find_map(|image| visit(&image)),
        None => find_map_under_lock(visit),
    }
}

fn find_map_under_lock<T>(mut visit: impl FnMut(&Image) -> Option<T>) -> Option<T> {
    type IsLast<'a> = &'a mut dyn FnMut(&Image) -> bool;
    unsafe extern "C" fn step(info: *mut dl_phdr_info, _: usize, is_last: *mut c_void) -> c_int {
        // SAFETY: glibc describes a mapped image, and passes back the closure given below.
        unsafe {
            let info = &*info;
            c_int::from((*is_last.cast::<IsLast>())(&Image {
                path: CStr::from_ptr(info.dlpi_name),
                bias: info.dlpi_addr as usize,
                headers: std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()),
                process_loads: info.dlpi_adds as usize,
                thread_storage: info.dlpi_tls_data.addr(),
            }))
        }
    }
    let mut found = None;
    let mut is_last: IsLast = &mut |image| {
        found = visit(image);
        found.is_some()
    };
    // SAFETY: `step` takes its last argument for what it is, and that outlives the call.
    VISITS.during(|| unsafe { libc::dl_iterate_phdr(Some(step), (&raw mut is_last).cast()) });
    found
}

/// [`find_map`] over every image.
pub fn for_each(mut visit: impl FnMut(&Image)) {
    find_map(|image| {
        visit(image);
        None::<()>
    });
}

/// The address of a symbol in the first image that exports it.
pub fn first_definition(name: &str) -> Option<usize> {
    find_map(|image| image.definition(name))
}

/// `struct dl_find_object`.
#[repr(C)]
struct Found {
    flags_and_extent: [usize; 3],
    map: *const LinkMap,
    rest: [usize; 12],
}

/// The address of `_dl_find_object`, or 1 if there is none.
fn finder() -> usize {
    static FIND: OnceNonZeroUsize = OnceNonZeroUsize::new();
    let look_up = || first_definition("_dl_find_object").and_then(NonZeroUsize::new);
    FIND.get_or_init(|| look_up().unwrap_or(NonZeroUsize::MIN)).get()
}

/// For start-up, so that [`with_containing`] never has to walk.
pub fn prepare() {
    finder();
}

/// Shows `visit` the image that holds `address`, whose code or data must be in use. From glibc 2.35 on it
/// takes no lock, so it is safe in `malloc` and in any child, whatever another thread's walk was doing.
pub fn with_containing<T>(address: usize, visit: impl Fn(&Image) -> Option<T>) -> Option<T> {
    type Find = extern "C" fn(usize, &mut Found) -> c_int;
    let visit = |image: &Image| if image.contains(address) { visit(image) } else { None };
    let find @ 2.. = finder() else { return find_map(visit) };
    // SAFETY: that is the function's signature, and on success it gives an entry of the list.
    unsafe {
        let (find, mut found) = (std::mem::transmute::<usize, Find>(find), std::mem::zeroed());
        let map = (find(address, &mut found) == 0).then(|| &*found.map)?;
        visit(&if *map.name == 0 { executable() } else { image_of(map)? })
    }
}

/// Remembers how far a visitor has come, so that each `dlopen` costs it only the images added.
pub struct Newcomers(AtomicUsize);

impl Newcomers {
    pub const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    /// Visits every image loaded since the last call, and after a `dlclose` perhaps a few more.
    /// It may wait for another thread's `dlopen`, so it must not be called from a visitor.
    pub fn for_each(&self, mut visit: impl FnMut(&Image)) {
        let mut known = None;
        for_each_relocated(|image| {
            let known = known.get_or_insert_with(|| {
                // Relaxed: the dynamic linker's lock, which is recursive, orders the callers.
                let added = image.process_loads - self.0.swap(image.process_loads, Relaxed);
                let mut present = 0usize;
                for_each(|_| present += 1);
                present.saturating_sub(added)
            });
            match known.checked_sub(1) {
                Some(rest) => *known = rest,
                None => visit(image),
            }
        });
    }
}

/// [`for_each`] at a moment when every image may be rebound. `dlopen` lists an image before it
/// relocates it, and nothing keeps it out while the constructors of a starting program run.
fn for_each_relocated(mut visit: impl FnMut(&Image)) {
    let mut is_done = false;
    while !is_done {
        let loads = find_map_under_lock(|image| Some(image.process_loads)).unwrap_or(0);
        // It takes the lock that `dlopen` holds throughout, so those loads are then complete.
        // SAFETY: any address may be asked about, and the result is writable.
        unsafe { libc::dladdr(std::ptr::null(), MaybeUninit::uninit().as_mut_ptr()) };
        find_map_under_lock(|image| {
            is_done = image.process_loads == loads;
            if is_done {
                visit(image);
            }
            None::<()>
        });
    }
}
