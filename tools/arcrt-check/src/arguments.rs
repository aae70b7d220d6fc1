//! The command line, and the variables through which it reaches the runtime.

use arcrt_findings::{Check, Selection, Suppressions, parse_size};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Arg, ArgAction, Command, arg, value_parser};
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq)]
pub enum Report {
    Json,
    Sarif,
    Junit,
    Graph,
    Rules,
}

const REPORTS: [(Report, &str, &str); 5] = [
    (Report::Json, "json", "Write every process's findings to FILE as JSON"),
    (Report::Sarif, "sarif", "Write the findings to FILE as SARIF, for code scanning"),
    (Report::Junit, "junit", "Write the findings to FILE as JUnit XML"),
    (Report::Graph, "graph", "Write the retain cycles to FILE for Graphviz"),
    (Report::Rules, "write-suppressions", "Write a rule for each finding to FILE"),
];

#[derive(Clone, Default)]
pub struct SuppressionsFile {
    /// As it was given.
    pub name: String,
    /// Absolute, since a child may start in another directory.
    pub path: Option<PathBuf>,
    pub rules: Suppressions,
}

pub struct Arguments {
    checks: Selection,
    census: bool,
    guard: bool,
    listen: bool,
    halt: bool,
    show_held_back: bool,
    /// A list of libraries.
    pub own: Option<String>,
    explain: Option<String>,
    pub strict: bool,
    quarantine: Option<usize>,
    fail_each: bool,
    pub quiet: bool,
    pub suppressions: SuppressionsFile,
    pub reports: Vec<(Report, PathBuf)>,
    pub snapshot: Option<PathBuf>,
    snapshot_contents: bool,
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
            arg!(--checks <LIST> "Which of zombies, races, leaks, pools and crashes to run; or heap, to record only for arcrt-heap")
                .default_value("all")
                .value_parser(parse_checks),
            arg!(--strict "Fail on warnings too, and if nothing was checked"),
            arg!(--"fail-each" "Make each process that has a finding fail, for a test runner to see"),
            arg!(-q --quiet "Print no summary when nothing was found"),
            arg!(--"show-held-back" "Also print the possible leaks that are otherwise only counted"),
            arg!(--own <LIBRARY> "Treat a library of the platform as your own code; may be repeated")
                .action(ArgAction::Append),
            arg!(--explain <CLASS> "At exit, show the evidence for what holds instances of CLASS"),
            arg!(--guard "Stop at the very read or write of freed memory, or past a block's end; slower"),
            arg!(--listen "Keep a thread that answers arcrt-heap, and search for leaks before passing on a signal"),
            arg!(--census "At exit, list the live objects by class and allocation site"),
            arg!(--suppressions <FILE> "Ignore the findings that match a check:pattern line of FILE")
                .value_parser(path().try_map(usable_suppressions)),
            arg!(--quarantine <SIZE> "How much memory dead objects may keep (64M unless set)")
                .value_parser(parse_size),
            arg!(--snapshot <FILE> "At exit, write a heap snapshot for arcrt-heap; other processes add their number")
                .value_parser(path()),
            arg!(--"snapshot-contents" "Put the start of each string and data object in snapshots"),
            arg!(--halt "Abort a process at its first finding"),
            arg!(--"exit-code" <N> "The status when the program succeeds but something was found")
                .default_value("23")
                .value_parser(value_parser!(u8)),
            arg!(<PROGRAM> ... "The program to run, and its arguments")
                .trailing_var_arg(true)
                .value_parser(value_parser!(OsString)),
        ])
        .args(REPORTS.map(|(_, name, help)| {
            Arg::new(name).long(name).value_name("FILE").help(help).value_parser(path())
        }))
}

fn parse_checks(list: &str) -> Result<Selection, String> {
    match Selection::parse(list) {
        (_, Some(complaint)) => Err(complaint),
        (checks, None) if checks.is_empty() => Err("it names no check".into()),
        (checks, None) => Ok(checks),
    }
}

fn usable_suppressions(path: PathBuf) -> Result<SuppressionsFile, String> {
    if path.exists() && !path.is_file() && path != *"/dev/null" {
        return Err("every process reads it anew, so it must be an ordinary file".into());
    }
    Ok(SuppressionsFile {
        rules: Suppressions::read(&path)?,
        path: Some(path.canonicalize().map_err(|error| error.to_string())?),
        name: path.display().to_string(),
    })
}

