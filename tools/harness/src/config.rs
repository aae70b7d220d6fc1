//! The command line.

use crate::peer::{Installed, Peer};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

pub struct Config {
    /// Holds `lib/` and `bin/`, and receives `tests/`.
    pub build: PathBuf,
    pub cc: Vec<String>,
    pub clang: String,
    /// For every call of clang: its target or its sanitizer.
    pub clang_flags: Vec<String>,
    /// Runs programs of another CPU.
    pub emulator: Option<String>,
    /// A checker to run each program under.
    pub wrapper: Vec<String>,
    /// What `skip` and `test_mode_is` know this run by.
    pub labels: Vec<String>,
    /// Runs with any of these labels are not wanted.
    pub without: Vec<String>,
    /// Runs that do not use this peer are not wanted.
    pub only_with: Option<Peer>,
    peers: Vec<Installed>,
    /// Multiplies each timeout.
    pub slowdown: u32,
    /// Run each test in the first mode that it allows.
    pub quick: bool,
    pub rust_tests: bool,
    pub jobs: usize,
    filters: Vec<String>,
}

pub fn split_words(text: &str) -> Result<Vec<String>> {
    shlex::split(text).with_context(|| format!("unbalanced quotes in `{text}`"))
}

pub fn is_installed(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|directory| directory.join(program).exists())
}

impl Config {
    pub fn from_arguments() -> Result<Self> {
        let mut arguments = pico_args::Arguments::from_env();
        let mut words =
            |key| arguments.opt_value_from_fn(key, split_words).map(Option::unwrap_or_default);
        Ok(Self {
            cc: words("--cc")?,
            clang_flags: words("--clang-flags")?,
            wrapper: words("--wrapper")?,
            labels: words("--labels")?,
            without: words("--without")?,
            build: std::path::absolute(arguments.value_from_str::<_, PathBuf>("--build")?)?,
            clang: arguments.value_from_str("--clang")?,
            emulator: arguments.opt_value_from_str("--emulator")?,
            only_with: arguments.opt_value_from_fn("--only-with", Peer::parse)?,
            peers: peers(&mut arguments)?,
            slowdown: arguments.opt_value_from_str("--slowdown")?.unwrap_or(1),
            quick: arguments.contains("--quick"),
            rust_tests: arguments.contains("--rust-tests"),
            jobs: std::thread::available_parallelism()?.get(),
            filters: filters(arguments)?,
        })
    }

    pub fn selects(&self, path: &Path) -> bool {
        let path = path.to_string_lossy();
        self.filters.is_empty() || self.filters.iter().any(|filter| path.contains(filter))
    }

    pub fn installed(&self, peer: Peer) -> Option<&Installed> {
        self.peers.iter().find(|installed| installed.peer == peer)
    }

    pub fn lib(&self) -> PathBuf {
        self.build.join("lib")
    }
}

fn peers(arguments: &mut pico_args::Arguments) -> Result<Vec<Installed>> {
    let mut peers = Vec::new();
    for peer in Peer::ALL {
        if let Some(prefix) = arguments.opt_value_from_str::<_, PathBuf>(peer.option())? {
            peers.push(Installed::at(peer, &prefix)?);
        }
    }
    Ok(peers)
}

fn filters(mut arguments: pico_args::Arguments) -> Result<Vec<String>> {
    let mut filters = Vec::new();
    while let Some(filter) = arguments.opt_free_from_str::<String>()? {
        if filter.starts_with("--") {
            bail!("unknown option {filter}");
        }
        filters.push(filter);
    }
    Ok(filters)
}
