//! Evidence for the usual causes of a leak, from what the recorder and the classes know.

use crate::check::record::event::Action;
use crate::check::record::records;
use crate::check::record::stack::{Moment, Stack};
use crate::check::record::symbols::methods::{Methods, Role};
use crate::check::record::symbols::{self, Frame};
use crate::class::method_list::Method;
use crate::class::methods;
use crate::class::selectors::{self, known};
use crate::language::blocks::trampolines;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The stacks from which exceptions were thrown, each with the depth of the frame that caught it.
/// One may push another out, which costs only advice. Relaxed: they are read once the threads have
/// been stopped.
static THROWS: [[AtomicU32; 2]; 256] = [const { [const { AtomicU32::new(0) }; 2] }; _];
static LATEST: AtomicU32 = AtomicU32::new(0);

pub fn note_throw() {
    let stack = Moment::now().stack.id();
    THROWS[stack as usize % THROWS.len()][0].store(stack, Relaxed);
    LATEST.store(stack, Relaxed);
}

pub fn note_catch() {
    let (throw, catch) = (LATEST.load(Relaxed), Moment::now().stack);
    if Stack::from_id(throw).outwards().any(|frame| frame.is_same_frame(catch)) {
        THROWS[throw as usize % THROWS.len()][1].store(catch.depth(), Relaxed);
    }
}

/// A throw that ended the call which was left with a reference.
pub fn throw_through(taker: Stack) -> Option<Stack> {
    let throws = THROWS.iter().filter(|[_, caught]| caught.load(Relaxed) < taker.depth());
    let mut throws = throws.map(|[throw, _]| Stack::from_id(throw.load(Relaxed)));
    throws.find(|throw| throw.outwards().any(|frame| frame.is_same_frame(taker)))
}

/// The function that took a reference with its tail call, unless that is how it hands one up.
pub fn tail_caller(object: usize, stack: Stack) -> Option<usize> {
    let ledger = records::at(object, |_, record| record.ledger())?;
    let line = ledger.lines().iter().find(|line| line.stack() == stack.asker())?;
    let function = symbols::tail_caller(stack)?;
    let creates = Methods::current().of(function).iter().any(|it| it.role == Role::Creates);
    (line.event.action() != Action::Return && !line.event.is_lasting_store() && !creates)
        .then_some(function)
}

/// Where the program's code begins that has been put in the place of a class's `dealloc`.
pub fn replacement_dealloc(object: usize) -> Option<Frame> {
    let class = records::at(object, |object, _| object.class())?;
    let is_dealloc = |it: &Method| selectors::have_same_name(it.selector(), known::DEALLOC);
    // Only the first that runs is certain to have run.
    let mut deallocs = class.ancestry().map(|class| methods::own(class).filter(is_dealloc));
    let (imp, hides_another) =
        deallocs.find_map(|mut own| Some((own.next()?.imp(), own.next().is_some())))?;
    let code =
        trampolines::block_of(imp).map_or(imp as usize, |block| block.layout().invoke.addr());
    let frame = symbols::describe(code).pop().filter(Frame::is_own_code)?;
    (hides_another || !frame.function.as_ref()?.ends_with(" dealloc]")).then_some(frame)
}
