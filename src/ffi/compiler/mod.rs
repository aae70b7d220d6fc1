//! The exports that only compiled code calls, and no header declares.

mod exceptions;
mod foundation;
mod loading;
mod messaging;
