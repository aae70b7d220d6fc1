//! Putting back the function that a tail call has taken off the stack.
//!
//! A function that ends in `[object release]` jumps to it, so the stack shows only its caller. The
//! caller's call instruction says which function that was, and that function's jumps say which line.

use super::code::with_code;
use super::methods::Methods;
use super::{Calls, describe, is_runtime};
use crate::check::process::images;
use crate::check::record::stack::{Stack, function_start};
use crate::object::{Sel, SelectorKey};
use arcrt_findings::{Frame, TailCall, is_own_code};
use arcrt_symbols::code::{Code, Target};
use std::ptr::with_exposed_provenance;

/// A longer function is not searched for its jumps.
const LONGEST_FUNCTION: usize = 16 << 10;

/// Sending one of these is the event itself, whoever implements it.
const EVENTS: [&str; 8] =
    ["alloc", "allocWithZone:", "new", "copy", "mutableCopy", "retain", "release", "autorelease"];

enum Callee {
    /// The stack is right as it is, as far as can be told.
    Shown,
    Gone(usize),
    Unknown,
}

/// Like `frames`, for the stack of an allocation, a retain or a release. The program's innermost
/// call may have gone to a function that is no longer on it.
pub fn frames_of_event(stack: Stack) -> Vec<Frame> {
    let mut frames = super::frames(stack);
    let Some(call) = stack.asker().own() else { return frames };
    let inner = || stack.outwards().take_while(|&it| it != call);
    let places = &Calls::read(stack).0;
    let position: usize = places.iter().take(inner().count()).map(|place| place.frames.len()).sum();
    // The compiler gives no line to a call that several branches share.
    if frames.get(position).is_none_or(|it| it.file.is_some() && it.line.unwrap_or(0) == 0) {
        return frames;
    }
    with_code(|code| match callee(code, call, inner().last()) {
        Callee::Shown => {}
        Callee::Unknown => frames[position].tail_call = Some(TailCall::InCallee),
        Callee::Gone(function) => _ = frames.splice(position..position, ending_of(code, function)),
    });
    frames
}

/// The function that `frames_of_event` puts back, if it does.
pub fn tail_caller(stack: Stack) -> Option<usize> {
    let call = stack.asker().own()?;
    let inner = stack.outwards().take_while(|&it| it != call).last();
    match with_code(|code| callee(code, call, inner)) {
        Callee::Gone(function) => Some(function),
        Callee::Shown | Callee::Unknown => None,
    }
}

/// The selector that the innermost frame is sending, if its instructions show one.
pub fn selector_sent(call: Stack) -> Option<SelectorKey> {
    with_code(|code| selector(code, call))
}

fn selector(code: Code, call: Stack) -> Option<SelectorKey> {
    let address = code.selector(call.return_address() as u64, call.function() as u64)?;
    code.read(address + 8, 8).and(code.read(address, 8)).filter(|_| address.is_multiple_of(8))?;
    // SAFETY: both words can be read and are aligned, and only the first is looked at.
    Sel::new(unsafe { &*with_exposed_provenance(address as usize) }).key_if_registered()
}

/// `inner` is the frame that `call` seems to have led to.
fn callee(code: Code, call: Stack, inner: Option<Stack>) -> Callee {
    let is_shown = |function| inner.is_some_and(|inner| inner.function() == function);
    let target = code.callee(call.return_address() as u64);
    let Some(function) = target.and_then(|target| function_at(code, target)) else {
        // A ledger's stack has lost its inner frames, which `known_asker` tells from having none.
        let is_direct = inner.is_none() && call.known_asker() == Some(call);
        let is_to_super = Methods::current().at(call).is_some_and(|method| {
            let name = method.selector.to_string_lossy();
            name == "dealloc" || EVENTS.contains(&&*name)
        });
        return if is_direct && !is_to_super { Callee::Unknown } else { Callee::Shown };
    };
    if is_own(function) {
        return if is_shown(function) { Callee::Shown } else { Callee::Gone(function) };
    }
    let Some(selector) = selector(code, call).filter(|_| is_runtime(function)) else {
        return Callee::Shown;
    };
    let methods = Methods::current();
    let functions = methods.functions_named(selector);
    let is_event = |&function: &usize| {
        methods.of(function).iter().any(|it| EVENTS.contains(&&*it.selector.to_string_lossy()))
    };
    match *functions {
        _ if functions.iter().any(|it| is_shown(*it) || is_event(it)) => Callee::Shown,
        [only] if is_own(only) => Callee::Gone(only),
        _ if functions.iter().any(|&it| is_own(it)) => Callee::Unknown,
        _ => Callee::Shown,
    }
}

/// The function that a call or a jump to `target` arrives at, through the linker's stubs.
fn function_at(code: Code, target: u64) -> Option<usize> {
    let start = |address: u64| {
        function_start((address as usize).checked_add(1)?).filter(|&it| it as u64 == address)
    };
    // A short function can look like a stub, but a stub has no line and is no method.
    let is_source = |function: &usize| {
        !Methods::current().of(*function).is_empty()
            || describe(*function).iter().any(|frame| frame.line.is_some())
    };
    match code.through_stub(target) {
        Some(next) => start(target).filter(is_source).or_else(|| start(next)),
        None => start(target),
    }
}

fn is_own(function: usize) -> bool {
    let image = images::containing(function);
    image.is_some_and(|it| it.library.is_none_or(|path| is_own_code(&path.to_string_lossy())))
        && !is_runtime(function)
}

/// The frames of the jump that ends `function`, or of its start if it can end in several ways.
fn ending_of(code: Code, function: usize) -> Vec<Frame> {
    const STEP: usize = 16;
    let is_inside = |address: usize| function_start(address + 1) == Some(function);
    let length = (0..LONGEST_FUNCTION).step_by(STEP).find(|length| !is_inside(function + length));
    let range = function as u64..(function + length.unwrap_or(0)) as u64;
    let mut endings = Vec::new();
    for (address, target) in code.jumps(range).filter(|&(address, _)| is_inside(address as usize)) {
        match target {
            Target::Known(target) if function_at(code, target).is_none_or(|it| it == function) => {}
            _ => endings.push(describe(address as usize)),
        }
    }
    endings.dedup_by(|a, b| a.iter().map(Frame::to_string).eq(b.iter().map(Frame::to_string)));
    let (mut frames, kind) = match <[_; 1]>::try_from(endings) {
        Ok([only]) if only.iter().all(|frame| frame.line != Some(0)) => (only, TailCall::Here),
        _ => (Vec::from_iter(describe(function).pop()), TailCall::InFunction),
    };
    frames.iter_mut().for_each(|frame| frame.tail_call = Some(kind));
    frames
}
