//! Uses of dead objects. A dead object keeps its memory for a while, with the isa of a class that
//! has no methods, so whatever reaches it comes here.

mod advice;
mod causes;
pub mod clues;
mod finding;
mod loops;
mod misuse;

pub use loops::USES;
pub use misuse::Misuse;

use crate::check::process::blocks as table;
use crate::check::process::thread::Inside;
use crate::check::process::{fill, guard, images};
use crate::check::record::dead::{self, is_dead};
use crate::check::record::event::{Action, Event};
use crate::check::record::history::Record;
use crate::check::record::records;
use crate::check::record::stack::Moment;
use crate::check::report;
use crate::class::selectors;
use crate::dispatch::lookup::Message;
use crate::language::blocks::classes;
use crate::object::block::{Block, BlockLayout};
use crate::object::isa::Isa;
use crate::object::{Class, ClassLayout, Object};
use loops::Uses;
use std::ops::Range;

/// What is known of a dead object.
pub struct Grave {
    pub object: Object,
    pub record: Record,
}

/// An object whose block is being freed.
pub struct Death {
    pub object: Object,
    /// It is no more than an address if the program has written over the isa.
    pub class: Option<Class>,
    had_last_release: bool,
    is_pooled: bool,
}

impl Death {
    #[inline(always)]
    pub fn of(object: Object, class: Option<Class>, record: &mut Record) -> Self {
        record.class_at_death = class;
        let isa = object.isa().load();
        // A raw isa does not say whether the count ran out.
        let had_last_release = match isa.is_packed() {
            true => isa.is_deallocating(),
            false => record.history().next_back().is_some_and(Event::lowers_count),
        };
        Self { object, class, had_last_release, is_pooled: record.pooled > 0 }
    }

    /// Leaves the object in a state in which every use of it shows.
    #[inline(always)]
    pub fn bury(self, block: table::Block) {
        let object = self.object;
        if !self.had_last_release {
            let event = Event::new(Action::Dispose, Moment::now());
            records::with_dead(object, |record| record.add(event));
        }
        if self.is_pooled {
            report_first(object, Misuse::DiedInPool, Moment::now());
        }
        let class = match is_block(self.class) {
            // SAFETY: its class says that it is one.
            true => trap_calls(unsafe { Block::from_object(object) }),
            false => &dead::OBJECT,
        };
        object.isa().store(Isa::raw(Class::from_static(class)));
        // SAFETY: the program has given it up.
        unsafe { fill::as_freed(contents(block, object, self.class)) };
    }
}

#[inline(always)]
fn is_block(class: Option<Class>) -> bool {
    class == Some(classes::heap())
}

/// All of a dead object but what the runtime reads when it is used.
#[inline(always)]
fn contents(block: table::Block, object: Object, class: Option<Class>) -> Range<usize> {
    let header = if is_block(class) { size_of::<BlockLayout>() } else { size_of::<Isa>() };
    let end = block.range().end;
    end.min(object.address() + header)..end
}

/// The object in a block of the quarantine, its contents, and whether a pool holds it.
#[inline(always)]
fn dead_in(block: table::Block) -> Option<(Object, Range<usize>, bool)> {
    records::of_block(block, |record| {
        let object = records::object_in(block, record);
        (object, contents(block, object, record.class_at_death), record.pooled > 0)
    })
}

/// Looks for a write to a dead object, and returns whether a pool still holds it.
#[inline(always)]
pub fn check_dead(block: table::Block) -> bool {
    let Some((object, contents, is_pooled)) = dead_in(block) else { return false };
    let has_isa = object.isa().load().class_if_set().is_some() && is_dead(object);
    let written = match has_isa {
        // SAFETY: the allocator has not had it back.
        true => unsafe { fill::written_since_freed(contents) },
        false => Some(object.address()),
    };
    if let Some(address) = written {
        report_first(object, Misuse::Written(address - object.address()), Moment::default());
    }
    is_pooled
}

/// For a fault in a guarded block. If that was only the first step of a use that the runtime will
/// see and report, this lets the use go on, and returns true.
pub fn wake_for(block: table::Block, address: usize, instruction: usize) -> bool {
    let is_runtimes = images::is_in_runtime_library(instruction);
    let is_header = || {
        dead_in(block)
            .is_some_and(|(_, contents, _)| (block.start()..contents.start).contains(&address))
    };
    let is_object = matches!(block.note(), table::Note::Record(_));
    let is_inside = guard::pages_of(block.range()).contains(&address);
    // SAFETY: it is one of the guard's.
    block.is_freed()
        && is_object
        && is_inside
        && (is_runtimes || is_header())
        && unsafe { guard::reopen(block.range()) }
}

/// For any other fault in a guarded block. False unless that is a dead object's.
pub fn report_access(
    block: table::Block,
    address: usize,
    access: &'static str,
    now: Moment,
) -> bool {
    let Some((object, ..)) = dead_in(block).filter(|_| block.is_freed()) else { return false };
    report_first(object, Misuse::Accessed(access, address.saturating_sub(object.address())), now);
    true
}

/// A block is called without the runtime, through a pointer in its header.
fn trap_calls(block: Block) -> &'static ClassLayout {
    const RETURNS_STRUCTURE: u32 = 1 << 29;
    extern "C-unwind" fn called(block: Object) -> usize {
        report_use(block, Misuse::Call);
        0
    }
    extern "C-unwind" fn called_for_structure(structure: usize, block: Object) -> usize {
        called(block);
        structure
    }
    let is_second = cfg!(target_arch = "x86_64") && block.layout().flags & RETURNS_STRUCTURE != 0;
    let trap = if is_second { called_for_structure as *const _ } else { called as *const _ };
    // SAFETY: the block is dead, so its memory is ours.
    unsafe { (*block.object().memory().cast::<BlockLayout>().as_ptr()).invoke = trap };
    &dead::BLOCK
}

/// Whether the receiver is dead, in which case the message is reported and must go to nil.
pub fn swallows(Message { receiver, selector }: Message) -> bool {
    let Some(object) = receiver.object().filter(|&object| is_dead(object)) else { return false };
    // Code without ARC counts by sending messages.
    let misuse = match selectors::name(selector).to_bytes() {
        b"retain" => Misuse::Retain,
        b"release" => Misuse::Release,
        b"autorelease" => Misuse::Autorelease,
        _ => Misuse::Message(selector),
    };
    report_use(object, misuse);
    true
}

pub fn leave_pool(object: Object) {
    records::with_dead(object, |record| record.pooled = record.pooled.saturating_sub(1));
}

/// Stands for one life at the object's address.
fn identity(object: Object) -> (usize, Option<u64>) {
    (object.address(), records::with_dead(object, |record| record.serial()))
}

/// Only the first use of each dead object is reported. The rest are counted with it.
#[cold]
#[inline(never)]
pub fn report_use(object: Object, misuse: Misuse) {
    let (_inside, identity) = (Inside::enter(), identity(object));
    let again = USES.lock().0.get_mut(&identity).map(Uses::add_one);
    match again.filter(|uses| report::repeat(uses.finding, 1)) {
        Some(uses) => uses.stop_if_endless(object),
        None => report_first(object, misuse, Moment::now()),
    }
}

#[cold]
#[inline(never)]
fn report_first(object: Object, misuse: Misuse, now: Moment) {
    // It is absent if the object has left the quarantine.
    let grave = records::with_dead(object, |record| Grave { object, record: record.clone() });
    let (finding, identity) =
        (finding::note(object, grave.as_ref(), misuse, now), identity(object));
    USES.lock().0.insert(identity, Uses::first(finding));
}
