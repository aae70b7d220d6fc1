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
    /// These are apart, and unable to unwind, so that finding a literal needs no stack frame.
    #[inline(never)]
    extern "C" fn compare_in_full(class: Class, name: Name) -> Option<Property> {
        property::find(class, name).or_else(|| find_adopted(class, name))
    }
    #[inline(never)]
    extern "C" fn find_adopted(class: Class, name: Name) -> Option<Property> {
        if summary(class) & bit_for(name) == 0 {
            return None;
        }
        declared_by(inherited(class), class, |property| property.has_name(name)).next()
    }
    match property::first(class, |property| property.unmeasured_name().begins_like(name)) {
        Some(candidate) if candidate.unmeasured_name().is(name) => Some(candidate),
        Some(_) => compare_in_full(class, name),
        None => find_adopted(class, name),
    }
}

/// One of 32 bits, picked by the name's first two bytes.
fn bit_for(name: Name) -> u32 {
    // SAFETY: a byte that is not zero has another after it.
    let (first, second) = unsafe {
        let first = name.as_ptr().read() as u32;
        (first, if first == 0 { 0 } else { name.as_ptr().add(1).read() as u32 })
    };
    1 << (first.wrapping_mul(7).wrapping_add(second) % u32::BITS)
}

/// The bits for the names of all that the protocols of the class and its superclasses declare.
/// It spares most searches for a name that is none of them.
fn summary(class: Class) -> u32 {
    adoption::cached_fact(class, adoption::PROPERTY_SUMMARY, || {
        let all = with_adopted(inherited(class)).flat_map(|protocol| of_side(protocol, class));
        all.fold(0, |bits, property| bits | bit_for(property.name().into()))
    })
}

fn inherited(class: Class) -> impl Iterator<Item = Protocol> {
    adopter(class).into_iter().flat_map(Class::ancestry).flat_map(adoption::own)
}

/// Those of the protocol's own that are for the same side as `class`, optional or not.
fn of_side(protocol: Protocol, class: Class) -> impl Iterator<Item = Property> {
    let is_instance = !class.has(ClassFlags::META);
    let kinds = [true, false].map(|is_required| Kind { is_required, is_instance });
    kinds.into_iter().flat_map(move |kind| protocol.own_properties(kind))
}

/// Whether [`list`] may have more than the class's own properties.
pub fn adopts_any(class: Class) -> bool {
    let search = || {
        let protocols = with_adopted(adopter(class).into_iter().flat_map(adoption::own));
        u32::from(protocols.flat_map(|protocol| of_side(protocol, class)).next().is_some())
    };
    adoption::cached_fact(class, adoption::HAS_PROPERTIES, search) != 0
}

/// The properties of the class, its categories, and the protocols that these adopt.
pub fn list(class: Class) -> Vec<Property> {
    let mut all: Vec<_> = property::own(class).collect();
    let protocols = adopter(class).into_iter().flat_map(adoption::own);
    let adopted: Vec<_> = declared_by(protocols, class, |_| true).collect();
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
