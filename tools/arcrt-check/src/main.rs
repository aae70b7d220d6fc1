//! `arcrt-check`: runs a program with arcrt preloaded and its checks on. The checks themselves are
//! in the runtime; this gathers what each process logs.
//!
//! There is no Rust `main`, since its start-up code would reopen closed streams and ignore
//! `SIGPIPE` before we could see how the program should inherit them.
#![no_main]

mod arguments;
mod child;
mod folder;
mod late_symbols;
mod library;
mod output;
mod snapshots;

use arcrt_findings::Style;
use arcrt_findings::run::{Ending, Manner, Run};
use arguments::{Arguments, Report};
use folder::Folder;
use output::{Named, Output};
use snapshots::Snapshots;
use std::ffi::c_int;
use std::io::{ErrorKind, IsTerminal, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

/// The statuses that `env` and `timeout` use for the same failures.
const OUR_FAILURE: c_int = 125;
const CANNOT_RUN: c_int = 126;
const NOT_FOUND: c_int = 127;

struct Failure {
    status: c_int,
    message: String,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { status: OUR_FAILURE, message }
    }
}

#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    match check(&Arguments::parse()) {
        Ok(status) => status.code().unwrap_or_else(|| child::end_as(status)),
        Err(Failure { status, message }) => {
            say(&format!("arcrt-check: {message}\n"));
            status
        }
    }
}

fn say(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

fn check(arguments: &Arguments) -> Result<ExitStatus, Failure> {
    arcrt_findings::set_own_libraries(arguments.own.as_deref().unwrap_or_default());
    let folder = Folder::create();
    let folder = folder.map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let mut command = Command::new(&arguments.program);
    command.args(&arguments.program_arguments).envs(arguments.variables());
    command.env("LD_PRELOAD", library::preload_list(folder.path())?);
    command.env("ARCRT_CHECK_LOG", &folder.log);
    let snapshots = arguments.snapshot.as_deref().map(Snapshots::prepare).transpose()?;
    let outputs = prepare_outputs(arguments)?;
    command.envs(snapshots.iter().map(Snapshots::variable));

    let child::Ended { id: program, status, survivors } =
        child::run(command).map_err(|error| Failure {
            status: if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN },
            message: format!("cannot run {}: {error}", arguments.program.display()),
        })?;

    let unreadable =
        |error| format!("cannot read the findings in {}: {error}", folder.path().display());
    let mut run = Run { strict: arguments.strict, ..folder.close(&survivors).map_err(unreadable)? };
    late_symbols::add(&mut run, &arguments.suppressions.rules);
    let ending = Ending { exit_code: status.code(), signal: status.signal() };
    // One report that cannot be written costs neither the others nor the summary.
    let fill = |(report, output): (Report, Output)| match doubt_about_rules(&run, status) {
        Some(doubt) if report == Report::Rules && output.replaces_something() => {
            say(&format!("arcrt-check: {} is left as it was: {doubt}\n", output.path().display()));
            Ok(())
        }
        _ => output.fill(&write(report, &run, ending, arguments)?),
    };
    let written: Vec<_> = outputs.into_iter().map(fill).collect();
    if !arguments.quiet || run.fails() || !run.sightings.is_empty() {
        let file = &arguments.suppressions;
        let style = Style::for_stream(std::io::stderr().is_terminal());
        say(&run.summary(&Manner { style, suppressions: (&file.name, &file.rules) }));
    }
    match snapshots.map(|snapshots| snapshots.gather(program)) {
        Some(Ok(note)) if !arguments.quiet => say(&note),
        // The program's own failure is the cause, and its status the one to pass on.
        Some(Err(message)) if !status.success() => say(&format!("arcrt-check: {message}\n")),
        Some(Err(message)) => return Err(message.into()),
        _ => {}
    }
    written.into_iter().collect::<Result<(), _>>()?;
    let spoiled = status.success() && run.fails();
    Ok(if spoiled { ExitStatus::from_raw(c_int::from(arguments.exit_code) << 8) } else { status })
}

fn prepare_outputs(arguments: &Arguments) -> Result<Vec<(Report, Output<'_>)>, String> {
    let mut named = Named::new();
    if let Some(path) = &arguments.suppressions.path {
        named.input(path);
    }
    if let Some(path) = &arguments.snapshot {
        named.output(path)?;
    }
    arguments.reports.iter().map(|(report, path)| Ok((*report, named.output(path)?))).collect()
}

/// Why the rules for this run may be fewer than a whole run would need.
fn doubt_about_rules(run: &Run, status: ExitStatus) -> Option<&'static str> {
    if run.processes.is_empty() {
        Some("nothing was checked")
    } else if status.signal().is_some() {
        Some("a signal cut the run short")
    } else if !status.success() && run.sightings.is_empty() {
        Some("the program failed before anything was found")
    } else {
        None
    }
}

fn write(
    report: Report,
    run: &Run,
    ending: Ending,
    arguments: &Arguments,
) -> Result<String, String> {
    Ok(match report {
        Report::Json => run.to_json(ending, &arguments.suppressions.rules),
        Report::Sarif => {
            let root = std::env::current_dir();
            run.to_sarif(
                &root.map_err(|error| format!("cannot find the working directory: {error}"))?,
            )
        }
        Report::Junit => run.to_junit(),
        Report::Graph => run.to_graph(),
        Report::Rules => run.to_rules(),
    })
}
