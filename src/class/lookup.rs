//! Finding a method by name, and keeping the caches true.

use super::method_list::{Method, own_methods};
use super::selectors;
use super::table::{CLASSES, Classes, method_cache, send_cache};
use crate::object::{Class, Imp, Sel, SelectorKey};
use crate::sys::table::new_map;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

/// Changes whenever a lookup might give a new answer. Programs check their own caches against it.
#[allow(non_upper_case_globals)]
#[unsafe(no_mangle)]
pub static objc_method_cache_version: AtomicU64 = AtomicU64::new(1);

/// A class with more methods than this gets an index when it is first searched.
const MOST_TO_SCAN: usize = 12;

pub(super) fn name_key(method: Method) -> SelectorKey {
    selectors::key(method.selector()).name_only()
}

/// The remembered answer of [`find`], if there is one.
#[inline(always)]
pub fn find_cached(class: Class, selector: Sel) -> Option<Option<Method>> {
    let address = method_cache(&class)?.get(selector.key_if_registered()?.name_only().bits())?;
    // SAFETY: the cache holds zero, or a method of the class or of a superclass.
    Some(unsafe { Method::from_address(address) })
}

/// The method that instances of `class` have for the selector's name. It runs no user code.
#[inline(always)]
pub fn find(class: Class, selector: Sel) -> Option<Method> {
    #[cold]
    #[inline(never)]
    fn find_uncached(class: Class, selector: Sel) -> Option<Method> {
        let key = selectors::key(selector).name_only();
        let mut classes = CLASSES.lock();
        let method = classes.search(class, key);
        classes.remember(class, key, method);
        method
    }
    find_cached(class, selector).unwrap_or_else(|| find_uncached(class, selector))
}

/// Like [`find`], and puts in the send cache what `choose` makes of the method, if anything.
/// `choose` runs under the class lock.
pub fn find_for_send(
    class: Class,
    selector: Sel,
    choose: impl FnOnce(Method) -> Option<Imp>,
) -> Option<Method> {
    if find_cached(class, selector) == Some(None) {
        return None;
    }
    let key = selectors::key(selector);
    let mut classes = CLASSES.lock();
    let method = classes.search(class, key.name_only());
    match method.and_then(choose) {
        Some(imp) => classes.state(class).send_writer.fill(send_cache(&class), key, imp as usize),
        None => classes.remember(class, key.name_only(), method),
    }
    method
}

/// Empties the caches of a class, its metaclass and all their subclasses, or of every class.
pub fn flush_caches(class: Option<Class>) {
    let mut classes = CLASSES.lock();
    match class {
        Some(class) => {
            classes.link(class);
            classes.flush_subtree(class);
            classes.flush_subtree(class.metaclass());
        }
        None => classes.visit_all(Classes::flush_class),
    }
    advance_version();
}

#[inline(always)]
pub fn current_version() -> u64 {
    // Acquire: pairs with `advance_version`.
    objc_method_cache_version.load(Acquire)
}

pub(super) fn advance_version() {
    // Release: pairs with a program's load, after which a lookup gives the new answer.
    objc_method_cache_version.fetch_add(1, Release);
}

impl Classes {
    fn search(&mut self, class: Class, key: SelectorKey) -> Option<Method> {
        self.link(class);
        if self.ever_cached.len() <= key.index() {
            self.ever_cached.resize(key.index() + 1, false);
        }
        self.ever_cached[key.index()] = true;
        class.ancestry().find_map(|ancestor| self.own_method(ancestor, key))
    }

    fn remember(&mut self, class: Class, key: SelectorKey, method: Option<Method>) {
        let writer = &mut self.state(class).method_writer;
        if let Some(cache) = method_cache(&class) {
            writer.fill(cache, key, method.map_or(0, Method::address));
        }
    }

    pub(super) fn own_method(&mut self, class: Class, key: SelectorKey) -> Option<Method> {
        let state = self.state(class);
        if state.index.is_none() && own_methods(class).nth(MOST_TO_SCAN).is_some() {
            let mut index = new_map();
            index.reserve(own_methods(class).count());
            for method in own_methods(class) {
                index.entry(name_key(method)).or_insert(method);
            }
            state.index = Some(Box::new(index));
        }
        let method = match &state.index {
            Some(index) => index.get(&key).copied(),
            None => own_methods(class).find(|&method| name_key(method) == key),
        }?;
        self.method_owners.insert(method, class);
        Some(method)
    }

    /// Makes `top` and its subclasses look these names up afresh.
    pub(super) fn flush_names(&mut self, top: Class, keys: impl IntoIterator<Item = SelectorKey>) {
        let was_cached = |key: &SelectorKey| self.ever_cached.get(key.index()) == Some(&true);
        let keys: smallvec::SmallVec<[_; 4]> = keys.into_iter().filter(was_cached).collect();
        if keys.is_empty() {
            return;
        }
        self.visit_subtree(top, |classes, class| {
            let state = classes.state(class);
            for &key in &keys {
                state.send_writer.flush_name(key);
                state.method_writer.flush_name(key);
            }
        });
    }

    pub(super) fn flush_subtree(&mut self, top: Class) {
        self.visit_subtree(top, Self::flush_class);
    }

    fn flush_class(&mut self, class: Class) {
        let state = self.state(class);
        state.send_writer.flush_all();
        state.method_writer.flush_all();
    }
}
