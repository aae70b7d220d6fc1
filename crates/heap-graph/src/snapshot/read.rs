//! Reading a snapshot as it streams by.

use super::format::{Process, Snapshot, VERSION};
use super::parts::Parts;
use super::rows::Rows;
use serde_core::de::{Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;
use serde_json::error::Category;
use std::fmt;
use std::io::{self, BufReader, Read};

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
    let mut json = serde_json::Deserializer::from_reader(BufReader::with_capacity(1 << 16, file));
    let mut refusal = Some(ReadError::NotASnapshot);
    let read = json.deserialize_map(File { refusal: &mut refusal });
    read.and_then(|snapshot| json.end().map(|()| snapshot)).map_err(|error| {
        match error.classify() {
            Category::Io => ReadError::Io(error.into()),
            Category::Eof => ReadError::Truncated,
            _ => refusal.unwrap_or_else(|| ReadError::Damaged(error.to_string())),
        }
    })
}

struct File<'a> {
    /// What an error means, until the header has shown that the file is ours to read.
    refusal: &'a mut Option<ReadError>,
}

impl<'de> Visitor<'de> for File<'_> {
    type Value = Snapshot;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a heap snapshot")
    }

    fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<Snapshot, Map::Error> {
        if map.next_key::<String>()?.as_deref() != Some("snapshot") {
            return Err(Error::custom("no header"));
        }
        let header: Value = map.next_value()?;
        *self.refusal = match header["arcrt"]["version"].as_u64() {
            Some(1..=VERSION) => None,
            Some(newer @ 1..) => Some(ReadError::Newer(newer)),
            _ if header["meta"].is_object() => Some(ReadError::OtherProducer),
            _ => Some(ReadError::NotASnapshot),
        };
        let process = process(&header["arcrt"]).filter(|_| self.refusal.is_none());
        let process = process.ok_or_else(|| Error::custom("its header is incomplete"))?;
        let snapshot = body(process, header["arcrt"]["version"] != 1, &mut map)?;
        while map.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {}
        Ok(snapshot)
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
fn seek<'de, Map: MapAccess<'de>>(map: &mut Map, key: &str) -> Result<(), Map::Error> {
    while let Some(next) = map.next_key::<String>()? {
        if next == key {
            return Ok(());
        }
        map.next_value::<IgnoredAny>()?;
    }
    Err(Error::custom(format_args!("\"{key}\" is missing")))
}

fn table<'de, Map: MapAccess<'de>, const WIDTH: usize>(
    map: &mut Map,
    key: &str,
    take: impl FnMut([u64; WIDTH]) -> Option<()>,
) -> Result<(), Map::Error> {
    seek(map, key)?;
    map.next_value_seed(Rows(take))
}

fn body<'de, Map: MapAccess<'de>>(
    process: Process,
    has_memory: bool,
    map: &mut Map,
) -> Result<Snapshot, Map::Error> {
    let mut parts = Parts::default();
    table(map, "nodes", |row| parts.add_node(row))?;
    table(map, "edges", |row| parts.add_edge(row))?;
    table(map, "arcrt_stacks", |row| parts.add_stack(row))?;
    table(map, "arcrt_nodes", |row| parts.complete_node(row))?;
    table(map, "arcrt_edges", |row| parts.complete_edge(row))?;
    table(map, "arcrt_ledgers", |row| parts.add_ledger_line(row))?;
    table(map, "arcrt_tallies", |row| parts.add_tally(row))?;
    if has_memory {
        table(map, "arcrt_memory", |row| parts.add_memory(row))?;
    }
    table(map, "arcrt_contents", |row| parts.add_contents(row))?;
    seek(map, "strings")?;
    let strings: Vec<String> = map.next_value()?;
    parts.finish(process, &strings).map_err(Error::custom)
}
