//! GCC's questions about the signatures that a name has.
//!
//! The selectors of methods are registered on first sight, so each question first registers the rest.

use super::layout::Module;
use crate::class::protocol::{self, Kind};
use crate::class::selectors;
use crate::object::Sel;
use smallvec::SmallVec;
use std::ffi::CStr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

static MODULES: boxcar::Vec<&'static Module> = boxcar::Vec::new();
/// How many of [`MODULES`] have had all their selectors registered.
static REGISTERED: AtomicUsize = AtomicUsize::new(0);

pub(super) fn note(module: &'static Module) {
    MODULES.push(module);
}

fn register_the_rest() {
    // Acquire and Release: pair with each other. Two threads may both do the work.
    let first = REGISTERED.load(Acquire);
    let mut next = first;
    while let Some(module) = MODULES.get(next) {
        let of_classes = module.classes().flat_map(|class| [class, class.metaclass()]);
        let of_categories =
            module.categories().flat_map(|it| [it.instance_methods, it.class_methods]).flatten();
        let lists = of_classes.flat_map(|class| class.method_lists()).chain(of_categories);
        let methods = lists.flat_map(|list| list.methods()).map(|it| Sel::new(&it.selector));
        selectors::register_each(methods);
        next += 1;
    }
    if next > first {
        for protocol in protocol::registry::all() {
            let kinds = [true, false].map(|is_instance| Kind { is_required: true, is_instance });
            let methods = kinds.into_iter().flat_map(|kind| protocol.own_methods(kind));
            selectors::register_each(methods.map(|method| method.selector));
        }
        REGISTERED.fetch_max(next, Release);
    }
}

/// Qualifiers and the values of numbers make no difference, but the lack of a number does.
fn are_alike(a: Option<&CStr>, b: Option<&CStr>) -> bool {
    fn essence(types: &CStr) -> impl Iterator<Item = u8> {
        let runs = types.to_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        let letters = runs.map(|run| if run[0].is_ascii_digit() { b'0' } else { run[0] });
        letters.filter(|letter| !b"rnNoORV|".contains(letter))
    }
    match (a, b) {
        (Some(a), Some(b)) => a == b || essence(a).eq(essence(b)),
        _ => a == b,
    }
}

/// One selector for each signature of `name`, and the untyped one if there is that.
pub fn all(name: &CStr) -> SmallVec<[Sel; 8]> {
    register_the_rest();
    let mut distinct = SmallVec::<[Sel; 8]>::new();
    for selector in selectors::namesakes(name) {
        if !distinct.iter().any(|seen| are_alike(seen.types(), selector.types())) {
            distinct.push(selector);
        }
    }
    distinct
}

/// The typed selector of `name`, unless it has several signatures.
pub fn only_one(name: &CStr) -> Option<Sel> {
    let mut typed = all(name).into_iter().filter(|selector| selector.is_typed());
    typed.next().filter(|_| typed.next().is_none())
}

/// `sel_registerTypedName`.
pub fn register(name: &CStr, types: Option<&CStr>) -> Sel {
    let known = selectors::namesakes(name).into_iter().find(|it| are_alike(it.types(), types));
    known.unwrap_or_else(|| selectors::register(name, types))
}
