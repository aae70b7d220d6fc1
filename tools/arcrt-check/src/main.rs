//! `arcrt-check`: runs a program with arcrt preloaded and its checks on. The checks themselves are
//! in the runtime; this gathers what each process logs.
//!
//! There is no Rust `main`, since its start-up code would reopen closed streams and ignore
//! `SIGPIPE` before we could see how the program should inherit them.
#![no_main]

mod arguments;
mod child;
mod graph;
mod library;
mod results;

use arguments::Arguments;
use results::Results;
use std::ffi::c_int;
use std::fmt::Display;
use std::fs::{File, Metadata};
use std::io::{ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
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
            say(&message);
            status
        }
    }
}

fn say(message: &str) {
    let _ = std::io::stderr().write_all(format!("arcrt-check: {message}\n").as_bytes());
}

fn check(arguments: &Arguments) -> Result<ExitStatus, Failure> {
    let scratch = tempfile::Builder::new().prefix("arcrt-check.").tempdir();
    let scratch = scratch.map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let log = scratch.path().join("log");
    let mut command = Command::new(&arguments.program);
    command.args(&arguments.program_arguments).envs(arguments.variables());
    command.env("LD_PRELOAD", library::preload_list(scratch.path())?);
    // Each process keeps its own status, so that scripts run as they would without the checks.
    command.env("ARCRT_CHECK_LOG", &log).env("ARCRT_CHECK_EXIT_CODE", "0");
    // Made first, so that a bad path does not cost a whole run.
    let suppressions = &arguments.suppressions;
    let json =
        arguments.json.as_deref().map(|path| Output::create(path, &[suppressions])).transpose()?;
    let graph = arguments.graph.as_deref();
    let graph =
        graph.map(|path| Output::create(path, &[suppressions, &arguments.json])).transpose()?;

    let status = child::run(command).map_err(|error| Failure {
        status: if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN },
        message: format!("cannot run {}: {error}", arguments.program.display()),
    });

    let results = Results::read(&log)?;
    if let Some(json) = json {
        json.fill(&format!("{:#}\n", results.to_json(status.as_ref().ok())))?;
    }
    if let Some(graph) = graph {
        graph.fill(&graph::draw(results.findings()))?;
    }
    let (status, summary) = (status?, results.summary());
    summary.as_deref().inspect(|summary| say(summary));
    let spoiled = status.success() && results.fails(arguments.strict);
    Ok(if spoiled { ExitStatus::from_raw(c_int::from(arguments.exit_code) << 8) } else { status })
}

struct Output<'a> {
    path: &'a Path,
    file: File,
}

impl<'a> Output<'a> {
    /// Spares a program, which is what `--json ./program argument` names, and the files that
    /// `others` name.
    fn create(path: &'a Path, others: &[&Option<PathBuf>]) -> Result<Self, String> {
        if path == "-" {
            let stdout = std::io::stdout().as_fd().try_clone_to_owned();
            return Ok(Self {
                path,
                file: stdout.map_err(|error| cannot_write(path, error))?.into(),
            });
        }
        if let Some(old) = path.metadata().ok().filter(Metadata::is_file) {
            let mut others = others.iter().filter_map(|other| other.as_ref()?.metadata().ok());
            if others.any(|other| (other.dev(), other.ino()) == (old.dev(), old.ino())) {
                return Err(cannot_write(path, "another option names the same file"));
            }
            if is_program(path) {
                return Err(cannot_write(
                    path,
                    "it is a program; the option's FILE may be missing",
                ));
            }
        }
        File::create(path)
            .map(|file| Self { path, file })
            .map_err(|error| cannot_write(path, error))
    }

    fn fill(mut self, text: &str) -> Result<(), String> {
        self.file.write_all(text.as_bytes()).map_err(|error| cannot_write(self.path, error))
    }
}

fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(&start, b"\x7fELF" | [b'#', b'!', ..])
}

fn cannot_write(path: &Path, error: impl Display) -> String {
    format!("cannot write {}: {error}", path.display())
}
