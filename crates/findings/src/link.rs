//! One step of a cycle, or of a chain of holders.

use crate::frame::Frame;
use serde::{Deserialize, Serialize};

/// An object or a root, and how it holds the next.
#[derive(Clone, PartialEq, Default, Debug, Serialize, Deserialize)]
#[serde(into = "Stored")]
pub struct Link {
    pub class: String,
    pub via: String,
    /// As a path shows it: `Ledger._onChange`.
    pub name: String,
    /// How many such objects follow one another.
    pub repeats: usize,
    /// Where the holder was allocated, or where a block is written.
    #[serde(rename = "site_frame")]
    pub site: Option<Frame>,
    /// The line that made the reference.
    pub made_at: Option<Frame>,
}

/// In version 1 of the report `site` is text, so the frame goes beside it.
#[derive(Serialize)]
struct Stored {
    class: String,
    via: String,
    name: String,
    repeats: usize,
    site: Option<String>,
    site_frame: Option<Frame>,
    made_at: Option<Frame>,
}

impl From<Link> for Stored {
    fn from(Link { class, via, name, repeats, site, made_at }: Link) -> Self {
        let text = site.as_ref().map(Frame::to_string);
        Self { class, via, name, repeats, site: text, site_frame: site, made_at }
    }
}
