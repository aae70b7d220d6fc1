//! Classes and what they hold: selectors, methods, ivars, protocols, properties, type encodings.

mod answers;
pub mod cache;
pub mod encoding;
pub mod flags;
pub mod hidden;
pub mod hierarchy;
pub mod ivar_layout;
pub mod ivars;
pub mod lookup;
pub mod method_list;
pub mod methods;
pub mod pairs;
pub mod property;
pub mod protocol;
pub mod redefinition;
pub mod registry;
pub mod selectors;
pub mod table;
