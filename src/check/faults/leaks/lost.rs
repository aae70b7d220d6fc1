//! Lost objects and lost memory as findings. Advice is given only where the evidence picks a cause.

use super::causes;
use super::finding::{self, tallies, trace};
use super::links::Namer;
use crate::check::process::blocks;
use crate::check::record::event::Action;
use crate::check::record::stack::Stack;
use crate::check::record::symbols::methods::{Methods, Role};
use crate::check::record::symbols::{self, Frame};
use crate::check::record::{introspect, left_behind, records};
use crate::check::report::{Finding, Kind};
use arcrt_heap_graph::NodeKind;
use arcrt_heap_graph::StackId;
use arcrt_heap_graph::leaks::{Call, Calls, Lost, Module, Program, is_in_family};

const RELEASE_ADVICE: &str = "\
Balance that reference with a release or an autorelease, in dealloc if an ivar held it.
After __bridge_retained or CFBridgingRetain, hand it back with __bridge_transfer. If the
object is meant to live for ever, keep it in a global variable.";
const GETTER_ADVICE: &str = "\
That getter retains what it returns, and its name promises its callers no reference, so none
releases it. Return the object as it is, or autorelease it too. Its dealloc is in order.";
const RAISED_ADVICE: &str = "\
Raising an exception does not release it. Make it with +exceptionWithName:reason:userInfo:, or
autorelease it before it is raised.";
const EXCEPTION_ADVICE: &str = "\
An exception skips the release. Without ARC, autorelease the object at once or release it in
@finally. With ARC, compile the file with -fobjc-arc-exceptions.";
const ARC_EXCEPTION_ADVICE: &str = "\
ARC does not release a function's variables when an exception passes through it, unless the
file is compiled with -fobjc-arc-exceptions.";
const INIT_ADVICE: &str = "\
An init method of its own class made it. If that returns it in place of its receiver, keep the
result and release that: x = [[C alloc] init], self = [super init]. If not, release it in dealloc.";
const FREE_ADVICE: &str = "\
Free it when it is no longer needed, on every way out, and before its pointer is overwritten.";
const DEALLOC_ADVICE: &str = "Free it in dealloc. ARC does not do that for plain memory.";

pub fn finding(names: &Namer, lost: &Lost) -> Finding {
    let node = names.graph.node(lost.node);
    let mut finding = match node.kind {
        NodeKind::Memory => memory(names, lost),
        _ => object(names, lost),
    };
    finding.traces.push(trace("allocation", "Allocated", node.stack));
    let culprit = lost.culprit.as_ref().and_then(|call| finding::site_of_call(lost.stack, call));
    finding.site = culprit.or_else(|| Frame::site(&finding.traces[0].frames).cloned());
    let stack = Stack::from_id(lost.stack.0);
    let is_last_call = lost.culprit.as_ref().map(|it| it.address as usize)
        == stack.own().map(Stack::return_address);
    if is_last_call && causes::tail_caller(node.address as usize, stack).is_some() {
        let frames = symbols::frames_of_event(stack);
        finding.site = Frame::site(&frames).cloned();
        if let Some(trace) =
            finding.traces.iter_mut().find(|it| it.frames == finding::frames(lost.stack))
        {
            trace.frames = frames;
        }
    }
    // Wherever the objects come from, one unbalanced line is one bug.
    finding.group = finding.site.as_ref().map(|site| format!("{} {site}", names.class(lost.node)));
    if let Some(step) = &lost.pointer {
        let pointer = names.link(step).name;
        finding.notes.push(format!("{pointer} points to it, but is not seen to own it."));
    }
    let objects = lost.holds.iter().filter(|held| names.graph.node(held.example).kind.is_counted());
    if let held @ 1.. = objects.map(|held| held.count).sum::<u64>() {
        let holders =
            if lost.times == 1 { "It keeps".into() } else { format!("These {} keep", lost.times) };
        finding.notes.push(format!("{holders} {held} more object{} alive.", plural(held)));
    }
    let (address, bytes) = (Some(node.address as usize), Some(lost.total_bytes()));
    let finding = Finding { address, bytes, holds: tallies(names, &lost.holds), ..finding };
    finding::with_verdict(finding, lost.verdict)
}

fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}

