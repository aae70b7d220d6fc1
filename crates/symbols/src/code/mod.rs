//! Reading the few instructions around a call: what it calls, and what is stored straight after it.
//!
//! Only plain moves, calls and jumps are known. Anything else ends the reading, so a branch, an
//! atomic instruction or a new encoding can hide a store, but never makes one up.

mod aarch64;
#[cfg(test)]
mod tests;
mod x86_64;

/// A longer run of moves is not followed to its end.
const MOST_INSTRUCTIONS: usize = 24;
/// How far before a send its selector is sought, and how far a register that holds it.
const SEND_BYTES: u64 = 64;
const LOOP_BYTES: u64 = 1024;

/// By the numbers that instructions use. Absent where the value is not known.
pub type Registers = [Option<u64>; 32];

pub struct Cpu {
    pub result: usize,
    pub stack_pointer: usize,
    /// The registers that a call preserves, each with its number in DWARF.
    pub preserved: &'static [(usize, i32)],
    selector: usize,
    call_lengths: &'static [u64],
    alignment: usize,
    step: fn(&mut Machine) -> Option<Effect>,
}

pub use aarch64::AARCH64;
pub use x86_64::X86_64;

/// A plain store of a word, to somewhere other than the function's own frame.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Store {
    pub address: Option<u64>,
    pub value: Option<u64>,
}

/// Where a call or a jump goes.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Target {
    Known(u64),
    /// It depends on a register.
    Computed,
}

enum Effect {
    Move,
    Store(Store),
    Call(Target),
    Jump(Target),
}

/// A program's memory, on one kind of CPU.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub cpu: &'a Cpu,
    /// The byte at an address, if it can be read.
    pub byte: &'a dyn Fn(u64) -> Option<u8>,
}

impl<'a> Code<'a> {
    fn machine(self, next: u64, registers: Registers) -> Machine<'a> {
        Machine { code: self, next, registers, written: Vec::new() }
    }

    /// A little-endian number.
    pub fn read(self, address: u64, bytes: u64) -> Option<u64> {
        let with_byte = |number: u64, index| {
            Some(number << 8 | u64::from((self.byte)(address.checked_add(index)?)?))
        };
        (0..bytes).rev().try_fold(0, with_byte)
    }

    /// What the code at `address` is certain to store before it does anything but move data.
    pub fn stores_at(self, address: u64, registers: Registers) -> Vec<Store> {
        let (mut machine, mut stores) = (self.machine(address, registers), Vec::new());
        for _ in 0..MOST_INSTRUCTIONS {
            match machine.step() {
                Some(Effect::Move) => {}
                Some(Effect::Store(store)) => stores.push(store),
                _ => break,
            }
        }
        stores
    }

    /// Absent unless the instruction before `return_address` is a call to a fixed place.
    pub fn callee(self, return_address: u64) -> Option<u64> {
        self.cpu.call_lengths.iter().find_map(|length| {
            let mut machine = self.machine(return_address.checked_sub(*length)?, [None; _]);
            match machine.step()? {
                Effect::Call(Target::Known(callee)) if machine.next == return_address => {
                    Some(callee)
                }
                _ => None,
            }
        })
    }

    /// The selector of the send that returns there, if the instructions just before it give that.
    /// In a loop they take it from a register, which was set earlier in the `function`.
    pub fn selector(self, return_address: u64, function: u64) -> Option<u64> {
        // No address has these bits, so each value says which register it came from.
        let mark = |register: usize| (0x100 + register as u64) << 52;
        let mut marked = [None; _];
        self.cpu
            .preserved
            .iter()
            .for_each(|&(register, _)| marked[register] = Some(mark(register)));
        let starts = |bytes: u64| {
            (function.max(return_address.saturating_sub(bytes))..return_address)
                .rev()
                .filter(|start| start.is_multiple_of(self.cpu.alignment as u64))
        };
        // A reading that starts inside an instruction may take half of a register.
        let is_whole = |value: u64| marked.contains(&Some(value)) || self.read(value, 1).is_some();
        let (start, value) = starts(SEND_BYTES).find_map(|start| {
            let mut machine = self.machine(start, marked);
            let is_send =
                matches!(machine.run()?, Effect::Call(_)) && machine.next == return_address;
            Some((
                start,
                machine.registers[self.cpu.selector].filter(|&it| is_send && is_whole(it))?,
            ))
        })?;
        let Some(register) = marked.iter().position(|&it| it == Some(value)) else {
            return Some(value);
        };
        starts(LOOP_BYTES).filter(|&earlier| earlier < start).find_map(|earlier| {
            let mut machine = self.machine(earlier, [None; _]);
            // aarch64 takes two instructions for an address, and may put others between them.
            for _ in 0..self.cpu.alignment {
                if !matches!(machine.step(), Some(Effect::Move)) {
                    break;
                }
            }
            machine.registers[register].filter(|&address| self.read(address, 1).is_some())
        })
    }

    /// Where code that only moves data and jumps, as a linker's stub does, leads.
    pub fn through_stub(self, address: u64) -> Option<u64> {
        match self.machine(address, [None; _]).run()? {
            Effect::Jump(Target::Known(target)) => Some(target),
            _ => None,
        }
    }

    /// Each place in a range whose bytes read as a jump. On x86-64 some are parts of other instructions.
    pub fn jumps(self, range: std::ops::Range<u64>) -> impl Iterator<Item = (u64, Target)> {
        range.step_by(self.cpu.alignment).filter_map(move |address| {
            match self.machine(address, [None; _]).step()? {
                Effect::Jump(target) => Some((address, target)),
                _ => None,
            }
        })
    }
}

/// Carries out instructions on a copy of the registers, and changes no memory.
struct Machine<'a> {
    code: Code<'a>,
    next: u64,
    registers: Registers,
    written: Vec<(u64, Option<u64>)>,
}

impl Machine<'_> {
    fn step(&mut self) -> Option<Effect> {
        (self.code.cpu.step)(self)
    }

    /// Up to the first call or jump.
    fn run(&mut self) -> Option<Effect> {
        for _ in 0..MOST_INSTRUCTIONS {
            if let effect @ (Effect::Call(_) | Effect::Jump(_)) = self.step()? {
                return Some(effect);
            }
        }
        None
    }

    /// The next bytes of the instruction.
    fn fetch(&mut self, bytes: u64) -> Option<u64> {
        self.next += bytes;
        self.code.read(self.next - bytes, bytes)
    }

    fn load(&self, address: Option<u64>, bytes: u64) -> Option<u64> {
        match self.written.iter().rfind(|(place, _)| Some(*place) == address) {
            Some(&(_, value)) => value.filter(|_| bytes == 8),
            None => self.code.read(address?, bytes),
        }
    }

    fn set(&mut self, register: usize, value: Option<u64>) -> Option<Effect> {
        self.registers[register] = value;
        Some(Effect::Move)
    }

    fn store(&mut self, store: Store, is_in_frame: bool) -> Option<Effect> {
        self.written.extend(store.address.map(|address| (address, store.value)));
        Some(if is_in_frame { Effect::Move } else { Effect::Store(store) })
    }
}

fn sum(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    Some(a?.wrapping_add(b?))
}

fn sign_extended(value: u64, bits: u64) -> u64 {
    ((value << (64 - bits)) as i64 >> (64 - bits)) as u64
}

fn target(address: Option<u64>) -> Target {
    address.map_or(Target::Computed, Target::Known)
}
