//! One finding, as text and as JSON.

use crate::check::records::{Action, Event};
use crate::check::settings::Check;
use crate::check::symbols::{self, Frame};
use crate::check::thread::Moment;
use serde_json::{Value, json};
use std::fmt::{self, Write};

pub struct Finding {
    pub check: Check,
    /// Which of the check's faults it is, for harnesses.
    pub kind: &'static str,
    /// Holds no address, so that it is the same each time.
    pub summary: String,
    pub advice: &'static str,
    pub class: Option<String>,
    pub variable: Option<String>,
    pub selector: Option<String>,
    pub address: Option<usize>,
    pub traces: Vec<Trace>,
    /// Oldest first.
    pub history: Vec<(Event, Vec<Frame>)>,
    pub cycle: Option<Cycle>,
}

pub struct Trace {
    /// Its name in JSON.
    role: &'static str,
    title: &'static str,
    thread: u16,
    frames: Vec<Frame>,
}

pub struct Cycle {
    pub path: String,
    pub links: Vec<Link>,
}

/// An object of a cycle, and how it holds the next.
pub struct Link {
    pub class: String,
    pub via: String,
    /// As the path shows it.
    pub name: String,
    /// How many such objects follow one another.
    pub repeats: usize,
    pub site: Option<Frame>,
}

impl Trace {
    pub fn new(role: &'static str, title: &'static str, moment: Moment) -> Self {
        Self { role, title, thread: moment.thread, frames: symbols::frames(moment.stack) }
    }
}

impl Finding {
    pub fn new(check: Check, kind: &'static str, summary: String, advice: &'static str) -> Self {
        let (class, variable, selector, address, cycle) = (None, None, None, None, None);
        let (traces, history) = (Vec::new(), Vec::new());
        Self {
            check,
            kind,
            summary,
            advice,
            class,
            variable,
            selector,
            address,
            traces,
            history,
            cycle,
        }
    }

    fn links(&self) -> &[Link] {
        self.cycle.as_ref().map_or(&[], |cycle| &cycle.links)
    }

    /// The place in the user's code that each stack points to.
    pub fn sites(&self) -> impl Iterator<Item = &Frame> {
        self.traces.iter().filter_map(|trace| Frame::site(&trace.frames))
    }

    /// What a suppression may match.
    pub fn names(&self) -> Vec<&str> {
        let path = self.cycle.as_ref().map(|cycle| &cycle.path);
        let own = self.class.iter().chain(&self.variable).chain(&self.selector).chain(path);
        let linked = self.links().iter().flat_map(|link| [&link.class, &link.name]);
        let frames = self.traces.iter().flat_map(|trace| &trace.frames);
        let frames = frames.chain(self.links().iter().flat_map(|link| &link.site));
        own.chain(linked).map(String::as_str).chain(frames.flat_map(Frame::names)).collect()
    }

    pub fn to_json(&self) -> Value {
        let list = |frames: &[Frame]| frames.iter().map(Frame::to_json).collect::<Value>();
        let stack = |trace: &Trace| json!({ "role": trace.role, "thread": trace.thread, "frames": list(&trace.frames) });
        let event = |(event, frames): &(Event, Vec<Frame>)| {
            let (action, thread, count) = (event.action.name(), event.moment.thread, event.count);
            json!({ "action": action, "thread": thread, "count": count, "frames": list(frames) })
        };
        let link = |link: &Link| {
            let site = link.site.as_ref().map(Frame::to_string);
            json!({ "class": link.class, "via": link.via, "repeats": link.repeats, "site": site })
        };
        json!({
            "check": self.check.name(),
            "kind": self.kind,
            "summary": self.summary,
            "advice": self.advice,
            "class": self.class,
            "variable": self.variable,
            "selector": self.selector,
            "address": self.address.map(|address| format!("{address:#x}")),
            "stacks": self.traces.iter().map(stack).collect::<Value>(),
            "history": self.history.iter().map(event).collect::<Value>(),
            "path": self.cycle.as_ref().map(|cycle| &cycle.path),
            "cycle": self.cycle.as_ref().map(|cycle| cycle.links.iter().map(link).collect::<Value>()),
        })
    }

    fn write_history(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(
            "\n  Its recent retains and releases, oldest first, and the count after each:",
        )?;
        let one_thread = self
            .history
            .iter()
            .all(|(event, _)| event.moment.thread == self.history[0].0.moment.thread);
        for (event, frames) in &self.history {
            let more = if event.count == u8::MAX { '+' } else { ' ' };
            write!(out, "\n    {:<11} {:>3}{more}", event.action.name(), event.count)?;
            if !one_thread {
                write!(out, " thread {}:", { event.moment.thread })?;
            }
            match Frame::site(frames) {
                Some(site) => write!(out, " {site}")?,
                None if event.action == Action::Drain => out.write_str(" the end of the thread")?,
                None => {}
            }
        }
        Ok(())
    }
}

/// Everything after the summary.
impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for link in self.links() {
            if let Some(site) = &link.site {
                write!(out, "\n  {}: from {site}", link.name)?;
            }
        }
        for trace in &self.traces {
            write!(out, "\n  {}, on thread {}:", trace.title, trace.thread)?;
            trace.frames.iter().try_for_each(|frame| write!(out, "\n    {frame}"))?;
            if trace.frames.is_empty() {
                out.write_str("\n    (in the runtime, with no frame of the program on the stack)")?;
            }
        }
        if !self.history.is_empty() {
            self.write_history(out)?;
        }
        out.write_str("\n  What to do:")?;
        self.advice.lines().try_for_each(|line| write!(out, "\n    {line}"))?;
        out.write_char('\n')
    }
}
