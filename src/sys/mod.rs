//! What the runtime needs from the machine: threads, locks, tables, options and reports.

pub mod alone;
pub mod arch;
pub mod atomic;
pub mod fork;
pub mod heap;
pub mod image;
pub mod inline_map;
pub mod inside;
pub mod jumps;
pub mod kernel;
pub mod lock;
pub mod lock_rules;
pub mod maps;
pub mod options;
pub mod pages;
pub mod report;
pub mod sanitizer;
pub mod signal_lock;
pub mod sleepers;
pub mod stack;
pub mod stripes;
pub mod table;
pub mod thread;
pub mod tls;
pub mod unwinder;
