//! A finding as people read it.

use crate::finding::{Finding, LedgerLine, Tally};
use crate::frame::{Frame, TailCall};
use crate::kind::Level;
use crate::link::Link;
use crate::listing::Listing;
use std::fmt::{self, Display, Formatter, Write};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Style {
    Plain,
    Colour,
}

const BOLD: &str = "1";
const FAINT: &str = "2";
const RED: &str = "1;31";
const YELLOW: &str = "1;33";
const GREEN: &str = "32";
const CYAN: &str = "36";

impl Style {
    /// Colour on a terminal, unless `NO_COLOR` or `TERM` says otherwise.
    pub fn for_stream(is_terminal: bool) -> Self {
        let is_unwanted = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        if is_terminal && !is_unwanted { Self::Colour } else { Self::Plain }
    }

    fn paint(self, colour: &str, text: impl Display) -> String {
        let text = printable(text);
        match self {
            Self::Plain => text,
            Self::Colour => format!("\x1b[{colour}m{text}\x1b[0m"),
        }
    }
}

/// A name from the program must neither steer a terminal, nor begin a line that a CI service obeys.
pub(crate) fn printable(text: impl Display) -> String {
    let mut out = String::new();
    for c in text.to_string().chars() {
        if c.is_control() { out.extend(c.escape_default()) } else { out.push(c) }
    }
    out
}

/// The whole report of a finding, ending with a line break.
pub struct Text<'a> {
    finding: &'a Finding,
    style: Style,
}

impl Finding {
    pub fn text(&self, style: Style) -> Text<'_> {
        Text { finding: self, style }
    }

    /// What happened, to which class, and where.
    pub fn headline(&self) -> String {
        match self.site() {
            Some(site) => format!("{}, at {site}", self.summary),
            None => self.summary.clone(),
        }
    }
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.first_line())?;
        self.finding.address.iter().try_for_each(|address| write!(out, " ({address:#x})"))?;
        self.write_details(out, None)?;
        writeln!(out)
    }
}

