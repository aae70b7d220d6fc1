//! The moves, calls and jumps of x86-64.

use super::{Cpu, Effect, Machine, Store, Target, sign_extended, sum, target};

const RSP: usize = 4;
const RBP: usize = 5;

pub static X86_64: Cpu = Cpu {
    result: 0,
    stack_pointer: RSP,
    preserved: &[(3, 3), (RBP, 6), (12, 12), (13, 13), (14, 14), (15, 15)],
    selector: 6,
    call_lengths: &[5, 6],
    alignment: 1,
    step,
};

#[derive(Clone, Copy)]
enum Operand {
    Register(usize),
    Memory { address: Option<u64>, is_in_frame: bool },
}

fn step(machine: &mut Machine) -> Option<Effect> {
    const ENDBR64: u64 = 0xfa1e_0ff3;
    if machine.code.read(machine.next, 4) == Some(ENDBR64) {
        return machine.fetch(4).map(|_| Effect::Move);
    }
    let (rex, opcode) = match machine.fetch(1)? {
        rex @ 0x40..=0x4f => (rex, machine.fetch(1)?),
        opcode => (0, opcode),
    };
    match opcode {
        0x58..=0x5f => {
            let (top, register) = (machine.registers[RSP], opcode & 7 | (rex & 1) << 3);
            machine.registers[RSP] = sum(top, Some(8));
            machine.set(register as usize, machine.load(top, 8))
        }
        0xe8 if rex == 0 => Some(Effect::Call(relative(machine, 4)?)),
        0xe9 if rex == 0 => Some(Effect::Jump(relative(machine, 4)?)),
        0xeb if rex == 0 => Some(Effect::Jump(relative(machine, 1)?)),
        0x01 | 0x03 | 0x31 | 0x63 | 0x83 | 0x89 | 0x8b | 0x8d | 0xc7 | 0xff => {
            with_operands(machine, rex, opcode)
        }
        _ => None,
    }
}

fn relative(machine: &mut Machine, bytes: u64) -> Option<Target> {
    let distance = signed(machine, bytes)?;
    Some(Target::Known(machine.next.wrapping_add(distance)))
}

fn signed(machine: &mut Machine, bytes: u64) -> Option<u64> {
    machine.fetch(bytes).map(|value| if bytes == 0 { 0 } else { sign_extended(value, bytes * 8) })
}

fn with_operands(machine: &mut Machine, rex: u64, opcode: u64) -> Option<Effect> {
    use Operand::{Memory, Register};
    let immediate_bytes = match opcode {
        0x83 => 1,
        0xc7 => 4,
        _ => 0,
    };
    let (register, other) = operands(machine, rex, immediate_bytes)?;
    let immediate = Some(signed(machine, immediate_bytes)?);
    let value_of = |operand, bytes: u64| match operand {
        Register(number) => Some(machine.registers[number]? & u64::MAX >> (64 - 8 * bytes)),
        Memory { address, .. } => machine.load(address, bytes),
    };
    let bytes = if rex & 8 == 0 { 4 } else { 8 };
    let (own, others) = (value_of(Register(register), bytes), value_of(other, bytes));
    // For some opcodes the register's field chooses the operation.
    match (opcode, register, bytes, other) {
        (0x8b, ..) => machine.set(register, others),
        (0x63, _, 8, _) => {
            machine.set(register, value_of(other, 4).map(|it| sign_extended(it, 32)))
        }
        (0x8d, _, 8, Memory { address, .. }) => machine.set(register, address),
        (0x89, _, _, Register(to)) => machine.set(to, own),
        (0x31, _, _, Register(to)) if to == register => machine.set(to, Some(0)),
        (0x01, _, 8, Register(to)) => machine.set(to, sum(own, others)),
        (0x03, _, 8, _) => machine.set(register, sum(own, others)),
        (0x83, 0, 8, Register(to)) => machine.set(to, sum(others, immediate)),
        (0x89, _, 8, Memory { address, is_in_frame }) => {
            machine.store(Store { address, value: own }, is_in_frame)
        }
        (0xc7, 0, 8, Memory { address, is_in_frame }) => {
            machine.store(Store { address, value: immediate }, is_in_frame)
        }
        (0xff, 2, ..) => Some(Effect::Call(target(value_of(other, 8)))),
        (0xff, 4, ..) => Some(Effect::Jump(target(value_of(other, 8)))),
        _ => None,
    }
}

/// Reads the ModRM byte and what belongs to it.
fn operands(machine: &mut Machine, rex: u64, immediate_bytes: u64) -> Option<(usize, Operand)> {
    let number = |low: u64, rex_bit: u64| (low & 7 | (rex >> rex_bit & 1) << 3) as usize;
    let modrm = machine.fetch(1)?;
    let (mode, register) = (modrm >> 6, number(modrm >> 3, 2));
    if mode == 3 {
        return Some((register, Operand::Register(number(modrm, 0))));
    }
    let has_sib = modrm & 7 == 4;
    let (base, index, scale) = match has_sib {
        true => machine.fetch(1).map(|sib| (number(sib, 0), number(sib >> 3, 1), sib >> 6))?,
        false => (number(modrm, 0), RSP, 0),
    };
    let has_base = mode != 0 || base & 7 != RBP;
    let offset = signed(machine, if has_base { [0, 1, 4][mode as usize] } else { 4 })?;
    let start = match (has_base, has_sib) {
        (true, _) => machine.registers[base],
        (false, true) => Some(0),
        (false, false) => Some(machine.next + immediate_bytes),
    };
    // The stack pointer's number stands for no index.
    let scaled =
        if index == RSP { Some(0) } else { machine.registers[index].map(|it| it << scale) };
    let is_in_frame = has_base && (base == RSP || base == RBP && (offset as i64) < 0);
    Some((
        register,
        Operand::Memory { address: sum(sum(start, scaled), Some(offset)), is_in_frame },
    ))
}
