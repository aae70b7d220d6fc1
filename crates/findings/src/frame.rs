//! One line of a stack trace.

use serde::{Deserialize, Serialize};
use std::fmt;

/// How the file names begin of the libraries that every program stands on.
const PLATFORM: [&str; 13] = [
    "libobjc.so",
    "libarcrt-",
    "libgnustep-",
    "libdispatch.so",
    "libBlocksRuntime.so",
    "libffi.so",
    "libstdc++.so",
    "libc++",
    "libgcc_s.so",
    "libc.so",
    "libpthread.so",
    "ld-linux",
    "linux-vdso",
];

/// The one rule for what is "the program's own code": every program or library, given by its path
/// or its name, but those of the platform. The loader's empty name for the program counts as own.
pub fn is_own_code(module: &str) -> bool {
    !PLATFORM.iter().any(|library| last_component(module).starts_with(library))
}

#[derive(Clone, PartialEq, Eq, Hash, Default, Debug, Serialize, Deserialize)]
pub struct Frame {
    pub function: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The path of the program or library. Absent if it has been unloaded.
    pub module: Option<String>,
    /// An address in the module's file, as `addr2line` takes it.
    pub offset: usize,
}

pub(crate) fn last_component(path: &str) -> &str {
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

    pub fn is_own_code(&self) -> bool {
        self.module.as_deref().is_none_or(is_own_code)
    }

    /// Lower for a frame that says more about who asked for something.
    pub fn rank(&self) -> u8 {
        2 * u8::from(self.is_plumbing()) + u8::from(!self.is_own_code())
    }

    /// The innermost of `frames` that is the program's own code, or failing that, the most telling.
    pub fn site(frames: &[Self]) -> Option<&Self> {
        frames.iter().min_by_key(|frame| frame.rank())
    }

    /// What a suppression may match.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let paths = self.file.iter().chain(&self.module);
        self.function
            .as_deref()
            .into_iter()
            .chain(paths.flat_map(|path| [path, last_component(path)]))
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
