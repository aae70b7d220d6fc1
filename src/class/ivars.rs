//! Instance variables: their metadata, and where they go.
//!
//! A class's ivars are fixed before it is registered, so they are read relaxed and without a lock.

use super::hierarchy;
use super::ivar_placement::{self, Emitted, Extent, MALLOC_ALIGNMENT};
use super::table::{CLASSES, Classes, Origin};
use crate::object::{Class, ClassFlags, Name};
use crate::sys::report::fatal;
use smallvec::SmallVec;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

const WORD: usize = size_of::<usize>();
/// Offsets are 32 bits wide.
const MAX_INSTANCE_SIZE: usize = i32::MAX as usize & !(WORD - 1);

const OWNERSHIP_MASK: u32 = 3;
const ALIGNMENT_SHIFT: u32 = 3;
const ALIGNMENT_MASK: u32 = 63;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct IvarLayout {
    name: *const c_char,
    types: *const c_char,
    offset: *const AtomicI32,
    size: u32,
    flags: u32,
}

impl IvarLayout {
    /// An ivar that never moves, of unknown ownership.
    ///
    /// # Safety
    /// Each string must be null, or terminated and never freed.
    pub unsafe fn fixed(
        name: *const c_char,
        types: *const c_char,
        offset: &'static AtomicI32,
        size: usize,
    ) -> Self {
        Self { name, types, offset, size: size as u32, flags: 0 }
    }
}

// SAFETY: it points to constant strings and to an atomic.
unsafe impl Send for IvarLayout {}

#[repr(C)]
struct ListHeader {
    count: i32,
    stride: usize,
}

const _: () = assert!(size_of::<ListHeader>() == 16 && size_of::<IvarLayout>() == 32);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Ownership {
    Unknown,
    Strong,
    Weak,
    Unretained,
}

/// An ivar whose class stays valid for as long as it is used.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Ivar(NonNull<IvarLayout>);

impl Ivar {
    fn layout(&self) -> &IvarLayout {
        // SAFETY: the type promises a valid ivar.
        unsafe { self.0.as_ref() }
    }

    fn text(&self, text: *const c_char) -> &CStr {
        // SAFETY: an ivar's strings are terminated, and live as long as it does.
        if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } }
    }

    fn offset_cell(&self) -> &AtomicI32 {
        // SAFETY: every ivar has an offset variable that lives as long as it does.
        unsafe { &*self.layout().offset }
    }

    pub fn name(&self) -> &CStr {
        self.text(self.layout().name)
    }

    #[inline(always)]
    fn unmeasured_name(&self) -> Name<'_> {
        // SAFETY: an ivar's name is null or terminated, and lives as long as it does.
        unsafe { Name::from_ptr(self.layout().name) }.unwrap_or(c"".into())
    }

    /// The extended encoding, with class names.
    pub fn types(&self) -> &CStr {
        self.text(self.layout().types)
    }

    pub fn offset(self) -> usize {
        self.offset_cell().load(Relaxed) as usize
    }

    /// For a bit-field, the size of its declared type.
    pub fn size(self) -> usize {
        self.layout().size as usize
    }

    fn alignment(self) -> usize {
        1 << (self.layout().flags >> ALIGNMENT_SHIFT & ALIGNMENT_MASK)
    }

    /// An array has its elements' ownership.
    pub fn ownership(self) -> Ownership {
        use Ownership::*;
        [Unknown, Strong, Weak, Unretained][(self.layout().flags & OWNERSHIP_MASK) as usize]
    }
}

#[inline(always)]
fn listed(class: Class) -> impl Iterator<Item = Ivar> + Clone {
    let list = NonNull::new(class.layout().ivars.load(Relaxed).cast::<ListHeader>());
    // SAFETY: a list has a header, and then `count` entries that are `stride` bytes apart.
    unsafe {
        let (count, stride) = list.map_or((0, 0), |it| (it.as_ref().count, it.as_ref().stride));
        let first = list.map_or(NonNull::dangling(), |list| list.add(1));
        (0..count.max(0) as usize).map(move |i| Ivar(first.byte_add(i * stride).cast()))
    }
}

/// The ivars that the class itself declares, in order.
pub fn own(class: Class) -> impl Iterator<Item = Ivar> + Clone {
    hierarchy::link(class);
    listed(class)
}

