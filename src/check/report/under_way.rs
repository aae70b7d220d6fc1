//! Reports that are being made. Reading symbols takes long enough for another thread to end the
//! process meanwhile.

use super::log;
use super::table::FINDINGS;
use crate::sys::kernel;
use std::time::{Duration, Instant};

/// The report may itself be waiting for the thread that exits.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// If the process ends while one lives, `arcrt-check` counts a finding as lost.
pub struct UnderWay(());

impl UnderWay {
    pub fn begin() -> Self {
        log::spool().inspect(|spool| spool.begin_report());
        FINDINGS.lock().under_way += 1;
        Self(())
    }

    /// Returns false if it had to give up.
    pub fn wait_for_all() -> bool {
        let began = Instant::now();
        while FINDINGS.lock().under_way > 0 {
            if began.elapsed() > LONGEST_WAIT {
                return false;
            }
            kernel::sleep(Duration::from_millis(1));
        }
        true
    }
}

impl Drop for UnderWay {
    fn drop(&mut self) {
        // It is zero in a child that a signal handler forked, whose parent will end the report.
        let mut findings = FINDINGS.lock();
        if let Some(rest) = findings.under_way.checked_sub(1) {
            findings.under_way = rest;
            log::spool().inspect(|spool| spool.end_report());
        }
    }
}
