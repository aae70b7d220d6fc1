//! Misuse of plain memory: a bad `free`, and an access to a block that is freed or past its end.

use super::quarantine;
use crate::check::process::blocks::{self, Block};
use crate::check::process::{fill, guard, images, space, thread};
use crate::check::record::origin::Origin;
use crate::check::record::stack::{Moment, Stack};
use crate::check::record::{dangling, introspect, records, symbols};
use crate::check::report::{self, Finding, Kind, Occurrence};
use crate::memory::variable::Variable;
use crate::memory::weak;
use crate::object::Class;
use crate::sys::arch::stack_pointer;
use arcrt_findings::Trace;

/// A block, and what is known of its life.
#[derive(Clone, Copy)]
pub struct Subject {
    pub block: Block,
    allocated: Moment,
    freed: Option<Moment>,
    /// Present for an object, with where in the block that begins.
    object: Option<(Option<Class>, usize)>,
}

impl Subject {
    pub fn of(block: Block) -> Self {
        let object = records::of_block(block, |record| {
            let object = records::object_in(block, record);
            let class = if block.is_freed() {
                record.class_at_death
            } else {
                object.isa().load().class_if_set()
            };
            (class, object.address(), record.death().filter(|_| block.is_freed()))
        });
        let freed = match object {
            Some((.., death)) => death.map(|event| event.moment()),
            None if block.is_freed() => quarantine::moment_of(block.start()),
            None => None,
        };
        let object = object.map(|(class, start, _)| (class, start));
        Self { block, allocated: Origin::of(block).moment(), freed, object }
    }

    fn class(&self) -> Option<Class> {
        self.object?.0.and_then(introspect::vouch_for)
    }

    /// It holds no size, so that it is the same each time.
    pub fn noun(&self) -> String {
        match (self.object, self.block.is_freed()) {
            (Some(_), true) => format!("{} that is already dead", introspect::noun(self.class())),
            (Some(_), false) => introspect::noun(self.class()),
            (None, true) => "a block that is already freed".into(),
            (None, false) => "a block from malloc".into(),
        }
    }

    /// Such as `8 bytes past the end of a block from malloc (32 bytes)`.
    pub fn place_of(&self, address: usize) -> String {
        let (range, noun) = (self.block.range(), self.noun());
        let place = match (self.class(), self.object) {
            _ if address < range.start => format!("{} bytes before", range.start - address),
            _ if address >= range.end => format!("{} bytes past the end of", address - range.end),
            (Some(class), Some((_, start))) if address >= start => {
                format!("{} in", introspect::field_name(class, address - start))
            }
            _ => format!("{} bytes into", address - range.start),
        };
        format!("{place} {noun} ({} bytes)", range.len())
    }

    pub fn stacks(&self, now: Moment) -> [Stack; 3] {
        [now.stack, self.allocated.stack, self.freed.unwrap_or_default().stack]
    }

    pub fn traces(&self) -> impl Iterator<Item = Trace> {
        let freed = self.freed.map(|moment| report::trace("free", "Freed", moment));
        let allocated = report::trace("allocation", "Allocated", self.allocated);
        freed.into_iter().chain([allocated]).filter(|trace| !trace.frames.is_empty())
    }

    /// `now` is absent if the deed is found only later.
    fn report(&self, kind: Kind, now: Option<(&str, Moment)>, describe: impl FnOnce() -> Finding) {
        let stacks = self.stacks(now.map(|(_, moment)| moment).unwrap_or_default());
        report::note(Occurrence { kind, stacks, detail: 0 }, || {
            let mut finding = describe();
            let now = now.map(|(title, moment)| report::trace("use", title, moment));
            finding.traces = now.into_iter().chain(self.traces()).collect();
            finding.class = self.class().map(introspect::class_name);
            finding.address = finding.address.or(Some(self.block.start()));
            finding
        });
    }
}

/// Names an ivar that still points to the block.
fn add_holder(finding: &mut Finding, block: Block, stack_pointer: usize) {
    if let Some(holder) = dangling::nearby(block.start(), stack_pointer) {
        finding.notes.push(format!("{} still points to it.", holder.name));
        finding.variable = Some(holder.name);
    }
}

#[cold]
pub fn report_double_free(block: Block, now: Moment) {
    const ADVICE: &str = "\
Two places each took the block for their own. Give one of them a copy, or set the pointer to
NULL after the first free.";
    let here = stack_pointer();
    Subject::of(block).report(Kind::DoubleFree, Some(("This free", now)), || {
        let mut finding =
            Finding::new(Kind::DoubleFree, "free of a block that is already freed", ADVICE);
        add_holder(&mut finding, block, here);
        finding
    });
}

/// For an address at which no block begins. Returns false if nothing proves it bad: the allocator may
/// have given it out by a function of its own, such as `mallocx`.
#[cold]
pub fn report_invalid_free(address: usize, now: Moment) -> bool {
    const SUMMARY: &str = "free of an address that malloc never returned";
    const ADVICE: &str =
        "Pass free only the very pointer that malloc, or one of its kin, has returned.";
    let finding = |place: String| Finding {
        address: Some(address),
        notes: vec![format!("The address is {place}.")],
        ..Finding::new(Kind::InvalidFree, SUMMARY, ADVICE)
    };
    if let Some(subject) = blocks::containing(address).map(Subject::of) {
        subject.report(Kind::InvalidFree, Some(("This free", now)), || {
            finding(subject.place_of(address))
        });
        return true;
    }
    let is_static = images::containing(address).is_some();
    let place = match address {
        _ if is_static => "in static data",
        _ if thread::current().stack().contains(&address) => "on the stack",
        fill::NEW_WORD => "from memory that was never initialised",
        fill::FREED_WORD => "from memory that is already freed",
        _ if !address.is_multiple_of(8) => "not aligned",
        _ if space::word(address).is_none() => {
            "not mapped; it may be that of a large block that is already freed"
        }
        _ => return false,
    };
    let stacks = [now.stack, Stack::default(), Stack::default()];
    report::note(Occurrence { kind: Kind::InvalidFree, stacks, detail: 0 }, || Finding {
        variable: if is_static { symbols::variable(address) } else { None },
        traces: vec![report::trace("use", "This free", now)],
        ..finding(place.into())
    });
    true
}

