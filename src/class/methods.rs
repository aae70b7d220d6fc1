//! Adding and changing methods.

use super::lookup::{advance_version, name_key};
use super::method_list::{Method, MethodList, SingleList, own_methods};
use super::selectors::{self, known};
use super::table::{CLASSES, Classes};
use crate::object::{Class, Imp, Sel};
use std::ffi::CStr;

/// Adds a method, unless the class has one of its own with that name.
pub fn add(class: Class, name: Sel, imp: Imp, types: Option<&CStr>) -> bool {
    let selector = with_types(name, types);
    CLASSES.lock().add_unless_present(class, selector, imp).is_none()
}

/// Changes the class's own method and returns what it was, or else adds one.
pub fn replace(class: Class, name: Sel, imp: Imp, types: Option<&CStr>) -> Option<Imp> {
    let selector = with_types(name, types);
    let mut classes = CLASSES.lock();
    let method = classes.add_unless_present(class, selector, imp)?;
    Some(classes.set_implementation(method, imp))
}

pub fn set_implementation(method: Method, imp: Imp) -> Imp {
    CLASSES.lock().set_implementation(method, imp)
}

pub fn exchange_implementations(a: Method, b: Method) {
    let mut classes = CLASSES.lock();
    let was_a = classes.set_implementation(a, b.imp());
    classes.set_implementation(b, was_a);
}

/// Puts a category's methods in front of the class's.
pub fn attach(class: Class, list: MethodList) {
    let mut classes = CLASSES.lock();
    classes.link(class);
    classes.attach(class, list);
}

/// The class's own methods, with those that a category hides.
pub fn list(class: Class) -> Vec<Method> {
    let mut classes = CLASSES.lock();
    classes.link(class);
    classes.method_owners.extend(own_methods(class).map(|method| (method, class)));
    own_methods(class).collect()
}

fn with_types(name: Sel, types: Option<&CStr>) -> Sel {
    match types.filter(|types| !types.is_empty()) {
        Some(types) => selectors::register(selectors::name(name), Some(types)),
        None => name,
    }
}

impl Classes {
    /// Returns the method that stood in the way.
    fn add_unless_present(&mut self, class: Class, selector: Sel, imp: Imp) -> Option<Method> {
        self.link(class);
        let present = self.own_method(class, selectors::key(selector).name_only());
        if present.is_none() {
            self.add_method(class, selector, imp);
        }
        present
    }

    pub(super) fn add_method(&mut self, class: Class, selector: Sel, imp: Imp) {
        let list = MethodList::single(self.keep(class, SingleList::new(selector, imp)));
        self.attach(class, list);
    }

    fn attach(&mut self, class: Class, list: MethodList) {
        list.prepend_to(class);
        if let Some(index) = &mut self.state(class).index {
            index.extend(list.methods().map(|method| (name_key(method), method)));
        }
        self.note_change(class, known::Set::of(list.methods().map(Method::selector)));
        self.flush_names(class, list.methods().map(name_key));
        advance_version();
    }

    fn set_implementation(&mut self, method: Method, imp: Imp) -> Imp {
        let old = method.imp();
        method.set_imp(imp);
        if let Some(&owner) = self.method_owners.get(&method) {
            self.note_change(owner, known::Set::of([method.selector()]));
            self.flush_names(owner, [name_key(method)]);
        }
        advance_version();
        old
    }
}
