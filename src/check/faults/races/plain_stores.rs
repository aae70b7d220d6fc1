//! Finding the variable of a strong store that the program carries out itself.
//!
//! A setter without ARC, and one that clang has expanded, never tells the runtime its variable. But
//! it retains or releases just before it stores. The instructions that follow that call, and the
//! caller's registers, say where the store will go. Only moves may come between, so no lock can.

use crate::check::process::thread;
use crate::check::record::stack::{Stack, WordTable};
use crate::check::record::symbols::code::{CPU, with_code};
use crate::language::exceptions::unwinder;
use crate::object::Object;
use arcrt_symbols::code::Registers;

/// Whether a store follows the call that returns to an address.
pub static SITES: WordTable<()> = WordTable::new(());

#[derive(Clone, Copy)]
pub enum Side {
    /// The object has been retained or made, and so may be the new value.
    New,
    /// It is being released, and so may be the old one.
    Old,
}

#[inline(always)]
pub fn may_follow(call: Stack) -> bool {
    #[cold]
    #[inline(never)]
    fn learn(address: u64) -> u64 {
        let has_store = with_code(|code| !code.stores_at(address, [None; _]).is_empty());
        SITES.get_or_insert(address, |()| has_store.into())
    }
    let address = call.return_address() as u64;
    call.is_own() && SITES.view().get(address).unwrap_or_else(|| learn(address)) != 0
}

/// The variable that `object` will enter or leave once `call` has returned. It takes microseconds.
#[cold]
pub fn variable(call: Stack, object: Object, side: Side) -> Option<usize> {
    let (address, object) = (call.return_address(), Some(object.address() as u64));
    let mut registers = registers_after(address)?;
    if let Side::New = side {
        registers[CPU.result] = object;
    }
    let variable = with_code(|code| {
        code.stores_at(address as u64, registers).into_iter().find_map(|store| {
            let old = code.read(store.address?, 8);
            let is_it = match side {
                Side::New => store.value == object && old != object,
                Side::Old => old == object,
            };
            store.address.filter(|_| is_it)
        })
    })? as usize;
    (!thread::current().stack().contains(&variable)).then_some(variable)
}

/// Those that the innermost frame with this return address will get back.
fn registers_after(return_address: usize) -> Option<Registers> {
    let mut found = None;
    unwinder::walk_stack(&mut |frame| {
        if frame.call_address().wrapping_add(1) == return_address {
            let registers: &mut Registers = found.insert([None; _]);
            registers[CPU.stack_pointer] = Some(frame.stack_pointer() as u64);
            for &(number, in_dwarf) in CPU.preserved {
                // SAFETY: calls preserve it.
                registers[number] = Some(unsafe { frame.preserved(in_dwarf) } as u64);
            }
        }
        found.is_none()
    });
    found
}
