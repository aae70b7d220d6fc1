//! The moves, calls and jumps of aarch64.

use super::{Cpu, Effect, Machine, Store, sign_extended, sum, target};

const FRAME_POINTER: usize = 29;
/// As the source of a move or a store, this number means zero.
const SP: usize = 31;

#[rustfmt::skip]
pub static AARCH64: Cpu = Cpu {
    result: 0,
    stack_pointer: SP,
    preserved: &[
        (19, 19), (20, 20), (21, 21), (22, 22), (23, 23), (24, 24), (25, 25), (26, 26), (27, 27),
        (28, 28), (29, 29),
    ],
    selector: 1,
    call_lengths: &[4],
    alignment: 4,
    step,
};

fn step(machine: &mut Machine) -> Option<Effect> {
    let (here, word) = (machine.next, machine.fetch(4)?);
    let bits = |low: u64, count: u64| word >> low & ((1 << count) - 1);
    let is = |mask: u64, pattern: u64| word & mask == pattern;
    let [first, base, second] = [0, 5, 16].map(|low| bits(low, 5) as usize);
    let registers = machine.registers;
    let or_zero = |number: usize| if number == SP { Some(0) } else { registers[number] };
    let near = |distance: u64| Some(here.wrapping_add(distance));
    let page_distance = sign_extended(bits(5, 19) << 2 | bits(29, 2), 21);
    let branch = target(near(sign_extended(bits(0, 26), 26) << 2));

    if is(0xffff_f01f, 0xd503_201f) {
        Some(Effect::Move) // nop, bti and the other hints
    } else if is(0xfc00_0000, 0x9400_0000) {
        Some(Effect::Call(branch))
    } else if is(0xfc00_0000, 0x1400_0000) {
        Some(Effect::Jump(branch))
    } else if is(0xffff_fc1f, 0xd61f_0000) {
        Some(Effect::Jump(target(registers[base])))
    } else if is(0x9f00_0000, 0x1000_0000) {
        machine.set(first, near(page_distance)) // adr
    } else if is(0x9f00_0000, 0x9000_0000) {
        machine.set(first, near(page_distance << 12).map(|it| it & !0xfff)) // adrp
    } else if is(0xffe0_ffe0, 0xaa00_03e0) {
        machine.set(first, or_zero(second)) // mov
    } else if is(0xffc0_0000, 0x9100_0000) {
        machine.set(first, sum(registers[base], Some(bits(10, 12)))) // add a constant
    } else if is(0xffe0_fc00, 0x8b00_0000) {
        machine.set(first, sum(or_zero(base), or_zero(second))) // add
    } else if is(0xffc0_0000, 0xa940_0000) {
        let address = sum(registers[base], Some(sign_extended(bits(15, 7), 7) << 3)); // ldp
        machine.set(bits(10, 5) as usize, machine.load(sum(address, Some(8)), 8));
        machine.set(first, machine.load(address, 8))
    } else if is(0xbe00_0000, 0xb800_0000) {
        // ldr, ldrsw and str. The atomic instructions share these bits, but none of the three forms.
        let size = bits(30, 2);
        let offset = if bits(24, 1) == 1 {
            Some(bits(10, 12) << size)
        } else if is(0x0020_0c00, 0) {
            Some(sign_extended(bits(12, 9), 9))
        } else if is(0x0020_fc00, 0x0020_6800) {
            or_zero(second)
        } else {
            return None;
        };
        let address = sum(registers[base], offset);
        match (size, bits(22, 2)) {
            (3, 0) => {
                let store = Store { address, value: or_zero(first) };
                machine.store(store, base == SP || base == FRAME_POINTER)
            }
            (_, 1) => machine.set(first, machine.load(address, 1 << size)),
            (2, 2) => machine.set(first, machine.load(address, 4).map(|it| sign_extended(it, 32))),
            _ => None,
        }
    } else {
        None
    }
}
