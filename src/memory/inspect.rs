//! A look at an object's bookkeeping, for descriptions and the checks. It changes nothing.

use super::home::Home;
use super::{block_count, packed_count, raw_count, root, side_table};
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
    let count = match Home::of(object) {
        Home::Packed(isa) => {
            let (inline, side) =
                packed_count::parts(object, isa).expect("the lock keeps it packed");
            Count::Packed { inline, side }
        }
        Home::Raw => Count::Raw { side: raw_count::count(&table, object) - 1 },
        Home::Block(block) => Count::HeapBlock(block_count::count(block)),
        Home::Permanent => Count::Permanent,
    };
    let mut weak_variables: Vec<usize> = table.weak.variables_of(object).collect();
    // Every sort by a cached `usize` shares one copy of the code.
    weak_variables.sort_by_cached_key(|&address| address);
    Bookkeeping {
        count,
        is_deallocating: root::is_deallocating_in(&table, object),
        weak_variables,
        has_weak_handle: table.weak.has_handle(object),
    }
}
