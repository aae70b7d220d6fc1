//! Runs a compiler or a linker, unless its output is up to date.

use anyhow::{Context, Result, bail};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A command as it would be typed into a shell.
pub fn quoted(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

pub fn text(path: &Path) -> String {
    path.display().to_string()
}

/// Runs a command that must succeed, and returns its stdout.
pub fn capture(words: &[String]) -> Result<String> {
    let result = Command::new(&words[0]).args(&words[1..]).output();
    let result = result.with_context(|| format!("cannot run {}; try `make setup`", words[0]))?;
    if !result.status.success() {
        bail!("{}\n{}", quoted(words), String::from_utf8_lossy(&result.stderr));
    }
    Ok(String::from_utf8(result.stdout)?)
}

pub fn compile(mut command: Vec<String>, object: &Path) -> Result<()> {
    let rule = object.with_extension("d");
    command.extend(["-c", "-MMD", "-MT", "object", "-MF", &text(&rule)].map(String::from));
    let rule = fs::read_to_string(rule).unwrap_or_default();
    let inputs = rule.split_whitespace().skip(1).filter(|&word| word != "\\").map(PathBuf::from);
    make(command, object, &inputs.collect::<Vec<_>>())
}

/// An output is stale if its command has changed, or if an input is newer or gone.
pub fn make(mut command: Vec<String>, output: &Path, inputs: &[PathBuf]) -> Result<()> {
    command.extend(["-o".into(), text(output)]);
    let record = PathBuf::from(text(output) + ".command");
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified());
    let is_fresh = fs::read_to_string(&record).is_ok_and(|last| last == quoted(&command))
        && modified(output).is_ok_and(|built| {
            inputs.iter().all(|input| modified(input).is_ok_and(|changed| changed <= built))
        });
    if !is_fresh {
        fs::create_dir_all(output.parent().context("an output needs a folder")?)?;
        fs::write(&record, "")?;
        capture(&command)?;
        fs::write(&record, quoted(&command))?;
    }
    Ok(())
}
