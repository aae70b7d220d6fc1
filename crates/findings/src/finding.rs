//! One finding. Its JSON form is version 1 of the report, so a field is never removed or renamed.

use crate::frame::Frame;
use crate::kind::{Kind, Level};
use crate::link::Link;
use crate::syntax::Check;
use serde::{Deserialize, Serialize};
use std::hash::Hasher;

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub check: Check,
    pub kind: Kind,
    pub level: Level,
    /// What happened, and to which class. It holds no address and no count, so that it is the same
    /// each time. The first line of the report adds the site.
    pub summary: String,
    /// The line to look at first. If it is left out, [`Finding::site`] chooses one.
    pub site: Option<Frame>,
    /// One word for what the evidence points to, such as `extra_release`.
    pub cause: Option<String>,
    /// Sentences of evidence, which may hold counts.
    pub notes: Vec<String>,
    pub advice: String,
    pub class: Option<String>,
    pub variable: Option<String>,
    pub selector: Option<String>,
    #[serde(with = "hexadecimal")]
    pub address: Option<usize>,
    #[serde(rename = "stacks")]
    pub traces: Vec<Trace>,
    /// The retains and releases that nothing balances, the most suspect first.
    pub ledger: Vec<LedgerLine>,
    /// Oldest first.
    pub history: Vec<Event>,
    /// The cycle as text: `A._b -> B._a -> A`.
    pub path: Option<String>,
    pub cycle: Option<Vec<Link>>,
    /// The chain that keeps the object alive, from a root to its last holder.
    pub held_by: Vec<Link>,
    /// What the object or the pool keeps alive, the most numerous first.
    pub holds: Vec<Tally>,
    /// For a leak, the size of all its instances and of what they keep alive.
    #[serde(default)]
    pub bytes: Option<u64>,
    /// Findings of one kind and group are one bug, whatever their summaries and stacks.
    pub group: Option<String>,
}

#[derive(Clone, PartialEq, Default, Debug, Serialize, Deserialize)]
pub struct Trace {
    /// For programs, such as `last_release`.
    pub role: String,
    /// For people, such as `Last released by a pool`.
    pub title: String,
    /// Zero if it is not known.
    pub thread: u32,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

/// One change of ownership.
#[derive(Clone, PartialEq, Default, Debug, Serialize, Deserialize)]
pub struct Event {
    pub action: String,
    pub thread: u32,
    /// The retain count afterwards. It stops at 255.
    pub count: u8,
    pub frames: Vec<Frame>,
}

/// What one call site did to an object, less what was undone.
#[derive(Clone, PartialEq, Default, Debug, Serialize, Deserialize)]
pub struct LedgerLine {
    /// Such as `alloc`, `retain`, `release` or `autorelease`.
    pub action: String,
    /// Its effect on the retain count, which is negative for releases.
    pub change: i64,
    /// Innermost first. The text shows their site, and the innermost frame if that is another.
    pub frames: Vec<Frame>,
    /// Such as `stored in Report._ledger`.
    pub note: Option<String>,
}

/// Objects of one class, and the line that they come from if they share one.
#[derive(Clone, PartialEq, Default, Debug, Serialize, Deserialize)]
pub struct Tally {
    pub class: String,
    pub count: u64,
    /// Zero if it is not known.
    pub bytes: u64,
    pub site: Option<Frame>,
}

impl Finding {
    /// With the check and the level that go with `kind`.
    pub fn new(kind: Kind, summary: impl Into<String>, advice: impl Into<String>) -> Self {
        Self {
            check: kind.check(),
            kind,
            level: kind.level(),
            summary: summary.into(),
            site: None,
            cause: None,
            notes: Vec::new(),
            advice: advice.into(),
            class: None,
            variable: None,
            selector: None,
            address: None,
            traces: Vec::new(),
            ledger: Vec::new(),
            history: Vec::new(),
            path: None,
            cycle: None,
            held_by: Vec::new(),
            holds: Vec::new(),
            bytes: None,
            group: None,
        }
    }

    /// Those of its cycle, then those that lead to it.
    pub fn links(&self) -> impl Iterator<Item = &Link> + Clone {
        self.cycle.iter().flatten().chain(&self.held_by)
    }

    /// Changes each stack, and each frame that stands alone, as when symbols are read afterwards.
    pub fn revise_frames(&mut self, mut revise: impl FnMut(&mut Vec<Frame>)) {
        let stacks = self.traces.iter_mut().map(|trace| &mut trace.frames);
        let stacks = stacks.chain(self.ledger.iter_mut().map(|line| &mut line.frames));
        stacks.chain(self.history.iter_mut().map(|event| &mut event.frames)).for_each(&mut revise);
        let links = self.cycle.iter_mut().flatten().chain(&mut self.held_by);
        let places = links.flat_map(|link| [&mut link.site, &mut link.made_at]);
        let places = places.chain(self.holds.iter_mut().map(|tally| &mut tally.site));
        for place in places.chain([&mut self.site]) {
            let mut frames = Vec::from_iter(place.take());
            revise(&mut frames);
            *place = Frame::site(&frames).cloned();
        }
    }

    /// The place that each stack points to.
    pub fn stack_sites(&self) -> impl Iterator<Item = &Frame> + Clone {
        self.traces.iter().filter_map(|trace| Frame::site(&trace.frames))
    }

    /// The line to look at first: the one that was given, or else the first in the program's own
    /// code among the cycle, the stacks and the ledger.
    pub fn site(&self) -> Option<&Frame> {
        let cycle = self.cycle.iter().flatten();
        let made = cycle.clone().filter_map(|link| link.made_at.as_ref());
        let origins = cycle.filter_map(|link| link.site.as_ref());
        let ledger = self.ledger.iter().filter_map(|line| Frame::site(&line.frames));
        let holds = self.holds.iter().filter_map(|tally| tally.site.as_ref());
        let places = made.chain(origins).chain(self.stack_sites()).chain(ledger).chain(holds);
        self.site.as_ref().or_else(|| places.min_by_key(|frame| !frame.is_own_code()))
    }

    /// Equal for findings that are one bug, in one process or in many.
    pub fn identity(&self) -> String {
        self.identity_by(Frame::to_string)
    }

    /// The identity, with each place spelled by `spell`.
    pub fn identity_by(&self, spell: impl Fn(&Frame) -> String) -> String {
        let mut identity = format!("{}\n", self.kind.name());
        identity += self.group.as_ref().unwrap_or(&self.summary);
        // A race is about its variable, whichever two stores met there.
        let is_named =
            self.group.is_some() || self.kind == Kind::Overlap && self.variable.is_some();
        if !is_named {
            let places = self.site().into_iter().chain(self.stack_sites());
            identity.extend(places.map(|place| format!("\n{}", spell(place))));
        }
        identity
    }
}

/// The same in every process and release.
pub fn stable_hash(text: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}

mod hexadecimal {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(address: &Option<usize>, out: S) -> Result<S::Ok, S::Error> {
        address.map(|address| format!("{address:#x}")).serialize(out)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Option<usize>, D::Error> {
        let parse = |text: String| usize::from_str_radix(text.trim_start_matches("0x"), 16);
        Option::deserialize(input)?.map(parse).transpose().map_err(D::Error::custom)
    }
}
