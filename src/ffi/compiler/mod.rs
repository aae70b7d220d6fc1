//! The exports that only compiled code calls, and no header declares.

mod exceptions;
mod foundation;
mod legacy;
mod loading;
mod messaging;
