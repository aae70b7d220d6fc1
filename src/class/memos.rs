//! What searches for methods have found, and which classes remember it.
//!
//! A class has one [`Memo`] for each name that it has been asked about. The memos for one name
//! form a list, so a change to a method reaches exactly the classes that have cached its name. A
//! send cache holds a name only while the class's memo for that name is current.

use super::cache::{Cache, Pass, Room};
use super::method_list::{Method, own_methods};
use super::selectors;
use super::table::{Caches, caches, send_cache};
use crate::object::{Class, Imp, SelectorKey};
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

/// A class with more methods than this gets an index when it is first searched.
const MOST_TO_SCAN: usize = 12;

/// What a memo holds in place of a method.
const NO_METHOD: usize = 0;
const RESOLVER_ADDED_NONE: usize = 1;

/// It lasts as long as its class. The links are used under the gate, so they are relaxed.
pub(super) struct Memo {
    method: AtomicUsize,
    class: Class,
    next: AtomicPtr<()>,
    /// The word that points to this memo.
    link: AtomicPtr<AtomicPtr<()>>,
}

/// A memo that is on its way into its class's cache and then its list, and its name. A signal handler
/// may jump out between the two, so whoever next uses a list finishes the job. The gate orders threads.
static NEWEST: AtomicPtr<Memo> = AtomicPtr::new(null_mut());
static NEWEST_NAME: AtomicUsize = AtomicUsize::new(0);

/// Puts the newest memo at the head of its list, if it has reached the cache. It may be cut short
/// and repeated.
#[inline(always)]
fn link_newest(pass: &Pass) {
    // SAFETY: `free_all` comes here before it frees a memo, and so does any change to a list.
    unsafe {
        let newest = NEWEST.load(Relaxed);
        let Some(memo) = newest.as_ref() else { return };
        let name = NEWEST_NAME.load(Relaxed);
        let cached =
            caches(&memo.class).and_then(|it| it.memos.cache().get_even_if_flushed(pass, name));
        if cached == Some(newest.addr()) {
            if let Some(next) = memo.next.load(Relaxed).cast::<Memo>().as_ref() {
                next.link.store(&raw mut (*newest).next, Relaxed);
            }
            (*memo.link.load(Relaxed)).store(newest.cast(), Relaxed);
        }
    }
    // Release: keeps this after the stores above, for a signal handler of this thread.
    NEWEST.store(null_mut(), Release);
}

impl Memo {
    /// # Safety
    /// `address` must be a value of a class's cache of memos, and the class outlive the result.
    #[inline(always)]
    unsafe fn at<'a>(address: usize) -> &'a Self {
        // SAFETY: the caller's promise.
        unsafe {
            std::hint::assert_unchecked(address != 0);
            &*std::ptr::with_exposed_provenance(address)
        }
    }

    #[inline(always)]
    pub fn method(&self) -> Option<Method> {
        // Acquire: pairs with `remember`.
        let word = self.method.load(Acquire);
        // SAFETY: any other word is a method of the class or of a superclass.
        (word > RESOLVER_ADDED_NONE).then(|| unsafe { Method::from_address(word) })?
    }

    #[inline(always)]
    pub fn has_method(&self) -> bool {
        // Relaxed: the method is not read.
        self.method.load(Relaxed) > RESOLVER_ADDED_NONE
    }

    pub fn resolver_added_none(&self) -> bool {
        // Relaxed: it publishes nothing.
        self.method.load(Relaxed) == RESOLVER_ADDED_NONE
    }

    pub fn note_that_resolver_added_none(&self) {
        // Relaxed: it publishes nothing.
        let _ = self.method.compare_exchange(NO_METHOD, RESOLVER_ADDED_NONE, Relaxed, Relaxed);
    }

    pub fn class(&self) -> Class {
        self.class
    }

    /// Makes the class search for `name`, which this is for, afresh.
    pub fn flush(&self, pass: &Pass, name: SelectorKey) {
        send_cache(&self.class).flush(pass, name.bits());
        caches(&self.class).inspect(|caches| caches.memos.cache().flush(pass, name.bits()));
    }

    /// Makes the class's sends of `name`, which this is for, run `new` in place of `old`.
    pub fn redirect(&self, pass: &Pass, name: SelectorKey, old: Imp, new: Imp) {
        send_cache(&self.class).replace(pass, name.bits(), old as usize, new as usize);
    }
}

pub(super) fn name_key(method: Method) -> SelectorKey {
    selectors::key(method.selector()).name_only()
}

/// The class's memo for a name, unless that has been flushed. It takes no lock.
#[inline(always)]
pub(super) fn current(class: &Class, name: SelectorKey) -> Option<&Memo> {
    let address = caches(class)?.memos.cache().get(name.bits())?;
    // SAFETY: it comes from the class's cache of memos.
    Some(unsafe { Memo::at(address) })
}

/// Every class's memo for a name, current or not.
pub(super) fn all(pass: &Pass, name: SelectorKey) -> impl Iterator<Item = &Memo> {
    link_newest(pass);
    // SAFETY: a link is null or a memo, and none is freed while the pass is borrowed.
    let follow = |link: &AtomicPtr<()>| unsafe { link.load(Relaxed).cast::<Memo>().as_ref() };
    let first = selectors::notes(name).and_then(|notes| follow(&notes.first_memo));
    std::iter::successors(first, move |memo| follow(&memo.next))
}

