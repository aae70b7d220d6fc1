//! The environment variables: one table, read once, and ignored in setuid and setgid programs.

mod switch;

use super::report::{halt, halt_by_exit, report};
use once_cell::race::OnceBox;
use std::ffi::{CStr, CString, c_char};
use switch::Switch;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    OffByDefault,
    OnByDefault,
    /// On when set to anything that does not mean "off".
    Request,
    /// Parsed by the code that uses it.
    Text,
}

struct Definition {
    variable: Variable,
    name: &'static CStr,
    kind: Kind,
    help: &'static str,
}

macro_rules! variables {
    ($($variable:ident $name:literal $kind:ident $help:literal)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Variable { $(#[doc = $help] $variable),* }

        const TABLE: &[Definition] = &[$(Definition {
            variable: Variable::$variable, name: $name, kind: Kind::$kind, help: $help
        }),*];
    };
}

variables! {
    Help c"OBJC_HELP" Request "list these variables"
    PrintOptions c"OBJC_PRINT_OPTIONS" Request "list the variables that are set"
    DebugMissingPools c"OBJC_DEBUG_MISSING_POOLS" OffByDefault
        "report an autorelease with no pool in place, and leak the object"
    DebugPoolAllocation c"OBJC_DEBUG_POOL_ALLOCATION" OffByDefault
        "give each pool a page of its own, so that heap checkers see a stale token"
    PrintPoolHighwater c"OBJC_PRINT_POOL_HIGHWATER" OffByDefault
        "report each new high-water mark of a thread's pools"
    DebugWeakErrors c"OBJC_DEBUG_WEAK_ERRORS" OnByDefault
        "report a weak variable that was written without the weak calls (on by default)"
    DebugNilSync c"OBJC_DEBUG_NIL_SYNC" OffByDefault "report @synchronized(nil), which locks nothing"
    DebugSyncErrors c"OBJC_DEBUG_SYNC_ERRORS" OffByDefault
        "report an objc_sync_exit by a thread that does not hold the lock"
    DebugDontCrash c"OBJC_DEBUG_DONT_CRASH" OffByDefault
        "exit with status 1 after a fatal report, instead of aborting"
    DisableNonpointerIsa c"OBJC_DISABLE_NONPOINTER_ISA" OffByDefault
        "give every object a raw isa, and keep its count in the side tables"
    DisableTaggedPointers c"OBJC_DISABLE_TAGGED_POINTERS" OffByDefault
        "turn off Apple's tagged pointers (clang's literals and GNUstep's small objects remain)"
    DisableTagObfuscation c"OBJC_DISABLE_TAG_OBFUSCATION" OffByDefault
        "leave the payloads of tagged pointers unscrambled"
    Check c"ARCRT_CHECK" Text "run the memory checks: all, or some of zombies, races, leaks, pools, crashes, census and heap"
    CheckQuarantine c"ARCRT_CHECK_QUARANTINE" Text "how much memory dead objects may keep (64M by default)"
    CheckStackFrames c"ARCRT_CHECK_STACK_FRAMES" Text
        "how many frames all stored stacks may have together (2M by default)"
    CheckSuppressions c"ARCRT_CHECK_SUPPRESSIONS" Text "a file of check:pattern lines for findings to ignore"
    CheckLog c"ARCRT_CHECK_LOG" Text "a file to append the findings to, as lines of JSON"
    CheckExitCode c"ARCRT_CHECK_EXIT_CODE" Text
        "what replaces an exit status of 0 after a finding (23 by default)"
    CheckDebugPath c"ARCRT_CHECK_DEBUG_PATH" Text "more folders of separate debug files, besides /usr/lib/debug"
    CheckSnapshot c"ARCRT_CHECK_SNAPSHOT" Text "a file for a heap snapshot at exit; %p is the process's number"
    CheckSnapshotContents c"ARCRT_CHECK_SNAPSHOT_CONTENTS" OffByDefault
        "put the start of each string and data object in snapshots"
    CheckListen c"ARCRT_CHECK_LISTEN" OffByDefault "keep a thread that answers arcrt-heap (the heap check does unless told NO)"
    CheckGuard c"ARCRT_CHECK_GUARD" OffByDefault "stop at the very access to freed memory, or past a block's end"
    CheckOwn c"ARCRT_CHECK_OWN" Text "libraries of the platform to treat as the program's own code"
    CheckShowHeldBack c"ARCRT_CHECK_SHOW_HELD_BACK" OffByDefault
        "also print the possible leaks that are otherwise only counted"
    CheckExplain c"ARCRT_CHECK_EXPLAIN" Text "a class; at exit, show the evidence for what holds its instances"
    CheckStrict c"ARCRT_CHECK_STRICT" OffByDefault "fail on warnings too"
    CheckHalt c"ARCRT_CHECK_HALT" OffByDefault "abort at the first finding"
}

unsafe extern "C" {
    fn secure_getenv(name: *const c_char) -> *const c_char;
}

struct Value {
    text: Option<CString>,
    /// Absent if the text is not a word that a switch takes.
    switch: Option<Switch>,
}

static VALUES: OnceBox<[Value; TABLE.len()]> = OnceBox::new();

impl Definition {
    fn read(&self) -> Value {
        // SAFETY: the name is terminated, and the result is null or a string that is copied at once.
        let text = unsafe {
            let text = secure_getenv(self.name.as_ptr());
            (!text.is_null()).then(|| CStr::from_ptr(text).to_owned())
        };
        let switch = match (&text, self.kind) {
            (None, Kind::OnByDefault) => Some(Switch::On),
            (None, _) => Some(Switch::Off),
            (Some(text), Kind::Request) if text.is_empty() => Some(Switch::On),
            (Some(text), Kind::Request | Kind::Text) => {
                Switch::parse(&text.to_string_lossy()).or(Some(Switch::On))
            }
            (Some(text), _) => Switch::parse(&text.to_string_lossy()),
        };
        Value { text, switch }
    }
}

impl Value {
    fn is_on(&self) -> bool {
        matches!(self.switch, Some(Switch::On | Switch::Fatal))
    }
}

fn read_all() -> Box<[Value; TABLE.len()]> {
    let values = Box::new(std::array::from_fn(|i| TABLE[i].read()));
    if values[Variable::DebugDontCrash as usize].is_on() {
        halt_by_exit();
    }
    values
}

impl Variable {
    fn value(self) -> &'static Value {
        &VALUES.get_or_init(read_all)[self as usize]
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].name.to_str().unwrap_or_default()
    }

    pub fn text(self) -> Option<&'static CStr> {
        self.value().text.as_deref()
    }

    pub fn is_on(self) -> bool {
        self.value().is_on()
    }

    /// Call after the warning that this variable enables.
    pub fn halt_if_fatal(self) {
        if self.value().switch == Some(Switch::Fatal) {
            halt();
        }
    }
}

/// Prints the lists that were asked for, and names any value that makes no sense.
pub fn announce() {
    if Variable::Help.is_on() {
        report!(
            "arcrt's environment variables. Set a switch to YES, or to FATAL to stop at its warning:"
        );
        for definition in TABLE {
            report!("{}: {}", definition.variable.name(), definition.help);
        }
    }
    for variable in TABLE.iter().map(|definition| definition.variable) {
        let (name, Some(text)) = (variable.name(), variable.text()) else { continue };
        if variable.value().switch.is_none() {
            report!("{name}={text:?} is taken as NO: the values are YES, NO and FATAL");
        } else if Variable::PrintOptions.is_on() {
            report!("{name} is set to {text:?}");
        }
    }
}
