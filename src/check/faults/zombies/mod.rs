//! Uses of dead objects. A dead object keeps its memory for a while, with the isa of a class that
//! has no methods, so whatever reaches it comes here.

mod advice;
mod causes;
pub mod clues;
mod disguised;
mod finding;
mod loops;
mod misuse;
mod quarantine;
mod spares;

pub use misuse::Misuse;
pub use quarantine::QUARANTINE;

use crate::check::record::dead::{self, is_dead};
use crate::check::record::event::{Action, Event};
use crate::check::record::history::Record;
use crate::check::record::stack::Moment;
use crate::check::report;
use crate::class::{lookup, selectors};
use crate::dispatch::lookup::Message;
use crate::object::block::{Block, BlockLayout};
use crate::object::isa::Isa;
use crate::object::{Class, ClassLayout, Object};
use loops::Uses;
use quarantine::Grave;
use std::ptr::NonNull;

pub fn prepare() {
    spares::prepare();
    dead::prepare();
}

/// Takes over the memory of an object whose teardown is complete.
#[inline(always)]
pub fn bury(object: Object, mut record: Record, quarantine_bytes: usize) {
    let isa = object.isa().load();
    // A raw isa does not say whether the count ran out.
    let had_last_release = match isa.is_packed() {
        true => isa.is_deallocating(),
        false => record.history().next_back().is_some_and(Event::lowers_count),
    };
    if !had_last_release {
        record.add(Event::new(Action::Dispose, Moment::now()));
    }
    // SAFETY: the runtime is about to free it.
    let spare_size = unsafe { spares::Size::of(object) };
    let version = lookup::current_version();
    let grave = Grave { object: object.into(), class: isa.class(), version, spare_size, record };
    if grave.record.pooled > 0 {
        report_first(object, Some(&grave), Misuse::DiedInPool, Moment::now());
    }
    let class = match Block::on_heap(object) {
        Some(block) => trap_calls(block),
        None => &dead::OBJECT,
    };
    object.isa().store(Isa::raw(Class::from_static(class)));
    QUARANTINE.lock().admit(grave, quarantine_bytes);
}

/// Memory for an instance of `size` bytes, unless it is left to `malloc`.
#[inline(always)]
pub fn spare_memory(size: usize, quarantine_bytes: usize) -> Option<NonNull<u8>> {
    spares::Size::for_request(size)
        .and_then(|size| QUARANTINE.lock().take_spare(size, quarantine_bytes))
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
    if let Some(grave) = QUARANTINE.lock().find(object.address()) {
        grave.record.pooled = grave.record.pooled.saturating_sub(1);
    }
}

/// Only the first use of each dead object is reported. The rest are counted with it.
#[cold]
#[inline(never)]
pub fn report_use(object: Object, misuse: Misuse) {
    let again = QUARANTINE.lock().uses.get_mut(&object.address()).map(Uses::add_one);
    if let Some(uses) = again.filter(|uses| report::repeat(uses.finding, 1)) {
        return uses.stop_if_endless(object);
    }
    let now = Moment::now();
    let grave = QUARANTINE.lock().find(object.address()).cloned();
    report_first(object, grave.as_ref(), misuse, now);
}

/// The grave is absent if the object has left the quarantine.
#[cold]
#[inline(never)]
fn report_first(object: Object, grave: Option<&Grave>, misuse: Misuse, now: Moment) {
    let finding = finding::note(object, grave, misuse, now);
    QUARANTINE.lock().uses.insert(object.address(), Uses::first(finding));
}
