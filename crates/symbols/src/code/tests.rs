use super::*;

const START: u64 = 0x1000;
const OWNER: u64 = 0x5000;
const VALUE: u64 = 0x6000;

/// The code is at `START`, in hexadecimal.
fn with_code<T>(cpu: &Cpu, hex: &str, question: impl FnOnce(Code, u64) -> T) -> T {
    let byte = |address: u64| {
        let place = usize::try_from(address.checked_sub(START)?).ok()?.checked_mul(2)?;
        u8::from_str_radix(hex.get(place..)?.get(..2)?, 16).ok()
    };
    question(Code { cpu, byte: &byte }, START + hex.len() as u64 / 2)
}

fn stores(cpu: &Cpu, hex: &str) -> Vec<Store> {
    let mut registers = [None; _];
    // The value, the owner, an offset and the frame pointer.
    let numbers = if cpu.alignment == 1 { [3, 14, 15, 5] } else { [19, 20, 21, 29] };
    for (number, value) in numbers.into_iter().zip([VALUE, OWNER, 24, 0x9000]) {
        registers[number] = Some(value);
    }
    registers[cpu.result] = Some(VALUE);
    with_code(cpu, hex, |code, _| code.stores_at(START, registers))
}

#[test]
fn a_setter_stores_its_value_in_the_ivar() {
    for (cpu, hex) in [
        // Optimised: load the old value, store the new one, and jump to the release.
        (&X86_64, "4b8b3c3e4b891c3e5be9fb010000"),
        (&AARCH64, "806a75f8936a35f8f44f41a980000014"),
        // Not optimised: the result goes through the frame, and the offset is in a variable.
        (&X86_64, "488945f0488b55f048630d050000004989140ec318000000"),
        (&AARCH64, "a0031ff8a8035ff8a9000010290180b98902098b280100f9c0035fd618000000"),
    ] {
        assert_eq!(stores(cpu, hex), [Store { address: Some(OWNER + 24), value: Some(VALUE) }]);
    }
}

#[test]
fn no_store_is_certain_past_what_may_synchronise() {
    for (cpu, hex, what) in [
        (&X86_64, "49874608", "xchg"),
        (&X86_64, "f0490fb14608", "lock cmpxchg"),
        (&X86_64, "e8fb01000049894608", "a call, then a store"),
        (&X86_64, "750449894608", "a branch, then a store"),
        (&AARCH64, "818220f8", "swp"),
        (&AARCH64, "80fe9fc8", "stlr"),
        (&AARCH64, "80000094800600f9", "a call, then a store"),
        (&AARCH64, "400000b4800600f9", "a branch, then a store"),
    ] {
        assert_eq!(stores(cpu, hex), [], "{what}");
    }
}

#[test]
fn a_send_gives_its_callee_and_its_selector() {
    let read =
        |cpu, hex| with_code(cpu, hex, |code, end| (code.callee(end), code.selector(end, START)));
    assert_eq!(read(&X86_64, "488d35010000004889dfe8fb010000"), (Some(0x120a), Some(0x1008)));
    assert_eq!(read(&AARCH64, "0100009021200091e00313aa80000094"), (Some(0x120c), Some(0x1008)));
    // A loop: lea r14, a call, and then a send with r14 for its selector.
    assert_eq!(read(&X86_64, "4c8d3501000000e8fb0100004c89f6e8fb010000").1, Some(START + 8));
    // The selector's register is set again, from one that is not known.
    assert_eq!(read(&X86_64, "488d35000100004889dee8fb010000"), (Some(0x120a), None));
}
