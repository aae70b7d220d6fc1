//! Holding the other threads still, to read their registers and to copy the memory that goes with
//! them. A process cannot trace itself, so a copy of it does that.

use super::clone::{self, Child, Shared};
use super::cpu::{GENERAL, RED_ZONE, REGISTERS, STACK_POINTER};
use super::threads::Thread;
use crate::sys::kernel;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

/// A thread that waits for a disk, or for a child of `vfork`, does not stop until that is over.
const PATIENCE_SECONDS: u32 = 10;

const MAY_START: u32 = 1;
const HAVE_STOPPED: u32 = 2;
const MAY_GO_ON: u32 = 3;

/// The threads go on when it is dropped. Until then they may hold any lock, those of `malloc` too.
pub struct Stopped {
    tracer: Option<Child>,
    stage: Shared<AtomicU32>,
    registers: Shared<[usize; REGISTERS]>,
}

/// Fills in the registers of those that the kernel lets us trace, which are none under a debugger.
pub fn stop(threads: &mut [Thread]) -> Option<Stopped> {
    let is_wanted = |thread: &Thread| {
        thread.is_programs && thread.registers.is_none() && thread.pointer.is_some()
    };
    if !threads.iter().any(is_wanted) {
        return None;
    }
    // SAFETY: zero is valid for both, and `stage` says whose turn it is.
    let (mut stage, mut registers) =
        unsafe { (Shared::<AtomicU32>::new(1).ok()?, Shared::new(threads.len()).ok()?) };
    let turn = &stage.items()[0];
    let tracer = clone::spawn(PATIENCE_SECONDS, || {
        await_stage(turn, MAY_START, || false);
        let seized =
            threads.iter().zip(registers.items()).filter(|(it, _)| is_wanted(it) && seize(it.id));
        let hold = |(thread, registers): (&Thread, _)| Some((thread.id, read(thread, registers)?));
        let held: Vec<_> = Vec::from_iter(seized).into_iter().filter_map(hold).collect();
        enter_stage(turn, HAVE_STOPPED);
        await_stage(turn, MAY_GO_ON, || false);
        held.into_iter()
            .for_each(|(thread, signal)| _ = trace(libc::PTRACE_DETACH, thread, 0, signal));
    });
    let tracer = tracer.ok()?;
    // SAFETY: it takes no pointers. Without it, Yama lets only our ancestors trace us.
    unsafe { libc::prctl(libc::PR_SET_PTRACER, tracer.0 as libc::c_ulong) };
    enter_stage(turn, MAY_START);
    if await_stage(turn, HAVE_STOPPED, || tracer.has_ended()) {
        for (thread, registers) in threads.iter_mut().zip(registers.items()) {
            if let Some(stack_pointer) = registers[STACK_POINTER].checked_sub(RED_ZONE.max(1)) {
                (thread.stack_pointer, thread.registers) = (Some(stack_pointer), Some(*registers));
            }
        }
    }
    Some(Stopped { tracer: Some(tracer), stage, registers })
}

impl Stopped {
    /// The memory that it has mapped, which is none of the program's.
    pub fn own_memory(&self) -> [std::ops::Range<usize>; 2] {
        [self.stage.range(), self.registers.range()]
    }
}

impl Drop for Stopped {
    fn drop(&mut self) {
        enter_stage(&self.stage.items()[0], MAY_GO_ON);
        self.tracer.take().map(Child::wait);
    }
}

fn enter_stage(turn: &AtomicU32, stage: u32) {
    // Release: pairs with `await_stage`, and publishes the registers.
    turn.store(stage, Release);
}

fn await_stage(turn: &AtomicU32, stage: u32, is_hopeless: impl Fn() -> bool) -> bool {
    // Acquire: pairs with `enter_stage`.
    while turn.load(Acquire) < stage {
        if is_hopeless() {
            return false;
        }
        kernel::sleep(Duration::from_micros(100));
    }
    true
}

fn trace(request: libc::c_uint, thread: libc::pid_t, address: usize, data: usize) -> bool {
    // SAFETY: of the requests made here only `read`'s takes a pointer, which is valid.
    unsafe {
        libc::syscall(libc::SYS_ptrace, request as usize, thread as usize, address, data) == 0
    }
}

fn seize(thread: libc::pid_t) -> bool {
    trace(libc::PTRACE_SEIZE, thread, 0, 0) && trace(libc::PTRACE_INTERRUPT, thread, 0, 0)
}

/// Waits for the thread to stop. Returns the signal that it was about to take, or zero.
fn read(known: &Thread, registers: &mut [usize; REGISTERS]) -> Option<usize> {
    let (thread, mut status) = (known.id, 0);
    // SAFETY: `status` is writable.
    if unsafe { libc::waitpid(thread, &mut status, libc::__WALL) } != thread
        || !libc::WIFSTOPPED(status)
    {
        return None;
    }
    let fill = |words: &mut [usize], set: libc::c_int| {
        let mut place =
            libc::iovec { iov_base: words.as_mut_ptr().cast(), iov_len: size_of_val(words) };
        trace(libc::PTRACE_GETREGSET, thread, set as usize, (&raw mut place).expose_provenance());
    };
    let (general, vectors) = registers.split_at_mut(GENERAL);
    fill(general, libc::NT_PRSTATUS);
    let is_waiting = known.stack_pointer == general[STACK_POINTER].checked_sub(RED_ZONE);
    if !is_waiting {
        fill(vectors, libc::NT_PRFPREG);
    }
    let is_our_stop = status >> 16 == libc::PTRACE_EVENT_STOP;
    Some(if is_our_stop { 0 } else { libc::WSTOPSIG(status) as usize })
}
