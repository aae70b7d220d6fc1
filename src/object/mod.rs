//! The words that objects are made of: pointers, the isa, tags, and the compiler's layouts.

pub mod abi;
pub mod block;
mod class;
mod id;
pub mod isa;
mod name;
mod selector;
pub mod tagged;

pub use class::{Class, ClassFlags, ClassLayout};
pub use id::{Id, Object};
pub use name::Name;
pub use selector::{Imp, Sel, SelectorKey, SelectorLayout};
