//! The kinds of finding, and how certain each is.

use crate::syntax::Check;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// A platform's one-time leak, or a reference that perhaps has a holder. It fails no run, and
    /// is a finding only if those are asked for.
    HeldBack,
    /// Very likely a bug, but it may be meant. It fails a run only if the run is strict.
    Warning,
    /// Certain.
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::HeldBack => "held_back",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }

    pub fn fails(self, strict: bool) -> bool {
        self == Self::Error || strict && self == Self::Warning
    }
}

macro_rules! kinds {
    ($($kind:ident $name:literal $check:ident $level:ident $meaning:literal)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
        pub enum Kind { $(#[doc = $meaning] #[serde(rename = $name)] $kind),* }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// As in JSON.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }

            pub fn check(self) -> Check {
                match self { $(Self::$kind => Check::$check),* }
            }

            /// A finding whose evidence is in doubt may have a lower one.
            pub fn level(self) -> Level {
                match self { $(Self::$kind => Level::$level),* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Self::$kind => $meaning),* }
            }
        }
    };
}

kinds! {
    Retain "retain" Zombies Error "A dead object was retained"
    Release "release" Zombies Error "A dead object was released"
    Autorelease "autorelease" Zombies Error "A dead object was autoreleased"
    WeakStore "weak_store" Zombies Error "A dead object was stored in a weak variable"
    Message "message" Zombies Error "A message was sent to a dead object"
    Call "call" Zombies Error "A dead block was called"
    Dispose "dispose" Zombies Error "A dead object was freed again"
    DiedInPool "died_in_pool" Zombies Error "An object died while a pool still held it"
    StackBlock "stack_block" Zombies Error "A block on the stack outlived its frame"
    DoubleFree "double_free" Zombies Error "A block was freed twice"
    InvalidFree "invalid_free" Zombies Error "An address that malloc never returned was freed"
    WriteAfterFree "write_after_free" Zombies Error "A dead object or a freed block was written to"
    UseAfterFree "use_after_free" Zombies Error "A dead object or a freed block was read or written, under the guard"
    Overrun "overrun" Zombies Error "Memory past the end of a block was read or written, under the guard"
    WeakVariableFreed "weak_variable_freed" Zombies Error "Memory was freed while a weak variable in it was set"
    Uninitialised "uninitialised" Zombies Error "A variable that was never initialised was used as an object"
    Crash "crash" Crashes Error "The program crashed or aborted"
    Overlap "overlap" Races Error "Two threads stored to one strong variable at once"
    Cycle "cycle" Leaks Error "Objects own each other, and nothing else owns them"
    Lost "lost" Leaks Warning "Nothing points to an object that was never released"
    LostMemory "lost_memory" Leaks Warning "Nothing points to plain memory that was never freed"
    Abandoned "abandoned" Leaks Warning "Only a timer, an observer or the like keeps a cycle alive"
    HalfDead "half_dead" Leaks Warning "An object's dealloc returned without freeing it"
    ExpectedDealloc "expected_dealloc" Leaks Error "An object that was expected to die is alive"
    NoPool "no_pool" Pools Error "An object was autoreleased with no pool in place"
    PoolGrowth "pool_growth" Pools Warning "An open pool has gathered very many objects"
}