/// The search that needs no gate.
pub(super) fn scan(class: Class, name: SelectorKey) -> Option<Method> {
    class.ancestry().find_map(|ancestor| scan_own(ancestor, name))
}

fn scan_own(class: Class, name: SelectorKey) -> Option<Method> {
    own_methods(class).find(|&method| name_key(method) == name)
}

pub(super) fn search(pass: &mut Pass, class: Class, name: SelectorKey) -> Option<Method> {
    class.ancestry().find_map(|ancestor| search_own(pass, ancestor, name))
}

pub(super) fn search_own(pass: &mut Pass, class: Class, name: SelectorKey) -> Option<Method> {
    let Some(caches) = caches(&class) else { return scan_own(class, name) };
    let index = caches.index.cache();
    // Relaxed, here and in `add_to_index`: it is used under the gate.
    if !caches.is_indexed.load(Relaxed) {
        let count = own_methods(class).count();
        if count <= MOST_TO_SCAN || !build_index(pass, class, index, count) {
            return scan_own(class, name);
        }
        // Release: keeps this after the index, for a signal handler that jumps out.
        caches.is_indexed.store(true, Release);
    }
    // SAFETY: the index holds the class's methods.
    index.get(name.bits()).and_then(|address| unsafe { Method::from_address(address) })
}

fn build_index(pass: &mut Pass, class: Class, index: Cache, count: usize) -> bool {
    index.flush_all(pass);
    index.reserve(pass, count)
        && own_methods(class).all(|method| {
            let key = name_key(method).bits();
            index.get(key).is_some() || index.fill(pass, key, method.address(), Room::Tight)
        })
}

/// Call for methods that have been put in front of the class's others.
pub(super) fn add_to_index(pass: &mut Pass, class: Class, mut new: impl Iterator<Item = Method>) {
    if let Some(Caches { index, is_indexed, .. }) = caches(&class)
        && is_indexed.load(Relaxed)
    {
        let add = |it| index.cache().fill(pass, name_key(it).bits(), it.address(), Room::Tight);
        is_indexed.store(new.all(add), Relaxed);
    }
}

/// Makes `method` the class's current memo. Absent if there is no memory for that.
pub(super) fn remember(
    pass: &mut Pass,
    class: Class,
    name: SelectorKey,
    method: Option<Method>,
) -> Option<()> {
    let cache = caches(&class)?.memos.cache();
    let word = method.map_or(NO_METHOD, Method::address);
    if let Some(address) = cache.get_even_if_flushed(pass, name.bits()) {
        // Release: pairs with `Memo::method`.
        // SAFETY: it comes from the class's cache of memos.
        unsafe { Memo::at(address) }.method.store(word, Release);
        return cache.fill(pass, name.bits(), address, Room::Tight).then_some(());
    }
    link_newest(pass);
    let head = &selectors::notes(name)?.first_memo;
    let block = pass.take(size_of::<Memo>())?;
    let memo = block.cast::<Memo>();
    let (next, link) = (head.load(Relaxed), std::ptr::from_ref(head).cast_mut());
    let contents = Memo { method: word.into(), class, next: next.into(), link: link.into() };
    // SAFETY: the block is ours and has room for a memo.
    unsafe { memo.write(contents) };
    NEWEST_NAME.store(name.bits(), Relaxed);
    // Release: keeps this after the stores above, for a signal handler that jumps out.
    NEWEST.store(memo.as_ptr(), Release);
    let is_cached = cache.fill(pass, name.bits(), memo.expose_provenance().get(), Room::Tight);
    link_newest(pass);
    if !is_cached {
        // SAFETY: nothing refers to it.
        unsafe { pass.give_back(block, size_of::<Memo>()) };
    }
    is_cached.then_some(())
}

pub(super) fn flush_all(pass: &Pass, class: Class) {
    send_cache(&class).flush_all(pass);
    caches(&class).inspect(|caches| caches.memos.cache().flush_all(pass));
}

/// Gives back the class's memos and tables.
///
/// # Safety
/// Nothing may use the class again.
pub(super) unsafe fn free_all(pass: &mut Pass, class: Class) {
    let Some(Caches { memos, index, conformances, .. }) = caches(&class) else { return };
    link_newest(pass);
    // SAFETY: the caller's promise. A memo's neighbours in its list are valid under the gate.
    unsafe {
        for address in memos.cache().values() {
            let memo = Memo::at(address);
            let (next, link) = (memo.next.load(Relaxed), memo.link.swap(null_mut(), Relaxed));
            (*link).store(next, Relaxed);
            next.cast::<Memo>().as_ref().inspect(|next| next.link.store(link, Relaxed));
            let block = NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address));
            pass.give_back(block, size_of::<Memo>());
        }
        for cache in [send_cache(&class), memos.cache(), index.cache(), conformances.cache()] {
            cache.free(pass);
        }
    }
}
