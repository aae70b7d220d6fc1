//! Which ivar still points to something that is gone.

use super::history::Record;
use super::introspect::{self, words};
use super::records;
use crate::check::process::images;
use crate::check::process::thread;
use crate::check::record::base;
use crate::class::deferred;
use crate::object::{Class, Object};
use crate::sys::sanitizer;
use arcrt_findings::is_own_code;

/// How much of the stack, of the heap on either side of the target, and of each object is read.
const STACK_BYTES: usize = 16 << 10;
const HEAP_BYTES: usize = 64 << 10;
const OBJECT_BYTES: usize = 4 << 10;
/// Of the objects that the stack leads to, directly or through one another.
const MOST_OBJECTS: usize = 1024;
const MOST_HOLDERS: usize = 8;

pub struct Holder {
    /// Such as `Window._delegate`.
    pub name: String,
    pub class: Class,
    /// Whether the program's own code declares the ivar.
    pub is_own: bool,
    /// Absent if nothing declares it.
    pub owns: Option<bool>,
    /// The ivar's object has had its last release.
    pub is_dying: bool,
}

struct Search {
    target: usize,
    found: Vec<(Object, Class, usize)>,
}

impl Search {
    fn new(target: usize) -> Self {
        Self { target, found: Vec::new() }
    }

    fn contents(
        &mut self,
        object: Object,
        record: &Record,
    ) -> impl Iterator<Item = (usize, usize)> + use<> {
        // SAFETY: the record has its size.
        unsafe { words(object, size_of::<usize>()..record.size().min(OBJECT_BYTES)) }
    }

    fn look_in(&mut self, object: Object, record: &Record) {
        let target = self.target;
        for (offset, _) in self.contents(object, record).filter(|&(_, word)| word == target) {
            let place = object.isa().load().class_if_set().map(|class| (object, class, offset));
            let is_wanted =
                |place: &_| self.found.len() < MOST_HOLDERS && !self.found.contains(place);
            self.found.extend(place.filter(is_wanted));
        }
    }

    /// An owner says most about the fault, and an ivar that is not declared either way says least.
    fn best(self) -> Option<Holder> {
        let describe = |(object, class, offset)| {
            let class = introspect::vouch_for(class)?.visible();
            let (declarer, ivar) = introspect::ivar_at(class, offset)?;
            let name = format!("{class}.{}", introspect::field_name(class, offset));
            let owns = introspect::declared_to_own(declarer, ivar);
            let library = images::containing(deferred::compiled_address(declarer))
                .and_then(|image| image.library);
            let is_own = library.is_none_or(|path| is_own_code(&path.to_string_lossy()));
            Some(Holder { name, class, is_own, owns, is_dying: base::is_deallocating(object) })
        };
        self.found.into_iter().filter_map(describe).rev().max_by_key(|holder| holder.owns)
    }
}

/// Looks only where the holder is likely to be, so it costs the same in any heap: in the objects
/// that this thread's stack leads to from `stack_pointer` up, and in the target's neighbours.
pub fn nearby(target: usize, stack_pointer: usize) -> Option<Holder> {
    let (mut search, stack) = (Search::new(target), thread::current().stack());
    let end = if stack.contains(&stack_pointer) { stack.end } else { stack_pointer };
    let slots = (stack_pointer..end.min(stack_pointer + STACK_BYTES)).step_by(size_of::<usize>());
    // SAFETY: this part of the thread's stack is in use.
    let read = |slot| unsafe { sanitizer::peek(slot) };
    let mut queue: std::collections::VecDeque<_> = slots.map(read).collect();
    let mut seen = std::collections::BTreeSet::new();
    while let Some(word) = queue.pop_front().filter(|_| seen.len() < MOST_OBJECTS) {
        records::at(word, |object, record| {
            if seen.insert(word) {
                search.look_in(object, record);
                queue.extend(search.contents(object, record).map(|(_, word)| word));
            }
        });
    }
    if search.found.is_empty() {
        records::for_each_near(target, HEAP_BYTES, |object, record| search.look_in(object, record));
    }
    search.best()
}

/// Looks through the whole heap.
pub fn anywhere(target: usize) -> Option<Holder> {
    let mut search = Search::new(target);
    records::for_each(|object, record| search.look_in(object, record));
    search.best()
}
