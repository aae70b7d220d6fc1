//! `arcrt-heap leaks`. The process itself searches, and applies its own suppressions.

use crate::arguments::Arguments;
use crate::progress::Progress;
use crate::take::Exchange;
use crate::words;
use arcrt_findings::{Finding, Level, Listing, Style};
use arcrt_heap_graph::snapshot::request::Question;
use serde_json::{Value, json};
use std::io::IsTerminal;

pub fn run(arguments: &Arguments, progress: &Progress) -> Result<String, String> {
    let (pid, shows_all): (i32, _) = (arguments.get("PID"), arguments.has("show-held-back"));
    let exchange =
        Exchange::with(pid, if shows_all { Question::LeaksAndHeldBack } else { Question::Leaks })?;
    progress.stage("Searching for leaks", None);
    let mut bytes = Vec::new();
    exchange.receive(exchange.ask()?, |more| {
        bytes.extend(more);
        Ok(())
    })?;
    let unreadable = |error| {
        format!("process {pid} runs another release of arcrt, whose answer cannot be read: {error}")
    };
    let mut answer: Value = serde_json::from_slice(&bytes).map_err(unreadable)?;
    let found: Vec<(Finding, u64)> =
        serde_json::from_value(answer["findings"].take()).map_err(unreadable)?;
    let [held_back, suppressed] =
        ["held_back", "suppressed"].map(|it| answer["counts"][it].as_u64().unwrap_or(0));
    arcrt_findings::set_own_libraries(answer["counts"]["own"].as_str().unwrap_or_default());

    if arguments.has("json") {
        let findings = Value::from_iter(found.iter().zip(1..).map(|((finding, count), number)| {
            let mut fields = json!(finding);
            (fields["number"], fields["count"]) = (json!(number), json!(count));
            fields
        }));
        let document = json!({
            "version": 1, "pid": pid, "findings": findings, "held_back": held_back, "suppressed": suppressed,
        });
        return Ok(format!("{document:#}\n"));
    }
    let (style, mut text) = (Style::for_stream(std::io::stdout().is_terminal()), String::new());
    let mut listing = Listing::new();
    for ((finding, count), number) in found.iter().zip(1..) {
        let entry = listing.entry(format!("#{number}"), finding, style);
        text += &format!("objc[{pid}]: #{number} {entry}\n");
        if *count > 1 {
            text += &format!("objc[{pid}]: #{number} (leaks) happened {count} times\n");
        }
    }
    let findings = found.iter().filter(|(finding, _)| finding.level != Level::HeldBack).count();
    text += &format!("arcrt-heap: {} in process {pid}", words::count(findings as u64, "finding"));
    if suppressed > 0 {
        text += &format!("; {suppressed} suppressed");
    }
    if held_back > 0 {
        let hint = if shows_all { "" } else { " (see --show-held-back)" };
        text += &format!("; {} held back{hint}", words::count(held_back, "possible leak"));
    }
    Ok(text + "\n")
}
