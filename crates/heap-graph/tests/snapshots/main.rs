//! Snapshots, from a captured graph to the answers, with no Objective-C.

mod condensing;
mod files;
mod questions;
mod sample;
