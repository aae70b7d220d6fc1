//! The lines of JSON in which processes tell what they found; `docs/formats.md` describes them.

use crate::finding::Finding;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

pub const FORMAT_VERSION: u32 = 1;

#[derive(PartialEq, Debug, Serialize, Deserialize)]
pub struct Line<'a> {
    pub version: u32,
    pub pid: u32,
    pub program: Option<Cow<'a, str>>,
    /// When the program started, which tells apart two that had the same `pid`.
    pub started: u64,
    #[serde(flatten)]
    pub record: Record<'a>,
}

/// A log that a user asked for holds only the first three kinds. The rest are for `arcrt-check`.
#[derive(PartialEq, Debug, Serialize, Deserialize)]
#[serde(tag = "record", rename_all = "snake_case")]
pub enum Record<'a> {
    Finding {
        number: usize,
        count: u64,
        /// Whether its text, or that of the same bug, reached the standard error of `arcrt-check`.
        seen: bool,
        #[serde(flatten)]
        finding: Box<Finding>,
    },
    /// Raises the count of the process's finding with this number.
    Count {
        number: usize,
        count: u64,
    },
    Census {
        objects: Vec<CensusRow>,
    },
    /// The checks are on in this process.
    Start {
        command: Cow<'a, str>,
    },
    /// The checks that run at the end have run.
    End,
    /// A finding matched the rules on these lines of the suppressions file.
    Suppressed {
        bug: u64,
        lines: Vec<usize>,
    },
    /// The hashes of the leaks that the search held back.
    HeldBack {
        leaks: Vec<u64>,
    },
    /// A check could not do its work.
    Lost {
        reason: Cow<'a, str>,
    },
    /// The runtime would not run the program.
    Refused {
        command: Cow<'a, str>,
        reason: Cow<'a, str>,
    },
    /// The process is starting another, to which the checks cannot follow.
    OutOfReach {
        child: Cow<'a, str>,
        obstacle: Obstacle,
    },
}

/// The living objects of one class from one place.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct CensusRow {
    pub class: String,
    pub site: String,
    pub count: usize,
    pub bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    NoVariables,
    NoLog,
    /// No obstacle to a program that links the runtime itself.
    NoPreload,
    SetId,
    Static,
}

impl Obstacle {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoVariables => "it was started without ARCRT_CHECK or ARCRT_CHECK_LOG",
            Self::NoLog => "it was given another log, or cannot open that of the run",
            Self::NoPreload => "it was started without the runtime in LD_PRELOAD",
            Self::SetId => "it is setuid or setgid",
            Self::Static => "it is linked statically, so nothing can be preloaded into it",
        }
    }
}

/// A longer command line is cut, since it only has to tell one process from another.
const LONGEST_COMMAND: usize = 1000;

/// The words of a `cmdline` file, as a shell would take them.
pub fn command_line(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let quoted = |word: &str| {
        let is_plain = |c: char| c.is_alphanumeric() || "/._-+=:,@%".contains(c);
        match !word.is_empty() && word.chars().all(is_plain) {
            true => word.to_owned(),
            false => format!("'{}'", word.replace('\'', r"'\''").replace(char::is_control, " ")),
        }
    };
    let mut line = text.split_terminator('\0').map(quoted).collect::<Vec<_>>().join(" ");
    if line.len() > LONGEST_COMMAND {
        line.replace_range(line.floor_char_boundary(LONGEST_COMMAND).., "...");
    }
    line
}
