//! One line of a stack trace.

use serde_json::{Value, json};
use std::fmt;

/// Code that a user did not write, and so is not where to look first.
const SYSTEM_LIBRARIES: [&str; 4] = ["libgnustep-", "libdispatch.so", "libc.so", "ld-linux"];

#[derive(Clone, Default, Debug)]
pub struct Frame {
    pub function: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The path of the program or library. Absent if it has been unloaded.
    pub module: Option<String>,
    /// An address in the module's file, as `addr2line` takes it.
    pub offset: usize,
}

fn last_component(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl Frame {
    pub fn is_in(&self, libraries: &[&str]) -> bool {
        let name = self.module.as_deref().map_or("", last_component);
        libraries.iter().any(|library| name.starts_with(library))
    }

    /// Whether it only passes on a request to allocate or count, as overrides of those methods do.
    fn is_plumbing(&self) -> bool {
        const ENDINGS: [&str; 6] = [
            " retain]",
            " release]",
            " autorelease]",
            " alloc]",
            " allocWithZone:]",
            "[NSObject new]",
        ];
        let name = self.function.as_deref().unwrap_or_default();
        ENDINGS.iter().any(|ending| name.ends_with(ending)) || name.contains("[NSAutoreleasePool")
    }

    /// The innermost of `frames` that is the user's own code, or failing that, the most telling.
    pub fn site(frames: &[Self]) -> Option<&Self> {
        frames.iter().min_by_key(|frame| (frame.is_plumbing(), frame.is_in(&SYSTEM_LIBRARIES)))
    }

    /// What a suppression may match.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let paths = self.file.iter().chain(&self.module);
        self.function
            .as_deref()
            .into_iter()
            .chain(paths.flat_map(|path| [path, last_component(path)]))
    }

    pub fn to_json(&self) -> Value {
        json!({
            "function": self.function,
            "file": self.file,
            "line": self.line,
            "module": self.module,
            "offset": self.offset,
        })
    }
}

/// `-[Ledger post:] ledger.m:12`, or without debug information `-[Ledger post:] (ledger+0x11a9)`.
impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(function) = &self.function {
            write!(out, "{function} ")?;
        }
        match (self.file.as_deref().map(last_component), self.line, &self.module) {
            (Some(file), Some(line), _) => write!(out, "{file}:{line}"),
            (Some(file), None, _) => out.write_str(file),
            (_, _, Some(module)) => write!(out, "({}+{:#x})", last_component(module), self.offset),
            _ => write!(out, "({:#x})", self.offset),
        }
    }
}
