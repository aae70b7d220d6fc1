//! What the pattern of a rule matches.
//!
//! Any pattern may match a finding's *names*. The other things that a report shows are matched only
//! by a pattern that has their shape, so that a broad one such as `*Cache*` means what it always has.

use crate::finding::Finding;
use crate::frame::{Frame, TailCall};
use crate::kind::Kind;

const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')];

/// The text as written, and then without its quotes if it has any.
#[derive(Clone, Debug)]
pub struct Pattern(Vec<String>);

impl Pattern {
    pub fn new(text: &str) -> Option<Self> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let inside = |&(open, close)| text.strip_prefix(open)?.strip_suffix(close);
        let unquoted = QUOTES.iter().find_map(inside).map(|inside| inside.trim().to_owned());
        (!text.is_empty()).then(|| Self([text].into_iter().chain(unquoted).collect()))
    }

    pub fn text(&self) -> &str {
        &self.0[0]
    }

    /// If it matches, each of these is in one of `texts_of_finding` or `texts_of_frame`.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        let text = without_address(&self.0[self.0.len() - 1]);
        text.strip_prefix("./").unwrap_or(text).split('*').filter(|piece| !piece.is_empty())
    }

    pub fn matches(&self, finding: &Finding) -> bool {
        self.0.iter().any(|text| {
            finding.names().any(|name| glob(text, name))
                || is_selector_of(text, finding)
                || is_place(text) && finding.frames().any(|frame| is_at(text, frame))
                || is_first_line_of(text, finding)
                || finding.group.as_ref() == Some(text)
        })
    }

    pub fn matches_frame(&self, frame: &Frame) -> bool {
        self.0.iter().any(|text| {
            frame.names().any(|name| glob(text, name)) || is_place(text) && is_at(text, frame)
        })
    }
}

/// Every spelling that `Pattern::matches` looks at.
pub fn texts_of_finding(finding: &Finding) -> impl Iterator<Item = String> {
    let selector = finding.selector.as_deref().unwrap_or(finding.kind.name());
    let names = finding.names().chain(finding.group.as_deref()).map(String::from);
    let rest = first_lines(finding).map(move |line| format!("-{selector} +{selector} {line}"));
    names.chain(rest).chain(finding.frames().flat_map(texts_of_frame))
}

pub fn texts_of_frame(frame: &Frame) -> impl Iterator<Item = String> {
    let places = std::iter::once_with(|| frame.to_string()).chain(long_place(frame));
    frame.names().map(String::from).chain(places)
}

impl Finding {
    /// Its classes, variables, selector and path, and the functions, files and libraries of its
    /// stacks.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let own = self.class.iter().chain(&self.variable).chain(&self.selector).chain(&self.path);
        let linked = self.links().flat_map(|link| [&link.class, &link.name]);
        let frames = self.traces.iter().flat_map(|trace| &trace.frames);
        let frames = frames.chain(self.links().flat_map(|link| &link.site));
        // For these kinds the ledger and the holdings name the fault, and are not just background.
        let is_named_by_all = matches!(
            self.kind,
            Kind::Lost
                | Kind::LostMemory
                | Kind::Abandoned
                | Kind::HalfDead
                | Kind::ExpectedDealloc
                | Kind::PoolGrowth
        );
        let frames = frames.chain(self.frames().take_while(move |_| is_named_by_all));
        own.chain(linked).map(String::as_str).chain(frames.flat_map(Frame::names))
    }

    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        let stacks = self.traces.iter().map(|trace| &trace.frames);
        let stacks = stacks.chain(self.ledger.iter().map(|line| &line.frames));
        let stacks = stacks.chain(self.history.iter().map(|event| &event.frames));
        let links = self.links().flat_map(|link| link.site.iter().chain(&link.made_at));
        let holds = self.holds.iter().flat_map(|tally| &tally.site);
        self.site.iter().chain(stacks.flatten()).chain(links).chain(holds)
    }
}

/// `-hash`.
fn is_selector_of(text: &str, finding: &Finding) -> bool {
    let name = text.strip_prefix(['-', '+']).filter(|name| !name.starts_with(['[', '*']));
    name.is_some_and(|name| glob(name, finding.selector.as_deref().unwrap_or(finding.kind.name())))
}

/// Whether it ends as `z.m:4` or `(z+0x11a9)` does.
fn is_place(text: &str) -> bool {
    text.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok())
        || text.ends_with(')') && text.contains("+0x")
}

/// The place may have any part of its path before it, or its function as in a report.
fn is_at(text: &str, frame: &Frame) -> bool {
    let bare = Frame { function: None, ..frame.clone() };
    let tail = format!("*/{}", text.strip_prefix("./").unwrap_or(text));
    [frame.to_string(), bare.to_string()].iter().any(|place| glob(text, place))
        || long_place(frame).is_some_and(|long| glob(text, &long) || glob(&tail, &long))
}

fn long_place(frame: &Frame) -> Option<String> {
    Some(format!("{}:{}", frame.file.as_ref()?, frame.line?))
}

fn without_address(text: &str) -> &str {
    text.rsplit_once(" (0x").map_or(text, |(line, _address)| line)
}

/// The first line of the report, with or without its site and its address.
fn is_first_line_of(text: &str, finding: &Finding) -> bool {
    let text = without_address(text);
    text == finding.summary
        || text.contains(", at ") && first_lines(finding).any(|it| glob(text, &it))
}

/// A cycle goes by the line that made any one of its references, and a tail call by its caller too.
fn first_lines(finding: &Finding) -> impl Iterator<Item = String> {
    let places = finding.cycle.iter().flatten().filter_map(|link| link.made_at.as_ref());
    let is_put_back =
        |it: &Frame| matches!(it.tail_call, Some(TailCall::Here | TailCall::InFunction));
    let callers = finding
        .traces
        .iter()
        .filter_map(move |trace| trace.frames.get(trace.frames.iter().rposition(is_put_back)? + 1));
    let others = places.chain(callers).map(|place| format!("{}, at {place}", finding.summary));
    std::iter::once_with(|| finding.headline()).chain(others)
}

/// `*` is the only special character, since method names are full of brackets.
pub(super) fn glob(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = pieces.next().and_then(|first| name.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    rest.strip_suffix(last)
        .and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}
