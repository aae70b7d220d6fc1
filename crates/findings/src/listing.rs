//! Findings one after another, each without what an earlier one has said.

use crate::finding::{Finding, stable_hash};
use crate::frame::Frame;
use crate::text::Style;
use std::collections::BTreeMap;

/// No one reads more reports than this, so later ones are shown by their first lines.
const MOST_IN_FULL: usize = 500;
/// Fewer frames than this are quicker read than looked up.
const FEWEST_LEFT_OUT: usize = 3;

#[derive(Default)]
pub struct Listing {
    length: usize,
    /// The name of the entry that is being written, such as `#3`.
    name: String,
    /// The entry that first had each piece of advice and each outer part of a stack, by its hash.
    first_in: BTreeMap<u64, String>,
}

impl Listing {
    pub const fn new() -> Self {
        Self { length: 0, name: String::new(), first_in: BTreeMap::new() }
    }

    /// The text of the next finding, to which later ones refer by `name`.
    pub fn entry(&mut self, name: String, finding: &Finding, style: Style) -> String {
        (self.length, self.name) = (self.length + 1, name);
        let text = finding.text(style);
        match self.length.saturating_sub(MOST_IN_FULL) {
            0 => text.in_listing(self),
            1 => format!(
                "{}\n  Past {MOST_IN_FULL} findings only first lines are shown; --json has each in full.\n",
                text.first_line()
            ),
            _ => text.first_line(),
        }
    }

    /// Where something with this hash was shown, if it was. If not, it is about to be.
    fn seen(&mut self, hash: u64) -> Option<String> {
        match self.first_in.get(&hash) {
            Some(name) if *name == self.name => Some("above".into()),
            Some(name) => Some(format!("in {name}")),
            None => self.first_in.insert(hash, self.name.clone()),
        }
    }

    pub(crate) fn advice(&mut self, advice: &str) -> Option<String> {
        let earlier = advice.contains('\n').then(|| self.seen(stable_hash(advice)))??;
        Some(format!("The same as {earlier}."))
    }

    /// How many of a stack's frames to show, and the line that stands for the rest. The site and its
    /// caller are always shown.
    pub(crate) fn stack(&mut self, frames: &[Frame]) -> Option<(usize, String)> {
        let site = frames.iter().position(|frame| frame.rank() == 0).unwrap_or(0);
        let (mut hash, mut shortened) = (0, None);
        for (index, frame) in frames.iter().enumerate().rev() {
            hash = stable_hash(&format!("{hash} {frame}"));
            let rest = frames.len() - index;
            if let Some(earlier) = self.seen(hash)
                && index > site + 1
                && rest >= FEWEST_LEFT_OUT
            {
                shortened =
                    Some((index, format!("... and {rest} more from {frame}, as {earlier}")));
            }
        }
        shortened
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{frame, zombie};

    #[test]
    fn what_has_been_said_is_not_said_again() {
        let finding = |line| {
            let mut finding = Finding { advice: "Retain it,\nplease.".into(), ..zombie(line) };
            let in_library = |line| Frame {
                module: Some("libgnustep-gui.so".into()),
                ..frame("run", "app.m", line)
            };
            finding.traces[0].frames.extend((1..=6).map(in_library));
            finding
        };
        let mut listing = Listing::new();
        let [first, second] =
            [4, 5].map(|line| listing.entry(format!("#{line}"), &finding(line), Style::Plain));
        assert!(
            first.contains("app.m:1\n    ... 4 more in the platform's libraries\n    run app.m:6"),
            "{first}"
        );
        assert!(first.ends_with("please.\n"), "{first}");
        let end = "main z.m:99\n    ... and 6 more from run app.m:1, as in #4\n  What to do:\n    The same as in #4.\n";
        assert!(second.ends_with(end), "{second}");
    }
}
