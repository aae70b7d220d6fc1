//! One line of a stack trace.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::OnceLock;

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

/// The stems of the libraries that the user has called their own.
static OWN_LIBRARIES: OnceLock<Vec<String>> = OnceLock::new();

/// `gnustep-base`, for that or for `/usr/lib/libgnustep-base.so.1.31`.
fn stem(library: &str) -> &str {
    let name = last_component(library.trim());
    let name = name.strip_prefix("lib").unwrap_or(name);
    name.split_once(".so").map_or(name, |(stem, _)| stem)
}

/// Takes the value of `ARCRT_CHECK_OWN`. Only the first call counts.
pub fn set_own_libraries(list: &str) {
    let stems = list.split([',', ':', ';']).map(stem).filter(|stem| !stem.is_empty());
    OWN_LIBRARIES.get_or_init(|| stems.map(String::from).collect());
}

/// Whether the user has called the library their own. A name may leave out a version, as in
/// `gnustep-back` for `libgnustep-back-032`.
pub fn is_named_own(module: &str) -> bool {
    let is_version = |rest: &str| rest.chars().all(|it| it.is_ascii_digit() || "-.".contains(it));
    let is_named = |name: &String| stem(module).strip_prefix(name).is_some_and(is_version);
    OWN_LIBRARIES.get().is_some_and(|names| names.iter().any(is_named))
}

/// For a program or library, given by its path or its name.
pub fn is_platform(module: &str) -> bool {
    PLATFORM.iter().any(|library| last_component(module).starts_with(library))
}

/// The one rule for what is "the program's own code". The loader's empty name for the program
/// counts as own.
pub fn is_own_code(module: &str) -> bool {
    !is_platform(module) || is_named_own(module)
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tail_call: Option<TailCall>,
}

/// How a frame stands to a tail call, which takes the function that makes it off the stack.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TailCall {
    /// The frame has been put back, with the line of the call.
    Here,
    /// The frame has been put back, with its function's first line.
    InFunction,
    /// What this frame called is not known, and is missing.
    InCallee,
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
