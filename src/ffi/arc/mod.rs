//! `objc/objc-arc.h`.

mod counting;
mod handshake;
mod pools;
mod return_values;
mod weak;
