//! Finding a method by name, and keeping the caches true.
//!
//! A lookup in a linked class waits for nothing and never calls `malloc`, so a signal handler may
//! make one. It searches and fills under the [`GATE`], and a change takes the gate to flush after
//! it has been made. So whatever a lookup cached too early is flushed.

use super::cache::{GATE, Pass, Room};
use super::memos::{self, Memo};
use super::method_list::Method;
use super::selectors;
use super::table::{CLASSES, Classes, send_cache};
use crate::object::{Class, ClassFlags, Imp, Sel, SelectorKey};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Changes whenever a lookup might give a new answer. Programs check their own caches against it.
#[allow(non_upper_case_globals)]
#[unsafe(no_mangle)]
pub static objc_method_cache_version: AtomicU64 = AtomicU64::new(1);

#[inline(always)]
fn current_memo(class: &Class, selector: Sel) -> Option<&Memo> {
    memos::current(class, selector.key_if_registered()?.name_only())
}

/// The remembered answer of [`find`], if there is one.
#[inline(always)]
pub fn find_cached(class: Class, selector: Sel) -> Option<Option<Method>> {
    current_memo(&class, selector).map(Memo::method)
}

/// The method that instances of `class` have for the selector's name. It runs no user code.
#[inline(always)]
pub fn find(class: Class, selector: Sel) -> Option<Method> {
    /// It cannot unwind, so that callers need no stack frame until they get here.
    #[cold]
    #[inline(never)]
    extern "C" fn find_uncached(class: Class, selector: Sel) -> Option<Method> {
        find_for_send(class, selector, |_| None)
    }
    find_cached(class, selector).unwrap_or_else(|| find_uncached(class, selector))
}

/// Whether instances of `class` have a method for the selector. It runs no user code.
#[inline(always)]
pub fn responds_to(class: Class, selector: Sel) -> bool {
    #[cold]
    #[inline(never)]
    extern "C" fn uncached(class: Class, selector: Sel) -> bool {
        find(class, selector).is_some()
    }
    current_memo(&class, selector).map_or_else(|| uncached(class, selector), Memo::has_method)
}

/// Like [`find`], and puts in the send cache what `choose` makes of the method, if anything.
/// `choose` runs under the gate, or not at all.
pub fn find_for_send(
    class: Class,
    selector: Sel,
    choose: impl FnOnce(Method) -> Option<Imp>,
) -> Option<Method> {
    let key = selectors::key(selector);
    let name = key.name_only();
    if !class.has(ClassFlags::REGISTERED) {
        CLASSES.lock().link(class);
    }
    let search_and_fill = |pass: &mut Pass| {
        let known = find_cached(class, selector);
        let method = known.unwrap_or_else(|| memos::search(pass, class, name));
        if (known.is_some() || memos::remember(pass, class, name, method).is_some())
            && let Some(imp) = method.and_then(choose)
        {
            send_cache(&class).fill(pass, key.bits(), imp as usize, Room::Ample);
        }
        method
    };
    // A metaclass is linked only with its class, and until then may be searched in vain.
    if class.has(ClassFlags::REGISTERED)
        && let Some(method) = GATE.try_with(search_and_fill)
    {
        return method;
    }
    find_cached(class, selector).unwrap_or_else(|| memos::scan(class, name))
}

/// Whether the class's resolver has been asked for the selector in vain, since the last flush.
pub fn resolver_added_none(class: Class, selector: Sel) -> bool {
    current_memo(&class, selector).is_some_and(Memo::resolver_added_none)
}

pub fn note_that_resolver_added_none(class: Class, selector: Sel) {
    current_memo(&class, selector).inspect(|memo| memo.note_that_resolver_added_none());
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
    classes.advance_version();
}

/// Makes every class look the selector's name up afresh.
pub fn flush_everywhere(selector: Sel) {
    let name = selectors::key(selector).name_only();
    let mut classes = CLASSES.lock();
    classes.for_each_memo(&GATE.enter(), None, name, |pass, memo| memo.flush(pass, name));
    classes.advance_version();
}

#[inline(always)]
pub fn current_version() -> u64 {
    // Acquire: pairs with `advance_version`.
    objc_method_cache_version.load(Acquire)
}

impl Classes {
    pub(super) fn advance_version(&mut self) {
        // Relaxed: only this lock's holders write it.
        let next = objc_method_cache_version.load(Relaxed) + 1;
        // Release: pairs with a program's load, after which a lookup gives the new answer.
        objc_method_cache_version.store(next, Release);
    }

    /// Visits the memos for `name` of `top` and its subclasses, or of every class.
    #[inline(always)]
    pub(super) fn for_each_memo(
        &mut self,
        pass: &Pass,
        top: Option<Class>,
        name: SelectorKey,
        visit: impl Fn(&Pass, &Memo),
    ) {
        // Each observed object has a class of its own, so a list may be very long.
        if let Some(leaf) = top.filter(|&top| self.state(top).subclasses.is_empty()) {
            memos::current(&leaf, name).inspect(|memo| visit(pass, memo));
            return;
        }
        let is_below_top = |memo: &&Memo| {
            top.is_none_or(|top| memo.class().ancestry().any(|ancestor| ancestor == top))
        };
        memos::all(pass, name).filter(is_below_top).for_each(|memo| visit(pass, memo));
    }

    /// Makes `top` and its subclasses look these names up afresh.
    pub(super) fn flush_names(
        &mut self,
        pass: &Pass,
        top: Class,
        names: impl IntoIterator<Item = SelectorKey>,
    ) {
        for name in names {
            self.for_each_memo(pass, Some(top), name, |pass, memo| memo.flush(pass, name));
        }
    }

    pub(super) fn flush_subtree(&mut self, top: Class) {
        self.visit_subtree(top, Self::flush_class);
    }

    fn flush_class(&mut self, class: Class) {
        memos::flush_all(&GATE.enter(), class);
    }
}
