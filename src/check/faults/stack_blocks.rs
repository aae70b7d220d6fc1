//! A block on the stack that is retained, where it had to be copied, and outlives its frame.
//!
//! Correct code retains such blocks all the time, and releases them before the frame ends. A call
//! of a block does not pass through the runtime, so the fault shows only at a late release, at a
//! crash, or at exit.

use crate::check::process::actions;
use crate::check::record::dangling::{self, Holder};
use crate::check::record::stack::{Anchor, Moment, Stack};
use crate::check::record::{plumbing, symbols};
use crate::check::report::{self, Finding, Kind, Occurrence};
use crate::language::blocks::classes;
use crate::memory::observer::Use;
use crate::object::Object;
use crate::object::block::Block;
use crate::sys::arch::stack_pointer;
use crate::sys::fork::Forkable;
use crate::sys::stripes::{Striped, striped};
use crate::sys::table::LazyMap;
use arcrt_findings::Level;

const SUMMARY: &str = "a block on the stack was retained, and outlived its frame";
const ADVICE: &str = "\
A retain leaves a block on the stack, where it ends with its function. Keep it with -copy or
Block_copy instead, and declare a property that holds a block as copy.";

#[derive(Clone, Copy)]
struct Retained {
    count: usize,
    first: Moment,
    frame: Anchor,
    code: usize,
}

/// By address.
pub struct Blocks(LazyMap<usize, Retained>);

impl Forkable for Blocks {}

pub static RETAINED: Striped<Blocks> = striped!(Blocks(LazyMap::new()));

/// For an object that is not counted. False if it is such a block and its frame has ended.
#[inline(always)]
pub fn permits(operation: Use, object: Object) -> bool {
    if object.class() != classes::stack() {
        return true;
    }
    match operation {
        // SAFETY: its class says that it is a block.
        Use::Retain => note_retain(unsafe { Block::from_object(object) }),
        Use::Release | Use::Autorelease | Use::Return => return note_release(object.address()),
        Use::WeakStore => {}
    }
    true
}

#[inline(never)]
fn note_retain(block: Block) {
    let (address, first) = (block.object().address(), plumbing::request_for(block.object()));
    let (frame, code) = (Anchor::above(address), block.layout().invoke.addr());
    let mut blocks = RETAINED.lock(address);
    match (blocks.0.to_mut().get_mut(&address), frame) {
        (Some(known), _) if known.code == code && frame.is_none_or(|it| it == known.frame) => {
            known.count += 1;
        }
        // An exception may have skipped the release of an earlier block in this place.
        (_, Some(frame)) => {
            _ = blocks.0.to_mut().insert(address, Retained { count: 1, first, frame, code })
        }
        // It is on another thread's stack, or on a coroutine's.
        (_, None) => _ = blocks.0.to_mut().remove(&address),
    }
    drop(blocks);
    actions::see_every_fault();
}

#[inline(never)]
fn note_release(address: usize) -> bool {
    let retained = {
        let blocks = &mut RETAINED.lock(address).0;
        let blocks = blocks.to_mut();
        let Some(retained) = blocks.get_mut(&address) else { return true };
        retained.count -= 1;
        let retained = *retained;
        if retained.count == 0 {
            blocks.remove(&address);
        }
        retained
    };
    let now = Moment::now();
    let is_late = retained.frame.is_gone();
    if is_late {
        let here = stack_pointer();
        report(address, retained, Some(now), Level::Error, || dangling::nearby(address, here));
    }
    !is_late
}

/// Takes those whose frames have ended off the list.
fn take_outlived() -> Vec<(usize, Retained)> {
    let mut outlived = Vec::new();
    for blocks in RETAINED.iter() {
        outlived
            .extend(blocks.lock().0.to_mut().extract_if(|_, retained| retained.frame.is_gone()));
    }
    outlived
}

/// For the end of the process. Nothing has gone wrong yet, so one that no object holds is let be.
pub fn report_kept_blocks() {
    for (address, retained) in take_outlived() {
        if let Some(holder) = dangling::anywhere(address) {
            report(address, retained, None, Level::Warning, || Some(holder));
        }
    }
}

fn report(
    address: usize,
    retained: Retained,
    release: Option<Moment>,
    level: Level,
    holder: impl FnOnce() -> Option<Holder>,
) {
    let stacks = [retained.first.stack, Stack::default(), Stack::default()];
    report::note(Occurrence { kind: Kind::StackBlock, stacks, detail: retained.code }, || {
        let (holder, code) = (holder(), symbols::describe(retained.code).pop());
        let mut traces = vec![report::trace("retain", "Retained", retained.first)];
        traces.extend(release.map(|moment| report::trace("use", "Released", moment)));
        let written = code.map(|code| format!("The block is {code}."));
        let held = holder.as_ref().map(|holder| format!("{} still points to it.", holder.name));
        Finding {
            level,
            class: Some("block".into()),
            variable: holder.map(|holder| holder.name),
            address: Some(address),
            notes: written.into_iter().chain(held).collect(),
            traces,
            ..Finding::new(Kind::StackBlock, SUMMARY, ADVICE)
        }
    });
}

/// For a crash. Returns whether one of the `registers` leads to such a block, which then explains it.
pub fn report_culprit(registers: &[usize]) -> bool {
    let outlived = |&address: &usize| {
        let retained = RETAINED.lock(address).0.get(&address).copied()?;
        retained.frame.is_gone().then_some((address, retained))
    };
    let Some((address, retained)) = registers.iter().find_map(outlived) else { return false };
    RETAINED.lock(address).0.to_mut().remove(&address);
    report(address, retained, None, Level::Error, || dangling::anywhere(address));
    true
}