fn memory(names: &Namer, lost: &Lost) -> Finding {
    let summary = "plain memory was never freed, and nothing points to it";
    let is_own = lost.taker.as_ref().is_some_and(Call::is_users);
    let mut finding =
        Finding::new(Kind::LostMemory, summary, if is_own { FREE_ADVICE } else { "" });
    finding.class = Some(names.class(lost.node));
    finding.notes.push(format!(
        "{} bytes in {} block{}.",
        lost.bytes,
        lost.times,
        plural(lost.times)
    ));
    let Some((class, ivar)) = dead_holder(names.graph.node(lost.node).address as usize) else {
        return finding;
    };
    let holder = names.code.class(&class);
    if !holder.is_own {
        finding.notes.push(format!("{class}.{ivar} pointed to it when that object died."));
        return finding;
    }
    finding.summary =
        format!("plain memory was never freed: -[{class} dealloc] did not free {ivar}");
    (finding.cause, finding.variable) = (Some("dealloc".into()), Some(format!("{class}.{ivar}")));
    // Other code's memory may only have been lent to the object.
    let is_holders =
        |call: &Call| call.classes().iter().any(|it| names.code.class(it).is_kind_of(&class));
    let mut calls = Calls::new(names.code, lost.stack);
    if calls.find(|call| call.selector().is_some()).is_some_and(is_holders) {
        finding.advice = DEALLOC_ADVICE.into();
    }
    finding
}

/// The ivar that pointed to the block when its object died, and the class that declares it.
fn dead_holder(block: usize) -> Option<(String, String)> {
    let holder = left_behind::of(blocks::at(block)?)?;
    let class = introspect::vouch_for(holder.class)?.visible();
    let (declarer, _) = introspect::ivar_at(class, holder.offset)?;
    Some((declarer.to_string(), introspect::field_name(class, holder.offset)))
}

fn object(names: &Namer, lost: &Lost) -> Finding {
    let owners = if lost.has_owners { "only leaked objects own" } else { "nothing owns" };
    let summary = format!("{} was never released, and {owners} it", names.noun(lost.node));
    let mut finding = Finding::new(Kind::Lost, summary, "");
    let is_allocation = lost.stack == names.graph.node(lost.node).stack;
    if !is_allocation {
        finding.traces.push(trace("retain", "Retained and never released", lost.stack));
    }
    if lost.unmatched.len() > 1 {
        finding.ledger = finding::ledger(names, lost.node, &lost.unmatched);
    }
    let class = names.class(lost.node);
    let calls = Calls::new(names.code, lost.stack);
    let mut inner =
        calls.take_while(|it| Some(it.address) != lost.taker.as_ref().map(|it| it.address));
    let is_init = |call: &&Call| call.selector().is_some_and(|it| is_in_family(it, "init"));
    let replacer =
        inner.find(is_init).filter(|call| is_allocation && call.module == Module::Program);
    let (cause, advice) = if is_kept_by_getter(names, lost) {
        ("getter", GETTER_ADVICE)
    } else if replacer.is_some() {
        ("made_in_init", INIT_ADVICE)
    } else if is_allocation && names.code.class(&class).is_kind_of("NSException") {
        ("raised_exception", RAISED_ADVICE)
    } else if let Some(throw) = taker_frame(lost).and_then(causes::throw_through) {
        finding.traces.push(trace(
            "throw",
            "An exception passed through, from",
            StackId(throw.id()),
        ));
        let is_arc = symbols::is_arc(taker_frame(lost).as_slice());
        ("exception", if is_arc { ARC_EXCEPTION_ADVICE } else { EXCEPTION_ADVICE })
    } else {
        (if is_allocation { "missing_release" } else { "extra_retain" }, RELEASE_ADVICE)
    };
    // The user cannot mend a library's code, and the evidence does not say how to get round it.
    if lost.taker.as_ref().is_some_and(|taker| taker.is_own) {
        finding.advice = advice.into();
    }
    Finding { class: Some(class), cause: Some(cause.into()), ..finding }
}

fn taker_frame(lost: &Lost) -> Option<Stack> {
    let taker = lost.taker.as_ref()?.address as usize;
    Stack::from_id(lost.stack.0).outwards().find(|frame| frame.return_address() == taker)
}

/// Whether a getter made the retain, and its class's `dealloc` has released the object once.
fn is_kept_by_getter(names: &Namer, lost: &Lost) -> bool {
    let (methods, node) = (Methods::current(), names.graph.node(lost.node));
    let stack = Stack::from_id(lost.stack.0);
    let function = causes::tail_caller(node.address as usize, stack).unwrap_or(stack.function());
    let getter = methods.of(function).first().copied();
    let Some(getter) = getter.filter(|it| it.role == Role::Gets && lost.stack != node.stack) else {
        return false;
    };
    let ledger = records::at(node.address as usize, |_, record| record.ledger());
    ledger.iter().flat_map(|ledger| ledger.lines()).any(|line| {
        let releaser = methods.at(line.stack()).filter(|_| line.event.action() == Action::Release);
        releaser.is_some_and(|it| it.role == Role::Destroys && methods.are_related(it, getter))
    })
}
