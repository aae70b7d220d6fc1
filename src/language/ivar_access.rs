//! Reading, writing and copying ivars as their ownership requires.

use crate::class::encoding::{Cursor, Qualifiers};
use crate::class::ivars::{self, Ivar, Ownership};
use crate::memory::variable::Variable;
use crate::memory::{autorelease, count, instance, strong, weak};
use crate::object::{ClassFlags, Id, Object};
use crate::sys::report::report;

const WORD: usize = size_of::<Id>();

/// One object's storage for an ivar.
#[derive(Clone, Copy)]
pub struct Field {
    object: Object,
    ivar: Ivar,
}

#[cold]
#[inline(never)]
fn report_stranger(object: Object, ivar: Ivar) {
    report!("{object} has no ivar {:?}: it belongs to another class", ivar.name());
}

impl Field {
    /// Absent for nil and tagged pointers, and after a report if the ivar lies outside the object.
    #[inline(always)]
    pub fn new(owner: Id, ivar: Ivar) -> Option<Self> {
        let object = owner.object()?;
        if ivar.offset() >= object.class().instance_size() && ivar.size() > 0 {
            report_stranger(object, ivar);
            return None;
        }
        Some(Self { object, ivar })
    }

    pub fn ivar(self) -> Ivar {
        self.ivar
    }

    pub fn address(self) -> *mut u8 {
        self.object.memory().as_ptr().wrapping_add(self.ivar.offset())
    }

    /// A bit-field's declared type may reach past the end of the object.
    fn size(self) -> usize {
        let room = self.object.class().instance_size().saturating_sub(self.ivar.offset());
        self.ivar.size().min(room)
    }

    /// Its whole, aligned words: one for an object, and more for an array of them.
    fn variables(self) -> impl Iterator<Item = Variable> {
        let offset = self.ivar.offset();
        let count = if offset.is_multiple_of(WORD) { self.size() / WORD } else { 0 };
        // SAFETY: each is an aligned word inside the object.
        (0..count)
            .map(move |i| unsafe { Variable::in_object(self.object, (offset + i * WORD) as isize) })
    }

    /// The first of [`Self::variables`].
    #[inline(always)]
    fn variable(self) -> Option<Variable> {
        let offset = self.ivar.offset();
        // SAFETY: `new` saw that it begins inside the object, whose size is whole words.
        (offset.is_multiple_of(WORD) && self.ivar.size() >= WORD)
            .then(|| unsafe { Variable::in_object(self.object, offset as isize) })
    }

    /// A word that `class_addIvar` was given no type for counts as one.
    pub fn holds_pointer(self) -> bool {
        let mut code = Cursor::from(self.ivar.types());
        Qualifiers::take(&mut code);
        match code.peek() {
            0 => self.ivar.size() == WORD,
            letter => b"@#:*^".contains(&letter),
        }
    }

    /// The bits of its value. A weak ivar's is autoreleased. An ivar narrower than a word is zero-extended.
    #[inline(always)]
    pub fn get(self) -> usize {
        match (self.variable(), self.ivar.ownership()) {
            (Some(variable), Ownership::Weak) => {
                autorelease::autorelease(weak::load_retained(variable)).bits()
            }
            (Some(variable), _) => variable.get().bits(),
            (None, _) => {
                let mut bytes = [0; WORD];
                // SAFETY: that many bytes lie inside the object.
                unsafe { self.address().copy_to(bytes.as_mut_ptr(), self.size().min(WORD)) };
                usize::from_le_bytes(bytes)
            }
        }
    }

    /// `default` applies if the compiler recorded no ownership. An ivar narrower than a word gets
    /// the value's low bytes.
    #[inline(always)]
    pub fn set(self, value: Id, default: Ownership) {
        let recorded = self.ivar.ownership();
        let ownership = if recorded == Ownership::Unknown { default } else { recorded };
        match (self.variable(), ownership) {
            (Some(variable), Ownership::Strong) => _ = strong::store(variable, value),
            (Some(variable), Ownership::Weak) => _ = weak::store(variable, value),
            (Some(variable), _) => variable.set(value),
            // SAFETY: that many bytes lie inside the object.
            (None, _) => unsafe {
                self.address()
                    .copy_from(value.bits().to_le_bytes().as_ptr(), self.size().min(WORD));
            },
        }
    }

    /// # Safety
    /// `source` must be null, which stands for zeroes, or point to a value of the ivar's type.
    pub unsafe fn set_from(self, source: *const u8) {
        // SAFETY: the caller's promise, for an ivar that is made of objects.
        let object = |i| unsafe {
            if source.is_null() { Id::NIL } else { source.cast::<Id>().add(i).read() }
        };
        let assignments = self.variables().zip((0..).map(object));
        match self.ivar.ownership() {
            Ownership::Strong => assignments.for_each(|(to, value)| _ = strong::store(to, value)),
            Ownership::Weak => assignments.for_each(|(to, value)| _ = weak::store(to, value)),
            // SAFETY: that many bytes lie inside the object.
            _ if source.is_null() => unsafe { self.address().write_bytes(0, self.size()) },
            // SAFETY: as above, and the caller's promise.
            _ => unsafe { self.address().copy_from(source, self.size()) },
        }
    }
}

/// A new object with the bytes of `original` and `extra` more, which owns what the original owns.
///
/// # Safety
/// The original must have `extra` extra bytes or, if that is no less than its instance size, have
/// come from `malloc`.
pub unsafe fn copy(original: Object, extra: usize) -> Option<Object> {
    let class = original.class().visible();
    let copy = instance::create_unconstructed(class, extra)?;
    let mut size = class.instance_size() + extra;
    // libobjc2's callers pass the whole size instead, so the original may end sooner.
    if extra >= class.instance_size() {
        size = if class.has(ClassFlags::PERMANENT_INSTANCES | ClassFlags::META) {
            class.instance_size()
        } else {
            // SAFETY: the caller's promise.
            size.min(unsafe { libc::malloc_usable_size(original.id().as_ptr()) })
        };
    }
    // SAFETY: both have `size` bytes, which begin with an isa.
    unsafe { copy.memory().add(WORD).copy_from(original.memory().add(WORD), size - WORD) };
    for ivar in class.ancestry().flat_map(ivars::own) {
        let variables = |object| Field { object, ivar }.variables();
        match ivar.ownership() {
            Ownership::Strong => variables(copy).for_each(|held| _ = count::retain(held.get())),
            Ownership::Weak => {
                variables(copy)
                    .zip(variables(original))
                    .for_each(|(to, from)| weak::copy(to, from));
            }
            Ownership::Unknown | Ownership::Unretained => {}
        }
    }
    Some(copy)
}
