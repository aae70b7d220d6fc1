//! Builds and runs the tests. `c_tests/README.md` says how to write one, and `make/test.mk` is the
//! caller. It runs from the root of the repository, after the libraries are built.

mod build;
mod config;
mod directives;
mod gcc;
mod headers;
mod mode;
mod peer;
mod run;
mod rust_tests;
mod source;
mod step;
mod tally;

use anyhow::Result;
use config::Config;
use source::Source;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use tally::Tally;

fn main() -> Result<ExitCode> {
    let config = Config::from_arguments()?;
    let tally = Tally::default();
    if config.rust_tests {
        rust_tests::run(&tally)?;
    }
    if config.only_with.is_none() {
        in_parallel(&config, find(&config, &["include/**/*.h"])?, |header| {
            headers::check(&config, header, &tally)
        });
    }
    let mut programs = find(&config, &["c_tests/*/*", "examples/*"])?;
    programs.retain(|path| !path.starts_with("c_tests/support") && Source::is_one(path));
    in_parallel(&config, programs, |path| run::in_every_mode(&config, path, &tally));
    Ok(tally.finish())
}

fn find(config: &Config, patterns: &[&str]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for pattern in patterns {
        paths.extend(glob::glob(pattern)?.collect::<Result<Vec<_>, _>>()?);
    }
    paths.retain(|path| config.selects(path));
    Ok(paths)
}

fn in_parallel(config: &Config, paths: Vec<PathBuf>, job: impl Fn(&std::path::Path) + Sync) {
    let queue = Mutex::new(paths.iter());
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..config.jobs {
            scope.spawn(|| std::iter::from_fn(next).for_each(|path| job(path)));
        }
    });
}
