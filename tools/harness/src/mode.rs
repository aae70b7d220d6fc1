//! The ways in which one test is built and run.

use crate::config::Config;
use crate::gcc::Against;
use crate::peer::Peer;
use crate::source::Source;
use anyhow::{Result, bail};

pub const DEFAULT_ABI: &str = "2.0";
const REFERENCE: &str = "reference";

#[rustfmt::skip]
pub const LABELS: [&str; 17] = [
    "default", "O0", "O2", "shared", "static", "packed-isa", "raw-isa",
    "x86_64", "aarch64", "qemu", "asan", "tsan", "valgrind", "checked", "debug",
    "gcc", "reference",
];

/// A choice of compiler, ABI, linker and flags.
#[derive(Clone)]
pub struct Variant {
    pub name: String,
    pub clang: Option<String>,
    pub abi: String,
    pub linker: Option<String>,
    pub flags: Vec<String>,
    /// GNUstep Base takes the place of the project's own classes.
    pub on_gnustep: bool,
    /// gcc takes the place of clang.
    pub gcc: Option<Against>,
}

impl Variant {
    fn named(name: &str) -> Self {
        let name = name.replace([' ', '/', ','], "_");
        Self {
            name,
            clang: None,
            abi: DEFAULT_ABI.into(),
            linker: None,
            flags: Vec::new(),
            on_gnustep: false,
            gcc: None,
        }
    }

    pub fn parse(words: &str) -> Result<Self> {
        let mut variant = Self::named(words);
        for word in words.split_whitespace() {
            match word.split_once('-') {
                Some(("clang", _)) => variant.clang = Some(word.into()),
                Some(("abi", version)) => variant.abi = version.into(),
                Some(("", _)) => variant.flags.push(word.into()),
                None if word == "gcc" => variant.gcc = Some(Against::Arcrt),
                None if word == "gnustep" => variant.on_gnustep = true,
                None if ["bfd", "gold", "lld"].contains(&word) => {
                    variant.linker = Some(word.into())
                }
                _ => bail!("`{word}` is no compiler, ABI, linker or flag"),
            }
        }
        Ok(variant)
    }
}

#[derive(Clone)]
pub struct Mode {
    pub variant: Variant,
    pub optimisation: &'static str,
    pub is_static: bool,
    pub raw_isa: bool,
    pub peer: Option<Peer>,
}

impl Mode {
    /// Every mode of a test, the most ordinary first.
    pub fn all(test: &Source) -> Vec<Self> {
        let optimisations: &[_] = if test.language.objc { &["O2", "O0"] } else { &["O2"] };
        if let Some(against) = test.directives.gcc {
            return Self::all_by_gcc(against);
        }
        let mut modes = Vec::new();
        for variant in [Variant::named("default")].iter().chain(&test.directives.variants) {
            let peer = variant.on_gnustep.then_some(Peer::Gnustep).or(test.directives.peer);
            // Base would load a second, shared runtime.
            let linkages: &[_] =
                if peer == Some(Peer::Gnustep) { &[false] } else { &[false, true] };
            for &optimisation in optimisations {
                for &is_static in linkages {
                    for raw_isa in [false, true] {
                        let variant = variant.clone();
                        modes.push(Self { variant, optimisation, is_static, raw_isa, peer });
                    }
                }
            }
        }
        modes
    }

    /// The reference run, on GCC's own runtime, shows that the test asks for the right things.
    fn all_by_gcc(against: Against) -> Vec<Self> {
        let mode = |(name, optimisation)| {
            let variant = Variant { gcc: Some(against), ..Variant::named(name) };
            Self { variant, optimisation, is_static: false, raw_isa: false, peer: None }
        };
        [("gcc", "O2"), ("gcc", "O0"), (REFERENCE, "O2")].map(mode).into()
    }

    /// Whether the program is linked against GCC's runtime, and is to run on arcrt.
    pub fn needs_preloading(&self) -> bool {
        self.variant.gcc.is_some_and(|against| against != Against::Arcrt) && !self.is_reference()
    }

    pub fn is_reference(&self) -> bool {
        self.variant.name == REFERENCE
    }

    pub fn linkage(&self) -> &'static str {
        if self.is_static { "static" } else { "shared" }
    }

    pub fn labels<'a>(&'a self, config: &'a Config) -> Vec<&'a str> {
        let isa = if self.raw_isa { "raw-isa" } else { "packed-isa" };
        let own = [self.variant.name.as_str(), self.optimisation, self.linkage(), isa];
        own.into_iter().chain(config.labels.iter().map(String::as_str)).collect()
    }
}
