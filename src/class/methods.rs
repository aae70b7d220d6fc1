//! Adding and changing methods.

use super::cache::{GATE, Pass};
use super::hierarchy;
use super::memos::{self, name_key};
use super::method_list::{Method, MethodList, SingleList, own_methods};
use super::selectors::{self, known};
use super::table::{CLASSES, Classes};
use crate::object::{Class, Imp, Sel};
use std::ffi::CStr;

/// Adds a method, unless the class has one of its own with that name.
pub fn add(class: Class, name: Sel, imp: Imp, types: Option<&CStr>) -> bool {
    CLASSES.lock().add_unless_present(class, name, imp, types).is_none()
}

/// Changes the class's own method and returns what it was, or else adds one.
pub fn replace(class: Class, name: Sel, imp: Imp, types: Option<&CStr>) -> Option<Imp> {
    let mut classes = CLASSES.lock();
    let method = classes.add_unless_present(class, name, imp, types)?;
    let old = method.imp();
    classes.set_implementations(Some(class), [(method, imp)]);
    Some(old)
}

pub fn set_implementation(method: Method, imp: Imp) -> Imp {
    let mut classes = CLASSES.lock();
    let old = method.imp();
    classes.set_implementations(None, [(method, imp)]);
    old
}

pub fn exchange_implementations(a: Method, b: Method) {
    let mut classes = CLASSES.lock();
    classes.set_implementations(None, [(a, b.imp()), (b, a.imp())]);
}

/// Puts a category's methods in front of the class's.
pub fn attach(class: Class, list: MethodList) {
    let mut classes = CLASSES.lock();
    classes.link(class);
    classes.attach(class, list);
}

/// The class's own methods, with those that a category hides.
pub fn own(class: Class) -> impl Iterator<Item = Method> + Clone {
    own_methods(hierarchy::linked(class))
}

/// [`own`] as they are now.
pub fn list(class: Class) -> Vec<Method> {
    own(class).collect()
}

fn with_types(name: Sel, types: Option<&CStr>) -> Sel {
    match types.filter(|types| !types.is_empty()) {
        Some(types) => selectors::register(selectors::name(name), Some(types)),
        None => name,
    }
}

impl Classes {
    /// Returns the method that stood in the way.
    fn add_unless_present(
        &mut self,
        class: Class,
        selector: Sel,
        imp: Imp,
        types: Option<&CStr>,
    ) -> Option<Method> {
        self.link(class);
        let name = selectors::key(selector).name_only();
        let present = memos::search_own(&mut GATE.enter(), class, name);
        if present.is_none() {
            self.add_method(class, with_types(selector, types), imp);
        }
        present
    }

    pub(super) fn add_method(&mut self, class: Class, selector: Sel, imp: Imp) {
        let list = MethodList::single(self.keep(class, SingleList::new(selector, imp)));
        self.attach(class, list);
    }

    fn attach(&mut self, class: Class, list: MethodList) {
        let changed = self.note_owner(class, list.methods());
        list.prepend_to(class);
        let mut pass = GATE.enter();
        memos::add_to_index(&mut pass, class, list.methods());
        self.flush_names(&pass, class, list.methods().map(name_key));
        drop(pass);
        self.note_change(class, changed);
        self.advance_version();
    }

    /// `owner`, if it is known, is the class of the methods.
    fn set_implementations<const N: usize>(
        &mut self,
        owner: Option<Class>,
        changes: [(Method, Imp); N],
    ) {
        let pass = GATE.enter();
        for (method, imp) in changes {
            self.set_and_recache(&pass, owner, method, imp);
        }
        drop(pass);
        for (method, _) in changes {
            let changed = known::Set::of([method.selector()]);
            if !changed.is_empty()
                && let Some(&owner) = self.method_owners.get(&method)
            {
                self.note_change(owner, changed);
            }
        }
        self.advance_version();
    }

    #[inline(always)]
    fn set_and_recache(&mut self, pass: &Pass, owner: Option<Class>, method: Method, imp: Imp) {
        let (old, name) = (method.imp(), name_key(method));
        // A send cache may hold a wrapper in place of a known selector's code.
        let may_be_wrapped = !known::Set::of([method.selector()]).is_empty();
        method.set_imp(imp);
        self.for_each_memo(pass, owner, name, |pass, memo| match memo.method() {
            Some(cached) if cached == method && may_be_wrapped => memo.flush(pass, name),
            Some(cached) if cached == method => memo.redirect(pass, name, old, imp),
            _ => {}
        });
    }
}
