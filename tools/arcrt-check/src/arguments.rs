//! The command line, and the variables through which it reaches the runtime.

use arcrt_findings::{Check, Selection, Suppressions, parse_size};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Command, arg, value_parser};
use std::ffi::OsString;
use std::path::PathBuf;

pub struct Arguments {
    checks: Selection,
    census: bool,
    halt: bool,
    pub strict: bool,
    quarantine: Option<usize>,
    pub suppressions: Option<PathBuf>,
    pub json: Option<PathBuf>,
    pub graph: Option<PathBuf>,
    pub exit_code: u8,
    pub program: OsString,
    pub program_arguments: Vec<OsString>,
}

fn command() -> Command {
    let path = PathBufValueParser::new;
    Command::new("arcrt-check")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Runs a program and its children on arcrt, and reports their memory bugs")
        .override_usage("arcrt-check [OPTIONS] -- PROGRAM [ARGUMENTS]...")
        .args_override_self(true)
        .arg_required_else_help(true)
        .args([
            arg!(--checks <LIST> "Which of zombies, races, leaks and pools to run")
                .default_value("all")
                .value_parser(parse_checks),
            arg!(--strict "Fail on warnings too"),
            arg!(--census "At exit, list the live objects by class and allocation site"),
            arg!(--json <FILE> "Write every process's findings to FILE as JSON").value_parser(path()),
            arg!(--graph <FILE> "Write the retain cycles to FILE for Graphviz").value_parser(path()),
            arg!(--suppressions <FILE> "Ignore the findings that match a check:pattern line of FILE")
                .value_parser(path().try_map(usable_suppressions)),
            arg!(--quarantine <SIZE> "How much memory dead objects may keep (64M unless set)")
                .value_parser(parse_size),
            arg!(--halt "Abort a process at its first finding"),
            arg!(--"exit-code" <N> "The status when the program succeeds but something was found")
                .default_value("23")
                .value_parser(value_parser!(u8)),
            arg!(<PROGRAM> ... "The program to run, and its arguments")
                .trailing_var_arg(true)
                .value_parser(value_parser!(OsString)),
        ])
}

fn parse_checks(list: &str) -> Result<Selection, String> {
    match Selection::parse(list) {
        (_, Some(complaint)) => Err(complaint),
        (checks, None) if checks.is_empty() => Err("it names no check".into()),
        (checks, None) => Ok(checks),
    }
}

/// Absolute, since a child may start in another directory.
fn usable_suppressions(path: PathBuf) -> Result<PathBuf, String> {
    if path.exists() && !path.is_file() && path != *"/dev/null" {
        return Err("every process reads it anew, so it must be an ordinary file".into());
    }
    Suppressions::read(&path)?;
    path.canonicalize().map_err(|error| error.to_string())
}

impl Arguments {
    pub fn parse() -> Self {
        let mut matches = command().get_matches();
        let mut words = matches.remove_many("PROGRAM").into_iter().flatten();
        Self {
            checks: matches.remove_one("checks").unwrap_or_default(),
            census: matches.get_flag("census"),
            strict: matches.get_flag("strict"),
            halt: matches.get_flag("halt"),
            quarantine: matches.remove_one("quarantine"),
            suppressions: matches.remove_one("suppressions"),
            json: matches.remove_one("json"),
            graph: matches.remove_one("graph"),
            exit_code: matches.remove_one("exit-code").unwrap_or_default(),
            program: words.next().unwrap_or_default(),
            program_arguments: words.collect(),
        }
    }

    /// An option that was not given leaves its variable as the caller set it.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, OsString)> {
        let checks = Check::ALL.into_iter().filter(|&check| self.checks.has(check));
        let census = (self.census || self.checks.has(Check::Census)).then_some(Check::Census);
        let names: Vec<_> = checks.chain(census).map(Check::name).collect();
        [
            ("ARCRT_CHECK", Some(names.join(",").into())),
            ("ARCRT_CHECK_STRICT", self.strict.then(|| "YES".into())),
            ("ARCRT_CHECK_HALT", self.halt.then(|| "YES".into())),
            ("ARCRT_CHECK_QUARANTINE", self.quarantine.map(|bytes| bytes.to_string().into())),
            ("ARCRT_CHECK_SUPPRESSIONS", self.suppressions.clone().map(Into::into)),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
    }
}
