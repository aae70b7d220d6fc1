//! The exports that only compiled code calls, and no header declares.

mod legacy;
mod loading;
mod messaging;
