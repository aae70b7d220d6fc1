//! Uses of dead objects. A dead object keeps its memory for a while, with the isa of a class that
//! has no methods, so whatever reaches it comes here.

use super::findings::{self, Finding, Kind, Occurrence};
use super::introspect::{self, KnownClasses};
use super::quarantine::QUARANTINE;
use super::records::{Action, Event, Record};
use super::stack::Stack;
use super::symbols;
use super::thread::Moment;
use crate::class::{hierarchy, selectors};
use crate::dispatch::{initialize, lookup::Message};
use crate::object::block::{Block, BlockLayout};
use crate::object::isa::Isa;
use crate::object::{Class, ClassFlags, ClassLayout, Object, Sel};

const USE_ADVICE: &str = "\
Either one of the releases above gave up a reference that its caller did not own, or the
code that uses the object kept a pointer to it without retaining it. Remove that release
(or __bridge_transfer), or make the pointer strong or weak.";
const POOL_ADVICE: &str = "\
The pool will release it once more. An autorelease gives up a reference just as a release
does: remove one of the two, or retain the object first.";

const fn class_of_the_dead(metaclass: &'static ClassLayout, flags: ClassFlags) -> ClassLayout {
    ClassLayout::for_class(c"_ArcrtZombie", metaclass, None, size_of::<Isa>(), flags)
}

static METACLASSES: [ClassLayout; 2] = [const { ClassLayout::for_metaclass(c"_ArcrtZombie") }; _];
static DEAD_OBJECT: ClassLayout =
    class_of_the_dead(&METACLASSES[0], ClassFlags::PERMANENT_INSTANCES);
/// It keeps the flag by which `Block_copy` and `Block_release` know to count it.
static DEAD_BLOCK: ClassLayout = class_of_the_dead(&METACLASSES[1], ClassFlags::HEAP_BLOCK);

pub fn prepare() {
    for class in [&DEAD_OBJECT, &DEAD_BLOCK].map(Class::from_static) {
        hierarchy::link(class);
        initialize::ensure(class);
    }
}

#[inline(always)]
pub fn is_dead(object: Object) -> bool {
    let class = object.class();
    class == Class::from_static(&DEAD_OBJECT) || class == Class::from_static(&DEAD_BLOCK)
}

/// Takes over the memory of an object whose teardown is complete.
#[inline(always)]
pub fn bury(mut record: Record, quarantine_bytes: usize) {
    let object = record.object;
    record.class = object.class();
    if record.history().next_back().is_none_or(|last| last.count != 0) {
        let disposal = Event { moment: Moment::now_in_full(), count: 0, action: Action::Dispose };
        record.add_after(record.events, disposal);
    }
    if record.pooled > 0 {
        report_death_in_pool(&record);
    }
    let class = match Block::on_heap(object) {
        Some(block) => trap_calls(block),
        None => &DEAD_OBJECT,
    };
    object.isa().store(Isa::raw(Class::from_static(class)));
    QUARANTINE.lock().admit(record, quarantine_bytes);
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
    &DEAD_BLOCK
}

#[derive(Clone, Copy)]
pub enum Misuse {
    Retain,
    Release,
    Autorelease,
    WeakStore,
    Dispose,
    Call,
    Message(Sel),
}

impl Misuse {
    /// Its kind, and its words in a sentence.
    fn names(self) -> (Kind, &'static str) {
        match self {
            Self::Retain => (Kind::Retain, "retain of"),
            Self::Release => (Kind::Release, "release of"),
            Self::Autorelease => (Kind::Autorelease, "autorelease of"),
            Self::WeakStore => (Kind::WeakStore, "weak store of"),
            Self::Dispose => (Kind::Dispose, "disposal of"),
            Self::Call => (Kind::Call, "call of"),
            Self::Message(_) => (Kind::Message, "sent to"),
        }
    }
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

/// The release that a pool is about to make was reported when the object died.
pub fn leave_pool(object: Object) {
    if let Some(record) = QUARANTINE.lock().find(object.address()) {
        record.expects_release = record.pooled > 0;
        record.pooled = record.pooled.saturating_sub(1);
    }
}

#[cold]
#[inline(never)]
pub fn report_use(object: Object, misuse: Misuse) {
    let found = QUARANTINE.lock().find(object.address()).map(|record| {
        let was_foretold =
            matches!(misuse, Misuse::Release) && std::mem::take(&mut record.expects_release);
        (*record, was_foretold)
    });
    let (record, None | Some(false)) = found.unzip() else { return };
    let (now, (kind, verb)) = (Moment::now_in_full(), misuse.names());
    let stack_of = |moment: Option<Moment>| moment.map_or(Stack::default(), |moment| moment.stack);
    let birth = stack_of(record.as_ref().map(|record| record.allocation));
    let death =
        stack_of(record.as_ref().and_then(|record| Some(record.history().next_back()?.moment)));
    let detail = record.as_ref().map_or(0, |record| record.class.address());
    findings::note(Occurrence { kind, stacks: [now.stack, birth, death], detail }, || {
        let selector = match misuse {
            Misuse::Message(selector) => {
                Some(selectors::name(selector).to_string_lossy().into_owned())
            }
            _ => None,
        };
        let message = selector.as_ref().map(|name| format!("message -{name} ")).unwrap_or_default();
        let summary = |noun| format!("{message}{verb} {noun} that is already dead");
        let mut finding = describe(record.as_ref(), kind, summary, USE_ADVICE);
        finding.traces.insert(0, findings::trace("use", "This use", now));
        Finding { selector, address: Some(object.address()), ..finding }
    });
}

#[cold]
#[inline(never)]
fn report_death_in_pool(record: &Record) {
    const KIND: Kind = Kind::DiedInPool;
    let death = record.history().next_back().map_or(Stack::default(), |event| event.moment.stack);
    let stacks = [death, record.allocation.stack, Stack::default()];
    findings::note(Occurrence { kind: KIND, stacks, detail: record.class.address() }, || {
        let summary = |noun| format!("{noun} died while an autorelease pool still holds it");
        let mut finding = describe(Some(record), KIND, summary, POOL_ADVICE);
        let autorelease = record.history().rfind(|event| event.action == Action::Autorelease);
        if let Some(event) = autorelease {
            finding.traces.insert(1, findings::trace("autorelease", "Autoreleased", event.moment));
        }
        finding
    });
}

/// The record is absent if the object has just left the quarantine.
fn describe(
    record: Option<&Record>,
    kind: Kind,
    summary: impl FnOnce(String) -> String,
    advice: &'static str,
) -> Finding {
    let class = record.and_then(|record| KnownClasses::now().vouch_for(record.class));
    let mut finding = Finding::new(kind, summary(introspect::noun(class)), advice);
    finding.class = class.map(introspect::class_name);
    let Some(record) = record else { return finding };
    finding.address = Some(record.object.address());
    finding.traces.extend(record.history().next_back().map(|death| {
        let title = match death.action {
            Action::Drain => "Last released by a pool",
            Action::Dispose => "Freed",
            _ => "Last released",
        };
        findings::trace("last_release", title, death.moment)
    }));
    finding.traces.push(findings::trace("allocation", "Allocated", record.allocation));
    let entry = |event: Event| findings::Event {
        action: event.action.name().into(),
        thread: event.moment.thread.into(),
        count: event.count,
        frames: symbols::frames(event.moment.stack),
    };
    finding.history = record.history().map(entry).collect();
    finding
}
