//! The selector table. A name has one index, and any number of entries with different types.
//!
//! An entry is registered by its image's loader, or on first sight if its code runs before that.

pub mod known;

use super::recent::Recent;
use crate::object::{Name, Sel, SelectorKey, SelectorLayout, abi};
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::report::fatal;
use crate::sys::table::{Anchored, WordHasher};
use hashbrown::HashTable;
use smallvec::SmallVec;
use std::ffi::{CStr, c_char};
use std::hash::Hasher;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Release};

/// The names, by index. It grows under [`SELECTORS`] and is read without a lock.
static NAMES: boxcar::Vec<(&'static CStr, Notes)> = boxcar::Vec::new();

/// What higher layers keep about a name, where they can read it without a lock. Null at first.
#[derive(Default)]
pub struct Notes {
    /// See `class::memos`.
    pub first_memo: AtomicPtr<()>,
    /// See `dispatch::tracing`.
    pub tracing_hook: AtomicPtr<()>,
}

/// Absent for a known selector while no selector has been registered.
#[inline]
pub fn notes(name: SelectorKey) -> Option<&'static Notes> {
    NAMES.get(name.index()).map(|(_, notes)| notes)
}

pub static SELECTORS: Lock<Selectors> = Lock::new(Selectors { names: None, entries: Vec::new() });

pub struct Selectors {
    names: Option<HashTable<Named, Anchored>>,
    entries: Vec<Entry>,
}

impl Forkable for Selectors {}

#[derive(Clone, Copy)]
struct Named {
    index: u32,
    newest: Link,
}

/// A position in `Selectors::entries`. One that is out of range ends a chain.
type Link = u32;

/// The first selector that was seen with some name and exactly these types.
struct Entry {
    selector: Sel,
    older: Link,
}

fn hash(name: &CStr) -> u64 {
    let mut hasher = WordHasher::default();
    hasher.write(name.to_bytes());
    hasher.finish()
}

fn chain(entries: &[Entry], newest: Link) -> impl Iterator<Item = Sel> {
    let first = entries.get(newest as usize);
    std::iter::successors(first, |entry| entries.get(entry.older as usize))
        .map(|entry| entry.selector)
}

impl Selectors {
    /// The table, with room for `more` names.
    #[inline]
    fn open(&mut self, more: usize) -> (&mut HashTable<Named, Anchored>, &mut Vec<Entry>) {
        let rehash = |name: &Named| hash(NAMES[name.index as usize].0);
        let names = self.names.get_or_insert_with(|| {
            let mut names = HashTable::new_in(Anchored::default());
            for (&name, layout) in known::NAMES.iter().zip(&known::ENTRIES) {
                let index = NAMES.push((name, Notes::default())) as u32;
                self.entries.push(Entry { selector: Sel::new(layout), older: Link::MAX });
                names.insert_unique(hash(name), Named { index, newest: index }, rehash);
            }
            names
        });
        names.reserve(more, rehash);
        self.entries.reserve(more);
        (names, &mut self.entries)
    }

    /// The first selector with this name and exactly these types. If there is none, `make` is
    /// given the key for one. `keep` makes a new name permanent.
    fn intern<'a>(
        &mut self,
        name: &'a CStr,
        types: Option<&CStr>,
        keep: impl FnOnce(&'a CStr) -> &'static CStr,
        make: impl FnOnce(SelectorKey) -> Sel,
    ) -> Sel {
        let (names, entries) = self.open(1);
        let is_it = |held: &Named| NAMES[held.index as usize].0 == name;
        let rehash = |held: &Named| hash(NAMES[held.index as usize].0);
        let add = || Named {
            index: NAMES.push((keep(name), Notes::default())) as u32,
            newest: Link::MAX,
        };
        let held = names.entry(hash(name), is_it, rehash).or_insert_with(add).into_mut();
        if let Some(found) = chain(entries, held.newest).find(|old| old.types() == types) {
            return found;
        }
        if entries.len() >= SelectorKey::MAX_INDEX as usize {
            fatal!("cannot register selector {name:?}: there are {} already", entries.len());
        }
        // GCC's runtime goes by the name alone.
        let types = types.filter(|_| !abi::is_gcc());
        let variant = types.map_or(0, |types| variant_for(types, chain(entries, held.newest)));
        let selector = make(SelectorKey::new(held.index).with_variant(variant));
        entries.push(Entry { selector, older: held.newest });
        held.newest = entries.len() as Link - 1;
        selector
    }

