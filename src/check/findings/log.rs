//! The file of JSON lines that `ARCRT_CHECK_LOG` names. Each record is one write to a file opened
//! for appending, so records stay whole when several processes share it, and survive a crash.

use crate::check::settings;
use crate::check::symbols::images;
use crate::sys::report::report;
use serde_json::Value;
use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const FORMAT_VERSION: u32 = 1;

/// Relaxed: it guards no other data.
static FAILED: AtomicBool = AtomicBool::new(false);

pub fn append(record: &str, fields: impl FnOnce() -> Value) {
    let Some(path) = settings::get().and_then(|settings| settings.log.as_ref()) else { return };
    let mut fields = fields();
    fields["version"] = FORMAT_VERSION.into();
    fields["record"] = record.into();
    fields["pid"] = std::process::id().into();
    fields["program"] = images::program().as_deref().map(|path| path.to_string_lossy()).into();
    // Opened each time, since the program may close descriptors that it does not know.
    let file = File::options().append(true).create(true).open(path);
    if let Err(error) = file.and_then(|mut file| file.write_all(format!("{fields}\n").as_bytes()))
        && !FAILED.swap(true, Relaxed)
    {
        report!("cannot add to the log of findings, {}: {error}", path.display());
    }
}

/// Whether the reader of the log will miss something.
pub fn has_failed() -> bool {
    FAILED.load(Relaxed)
}
