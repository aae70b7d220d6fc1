//! Building Objective-C with gcc.

use crate::config::Config;
use crate::step;
use anyhow::Result;
use std::path::Path;

pub const COMPILER: &str = "gcc";
/// The one in `PATH` may belong to a GNUstep that clang built.
const GNUSTEP_CONFIG: &str = "/usr/bin/gnustep-config";

/// What gcc builds a test against.
#[derive(Clone, Copy, PartialEq)]
pub enum Against {
    Arcrt,
    /// GCC's own headers and runtime, as for a distribution's packages. arcrt is then preloaded.
    ItsRuntime,
    /// Those, and the distribution's GNUstep Base.
    ItsBase,
}

impl Against {
    pub fn compile_flags(self, is_cxx: bool) -> Result<Vec<String>> {
        let mut flags = vec!["-Wall", "-Wextra", "-Werror", "-fexceptions", "-fobjc-exceptions"];
        // gcc lacks these words of clang's, and takes Objective-C for C89 unless told.
        flags.extend(["-Dinstancetype=id", "-Wno-attributes", "-Wno-unknown-pragmas"]);
        flags.push(if is_cxx { "-fobjc-call-cxx-cdtors" } else { "-std=gnu11" });
        // It warns of sound code: parameters that are unused or only thrown, and nested sends to super.
        flags.extend([
            "-Wno-unused-parameter",
            "-Wno-unused-but-set-parameter",
            "-Wno-sequence-point",
        ]);
        let mut flags: Vec<_> = flags.into_iter().map(String::from).collect();
        match self {
            Self::Arcrt => flags.push("-Iinclude".into()),
            Self::ItsRuntime => {}
            Self::ItsBase => {
                let ask = ["env", "-i", "PATH=/usr/bin:/bin", GNUSTEP_CONFIG, "--objc-flags"];
                let all = step::capture(&ask.map(String::from))?;
                let folders = all.split_whitespace().filter_map(|flag| flag.strip_prefix("-I/usr"));
                flags.extend(folders.map(|folder| format!("-isystem/usr{folder}")));
                flags.push("-fconstant-string-class=NSConstantString".into());
            }
        }
        Ok(flags)
    }

    pub fn libraries(self) -> &'static [&'static str] {
        match self {
            Self::Arcrt => &[],
            Self::ItsRuntime => &["-lobjc"],
            Self::ItsBase => &["-lgnustep-base", "-lobjc"],
        }
    }

    /// What keeps this run from building such a test.
    pub fn obstacle(self, config: &Config) -> Option<&'static str> {
        let front_end = step::capture(&[COMPILER, "-print-prog-name=cc1obj"].map(String::from));
        if !config.clang_flags.is_empty() {
            Some("gcc builds no tests for another CPU, or for clang's sanitizers")
        } else if !front_end.is_ok_and(|path| path.starts_with('/')) {
            Some("gobjc is not installed")
        } else if self == Self::ItsBase && !Path::new(GNUSTEP_CONFIG).exists() {
            Some("libgnustep-base-dev is not installed")
        } else {
            None
        }
    }
}
