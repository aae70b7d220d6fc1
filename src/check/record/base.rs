//! What the checks know of a GNUstep Base that was built for GCC's ABI. It allocates objects itself,
//! counts in a header before each, and keeps its own pools.
//!
//! All of it comes from Base's public functions and headers. `check::gcc_base` fills it in.

use super::records;
use crate::class::ivars;
use crate::memory::root;
use crate::object::{Class, Id, Object, abi};
use crate::sys::image::Image;
use once_cell::race::OnceBox;
use std::ffi::{CStr, c_uint};
use std::mem::transmute;
use std::ptr::NonNull;

pub const INCREMENT: &str = "NSIncrementExtraRefCount";
pub const DECREMENT: &str = "NSDecrementExtraRefCountWasZero";

pub struct Counting {
    pub increment: extern "C-unwind" fn(Object),
    /// Not zero if that was the last reference.
    pub decrement: extern "C-unwind" fn(Object) -> u8,
    extra_count: extern "C" fn(Object) -> usize,
}

pub static COUNTING: OnceBox<Counting> = OnceBox::new();

impl Counting {
    /// Absent unless the image is Base.
    pub fn of(image: &Image) -> Option<Self> {
        let find = |name| image.definition(name);
        let addresses = [find(INCREMENT)?, find(DECREMENT)?, find("NSExtraRefCount")?];
        // SAFETY: `NSObject.h` gives them these signatures.
        Some(unsafe {
            Self {
                increment: transmute::<usize, extern "C-unwind" fn(Object)>(addresses[0]),
                decrement: transmute::<usize, extern "C-unwind" fn(Object) -> u8>(addresses[1]),
                extra_count: transmute::<usize, extern "C" fn(Object) -> usize>(addresses[2]),
            }
        })
    }
}

/// How far an object with a header has got. Its count cannot say, since Base leaves that at 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Living,
    InDealloc,
    /// Its `dealloc` has returned without freeing it, perhaps to use it again.
    AfterDealloc,
}

/// Whoever keeps the object's count.
#[inline(always)]
pub fn is_deallocating(object: Object) -> bool {
    match abi::is_gcc() {
        true => records::with(object, |record| record.stage() != Stage::Living) == Some(true),
        false => root::is_deallocating(object),
    }
}

/// Whoever keeps it. It is zero once the last reference has gone.
pub fn retain_count(object: Object) -> usize {
    if is_deallocating(object) {
        return 0;
    }
    match COUNTING.get() {
        Some(base) if records::with(object, |record| record.has_header()) == Some(true) => {
            (base.extra_count)(object) + 1
        }
        _ => root::retain_count(object),
    }
}

/// Base's own methods whose place a wrapper has taken. They only pass a request on.
pub static WRAPPED: boxcar::Vec<usize> = boxcar::Vec::new();

/// `struct autorelease_array_list`. Its objects follow it.
#[repr(C)]
pub struct Chunk {
    pub next: Option<NonNull<Chunk>>,
    capacity: c_uint,
    pub count: c_uint,
}

impl Chunk {
    /// # Safety
    /// `index` must be less than the chunk's count.
    pub unsafe fn slot(chunk: NonNull<Self>, index: c_uint) -> NonNull<Id> {
        // SAFETY: the caller's promise.
        unsafe { chunk.add(1).cast().add(index as usize) }
    }
}

/// Where an `NSAutoreleasePool` has its ivars.
pub struct PoolLayout {
    class: Class,
    parent: usize,
    child: usize,
    first_chunk: usize,
    count: usize,
}

pub static POOLS: OnceBox<PoolLayout> = OnceBox::new();

impl PoolLayout {
    /// Absent if the class keeps its objects in some other way.
    pub fn of(class: Class) -> Option<Self> {
        let offset = |name: &CStr, types: &[u8]| {
            let ivar = ivars::find(class, name.into())?;
            ivar.types().to_bytes().starts_with(types).then(|| ivar.offset())
        };
        Some(Self {
            class,
            parent: offset(c"_parent", b"@")?,
            child: offset(c"_child", b"@")?,
            first_chunk: offset(c"_released_head", b"^{autorelease_array_list")?,
            count: offset(c"_released_count", b"I")?,
        })
    }
}

/// An `NSAutoreleasePool` that no other thread is changing.
#[derive(Clone, Copy)]
pub struct Pool(pub Object, &'static PoolLayout);

impl Pool {
    /// Absent unless the object is one.
    #[inline(always)]
    pub fn new(object: Object) -> Option<Self> {
        let layout = POOLS.get()?;
        let is_one = object.class().ancestry().any(|class| class == layout.class);
        is_one.then_some(Self(object, layout))
    }

    #[inline(always)]
    fn field<T: Copy>(self, offset: usize) -> T {
        // SAFETY: `PoolLayout::of` has seen an ivar of the caller's type there.
        unsafe { self.0.memory().add(offset).cast().read() }
    }

    #[inline(always)]
    pub fn parent(self) -> Option<Self> {
        Some(Self(self.field::<Id>(self.1.parent).object()?, self.1))
    }

    pub fn child(self) -> Option<Self> {
        Some(Self(self.field::<Id>(self.1.child).object()?, self.1))
    }

    pub fn first_chunk(self) -> Option<NonNull<Chunk>> {
        self.field(self.1.first_chunk)
    }

    /// How many objects it holds. Base marks a pool that has ended with the largest number.
    #[inline(always)]
    pub fn count(self) -> c_uint {
        Some(self.field(self.1.count)).filter(|&count| count != c_uint::MAX).unwrap_or(0)
    }

    pub fn set_count(self, count: c_uint) {
        // SAFETY: as in `field`.
        unsafe { self.0.memory().add(self.1.count).cast().write(count) }
    }

    /// `visit` must not use the pool.
    pub fn for_each_pending(self, mut visit: impl FnMut(Object)) {
        let mut next = self.first_chunk().filter(|_| self.count() > 0);
        while let Some(chunk) = next {
            // SAFETY: a pool's chunks last as long as it does, and hold `count` objects or nils.
            unsafe {
                let objects =
                    (0..chunk.as_ref().count).map(|index| Chunk::slot(chunk, index).read());
                objects.filter_map(Id::object).for_each(&mut visit);
                next = chunk.as_ref().next;
            }
        }
    }
}