    fn register_entry(&mut self, selector: Sel) -> SelectorKey {
        if let Some(key) = selector.key_if_registered() {
            return key;
        }
        // SAFETY: until now the word was the address of the name, in an image that gets pinned.
        let name = unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(selector.word())) };
        // Release: pairs with `Sel::word`.
        let set = |key: SelectorKey| selector.layout().key.store(key.bits(), Release);
        let adopt = |key| {
            set(key);
            selector
        };
        let key = key(self.intern(name, selector.types(), |name| name, adopt));
        set(key);
        key
    }
}

/// The variant of the signature that `types` agree with, or else the next free one.
fn variant_for(types: &CStr, namesakes: impl Iterator<Item = Sel>) -> usize {
    let mut next = 0;
    for other in namesakes {
        let Some(other_types) = other.types() else { continue };
        if types_agree(types, other_types) {
            return key(other).variant();
        }
        next = next.max(key(other).variant() + 1);
    }
    next
}

/// Registers the entries of an image's selector section.
pub fn register_all(section: &'static [SelectorLayout]) {
    let mut table = SELECTORS.lock();
    table.open(section.len());
    for selector in section.iter().map(Sel::new).filter(|selector| selector.word() != 0) {
        table.register_entry(selector);
    }
}

/// Registers entries that lie anywhere in a pinned image.
pub fn register_each(entries: impl Iterator<Item = Sel>) {
    let mut table = SELECTORS.lock();
    for selector in entries {
        table.register_entry(selector);
    }
}

/// The name that an entry holds until it is registered.
pub fn compiled_name(selector: Sel) -> Option<Name<'static>> {
    let word = selector.word();
    // SAFETY: a word that is no key is null, or a constant string of a pinned image.
    let name = unsafe { Name::from_ptr(std::ptr::with_exposed_provenance(word)) };
    name.filter(|_| !SelectorKey::is_one(word))
}

/// The selector for a name and types, which are copied if they are new.
pub fn register(name: &CStr, types: Option<&CStr>) -> Sel {
    let keep = |text: &CStr| -> &'static CStr { Box::leak(text.into()) };
    SELECTORS.lock().intern(name, types, keep, |key| {
        let types: *const c_char = types.map_or(std::ptr::null(), |types| keep(types).as_ptr());
        Sel::new(Box::leak(Box::new(SelectorLayout { key: AtomicUsize::new(key.bits()), types })))
    })
}

/// [`register`] with no types.
#[inline(always)]
pub fn register_untyped(text: Name) -> Sel {
    static RECENT: Recent<SelectorLayout> = Recent::new();
    #[inline(never)]
    fn afresh(text: Name) -> Sel {
        let selector = register(text.measured(), None);
        RECENT.note(text.as_ptr().addr(), selector.layout());
        selector
    }
    // SAFETY: a hint is a selector, and none is ever freed.
    let hint = RECENT.hint(text.as_ptr().addr()).map(|layout| Sel::new(unsafe { layout.as_ref() }));
    hint.filter(|&hint| text == name(hint).into()).unwrap_or_else(|| afresh(text))
}

#[inline(always)]
pub fn key(selector: Sel) -> SelectorKey {
    #[cold]
    #[inline(never)]
    fn register_on_sight(selector: Sel) -> SelectorKey {
        SELECTORS.lock().register_entry(selector)
    }
    selector.key_if_registered().unwrap_or_else(|| register_on_sight(selector))
}

#[inline]
pub fn name(selector: Sel) -> &'static CStr {
    let index = key(selector).index();
    known::NAMES.get(index).copied().unwrap_or_else(|| NAMES[index].0)
}

