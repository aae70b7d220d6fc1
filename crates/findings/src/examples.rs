//! Findings for the tests.

use crate::{Finding, Frame, Kind, Trace};

pub fn frame(function: &str, file: &str, line: u32) -> Frame {
    Frame {
        function: Some(function.into()),
        file: Some(file.into()),
        line: Some(line),
        module: Some("/project/report".into()),
        offset: 0x1000 + line as usize,
        tail_call: None,
    }
}

/// A message that `-[Report print]` sends to a dead object at this line of `z.m`.
pub fn zombie(line: u32) -> Finding {
    let frames = vec![
        frame("-[Report print]", "/project/src/z.m", line),
        frame("main", "/project/src/z.m", 99),
    ];
    Finding {
        class: Some("Ledger".into()),
        selector: Some("hash".into()),
        traces: vec![Trace { role: "use".into(), title: "This use".into(), thread: 1, frames }],
        ..Finding::new(Kind::Message, "message -hash sent to a dead Ledger", "Retain it.")
    }
}
