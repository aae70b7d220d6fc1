//! A look at an object's bookkeeping, for descriptions and the checks. It changes nothing.

use super::root::Home;
use super::{block_count, side_table};
use crate::object::Object;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Count {
    /// A nonpointer isa: the count is the sum.
    Packed {
        inline: usize,
        side: usize,
    },
    /// A raw isa: the count is `side` plus 1.
    Raw {
        side: usize,
    },
    HeapBlock(usize),
    Permanent,
}

pub struct Bookkeeping {
    pub count: Count,
    pub is_deallocating: bool,
    /// The addresses of the weak variables that are registered, in ascending order.
    pub weak_variables: Vec<usize>,
    /// Whether weak slots that may move, and so are not registered, have referred to it.
    pub has_weak_handle: bool,
}

pub fn bookkeeping(object: Object) -> Bookkeeping {
    let table = side_table::lock(object);
    let side = table.count(object).count();
    let count = match Home::of(object) {
        Home::Inline(isa) => Count::Packed { inline: isa.inline_count(), side },
        Home::SideTable => Count::Raw { side },
        Home::Block(block) => Count::HeapBlock(block_count::count(block)),
        Home::Permanent => Count::Permanent,
    };
    let mut weak_variables: Vec<usize> = table.weak.variables_of(object).collect();
    weak_variables.sort_unstable();
    Bookkeeping {
        count,
        is_deallocating: table.is_deallocating(object),
        weak_variables,
        has_weak_handle: table.weak.has_handle(object),
    }
}
