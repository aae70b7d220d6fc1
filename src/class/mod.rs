//! Classes and what they hold: selectors, methods, ivars, protocols, properties, type encodings.
pub mod encoding;
