//! Classes and what they hold: selectors, methods, ivars, protocols, properties, type encodings.

pub mod cache;
pub mod deferred;
pub mod encoding;
pub mod flags;
pub mod hidden;
pub mod hierarchy;
pub mod ivar_layout;
mod ivar_placement;
pub mod ivars;
pub mod lookup;
mod memos;
pub mod method_list;
pub mod method_types;
pub mod methods;
pub mod pairs;
pub mod property;
pub mod protocol;
mod recent;
pub mod redefinition;
pub mod registry;
pub mod selectors;
pub mod table;
