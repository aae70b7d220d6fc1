//! Reading a snapshot as it streams by.

use super::format::{Process, Snapshot, VERSION};
use super::members::Members;
use super::parts::Parts;
use serde_json::Value;
use std::fmt;
use std::io::{self, Read};

#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    NotASnapshot,
    OtherProducer,
    Newer(u64),
    Truncated,
    Damaged(String),
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(out),
            Self::NotASnapshot => out.write_str("it is not a heap snapshot"),
            Self::OtherProducer => {
                out.write_str("it is a heap snapshot from another producer, not from arcrt")
            }
            Self::Newer(version) => write!(
                out,
                "its format is version {version}, newer than this arcrt-heap's {VERSION}; upgrade arcrt"
            ),
            Self::Truncated => out.write_str("it is truncated: the file ends before the snapshot"),
            Self::Damaged(how) => write!(out, "it is damaged: {how}"),
        }
    }
}

pub fn read(file: impl Read) -> Result<Snapshot, ReadError> {
    let members = &mut Members::new(file);
    let header = header(members).map_err(|error| match error {
        ReadError::Damaged(_) => ReadError::NotASnapshot,
        error => error,
    })?;
    match header["arcrt"]["version"].as_u64() {
        Some(1..=VERSION) => {}
        Some(newer @ 1..) => return Err(ReadError::Newer(newer)),
        _ if header["meta"].is_object() => return Err(ReadError::OtherProducer),
        _ => return Err(ReadError::NotASnapshot),
    }
    let process = process(&header["arcrt"]);
    let process = process.ok_or_else(|| ReadError::Damaged("its header is incomplete".into()))?;
    let snapshot = body(process, header["arcrt"]["version"] != 1, members)?;
    while members.key()?.is_some() {
        members.skip_value()?;
    }
    Ok(snapshot)
}

fn header(members: &mut Members<impl Read>) -> Result<Value, ReadError> {
    match members.key()?.as_deref() {
        Some("snapshot") => members.value(),
        _ => Err(ReadError::NotASnapshot),
    }
}

fn process(header: &Value) -> Option<Process> {
    Some(Process {
        program: header["program"].as_str()?.into(),
        pid: header["pid"].as_u64()?.try_into().ok()?,
        started: header["started"].as_u64()?,
        age: header["age"].as_u64()?,
        has_ledgers: header["has_ledgers"].as_bool()?,
    })
}

/// Passes over the members before `key`, which we have no use for.
fn seek(members: &mut Members<impl Read>, key: &str) -> Result<(), ReadError> {
    while let Some(next) = members.key()? {
        if next == key {
            return Ok(());
        }
        members.skip_value()?;
    }
    Err(ReadError::Damaged(format!("\"{key}\" is missing")))
}

fn table<const WIDTH: usize>(
    members: &mut Members<impl Read>,
    key: &str,
    take: impl FnMut([u64; WIDTH]) -> Option<()>,
) -> Result<(), ReadError> {
    seek(members, key)?;
    members.rows(key, take)
}

fn body(
    process: Process,
    has_memory: bool,
    members: &mut Members<impl Read>,
) -> Result<Snapshot, ReadError> {
    let mut parts = Parts::default();
    table(members, "nodes", |row| parts.add_node(row))?;
    table(members, "edges", |row| parts.add_edge(row))?;
    table(members, "arcrt_stacks", |row| parts.add_stack(row))?;
    table(members, "arcrt_nodes", |row| parts.complete_node(row))?;
    table(members, "arcrt_edges", |row| parts.complete_edge(row))?;
    table(members, "arcrt_ledgers", |row| parts.add_ledger_line(row))?;
    table(members, "arcrt_tallies", |row| parts.add_tally(row))?;
    if has_memory {
        table(members, "arcrt_memory", |row| parts.add_memory(row))?;
    }
    table(members, "arcrt_contents", |row| parts.add_contents(row))?;
    seek(members, "strings")?;
    let strings: Vec<String> = members.value()?;
    parts.finish(process, &strings).map_err(|how| ReadError::Damaged(how.into()))
}