impl Text<'_> {
    pub(crate) fn in_listing(&self, listing: &mut Listing) -> String {
        let mut text = self.first_line();
        text.extend(self.finding.address.map(|address| format!(" ({address:#x})")));
        let _ = self.write_details(&mut text, Some(listing));
        text + "\n"
    }

    /// Without the address.
    pub fn first_line(&self) -> String {
        let (finding, check) = (self.finding, self.finding.check.name());
        let label = match finding.level {
            Level::Error => self.style.paint(RED, format_args!("{check}:")),
            Level::Warning => self.style.paint(YELLOW, format_args!("{check} (warning):")),
            Level::HeldBack => self.style.paint(FAINT, format_args!("{check} (held back):")),
        };
        format!("{label} {}", self.style.paint(BOLD, finding.headline()))
    }

    /// The other lines, each after a line break.
    pub fn details(&self) -> String {
        let mut details = String::new();
        let _ = self.write_details(&mut details, None);
        details
    }

    fn write_details(&self, out: &mut dyn Write, mut listing: Option<&mut Listing>) -> fmt::Result {
        let finding = self.finding;
        for line in finding.notes.iter().flat_map(|note| note.lines()) {
            write!(out, "\n  {}", printable(line))?;
        }
        for link in finding.cycle.iter().flatten() {
            if link.site.is_some() || link.made_at.is_some() {
                write!(out, "\n  {}", self.link(link))?;
            }
        }
        self.section(out, "Held by", finding.held_by.iter().map(|link| self.link(link)))?;
        self.stacks(out, listing.as_deref_mut())?;
        let ledger = finding.ledger.iter().map(|line| self.ledger_line(line));
        self.section(out, "Its retains and releases that nothing balances", ledger)?;
        self.history(out)?;
        self.section(out, "It holds", finding.holds.iter().map(|tally| self.tally(tally)))?;
        let repeated = listing.and_then(|listing| listing.advice(&finding.advice));
        let advice = repeated
            .as_ref()
            .unwrap_or(&finding.advice)
            .lines()
            .map(|line| self.style.paint(GREEN, line));
        self.section(out, "What to do", advice)
    }

    /// Nothing if there are no lines.
    fn section(
        &self,
        out: &mut dyn Write,
        title: &str,
        lines: impl Iterator<Item = String>,
    ) -> fmt::Result {
        for (index, line) in lines.enumerate() {
            if index == 0 {
                write!(out, "\n  {}", self.style.paint(BOLD, format_args!("{title}:")))?;
            }
            write!(out, "\n    {line}")?;
        }
        Ok(())
    }

    fn frame(&self, frame: &Frame) -> String {
        let text = self.style.paint(if frame.is_own_code() { CYAN } else { FAINT }, frame);
        match frame.tail_call {
            Some(TailCall::InFunction) => text + " (in the call that ends this function)",
            Some(TailCall::InCallee) => text + " (in something that this line calls)",
            Some(TailCall::Here) | None => text,
        }
    }

    fn link(&self, link: &Link) -> String {
        let show = |frame: &Option<Frame>| frame.as_ref().map(|frame| self.frame(frame));
        let name = printable(&link.name);
        match (show(&link.site), show(&link.made_at)) {
            (Some(site), Some(made)) if site != made => {
                format!("{name}: from {site}; set at {made}")
            }
            (_, Some(made)) => format!("{name}: set at {made}"),
            (Some(site), None) => format!("{name}: from {site}"),
            (None, None) => name,
        }
    }

    fn stacks(&self, out: &mut dyn Write, mut listing: Option<&mut Listing>) -> fmt::Result {
        for trace in &self.finding.traces {
            let title = match trace.thread {
                0 => trace.title.clone(),
                thread => format!("{}, on thread {thread}", trace.title),
            };
            let excuse = "(in the runtime, with no frame of the program on the stack)";
            let excuse = trace.frames.is_empty().then(|| excuse.into());
            let (length, rest) = listing.as_mut().and_then(|it| it.stack(&trace.frames)).unzip();
            let frames = &trace.frames[..length.unwrap_or(trace.frames.len())];
            let rest = rest.map(|rest| self.style.paint(FAINT, rest));
            self.section(out, &title, self.frames(frames).into_iter().chain(rest).chain(excuse))?;
        }
        Ok(())
    }

    /// A long run of the platform's frames, further out than the program's, keeps only its ends.
    fn frames(&self, frames: &[Frame]) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, run) in frames.chunk_by(|a, b| a.is_own_code() == b.is_own_code()).enumerate() {
            match run {
                [first, middle @ .., last]
                    if index > 0 && middle.len() > 1 && !first.is_own_code() =>
                {
                    let gap = format!("... {} more in the platform's libraries", middle.len());
                    lines.extend([
                        self.frame(first),
                        self.style.paint(FAINT, gap),
                        self.frame(last),
                    ]);
                }
                _ => lines.extend(run.iter().map(|frame| self.frame(frame))),
            }
        }
        lines
    }

    fn ledger_line(&self, LedgerLine { action, change, frames, note }: &LedgerLine) -> String {
        let mut line = format!("{change:+3} {action:<11}");
        if let Some(site) = Frame::site(frames) {
            line += &format!(" {}", self.frame(site));
            if *site != frames[0] {
                line += &format!(", through {}", self.frame(&frames[0]));
            }
        }
        line.extend(note.iter().map(|note| format!(" ({})", printable(note))));
        line
    }

    fn history(&self, out: &mut dyn Write) -> fmt::Result {
        let history = &self.finding.history;
        let has_one_thread = history.iter().all(|event| event.thread == history[0].thread);
        let lines = history.iter().map(|event| {
            let more = if event.count == u8::MAX { '+' } else { ' ' };
            let mut line = format!("{:<11} {:>3}{more}", event.action, event.count);
            if !has_one_thread {
                line += &format!(" thread {}:", event.thread);
            }
            match Frame::site(&event.frames) {
                Some(site) => line + " " + &self.frame(site),
                None if event.action == "drain" => line + " the end of the thread",
                None => line,
            }
        });
        let title = "Its recent retains and releases, oldest first, and the count after each";
        self.section(out, title, lines)
    }

    fn tally(&self, Tally { class, count, bytes, site }: &Tally) -> String {
        let mut line = format!("{count:>7} {}", printable(class));
        line.extend((*bytes > 0).then(|| format!(" ({bytes} bytes)")));
        line.extend(site.iter().map(|site| format!(", from {}", self.frame(site))));
        line
    }
}