#[inline(always)]
pub fn have_same_name(a: Sel, b: Sel) -> bool {
    key(a).name_only() == key(b).name_only()
}

/// Whether the names are the same, and the types agree if both selectors have them. On GCC's ABI
/// only the names count.
#[inline(always)]
pub fn are_equal(a: Sel, b: Sel) -> bool {
    #[cold]
    #[inline(never)]
    fn compare_fully(a: Sel, b: Sel) -> bool {
        let types = a.types().zip(b.types()).filter(|_| !abi::is_gcc());
        have_same_name(a, b) && types.is_none_or(|(a, b)| types_agree(a, b))
    }
    match (a.key_if_registered(), b.key_if_registered()) {
        (Some(a), Some(b)) if a.name_only() != b.name_only() => false,
        (Some(a), Some(b)) if a == b && a.variant() != SelectorKey::LAST_VARIANT => true,
        _ => compare_fully(a, b),
    }
}

/// Whether the table holds this very entry, which is not read.
pub fn is_in_table(selector: Sel) -> bool {
    SELECTORS.lock().open(0).1.iter().any(|entry| entry.selector.address() == selector.address())
}

/// One selector for each spelling of types that has been seen with `name`, oldest first.
pub fn namesakes(name: &CStr) -> SmallVec<[Sel; 8]> {
    let mut table = SELECTORS.lock();
    let (names, entries) = table.open(0);
    let held = names.find(hash(name), |held| NAMES[held.index as usize].0 == name);
    let mut all: SmallVec<_> = chain(entries, held.map_or(Link::MAX, |held| held.newest)).collect();
    all.reverse();
    all
}

/// One selector for each signature that has been seen with `name`, oldest first.
pub fn signatures(name: &CStr) -> SmallVec<[Sel; 8]> {
    let mut distinct = SmallVec::new();
    for selector in namesakes(name).into_iter().filter(|selector| selector.is_typed()) {
        if !distinct.iter().any(|&seen| are_equal(seen, selector)) {
            distinct.push(selector);
        }
    }
    distinct
}

/// Compares signatures as libobjc2 does: without qualifiers and frame offsets, with `char *` in
/// either spelling, and only as far as the shorter one goes.
fn types_agree(a: &CStr, b: &CStr) -> bool {
    fn essence(types: &CStr) -> impl Iterator<Item = u8> {
        let matters = |byte: &u8| !byte.is_ascii_digit() && !b"rnNoORVA!".contains(byte);
        let mut bytes = types.to_bytes().iter().copied().filter(matters).peekable();
        std::iter::from_fn(move || match bytes.next()? {
            b'^' if bytes.next_if(|byte| b"cC".contains(byte)).is_some() => Some(b'*'),
            byte => Some(byte),
        })
    }
    essence(a).zip(essence(b)).all(|(a, b)| a == b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_selectors_are_the_registered_ones() {
        assert!(std::ptr::eq(register(c"retain", None).layout(), known::RETAIN.layout()));
        assert_eq!(name(known::DOES_NOT_RECOGNIZE), c"doesNotRecognizeSelector:");
    }

    #[test]
    fn signatures_stay_apart_beyond_the_last_variant() {
        let types = [c"c@:", c"s@:", c"i@:", c"q@:", c"f@:", c"d@:", c"v@:", c"#@:", c"@@:"];
        let all = types.map(|types| register(c"manyTyped", Some(types)));
        for (i, &a) in all.iter().enumerate() {
            assert!(are_equal(a, register(c"manyTyped", None)));
            assert!(all.iter().enumerate().all(|(j, &b)| are_equal(a, b) == (i == j)));
        }
        assert!(are_equal(all[6], register(c"manyTyped", Some(c"Vv16@0:8"))));
        assert_eq!(signatures(c"manyTyped").len(), types.len());
    }

    #[test]
    fn both_spellings_of_a_string_agree() {
        assert!(types_agree(c"v24@0:8r*16", c"v@:^c"));
        assert!(!types_agree(c"v@:*", c"v@:^i"));
    }
}
