//! What the checks remember: stacks, symbols, and each object's record and ledger.

pub mod application;
pub mod base;
pub mod captures;
pub mod dangling;
pub mod dead;
pub mod event;
pub mod history;
pub mod introspect;
pub mod ledger;
pub mod left_behind;
pub mod origin;
pub mod plumbing;
pub mod records;
pub mod stack;
pub mod symbols;
