//! The ways of using a dead object.

use crate::check::report::Kind;
use crate::class::selectors;
use crate::memory::observer::Use;
use crate::object::Sel;

#[derive(Clone, Copy)]
pub enum Misuse {
    Retain,
    Release,
    Autorelease,
    WeakStore,
    Dispose,
    Call,
    Message(Sel),
    /// No use yet, but the pool's release is certain to come.
    DiedInPool,
    /// A write at this offset, which was found afterwards.
    Written(usize),
    /// A `read`, a `write` or an `access` at this offset, which has faulted.
    Accessed(&'static str, usize),
}

impl From<Use> for Misuse {
    fn from(operation: Use) -> Self {
        match operation {
            Use::Retain => Self::Retain,
            Use::Release => Self::Release,
            Use::Autorelease | Use::Return => Self::Autorelease,
            Use::WeakStore => Self::WeakStore,
        }
    }
}

impl Misuse {
    pub fn kind(self) -> Kind {
        match self {
            Self::Retain => Kind::Retain,
            Self::Release => Kind::Release,
            Self::Autorelease => Kind::Autorelease,
            Self::WeakStore => Kind::WeakStore,
            Self::Dispose => Kind::Dispose,
            Self::Call => Kind::Call,
            Self::Message(_) => Kind::Message,
            Self::DiedInPool => Kind::DiedInPool,
            Self::Written(_) => Kind::WriteAfterFree,
            Self::Accessed(..) => Kind::UseAfterFree,
        }
    }

    pub fn selector(self) -> Option<String> {
        let Self::Message(selector) = self else { return None };
        Some(selectors::name(selector).to_string_lossy().into_owned())
    }

    /// Whether whoever did it believes that it owns the object.
    pub fn gives_up_reference(self) -> bool {
        matches!(self, Self::Release | Self::Autorelease | Self::Dispose | Self::DiedInPool)
    }

    pub fn summary(self, noun: &str) -> String {
        let deed = match self {
            Self::Retain => "retain of",
            Self::Release => "release of",
            Self::Autorelease => "autorelease of",
            Self::WeakStore => "weak store of",
            Self::Dispose => "disposal of",
            Self::Call => "call of",
            Self::Message(_) => {
                &format!("message -{} sent to", self.selector().unwrap_or_default())
            }
            Self::Accessed(access, _) => &format!("{access} of"),
            Self::Written(_) => return format!("{noun} was written to after it had died"),
            Self::DiedInPool => {
                return format!("{noun} died while an autorelease pool still holds it");
            }
        };
        format!("{deed} {noun} that is already dead")
    }
}
