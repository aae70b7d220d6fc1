//! `arcrt-heap`: takes snapshots of a process that runs under the checks, and answers questions
//! about them. Each command returns its whole output, or one line that says what went wrong.

mod arguments;
mod diff;
mod dot;
mod leaks;
mod load;
mod memory;
mod progress;
mod stacks;
mod table;
mod take;
mod target;
mod top;
mod why;
mod words;

use arguments::Arguments;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let matches = arguments::command().get_matches();
    let (name, arguments) = matches.subcommand().expect("clap requires a command");
    let run = match name {
        "take" => take::run,
        "leaks" => leaks::run,
        "top" => top::run,
        "why" => why::run,
        "diff" => diff::run,
        "stacks" => stacks::run,
        _ => unreachable!("clap knows no other command"),
    };
    let progress = progress::Progress::start();
    let output = run(&Arguments(arguments), &progress);
    drop(progress);
    let Err(message) = output.and_then(|output| print(&output)) else { return ExitCode::SUCCESS };
    let _ = writeln!(io::stderr(), "arcrt-heap: {}", words::printable(&message));
    ExitCode::FAILURE
}

fn print(output: &str) -> Result<(), String> {
    match io::stdout().write_all(output.as_bytes()) {
        // `head` has seen enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|error| format!("cannot write the output: {error}")),
    }
}
