//! The command line.

use clap::{Arg, Command, arg, value_parser};
use std::path::PathBuf;

fn path(argument: Arg) -> Arg {
    argument.value_parser(value_parser!(PathBuf))
}

fn choice<const N: usize>(argument: Arg, words: [&'static str; N]) -> Arg {
    argument.value_parser(words).default_value(words[0]).ignore_case(true)
}

/// The options of the commands that print tables.
fn table_options() -> [Arg; 2] {
    [
        arg!(--json "Print JSON, with every row unless --limit is given"),
        arg!(-n --limit <N> "How many rows to print, or \"all\"").value_parser(parse_limit),
    ]
}

fn parse_limit(text: &str) -> Result<usize, &'static str> {
    match text.trim().to_lowercase().as_str() {
        "all" | "0" => Ok(usize::MAX),
        number => number.parse().map_err(|_| "it must be a number or \"all\""),
    }
}

fn parse_pid(text: &str) -> Result<i32, &'static str> {
    text.trim().parse().ok().filter(|&pid| pid > 0).ok_or("it must be one process's number")
}

pub fn command() -> Command {
    let file = || path(arg!(<FILE> "A snapshot"));
    let filter = || arg!(--filter <TEXT> "Keep the rows that hold TEXT, in any case");
    let pid =
        || arg!(<PID> "A process that runs under arcrt-check --listen").value_parser(parse_pid);
    let leaks = Command::new("leaks").about("Print the leaks of a running process, which goes on").args([
        pid(),
        arg!(--"show-held-back" "Also print the possible leaks that are otherwise only counted"),
        arg!(--json "Print JSON"),
    ]);
    let take = Command::new("take").about("Write a snapshot of a running process").args([
        pid(),
        path(arg!(<FILE> "Where to write it; Chromium wants the name to end in .heapsnapshot")),
        arg!(--contents "Include the start of each string and data object"),
    ]);
    let top = Command::new("top").about("List the classes that take the most memory").args([
        file(),
        choice(arg!(--by <WHAT> "A row for each class or allocation site"), ["class", "site"]),
        choice(arg!(--sort <COLUMN> "What comes first"), ["retained", "size", "count"]),
        filter(),
    ]);
    let why = Command::new("why").about("Show what holds the objects of a class, or one").args([
        file(),
        arg!(<CLASS> "A class, or an address such as 0x55d0c0a012a0"),
        arg!(--dot "Print the paths for Graphviz").visible_alias("graphviz").conflicts_with("json"),
    ]);
    let diff =
        Command::new("diff").about("List what was made between two snapshots and lives on").args([
            path(arg!(<OLD> "The earlier snapshot")),
            path(arg!(<NEW> "A later one of the same process")),
            choice(arg!(--sort <COLUMN> "What comes first"), ["size", "count"]),
            filter(),
        ]);
    let stacks = Command::new("stacks")
        .about("Print the allocation stacks in the folded form that flame-graph tools read")
        .args([file(), choice(arg!(--weight <WHAT> "What to add up"), ["size", "count"])]);
    Command::new("arcrt-heap")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Takes snapshots of a program's objects, and says what holds them")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .subcommands([take, leaks])
        .subcommands([top, why, diff].map(|command| command.args(table_options())))
        .subcommand(stacks)
}

/// What was typed after a command's name.
pub struct Arguments<'a>(pub &'a clap::ArgMatches);

impl Arguments<'_> {
    /// An argument that is required or has a default.
    pub fn get<T: Clone + Send + Sync + 'static>(&self, name: &str) -> T {
        self.0.get_one::<T>(name).expect("clap has seen to it").clone()
    }

    pub fn choice(&self, name: &str) -> String {
        self.get::<String>(name).to_lowercase()
    }

    pub fn has(&self, flag: &str) -> bool {
        self.0.get_flag(flag)
    }

    pub fn limit(&self, for_a_table: usize) -> usize {
        let default = if self.has("json") { usize::MAX } else { for_a_table };
        self.0.get_one("limit").copied().unwrap_or(default)
    }

    pub fn filter(&self) -> impl Fn(&str) -> bool + use<> {
        let wanted = self.0.get_one::<String>("filter").map(|text| text.trim().to_lowercase());
        move |text| wanted.as_ref().is_none_or(|wanted| text.to_lowercase().contains(wanted))
    }
}