/// The ivar of this name in the class or its nearest superclass.
#[inline(always)]
pub fn find(class: Class, name: Name) -> Option<Ivar> {
    /// Apart, and unable to unwind, so that finding a literal needs no stack frame.
    #[inline(never)]
    extern "C" fn compare_in_full(class: Class, name: Name, likely: Ivar) -> Option<Ivar> {
        if class.has(ClassFlags::REGISTERED) && likely.unmeasured_name() == name {
            return Some(likely);
        }
        after_linking(class, name)
    }
    #[inline(always)]
    fn first(mut class: Class, is_wanted: impl Fn(&Ivar) -> bool) -> Option<Ivar> {
        loop {
            for ivar in listed(class) {
                if is_wanted(&ivar) {
                    return Some(ivar);
                }
            }
            class = class.superclass()?;
        }
    }
    /// A deferred class lists no ivars until it is linked.
    #[cold]
    #[inline(never)]
    extern "C" fn after_linking(class: Class, name: Name) -> Option<Ivar> {
        first(hierarchy::linked(class), |ivar| ivar.unmeasured_name() == name)
    }
    let Some(candidate) = first(class, |ivar| ivar.unmeasured_name().begins_like(name)) else {
        return if class.has(ClassFlags::REGISTERED) { None } else { after_linking(class, name) };
    };
    if candidate.unmeasured_name().is(name) && class.has(ClassFlags::REGISTERED) {
        return Some(candidate);
    }
    compare_in_full(class, name, candidate)
}

/// Adds an ivar to a class under construction. False if the class is not one or has subclasses,
/// the name is taken, or instances would pass [`MAX_INSTANCE_SIZE`].
pub fn add(class: Class, name: &CStr, size: usize, log2_alignment: u8, types: &CStr) -> bool {
    let mut classes = CLASSES.lock();
    let state = classes.state(class);
    let is_open = state.origin == Origin::UnderConstruction
        && state.subclasses.iter().all(|subclass| subclass.has(ClassFlags::META));
    let is_taken = state.ivar_names.as_ref().is_some_and(|names| names.contains_key(name));
    if !is_open || is_taken && !name.is_empty() {
        return false;
    }
    let place = || {
        let alignment = 1usize.checked_shl(log2_alignment.into())?;
        let offset = state.ivars_end.checked_next_multiple_of(alignment)?;
        let end = offset.checked_add(size).filter(|&end| end <= MAX_INSTANCE_SIZE)?;
        Some((alignment, offset, end))
    };
    let Some((alignment, offset, end)) = place() else { return false };
    state.ivar_names.get_or_insert_default().insert(name.to_owned(), ());

    let (name, types) = (name.to_owned(), types.to_owned());
    let entry = IvarLayout {
        name: name.as_ptr(),
        types: types.as_ptr(),
        offset: classes.keep(class, AtomicI32::new(offset as i32)).as_ptr(),
        size: size as u32,
        flags: u32::from(log2_alignment) << ALIGNMENT_SHIFT,
    };
    classes.keep(class, (name, types));
    classes.append_ivar(class, entry);
    classes.set_extent(class, end, end, alignment);
    true
}

/// Gives a class that is being linked, and states its whole size, ivars that are never freed.
pub fn set_fixed(class: Class, ivars: impl ExactSizeIterator<Item = IvarLayout>) {
    if ivars.len() == 0 {
        return;
    }
    let header = ListHeader { count: ivars.len() as i32, stride: size_of::<IvarLayout>() };
    let room = Box::leak(Box::<[IvarLayout]>::new_uninit_slice(1 + ivars.len()));
    let list = room.as_mut_ptr().cast::<ListHeader>();
    // SAFETY: there is room for the header and the ivars, all of which are aligned to a word.
    unsafe {
        list.write(header);
        for (index, ivar) in ivars.enumerate() {
            list.add(1).cast::<IvarLayout>().add(index).write(ivar);
        }
    }
    class.layout().ivars.store(list.cast(), Relaxed);
}

