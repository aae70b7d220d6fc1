//! Runs a test in each of its modes and judges what it did.

use crate::build::Builder;
use crate::config::{Config, is_installed};
use crate::directives::Directives;
use crate::mode::Mode;
use crate::source::Source;
use crate::step::{quoted, text};
use crate::tally::Tally;
use anyhow::{Result, anyhow, bail, ensure};
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

const DEFAULT_TIMEOUT_SECONDS: u32 = 60;
/// The status by which timeout(1) reports that time ran out.
const TIMED_OUT: i32 = 124;
/// The status of a test that calls `SKIP`, as in Automake.
const SKIPPED: i32 = 77;

enum Verdict {
    Passed,
    Skipped(String),
}

pub fn in_every_mode(config: &Config, path: &Path, tally: &Tally) {
    let test = match Source::read(path) {
        Ok(test) => test,
        Err(error) => return tally.fail(&text(path), &error),
    };
    let mut modes = Mode::all(&test);
    modes.retain(|mode| config.only_with.is_none() || mode.peer == config.only_with);
    if modes.is_empty() {
        return;
    }
    let mut passes = 0;
    for mode in modes {
        let labels = mode.labels(config);
        let has_any = |list: &[String]| list.iter().any(|label| labels.contains(&label.as_str()));
        if has_any(&config.without) || has_any(&test.directives.skip) {
            continue;
        }
        let verdict = match obstacle(config, &test, &mode) {
            Some(reason) => Ok(Verdict::Skipped(reason)),
            None => build_and_run(config, &test, &mode),
        };
        match verdict {
            Ok(Verdict::Skipped(reason)) => tally.skip(reason),
            Ok(Verdict::Passed) => passes += 1,
            Err(error) => {
                // The other modes would mostly say the same again.
                tally.add(passes, 0);
                return tally.fail(&format!("{} [{}]", text(path), labels.join(" ")), &error);
            }
        }
        if config.quick && passes > 0 {
            break;
        }
    }
    tally.pass(&text(path), passes);
}

/// What keeps this machine from building the test in this mode.
fn obstacle(config: &Config, test: &Source, mode: &Mode) -> Option<String> {
    if config.emulator.is_some() && !test.directives.packages.is_empty() {
        return Some("pkg-config packages are not cross-built".into());
    }
    if let Some(reason) = mode.variant.gcc.and_then(|against| against.obstacle(config)) {
        return Some(reason.into());
    }
    if mode.is_reference() && !config.wrapper.is_empty() {
        return Some("GCC's own runtime is not run under a checker".into());
    }
    if let Some(peer) = mode.peer {
        if config.installed(peer).is_none() {
            return Some(format!("{}= does not give that library's prefix", peer.variable()));
        } else if config.emulator.is_some() {
            return Some("outside libraries are not cross-built".into());
        }
    }
    let is_dwarf_5 = mode.variant.flags.iter().any(|flag| flag == "-gdwarf-5");
    if is_dwarf_5 && mode.labels(config).contains(&"valgrind") {
        return Some("valgrind 3.19 cannot read clang's DWARF 5".into());
    }
    let linker = mode.variant.linker.as_ref().map(|linker| format!("ld.{linker}"));
    let missing = mode.variant.clang.iter().chain(&linker).find(|tool| !is_installed(tool))?;
    Some(format!("{missing} is not installed"))
}

