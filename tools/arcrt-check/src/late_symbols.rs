//! Naming the frames that a process could not: it had changed its root or its user, or had no
//! descriptor left.

use arcrt_findings::run::Run;
use arcrt_findings::{Finding, Frame, Suppressions, stable_hash};
use arcrt_symbols::{Module, names, without_start_up};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

struct Modules {
    folders: Vec<PathBuf>,
    opened: HashMap<String, Option<Module>>,
}

/// A finding that gains names is shown again, unless a rule now covers it.
pub fn add(run: &mut Run, suppressions: &Suppressions) {
    let folders = arcrt_symbols::folders(std::env::var_os("ARCRT_CHECK_DEBUG_PATH").as_deref());
    let mut modules = Modules { folders, opened: HashMap::new() };
    run.sightings.retain_mut(|sighting| {
        if !modules.improve(&mut sighting.finding) {
            return true;
        }
        sighting.is_seen = false;
        let rules = suppressions.covering(&sighting.finding);
        run.used_rules.extend(&rules);
        run.suppressed.extend(rules.first().map(|_| stable_hash(&sighting.finding.identity())));
        rules.is_empty()
    });
}

impl Modules {
    fn improve(&mut self, finding: &mut Finding) -> bool {
        let mut is_improved = false;
        finding.revise_frames(|frames| {
            let named: Vec<_> = frames.iter().map(|frame| self.name(frame)).collect();
            if named.iter().any(Option::is_some) {
                is_improved = true;
                let pairs = named.into_iter().zip(std::mem::take(frames));
                frames.extend(pairs.flat_map(|(named, bare)| named.unwrap_or_else(|| vec![bare])));
                frames.truncate(without_start_up(frames.iter()));
            }
        });
        is_improved
    }

    /// Absent if there is nothing to add.
    fn name(&mut self, bare: &Frame) -> Option<Vec<Frame>> {
        let path =
            bare.module.as_ref().filter(|path| path.starts_with('/') && bare.function.is_none())?;
        let open = || Module::open(Path::new(path), &self.folders);
        let mut frames =
            self.opened.entry(path.clone()).or_insert_with(open).as_ref()?.frames(bare);
        if frames == [bare.clone()] {
            return None;
        }
        for name in frames.iter_mut().filter_map(|frame| frame.function.as_mut()) {
            *name = names::readable(name, &|_, _| None);
        }
        Some(frames)
    }
}
