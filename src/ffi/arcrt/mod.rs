//! `arcrt.h`.

mod classes;
