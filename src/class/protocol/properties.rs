//! A class's properties, with those that only its protocols declare.
//!
//! On Linux clang lists a protocol's property in a class only if it is synthesised or `@dynamic`.

use super::{Kind, Protocol, adoption, with_adopted};
use crate::class::property::{self, Property, attributes};
use crate::class::{hierarchy, lookup, selectors};
use crate::object::{Class, ClassFlags, Name};
use crate::sys::table::{Map, new_map};
use std::ffi::CString;

/// The property of this name in the class or its nearest superclass, or else in their protocols.
#[inline(always)]
pub fn find(class: Class, name: Name) -> Option<Property> {
    #[inline(never)]
    fn find_adopted(class: Class, name: Name) -> Option<Property> {
        let protocols = adopter(class)?.ancestry().flat_map(adoption::own);
        declared_by(protocols, class, |property| property.has_name(name)).next()
    }
    property::find(class, name).or_else(|| find_adopted(class, name))
}

/// The properties of the class, its categories, and the protocols that these adopt.
pub fn list(class: Class) -> Vec<Property> {
    let mut all: Vec<_> = property::own(class).collect();
    let protocols = adopter(class).into_iter().flat_map(adoption::own);
    let adopted: Vec<_> = declared_by(protocols, class, |_| true).collect();
    if adopted.is_empty() {
        return all;
    }
    let mut seen: Map<_, ()> = new_map();
    seen.extend(all.iter().map(|property| (property.name(), ())));
    let new = adopted.iter().filter(|property| seen.insert(property.name(), ()).is_none());
    // A superclass's declaration says more, and is the one that `find` gives.
    let best = |it: &Property| property::find(class, it.name().into()).unwrap_or(*it);
    let new: Vec<_> = new.map(best).collect();
    drop(seen);
    all.extend(new);
    all
}

/// A metaclass has no protocols of its own.
fn adopter(class: Class) -> Option<Class> {
    hierarchy::instance_class(class)
}

/// An optional property counts only if the class has its getter.
fn declared_by(
    protocols: impl Iterator<Item = Protocol>,
    class: Class,
    is_wanted: impl Fn(&Property) -> bool + Copy,
) -> impl Iterator<Item = Property> {
    let is_instance = !class.has(ClassFlags::META);
    with_adopted(protocols).flat_map(move |protocol| {
        let of_kind = |is_required| protocol.own_properties(Kind { is_required, is_instance });
        let optional = of_kind(false).filter(move |it| is_wanted(it) && has_getter(class, *it));
        of_kind(true).filter(is_wanted).chain(optional)
    })
}

fn has_getter(class: Class, property: Property) -> bool {
    let custom = attributes::parse(property.attributes()).find(|attribute| attribute.name == b"G");
    let getter = CString::new(custom.map_or(property.name().to_bytes(), |custom| custom.value));
    getter.is_ok_and(|getter| lookup::responds_to(class, selectors::register(&getter, None)))
}