/// Gives a new class the ivars of `original`, which has the same superclass.
pub(super) fn copy_all(original: Class, class: Class) {
    let mut classes = CLASSES.lock();
    classes.link(original);
    for ivar in listed(original) {
        let (name, types) = (ivar.name().to_owned(), ivar.types().to_owned());
        let offset = classes.keep(class, AtomicI32::new(ivar.offset() as i32)).as_ptr();
        let entry =
            IvarLayout { name: name.as_ptr(), types: types.as_ptr(), offset, ..*ivar.layout() };
        classes.keep(class, (name, types));
        classes.append_ivar(class, entry);
    }
    let end = classes.state(original).ivars_end;
    classes.set_extent(class, end, original.instance_size(), original.alignment());
}

/// Whether a root class's first ivar is there to stand for the isa.
fn is_isa(ivar: Ivar) -> bool {
    let could_be_pointer = ivar.types().to_bytes().first().is_some_and(|c| b"#@^*{[(".contains(c));
    ivar.name() == c"isa" || ivar.size() >= WORD && could_be_pointer
}

impl Classes {
    /// Moves the list whenever its length reaches a power of two. The old one is kept, since the
    /// program may hold its ivars.
    fn append_ivar(&mut self, class: Class, entry: IvarLayout) {
        let word = &class.layout().ivars;
        let count = listed(class).count();
        // SAFETY: the list has room for a header and for the next power of two of entries.
        unsafe {
            if count == 0 || count.is_power_of_two() {
                let mut room = vec![MaybeUninit::<IvarLayout>::uninit(); 2 * count + 2];
                let list = room.as_mut_ptr().cast::<ListHeader>();
                self.keep(class, room);
                for (i, ivar) in listed(class).enumerate() {
                    list.add(1).cast::<IvarLayout>().add(i).write(*ivar.layout());
                }
                word.store(list.cast(), Relaxed);
            }
            let list = word.load(Relaxed).cast::<ListHeader>();
            list.add(1).cast::<IvarLayout>().add(count).write(entry);
            list.write(ListHeader { count: count as i32 + 1, stride: size_of::<IvarLayout>() });
        }
    }

    /// Settles the offsets and the size, once the superclass has its own.
    pub(super) fn lay_out_ivars(&mut self, class: Class) {
        let describe = |ivar: Ivar| Emitted {
            offset: ivar.offset_cell().load(Relaxed) as isize,
            size: ivar.size(),
            alignment: ivar.alignment(),
            is_named: !ivar.name().is_empty(),
        };
        let emitted: SmallVec<[_; 16]> = listed(class).map(describe).collect();
        let inherited = match class.superclass() {
            Some(parent) => Extent {
                end: self.state(parent).ivars_end,
                size: parent.instance_size(),
                compiled_size: self.state(parent).compiled_size,
                alignment: parent.alignment(),
                is_certain: parent.instance_size() == WORD
                    && parent.ancestry().any(|ancestor| listed(ancestor).next().is_some()),
            },
            None if listed(class).next().is_some_and(is_isa) => Extent::NOTHING,
            None => Extent::ISA,
        };
        // clang negates it. Any other class states its whole size, and its ivars stay where they are.
        let stated_size = class.layout().instance_size.load(Relaxed);
        let Extent { end, size, compiled_size, alignment, .. } =
            if emitted.is_empty() || stated_size > 0 {
                let [end, size, compiled_size] =
                    [inherited.end, inherited.size, inherited.compiled_size]
                        .map(|bytes| bytes.max(stated_size.max(0) as usize));
                Extent { end, size, compiled_size, ..inherited }
            } else {
                let own_size = stated_size.min(0).unsigned_abs();
                let (offsets, extent) = ivar_placement::place(&emitted, own_size, inherited);
                for (ivar, offset) in listed(class).zip(offsets) {
                    ivar.offset_cell().store(offset as i32, Relaxed);
                }
                extent
            };
        if size > MAX_INSTANCE_SIZE {
            fatal!(
                "class {class} needs {size} bytes an instance; the limit is {MAX_INSTANCE_SIZE}"
            );
        }
        self.state(class).compiled_size = compiled_size;
        self.set_extent(class, end, size, alignment);
    }

    fn set_extent(&mut self, class: Class, ivars_end: usize, size: usize, alignment: usize) {
        self.state(class).ivars_end = ivars_end;
        class.layout().instance_size.store(size.next_multiple_of(WORD) as isize, Relaxed);
        class.layout().alignment.fetch_max(alignment, Relaxed);
        if alignment > MALLOC_ALIGNMENT {
            class.add_flags(ClassFlags::OVER_ALIGNED);
        }
    }
}
