//! A source file, and what its name says about it.

use crate::directives::Directives;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub struct Language {
    pub suffix: &'static str,
    pub objc: bool,
    pub cxx: bool,
    pub arc: bool,
}

impl Language {
    /// A suffix comes before any shorter one that it ends with.
    pub const ALL: [Self; 6] = [
        Self { suffix: ".c", objc: false, cxx: false, arc: false },
        Self { suffix: ".cpp", objc: false, cxx: true, arc: false },
        Self { suffix: ".arc.m", objc: true, cxx: false, arc: true },
        Self { suffix: ".m", objc: true, cxx: false, arc: false },
        Self { suffix: ".arc.mm", objc: true, cxx: true, arc: true },
        Self { suffix: ".mm", objc: true, cxx: true, arc: false },
    ];

    fn of(path: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|language| path.to_string_lossy().ends_with(language.suffix))
    }

    /// Its name for the compiler's `-x`.
    pub fn name(self) -> &'static str {
        match (self.objc, self.cxx) {
            (false, false) => "c",
            (false, true) => "c++",
            (true, false) => "objective-c",
            (true, true) => "objective-c++",
        }
    }

    pub fn flags(self, abi: &str) -> Vec<String> {
        let mut flags = ["-Wall", "-Wextra", "-Werror", "-Iinclude"].map(String::from).to_vec();
        if self.objc {
            flags.push(format!("-fobjc-runtime=gnustep-{abi}"));
            flags.extend(["-fblocks", "-fexceptions", "-fobjc-exceptions"].map(String::from));
        }
        flags.extend(self.arc.then(|| "-fobjc-arc".into()));
        flags
    }
}

pub struct Source {
    pub path: PathBuf,
    pub language: Language,
    pub directives: Directives,
}

impl Source {
    pub fn is_one(path: &Path) -> bool {
        Language::of(path).is_some()
    }

    pub fn read(path: &Path) -> Result<Self> {
        let name = || path.display().to_string();
        let language = Language::of(path).context("unknown language").with_context(name)?;
        let text = std::fs::read_to_string(path).with_context(name)?;
        let directives = Directives::parse(&text).with_context(name)?;
        Ok(Self { path: path.into(), language, directives })
    }

    /// The files that one of its directives names.
    pub fn companions(&self, names: &[String]) -> Result<Vec<Self>> {
        names.iter().map(|name| Self::read(&self.path.with_file_name(name))).collect()
    }

    pub fn stem(&self) -> String {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        name.trim_end_matches(self.language.suffix).into()
    }
}
