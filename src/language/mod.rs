//! What compiled code needs beyond objects: loading, blocks, exceptions, properties, locks.

pub mod accessors;
pub mod blocks;
pub mod c_class;
pub mod describe;
pub mod event_loop;
pub mod exceptions;
pub mod ivar_access;
pub mod libdispatch;
pub mod loader;
pub mod protocol_class;
pub mod prototypes;
pub mod synchronized;
pub mod tagged_classes;
