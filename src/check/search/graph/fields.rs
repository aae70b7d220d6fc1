//! What a class declares about its ivars.

use crate::check::record::introspect;
use crate::class::ivars::{self, Ivar, Ownership as Declared};
use crate::class::{methods, selectors};
use crate::object::Class;
use arcrt_heap_graph::Ownership;
use arcrt_heap_graph::leaks::{self, IvarKind};

/// `Declared`, `Never` or `Unknown`.
pub fn ownership(declarer: Class, ivar: Ivar) -> Ownership {
    match introspect::declared_to_own(declarer, ivar) {
        Some(true) => Ownership::Declared,
        // Every property of a plain pointer type is `assign`, whoever frees what it points to.
        Some(false) if holds_object(ivar) || ivar.ownership() != Declared::Unknown => {
            Ownership::Never
        }
        _ => Ownership::Unknown,
    }
}

fn holds_object(ivar: Ivar) -> bool {
    ivar.types().to_bytes().starts_with(b"@")
}

/// For a name as [`introspect::field_name`] gives it.
pub fn describe(class: Class, name: &str) -> Option<leaks::Ivar> {
    let name = name.split('+').next()?;
    let named = |class| ivars::own(class).find(|it| it.name().to_bytes() == name.as_bytes());
    let (declarer, ivar) = class.ancestry().find_map(|class| Some((class, named(class)?)))?;
    let types = ivar.types().to_string_lossy();
    let is_template =
        types.starts_with('{') && types.contains('<') && !types.contains("__unsafe_unretained");
    let kind = match &*types {
        _ if holds_object(ivar) => IvarKind::Object,
        "^v" | "r^v" | "^rv" => IvarKind::Context,
        _ if is_template && declarer.own_cxx_destruct().is_some() && uses_arc(declarer) => {
            IvarKind::Member
        }
        _ => IvarKind::Other,
    };
    let setter = format!("set{}:", name.replace('_', ""));
    let is_setter =
        |selector| selectors::name(selector).to_bytes().eq_ignore_ascii_case(setter.as_bytes());
    let has_setter = methods::list(declarer).iter().any(|method| is_setter(method.selector()));
    Some(leaks::Ivar { declarer: introspect::class_name(declarer), kind, has_setter })
}

/// Unless it shows otherwise: under ARC every ivar of an object type has an ownership.
fn uses_arc(class: Class) -> bool {
    !ivars::own(class).any(|it| holds_object(it) && it.ownership() == Declared::Unknown)
}
