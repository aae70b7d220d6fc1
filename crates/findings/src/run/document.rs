//! Writing JSON that has long arrays. As a tree of `Value`s it would take ten times its own size.

use serde::{Serialize, Serializer};

/// An array whose items are made one at a time, as they are written.
pub struct Streamed<Items>(pub Items);

impl<Items: Iterator<Item: Serialize> + Clone> Serialize for Streamed<Items> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.clone())
    }
}

pub fn text(document: &impl Serialize) -> String {
    serde_json::to_string_pretty(document).expect("every key is a string") + "\n"
}