fn build_and_run(config: &Config, test: &Source, mode: &Mode) -> Result<Verdict> {
    let builder = Builder::new(config, mode, test);
    let program = text(&builder.test(test)?);
    let directory = &builder.images;
    let mut search_path = vec![text(directory)];
    // The plain build would start the program again, and so leave the emulator.
    if test.directives.has_own_checks && config.emulator.is_some() {
        search_path.push(text(&config.lib().join("checked")));
    }
    // A peer's prefix may hold another runtime, so ours comes first.
    search_path
        .extend(builder.peer().iter().flat_map(|peer| [text(&config.lib()), text(&peer.lib())]));

    let mut command = vec![
        "env".into(),
        format!("TEST_MODE=,{},", mode.labels(config).join(",")),
        format!("TEST_BUILD={}", text(&config.build)),
        format!("TEST_DIR={}", text(directory)),
        format!("TEST_PROGRAM={program}"),
        // A sanitizer intercepts dlopen, and so hides the caller's own search path.
        format!("LD_LIBRARY_PATH={}", search_path.join(":")),
    ];
    command.extend(config.emulator.iter().map(|emulator| format!("TEST_EMULATOR={emulator}")));
    command.extend(mode.raw_isa.then(|| "OBJC_DISABLE_NONPOINTER_ISA=YES".into()));
    if mode.needs_preloading() && !mode.labels(config).contains(&"checked") {
        command.push(format!("LD_PRELOAD={}", text(&config.lib().join("libobjc.so"))));
    }
    if !test.directives.leaks.is_empty() && mode.labels(config).contains(&"checked") {
        let file = directory.join("suppressions");
        fs::write(&file, format!("leaks:{}\n", test.directives.leaks.join("\nleaks:")))?;
        command.push(format!("ARCRT_CHECK_SUPPRESSIONS={}", text(&file)));
    }
    command.extend(test.directives.env.iter().chain(&config.wrapper).cloned());
    command.extend(config.emulator.iter().cloned().chain([program]));

    // Files, since a pipe would stay open for as long as any stray grandchild lived.
    let [out, err] = ["stdout", "stderr"].map(|name| directory.join(name));
    let seconds = test.directives.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS) * config.slowdown;
    let is_runtime_option = |name: &str| name.starts_with("OBJC_") || name.starts_with("ARCRT_");
    let status = Command::new("timeout")
        .args(["--kill-after=5", &seconds.to_string()])
        .args(&command)
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| !is_runtime_option(&name.to_string_lossy())))
        .stdin(Stdio::null())
        .stdout(File::create(&out)?)
        .stderr(File::create(&err)?)
        .status()?;
    let read = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (out, err) = (read(&out)?, read(&err)?);

    if let Some(reason) = reason_to_skip(status, &err) {
        return Ok(Verdict::Skipped(reason.into()));
    }
    let expected = fs::read_to_string(test.path.with_file_name(test.stem() + ".expected")).ok();
    judge(&test.directives, expected.as_deref(), status, &out, &err)
        .map(|()| Verdict::Passed)
        .map_err(|error| anyhow!("{error}\n{out}{err}To repeat: {}", quoted(&command)))
}

fn reason_to_skip(status: ExitStatus, err: &str) -> Option<&str> {
    err.lines().next()?.strip_prefix("skipped: ").filter(|_| status.code() == Some(SKIPPED))
}

fn judge(
    wanted: &Directives,
    exact_out: Option<&str>,
    status: ExitStatus,
    out: &str,
    err: &str,
) -> Result<()> {
    ensure!(status.code() != Some(TIMED_OUT), "timed out");
    match wanted.signal {
        Some(signal) => ensure!(status.signal() == Some(signal), "{status}, not signal {signal}"),
        None => ensure!(status.code() == Some(wanted.status), "{status}"),
    }
    ensure!(err.is_empty() || !wanted.stderr.is_empty(), "unexpected stderr");
    if let Some(exact) = exact_out {
        ensure!(out == exact, "stdout should have been:\n{exact}but was:");
    }
    for (name, mut rest, parts) in
        [("stdout", out, &wanted.stdout), ("stderr", err, &wanted.stderr)]
    {
        for part in parts {
            let Some((_, after)) = rest.split_once(part) else { bail!("{name} lacks `{part}`") };
            rest = after;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(directives: &str, wait_status: i32, out: &str, err: &str) -> bool {
        let wanted = Directives::parse(directives).unwrap();
        judge(&wanted, None, ExitStatus::from_raw(wait_status), out, err).is_ok()
    }

    #[test]
    fn only_a_silent_success_passes_by_default() {
        assert!(passes("", 0, "anything", ""));
        assert!(!passes("", 0, "", "warning"));
        assert!(!passes("", 1 << 8, "", ""));
        assert!(!passes("", 11, "", ""));
    }

    #[test]
    fn directives_say_what_must_happen() {
        assert!(passes("// signal: 6\n// stderr: bad", 6, "", "a bad pop"));
        assert!(!passes("// signal: 6", 0, "", ""));
        assert!(!passes("// stderr: bad", 0, "", ""));
        assert!(passes("// stdout: a\n// stdout: b", 0, "a b", ""));
        assert!(!passes("// stdout: a\n// stdout: b", 0, "b a", ""));
    }

    #[test]
    fn a_skip_takes_its_status_and_a_reason() {
        let reason = |status, err| reason_to_skip(ExitStatus::from_raw(status << 8), err);
        assert_eq!(reason(SKIPPED, "skipped: one CPU\n"), Some("one CPU"));
        assert_eq!([reason(SKIPPED, ""), reason(0, "skipped: one CPU\n")], [None, None]);
    }

    #[test]
    fn an_expected_file_must_match_in_full() {
        let judge =
            |out| judge(&Directives::default(), Some("a\n"), ExitStatus::default(), out, "");
        assert!(judge("a\n").is_ok());
        assert!(judge("a\nb\n").is_err());
    }
}
