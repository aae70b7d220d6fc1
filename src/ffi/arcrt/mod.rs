//! `arcrt.h`.

mod census;
mod classes;
mod describe;
mod event_loop;
mod expectations;
mod snapshot;
