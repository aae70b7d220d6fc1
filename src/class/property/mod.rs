//! Declared properties: their metadata, and the lists that classes keep of them.
//!
//! A class's lists form a chain that grows at its head under the class lock, and is read without it.

pub mod attributes;

use super::table::{CLASSES, Classes};
use crate::object::{Class, ClassFlags, Name};
use crate::sys::table::{Map, new_map};
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{NonNull, null};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

#[repr(C)]
struct PropertyLayout {
    name: *const c_char,
    attributes: AtomicPtr<c_char>,
    /// The type, getter and setter, which the attributes repeat.
    unread: [*const c_void; 3],
}

#[repr(C)]
struct ListHeader {
    count: i32,
    stride: i32,
    next: AtomicPtr<ListHeader>,
}

const _: () = assert!(size_of::<PropertyLayout>() == 40 && size_of::<ListHeader>() == 16);

/// A property that stays valid for as long as it is used.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Property(NonNull<PropertyLayout>);

impl Property {
    fn layout(&self) -> &PropertyLayout {
        // SAFETY: the type promises a valid property.
        unsafe { self.0.as_ref() }
    }

    pub fn name(&self) -> &CStr {
        // SAFETY: the name is terminated, and lives as long as the property.
        unsafe { CStr::from_ptr(self.layout().name) }
    }

    #[inline(always)]
    pub fn unmeasured_name(&self) -> Name<'_> {
        // SAFETY: a property has a name, which is terminated and lives as long as it does.
        unsafe { Name::from_ptr(self.layout().name).unwrap_unchecked() }
    }

    #[inline(always)]
    pub fn has_name(&self, name: Name) -> bool {
        self.unmeasured_name() == name
    }

    pub fn attributes(&self) -> &CStr {
        // Acquire: pairs with `replace`.
        // SAFETY: each string that the field ever holds lives as long as the property.
        unsafe { CStr::from_ptr(self.layout().attributes.load(Acquire)) }
    }
}

/// A list that lives as long as its class or protocol.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct PropertyList(NonNull<ListHeader>);

impl PropertyList {
    fn header(&self) -> &ListHeader {
        // SAFETY: the type promises a valid list.
        unsafe { self.0.as_ref() }
    }

    pub(super) fn properties(self) -> impl Iterator<Item = Property> + Clone {
        let (count, stride) = (self.header().count.max(0) as usize, self.header().stride as usize);
        // SAFETY: `count` entries follow the header, `stride` bytes apart.
        (0..count).map(move |i| Property(unsafe { self.0.add(1).byte_add(i * stride).cast() }))
    }

    fn prepend_to(self, class: Class, classes: &mut Classes) {
        if let Some(index) = &mut classes.state(class).property_index {
            index.extend(self.properties().map(index_entry));
        }
        let head = &class.layout().properties;
        // Relaxed: the lock orders the writers, and the next store publishes the link.
        self.header().next.store(head.load(Relaxed).cast(), Relaxed);
        // Release: pairs with `own`.
        head.store(self.0.as_ptr().cast(), Release);
    }
}

/// A property made at run time, as a list of one that owns its strings.
#[repr(C)]
pub struct Definition {
    header: ListHeader,
    entry: PropertyLayout,
    name: CString,
    attributes: CString,
}

// SAFETY: its pointers lead to its own strings, and to other lists.
unsafe impl Send for Definition {}
// SAFETY: as above, and only its atomics change.
unsafe impl Sync for Definition {}

impl Definition {
    pub fn new(name: &CStr, attributes: CString) -> Self {
        let (name, stride) = (name.to_owned(), size_of::<PropertyLayout>() as i32);
        let entry = PropertyLayout {
            name: name.as_ptr(),
            attributes: AtomicPtr::new(attributes.as_ptr().cast_mut()),
            unread: [null(); 3],
        };
        let header = ListHeader { count: 1, stride, next: AtomicPtr::default() };
        Self { header, entry, name, attributes }
    }

    pub(super) fn property(&'static self) -> Property {
        Property(NonNull::from_ref(&self.entry))
    }

    fn add_to(self, class: Class, classes: &mut Classes) {
        PropertyList(classes.keep(class, self).cast()).prepend_to(class, classes);
    }
}

/// The properties that the class and its categories declare, the newest list first.
pub fn own(class: Class) -> impl Iterator<Item = Property> + Clone {
    lists(class).flat_map(PropertyList::properties)
}

#[inline(always)]
fn lists(class: Class) -> impl Iterator<Item = PropertyList> + Clone {
    // Acquire: pairs with `prepend_to`, and covers the links that follow.
    let first = NonNull::new(class.layout().properties.load(Acquire).cast()).map(PropertyList);
    let next =
        |list: &PropertyList| NonNull::new(list.header().next.load(Relaxed)).map(PropertyList);
    std::iter::successors(first, next)
}

fn index_entry(property: Property) -> (&'static CStr, Property) {
    // SAFETY: the name is terminated, and an index goes with the class that has the property.
    (unsafe { CStr::from_ptr(property.layout().name) }, property)
}

/// Spares each change a search of the whole list.
fn index(classes: &mut Classes, class: Class) -> &Map<&CStr, Property> {
    classes.state(class).property_index.get_or_insert_with(|| {
        let mut index = new_map();
        for (name, property) in own(class).map(index_entry) {
            index.entry(name).or_insert(property);
        }
        Box::new(index)
    })
}

/// The property of this name in the class or its nearest superclass.
#[inline(always)]
pub fn find(class: Class, name: Name) -> Option<Property> {
    first(class, |property| property.has_name(name))
}

/// The first that is wanted, in the class and then in each superclass.
#[inline(always)]
pub(super) fn first(mut class: Class, is_wanted: impl Fn(&Property) -> bool) -> Option<Property> {
    loop {
        for list in lists(class) {
            for property in list.properties() {
                if is_wanted(&property) {
                    return Some(property);
                }
            }
        }
        // A root metaclass inherits its class's methods, but not its properties.
        let is_meta = class.has(ClassFlags::META);
        class = class.superclass().filter(|parent| parent.has(ClassFlags::META) == is_meta)?;
    }
}

/// Puts a category's properties in front of the class's.
pub fn attach(class: Class, list: PropertyList) {
    list.prepend_to(class, &mut CLASSES.lock());
}

/// False if the class has a property of its own with that name.
pub fn add(class: Class, definition: Definition) -> bool {
    let mut classes = CLASSES.lock();
    let is_new = !index(&mut classes, class).contains_key(definition.name.as_c_str());
    if is_new {
        definition.add_to(class, &mut classes);
    }
    is_new
}

/// Changes the attributes of the class's own property, or else adds one.
pub fn replace(class: Class, definition: Definition) {
    let mut classes = CLASSES.lock();
    match index(&mut classes, class).get(definition.name.as_c_str()).copied() {
        None => definition.add_to(class, &mut classes),
        Some(old) if *old.attributes() == *definition.attributes => {}
        Some(old) => {
            // The old string stays too, since the program may hold it.
            let text = definition.attributes.as_ptr().cast_mut();
            classes.keep(class, definition.attributes);
            // Release: pairs with `Property::attributes`.
            old.layout().attributes.store(text, Release);
        }
    }
}
