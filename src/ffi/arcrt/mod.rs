//! `arcrt.h`.

mod classes;
mod describe;
mod event_loop;