/// If the file will not do, each process says so.
fn inherited_suppressions() -> Option<SuppressionsFile> {
    usable_suppressions(std::env::var_os("ARCRT_CHECK_SUPPRESSIONS")?.into()).ok()
}

fn inherits_strict() -> bool {
    let value = std::env::var("ARCRT_CHECK_STRICT").unwrap_or_default().to_ascii_lowercase();
    matches!(value.trim(), "yes" | "y" | "true" | "on" | "1" | "fatal")
}

impl Arguments {
    pub fn parse() -> Self {
        let mut matches = command().get_matches();
        let mut words = matches.remove_many("PROGRAM").into_iter().flatten();
        Self {
            checks: matches.remove_one("checks").unwrap_or_default(),
            guard: matches.get_flag("guard"),
            listen: matches.get_flag("listen"),
            census: matches.get_flag("census"),
            strict: matches.get_flag("strict") || inherits_strict(),
            fail_each: matches.get_flag("fail-each"),
            quiet: matches.get_flag("quiet"),
            halt: matches.get_flag("halt"),
            show_held_back: matches.get_flag("show-held-back"),
            own: (matches.remove_many::<String>("own").map(|it| Vec::from_iter(it).join(",")))
                .or_else(|| std::env::var("ARCRT_CHECK_OWN").ok()),
            explain: matches.remove_one("explain"),
            quarantine: matches.remove_one("quarantine"),
            suppressions: matches
                .remove_one("suppressions")
                .or_else(inherited_suppressions)
                .unwrap_or_default(),
            reports: REPORTS
                .into_iter()
                .filter_map(|(report, name, _)| Some((report, matches.remove_one(name)?)))
                .collect(),
            snapshot: matches.remove_one("snapshot"),
            snapshot_contents: matches.get_flag("snapshot-contents"),
            exit_code: matches.remove_one("exit-code").unwrap_or_default(),
            program: words.next().unwrap_or_default(),
            program_arguments: words.collect(),
        }
    }

    /// An option that was not given leaves its variable as the caller set it.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, OsString)> {
        let checks = Check::ALL.into_iter().filter(|&check| self.checks.has(check));
        let census = (self.census || self.checks.has(Check::Census)).then_some(Check::Census);
        let heap = (self.snapshot.is_some() || self.checks.has(Check::Heap)).then_some(Check::Heap);
        let names: Vec<_> = checks.chain(census).chain(heap).map(Check::name).collect();
        // A snapshot at exit needs the heap check, but not the thread that comes with it.
        let is_unasked = heap.is_some()
            && !self.checks.has(Check::Heap)
            && std::env::var_os("ARCRT_CHECK_LISTEN").is_none();
        let listen = if self.listen { Some("YES") } else { is_unasked.then_some("NO") };
        // Each process otherwise keeps its own status, so that scripts run as without the checks.
        let own_exit_code = if self.fail_each { self.exit_code } else { 0 };
        [
            ("ARCRT_CHECK_EXIT_CODE", Some(own_exit_code.to_string().into())),
            ("ARCRT_CHECK", Some(names.join(",").into())),
            ("ARCRT_CHECK_STRICT", self.strict.then(|| "YES".into())),
            ("ARCRT_CHECK_SNAPSHOT_CONTENTS", self.snapshot_contents.then(|| "YES".into())),
            ("ARCRT_CHECK_SHOW_HELD_BACK", self.show_held_back.then(|| "YES".into())),
            ("ARCRT_CHECK_OWN", self.own.clone().map(Into::into)),
            ("ARCRT_CHECK_EXPLAIN", self.explain.clone().map(Into::into)),
            ("ARCRT_CHECK_GUARD", self.guard.then(|| "YES".into())),
            ("ARCRT_CHECK_LISTEN", listen.map(Into::into)),
            ("ARCRT_CHECK_HALT", self.halt.then(|| "YES".into())),
            ("ARCRT_CHECK_QUARANTINE", self.quarantine.map(|bytes| bytes.to_string().into())),
            ("ARCRT_CHECK_SUPPRESSIONS", self.suppressions.path.clone().map(Into::into)),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
    }
}
