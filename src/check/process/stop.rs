//! Holding the other threads still, to read their registers and to copy the memory that goes with
//! them. A process cannot trace itself, so a copy of it does that.

use super::clone::{self, Child, Shared};
use super::cpu::{self, GENERAL, RED_ZONE, REGISTERS, STACK_POINTER};
use super::threads::{self, Thread};
use crate::sys::kernel;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

/// A thread that waits for a disk, or for a child of `vfork`, does not stop until that is over.
const PATIENCE: Duration = Duration::from_secs(10);

const MAY_START: u32 = 1;
const HAVE_STOPPED: u32 = 2;
const MAY_GO_ON: u32 = 3;

/// The threads go on when it is dropped. Until then they may hold any lock, those of `malloc` too.
pub struct Stopped {
    tracer: Option<Child>,
    stage: Shared<AtomicU32>,
    _registers: Shared<[usize; REGISTERS]>,
}

/// Fills in the registers of those that the kernel lets us trace, which are none under a debugger.
pub fn stop(threads: &mut [Thread]) -> Option<Stopped> {
    let is_wanted = |thread: &Thread| thread.is_programs && thread.registers.is_none();
    if !threads.iter().any(is_wanted) {
        return None;
    }
    // SAFETY: zero is valid for both, and `stage` says whose turn it is.
    let (mut stage, mut registers) =
        unsafe { (Shared::<AtomicU32>::new(1).ok()?, Shared::new(threads.len()).ok()?) };
    let turn = &stage.items()[0];
    let process = std::process::id() as libc::pid_t;
    let tracer = clone::spawn(PATIENCE, || {
        await_stage(turn, MAY_START, || false);
        let mut seized = Vec::new();
        for (thread, registers) in threads.iter().zip(registers.items()) {
            let call = threads::waiting(process, thread.id);
            if is_wanted(thread) && seize(thread.id) {
                seized.push((thread.id, call, registers));
            }
        }
        let hold = |(id, call, registers)| Some((id, read(id, call, registers)?));
        let held: Vec<_> = seized.into_iter().filter_map(hold).collect();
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
    Some(Stopped { tracer: Some(tracer), stage, _registers: registers })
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
    // SAFETY: of the requests made here only `read`'s take a pointer, which is valid.
    unsafe {
        libc::syscall(libc::SYS_ptrace, request as usize, thread as usize, address, data) == 0
    }
}

fn seize(thread: libc::pid_t) -> bool {
    trace(libc::PTRACE_SEIZE, thread, 0, 0) && trace(libc::PTRACE_INTERRUPT, thread, 0, 0)
}

/// Waits for the thread to stop. Returns the signal that it was about to take, or zero.
fn read(
    thread: libc::pid_t,
    call: Option<threads::Waiting>,
    registers: &mut [usize; REGISTERS],
) -> Option<usize> {
    let mut status = 0;
    // SAFETY: `status` is writable.
    if unsafe { libc::waitpid(thread, &mut status, libc::__WALL) } != thread
        || !libc::WIFSTOPPED(status)
    {
        return None;
    }
    let transfer = |request, words: &mut [usize], set: libc::c_int| {
        let mut place =
            libc::iovec { iov_base: words.as_mut_ptr().cast(), iov_len: size_of_val(words) };
        trace(request, thread, set as usize, (&raw mut place).expose_provenance());
    };
    let (general, vectors) = registers.split_at_mut(GENERAL);
    transfer(libc::PTRACE_GETREGSET, general, libc::NT_PRSTATUS);
    let call = call.filter(|call| call.stack_pointer == general[STACK_POINTER]);
    if call.is_none() {
        transfer(libc::PTRACE_GETREGSET, vectors, libc::NT_PRFPREG);
    }
    let is_our_stop = status >> 16 == libc::PTRACE_EVENT_STOP;
    if is_our_stop && cpu::restart_interrupted_call(general, call.map(|it| it.first_argument)) {
        transfer(libc::PTRACE_SETREGSET, general, libc::NT_PRSTATUS);
    }
    Some(if is_our_stop { 0 } else { libc::WSTOPSIG(status) as usize })
}