pub const RUN_WITH_GUARD: &str = "To stop at the very line that does it, run with --guard.";

/// A write that shows only in the block's contents.
#[cold]
pub fn report_late_write(block: Block, address: usize, freed: Moment) {
    let subject = Subject { freed: Some(freed), ..Subject::of(block) };
    subject.report(Kind::WriteAfterFree, None, || Finding {
        notes: vec![format!("The write was {}.", subject.place_of(address))],
        address: Some(address),
        ..Finding::new(
            Kind::WriteAfterFree,
            "a block was written to after it was freed",
            RUN_WITH_GUARD,
        )
    });
}

/// An access to a guarded block has faulted. `access` is `read`, `write` or `access`.
pub fn report_fault(block: Block, address: usize, access: &str, now: Moment, stack_pointer: usize) {
    const FREED_ADVICE: &str = "\
The pointer has outlived the memory. Keep the memory, or the object that owns it, for as long as
the pointer is in use, or copy the bytes.";
    let subject = Subject::of(block);
    let (kind, summary, advice) = match block.is_freed() {
        true => (Kind::UseAfterFree, format!("{access} of {}", subject.noun()), FREED_ADVICE),
        false => (Kind::Overrun, format!("{access} past the end of {}", subject.noun()), ""),
    };
    subject.report(kind, Some((&format!("This {access}"), now)), || {
        let mut finding = Finding {
            notes: vec![format!("The address is {}.", subject.place_of(address))],
            address: Some(address),
            ..Finding::new(kind, summary, advice)
        };
        if block.is_freed() {
            add_holder(&mut finding, block, stack_pointer);
        }
        finding
    });
}

/// For a guarded block that is being freed. The few bytes that align its end cannot fault.
pub fn check_slack(block: Block) {
    // SAFETY: they are on the block's own pages.
    if let Some(address) = unsafe { fill::written_since_new(guard::slack_of(block.range())) } {
        let subject = Subject::of(block);
        subject.report(Kind::Overrun, Some(("Found at this free", Moment::now())), || Finding {
            notes: vec![format!("The write was {}.", subject.place_of(address))],
            address: Some(address),
            ..Finding::new(Kind::Overrun, format!("write past the end of {}", subject.noun()), "")
        });
    }
}

/// For a block that is being freed. The runtime would go on to clear such a variable.
#[inline(always)]
pub fn check_weak_variables(block: Block) {
    blocks::take_weak(block.range(), |address| check_weak_variable(block, address));
}

#[inline(never)]
fn check_weak_variable(block: Block, address: usize) {
    const SUMMARY: &str = "memory was freed while a weak variable in it was still set";
    const ADVICE: &str = "\
The runtime knows a weak variable by its address, and writes there when the object dies. Set it
to nil before the free. To move one, assign it: memcpy and realloc do not tell the runtime.";
    // SAFETY: it is an aligned word of the block, which is not freed yet.
    let Some(variable) = std::num::NonZeroUsize::new(address).map(|it| unsafe { Variable::at(it) })
    else {
        return;
    };
    let Some(object) = weak::forget(variable) else { return };
    let class = records::at(object, |object, _| object.isa().load().class_if_set()).flatten();
    let subject = Subject::of(block);
    subject.report(Kind::WeakVariableFreed, Some(("This free", Moment::now())), || {
        let noun = introspect::noun(class.and_then(introspect::vouch_for));
        Finding {
            notes: vec![format!(
                "The variable is {}, and points to {noun}.",
                subject.place_of(address)
            )],
            address: Some(address),
            ..Finding::new(Kind::WeakVariableFreed, SUMMARY, ADVICE)
        }
    });
}

/// The runtime was handed the pattern of new memory for an object. `place` is where that was read.
#[cold]
pub fn report_uninitialised(place: Option<usize>, now: Moment) {
    const SUMMARY: &str = "a variable that was never initialised was used as an object";
    const ADVICE: &str = "\
Memory from malloc or realloc is not zeroed, and a strong store releases the old value. Use
calloc, or zero the memory first.";
    let finding = || Finding::new(Kind::Uninitialised, SUMMARY, ADVICE);
    match place.and_then(|address| Some((address, Subject::of(blocks::containing(address)?)))) {
        Some((address, subject)) => {
            subject.report(Kind::Uninitialised, Some(("This use", now)), || Finding {
                notes: vec![format!("The variable is {}.", subject.place_of(address))],
                address: Some(address),
                ..finding()
            })
        }
        None => {
            let stacks = [now.stack, Stack::default(), Stack::default()];
            report::note(Occurrence { kind: Kind::Uninitialised, stacks, detail: 0 }, || Finding {
                traces: vec![report::trace("use", "This use", now)],
                ..finding()
            });
        }
    }
}
