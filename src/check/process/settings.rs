//! What the `ARCRT_CHECK` variables ask for.

pub use arcrt_findings::Check;

use crate::sys::options::Variable;
use crate::sys::report::report;
use arcrt_findings::{Selection, Suppressions, parse_size};
use once_cell::race::OnceBox;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const DEFAULT_QUARANTINE: usize = 64 << 20;
const DEFAULT_STACK_FRAMES: usize = 2 << 20;
pub const DEFAULT_EXIT_CODE: u8 = 23;

pub struct Settings {
    pub checks: Selection,
    pub quarantine_bytes: usize,
    pub guards: bool,
    pub stack_frames: usize,
    /// What replaces an exit status of 0 after a finding.
    pub exit_code: u8,
    /// Where separate debug files are.
    pub debug_folders: Vec<PathBuf>,
    pub suppressions: Suppressions,
    /// Where a heap snapshot goes at exit.
    pub snapshot: Option<PathBuf>,
}

impl Settings {
    /// The pools check alone needs to know nothing about objects.
    #[inline(always)]
    pub fn keeps_records(&self) -> bool {
        [Check::Zombies, Check::Races, Check::Leaks, Check::Census, Check::Heap, Check::Crashes]
            .iter()
            .any(|&check| self.checks.has(check))
    }

    /// How much memory may wait for reuse after it has left the quarantine.
    #[inline(always)]
    pub fn spare_bytes(&self) -> usize {
        if self.checks.has(Check::Zombies) { self.quarantine_bytes / 4 } else { 0 }
    }

    #[inline(always)]
    pub fn keeps_ledgers(&self) -> bool {
        self.checks.has(Check::Zombies) || self.checks.has(Check::Leaks)
    }
}

static SETTINGS: OnceBox<Settings> = OnceBox::new();

/// Absent while the checks are off.
#[inline]
pub fn get() -> Option<&'static Settings> {
    SETTINGS.get()
}

/// Reads the variables, and names any value that makes no sense.
pub fn load() -> Option<&'static Settings> {
    let (mut checks, complaint) = Selection::parse(&Variable::Check.text()?.to_string_lossy());
    if let Some(complaint) = complaint {
        report!("{}: {complaint}", Variable::Check.name());
    }
    if checks.is_empty() {
        return None;
    }
    if let Some(list) = Variable::CheckOwn.text() {
        arcrt_findings::set_own_libraries(&list.to_string_lossy());
    }
    if Variable::CheckGuard.is_on() {
        checks.add(Check::Zombies);
    }
    let quarantine = read(Variable::CheckQuarantine, |text| parse_size(&text.to_string_lossy()));
    let exit_code = read(Variable::CheckExitCode, |text| {
        let number = text.to_string_lossy().trim().parse();
        number.map_err(|_| format!("{text:?} is not a number from 0 to 255"))
    });
    let settings = Settings {
        checks,
        guards: Variable::CheckGuard.is_on(),
        quarantine_bytes: quarantine.unwrap_or(DEFAULT_QUARANTINE),
        stack_frames: read(Variable::CheckStackFrames, |text| parse_size(&text.to_string_lossy()))
            .unwrap_or(DEFAULT_STACK_FRAMES),
        exit_code: exit_code.unwrap_or(DEFAULT_EXIT_CODE),
        debug_folders: arcrt_symbols::folders(
            Variable::CheckDebugPath.text().map(|text| OsStr::from_bytes(text.to_bytes())),
        ),
        suppressions: read(Variable::CheckSuppressions, |text| Suppressions::read(Path::new(text)))
            .unwrap_or_default(),
        // Absolute, since the program may change its directory.
        snapshot: read(Variable::CheckSnapshot, |text| {
            std::path::absolute(text).map_err(|e| e.to_string())
        }),
    };
    Some(SETTINGS.get_or_init(|| Box::new(settings)))
}

fn read<T>(variable: Variable, parse: impl FnOnce(&OsStr) -> Result<T, String>) -> Option<T> {
    let text = variable.text().filter(|text| !text.is_empty())?;
    parse(OsStr::from_bytes(text.to_bytes()))
        .inspect_err(|error| report!("{} is ignored: {error}", variable.name()))
        .ok()
}
