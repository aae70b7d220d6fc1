//! One object's state, written out for a person.

mod place;

use crate::memory::associations;
use crate::memory::inspect::{self, Count};
use crate::object::isa::Isa;
use crate::object::tagged::{self, Decoded};
use crate::object::{ClassFlags, Id, Object};
use crate::sys::report::report;
use place::AddressSpace;

/// `more` gives further lines for an object.
pub fn print(value: Id, more: impl FnOnce(Object) -> Vec<String>) {
    let mut lines = lines(value);
    // One line says that it is no object.
    lines.extend(value.object().filter(|_| lines.len() > 1).map(more).unwrap_or_default());
    report!("{}", lines.join("\n  "));
}

fn lines(value: Id) -> Vec<String> {
    let mut lines = match value.object() {
        None if value.is_nil() => return vec!["nil".into()],
        None => tagged_lines(value),
        Some(object) => {
            let space = AddressSpace::read();
            if let Some(flaw) = space.flaw_in(object.address()) {
                return vec![format!("{:#x} is not an object: {flaw}", object.address())];
            }
            object_lines(object, &space)
        }
    };
    let mut associations = associations::list(value);
    associations.sort_by_cached_key(|&(key, _)| key);
    // The values are not followed: one that is not owned may be dead.
    lines.extend(list("associations", associations, |(key, association)| {
        let hold = if association.policy.owns_value() { "retained" } else { "not retained" };
        format!("key {key:#x}: {:#x}, {hold}", association.value.bits())
    }));
    lines
}

fn list<T>(title: &str, items: Vec<T>, show: impl Fn(T) -> String) -> impl Iterator<Item = String> {
    let heading = format!("{title}: {}", items.len());
    std::iter::once(heading).chain(items.into_iter().map(move |item| format!("  {}", show(item))))
}

fn tagged_lines(value: Id) -> Vec<String> {
    let fields = match tagged::decode(value.bits()) {
        Decoded::Apple { tag, payload } => format!("tag {tag}, payload {payload:#x}"),
        Decoded::SmallObject { tag, payload } => {
            format!("small-object tag {tag}, payload {payload:#x}")
        }
    };
    vec![format!("{value} is tagged"), fields, "count: none, it has no memory to free".into()]
}

fn object_lines(object: Object, space: &AddressSpace) -> Vec<String> {
    let (address, place) = (object.address(), space.place_of(object));
    let mut lines = vec![match object.as_class() {
        Some(class) if class.has(ClassFlags::META) => {
            format!("{address:#x} is the metaclass of {class}, {place}")
        }
        Some(class) => format!("{address:#x} is the class {class}, {place}"),
        None => format!("{object} is {place}"),
    }];
    lines.extend(isa_lines(object.isa().load()));

    let kept = inspect::bookkeeping(object);
    lines.push(match kept.count {
        _ if kept.is_deallocating => "count: 0, it is deallocating".into(),
        Count::Packed { inline, side } => {
            format!("count: {} = {inline} inline + {side} in the side table", inline + side)
        }
        Count::Raw { side } => format!("count: {} = 1 + {side} in the side table", side + 1),
        Count::HeapBlock(count) => format!("count: {count}, in the block's header"),
        Count::Permanent => "count: none, retain and release leave it alone".into(),
    });
    lines.extend(list("weak variables", kept.weak_variables, |variable| {
        format!("at {variable:#x}")
    }));
    if kept.has_weak_handle {
        lines.push("  and any of GNUstep Base's weak slots, which are not registered".into());
    }
    lines
}

fn isa_lines(isa: Isa) -> Vec<String> {
    let (bits, class) = (isa.bits(), isa.class());
    let hidden = if class.has(ClassFlags::HIDDEN) { ", a hidden subclass" } else { "" };
    if !isa.is_packed() {
        return vec![format!("isa: {bits:#018x}, a raw class pointer{hidden}")];
    }
    let bit = u8::from;
    vec![
        format!("isa: {bits:#018x}"),
        format!(
            "  nonpointer 1, has_assoc {}, has_cxx_dtor {}, class {:#x}{hidden}, magic {:#x}",
            bit(isa.has_associations()),
            bit(isa.has_cxx_destructor()),
            class.address(),
            isa.magic()
        ),
        format!(
            "  weakly_referenced {}, deallocating {}, has_sidetable_rc {}, extra_rc {}",
            bit(isa.is_weakly_referenced()),
            bit(isa.is_deallocating()),
            bit(isa.has_side_count()),
            isa.inline_count()
        ),
    ]
}
