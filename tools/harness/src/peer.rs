//! Libraries from outside the project, which a test can use if the user says where they are.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
pub enum Peer {
    Libdispatch,
    Gnustep,
}

impl Peer {
    pub const ALL: [Self; 2] = [Self::Libdispatch, Self::Gnustep];

    pub fn parse(name: &str) -> Result<Self> {
        let peer = Self::ALL.into_iter().find(|peer| peer.name() == name);
        peer.context("expected `libdispatch` or `gnustep`")
    }

    /// The harness's option that takes its prefix.
    pub fn option(self) -> &'static str {
        match self {
            Self::Libdispatch => "--libdispatch",
            Self::Gnustep => "--gnustep",
        }
    }

    fn name(self) -> &'static str {
        self.option().trim_start_matches('-')
    }

    /// The variable of make's that takes its prefix.
    pub fn variable(self) -> String {
        self.name().to_uppercase()
    }

    fn library(self) -> &'static str {
        match self {
            Self::Libdispatch => "lib/libdispatch.so",
            Self::Gnustep => "lib/libgnustep-base.so",
        }
    }
}

pub struct Installed {
    pub peer: Peer,
    prefix: PathBuf,
}

impl Installed {
    pub fn at(peer: Peer, prefix: &Path) -> Result<Self> {
        let installed = Self { peer, prefix: std::path::absolute(prefix)? };
        let (variable, library) = (peer.variable(), peer.library());
        ensure!(installed.library().exists(), "{variable}={} has no {library}", prefix.display());
        Ok(installed)
    }

    pub fn library(&self) -> PathBuf {
        self.prefix.join(self.peer.library())
    }

    pub fn lib(&self) -> PathBuf {
        self.prefix.join("lib")
    }

    pub fn include(&self) -> PathBuf {
        self.prefix.join("include")
    }
}
