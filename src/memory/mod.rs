//! The memory manager: counts, side tables, weak references, pools, associations, instances.
//!
//! | State        | Retain  | Release               | Autorelease | Weak load | Weak store |
//! |--------------|---------|-----------------------|-------------|-----------|------------|
//! | living       | adds 1  | the last one destroys | pooled      | retains   | registers  |
//! | deallocating | nothing | nothing               | nothing     | nil       | stores nil |
//! | permanent    | nothing | nothing               | nothing     | the value | registers  |
//!
//! Classes, constant strings, protocols and blocks outside the heap are permanent. An object is
//! deallocating from its last release until its memory is freed.

pub mod allocation;
pub mod associations;
pub mod block_count;
pub mod count;
mod death;
pub mod deferral;
pub mod fast_path;
pub mod heap_block;
mod home;
pub mod inspect;
pub mod instance;
pub mod observer;
mod overrides;
pub mod packed_count;
pub mod pinned_count;
pub mod pins;
pub mod pool;
mod raw_count;
pub mod return_value;
pub mod root;
pub mod set_class;
mod side_count;
pub mod side_table;
mod stack_room;
pub mod strong;
pub mod teardown;
pub mod unwinding;
pub mod variable;
pub mod weak;

pub use pool::autorelease;
