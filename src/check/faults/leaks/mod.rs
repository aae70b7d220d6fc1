//! The search for leaks: when it runs, and what it reports. `capture` reads the heap, and the crate
//! `arcrt-heap-graph` reaches the verdicts.

pub mod causes;
mod describe;
pub mod expectations;
mod finding;
mod links;
mod lost;

use crate::check::process::images;
use crate::check::process::settings::{self, Check};
use crate::check::process::thread::Undisturbed;
use crate::check::process::threads::Thread;
use crate::check::record::records;
use crate::check::record::stack::{Stack, with_room};
use crate::check::report::{self, Finding};
use crate::check::search::graph::{self, Capture, Request};
use crate::object::{Id, Object};
use crate::sys::options::Variable;
use arcrt_findings::log::Record;
use arcrt_findings::stable_hash;
use arcrt_heap_graph::leaks::{Blindness, Search, Verdict, is_zombie};
use arcrt_heap_graph::snapshot::ENDING;
use arcrt_heap_graph::{Graph, NodeId, NodeKind, StackId};
use expectations::Expectation;
use links::Namer;
use serde_core::Serialize;
use serde_core::de::DeserializeOwned;
use serde_json::json;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The serial of this process's first object. Its parent reports the leaks that it has inherited.
/// Relaxed: it is written under the fork handlers' locks.
static FIRST_OWN: AtomicU64 = AtomicU64::new(0);

pub fn after_fork_in_child() {
    FIRST_OWN.store(records::next_serial(), Relaxed);
}

/// Such a child usually goes on to run another program, and is not worth a search.
fn is_child_without_objects() -> bool {
    FIRST_OWN.load(Relaxed) != 0 && FIRST_OWN.load(Relaxed) == records::next_serial()
}

fn is_on() -> bool {
    settings::get().is_some_and(|settings| settings.checks.has(Check::Leaks))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exit,
    Signal,
}

pub fn report(caller: Thread, ending: Ending) {
    let unmet = expectations::take_unmet();
    if unmet.is_empty() && is_child_without_objects() {
        return;
    }
    let answer = search(caller, true, |names, search, extras| {
        let shows_all = Variable::CheckShowHeldBack.is_on();
        let (leaks, held_back) = find(names, search, &extras, ending == Ending::Exit, shows_all);
        let found = [still_alive(names, search, &unmet), leaks].concat();
        (explain(names, search), (found, held_back))
    });
    announce(answer.map(|(explanations, found)| {
        explanations.iter().for_each(|it| report::print(format_args!("explain: {it}")));
        found
    }));
}

/// Each finding with how often it happened, and the hashes of those that were held back.
type Found = (Vec<(Finding, u64)>, Vec<u64>);

/// The largest come first, within each level. What is held back is described only with `shows_all`,
/// since that takes reading the libraries' debug information.
fn find(
    names: &Namer,
    search: &Search,
    extras: &Extras,
    excuses_running_functions: bool,
    shows_all: bool,
) -> Found {
    let (mut found, mut held_back) = (Vec::new(), Vec::new());
    let mut add = |verdict, node, call: Option<u64>, times, describe: &dyn Fn() -> Finding| {
        if let Verdict::HeldBack(doubt) = verdict {
            // It is the same in every process.
            let offset =
                call.and_then(|it| Some(it as usize - images::containing(it as usize)?.bias));
            let identity = format!("{} {doubt:?} {offset:x?}", names.class(node));
            held_back.push(stable_hash(&identity));
            if shows_all {
                found.push((Finding { group: Some(identity), ..describe() }, times));
            }
        } else {
            found.push((describe(), times));
        }
    };
    let innermost = |stack: StackId| Some(Stack::from_id(stack.0).return_address() as u64);
    for it in search.cycles() {
        let (first, call) = (it.path.steps[0].holder, it.closed_by.as_ref().map(|it| it.1.address));
        let call = call.or(innermost(names.graph.node(first).stack));
        add(it.verdict, first, call, it.times, &|| finding::cycle(names, &it));
    }
    for it in search.abandoned(&extras.registrations) {
        add(it.verdict, it.object, innermost(it.registration.stack), it.times, &|| {
            finding::abandoned(names, &it)
        });
    }
    let half_dead = search.half_dead().into_iter().map(|id| (names.graph.node(id).name, id));
    for (id, times) in grouped(half_dead) {
        let bytes = Some(times * names.graph.node(id).size);
        add(Verdict::Warning, id, None, times, &|| Finding {
            bytes,
            ..finding::half_dead(names, id)
        });
    }
    let unread_threads = extras.unread_threads as u64;
    for it in search.lost(Blindness { unread_threads, excuses_running_functions }) {
        let call = it.taker.as_ref().map(|call| call.address);
        add(it.verdict, it.node, call, it.times, &|| lost::finding(names, &it));
    }
    found.sort_by_key(|(finding, _)| Reverse((finding.level, finding.bytes)));
    (found, held_back)
}

fn announce(found: Result<Found, String>) {
    match found {
        Err(reason) => report::lose(&format!("the search for leaks could not run: {reason}")),
        Ok((found, leaks)) => {
            if !leaks.is_empty() {
                report::log::append(Record::HeldBack { leaks });
            }
            found.into_iter().for_each(|(finding, times)| _ = report::add(finding, times));
        }
    }
}

/// For `--explain`: the oldest and the newest few instances of the class.
fn explain(names: &Namer, search: &Search) -> Vec<String> {
    const AT_EACH_END: usize = 2;
    let Some(class) = Variable::CheckExplain.text().filter(|it| !it.is_empty()) else {
        return vec![];
    };
    let class = class.to_string_lossy();
    let mut all =
        Vec::from_iter(objects(names.graph).filter(|&id| names.class(id) == class.trim()));
    let mut paragraphs = vec![format!("instances of {class} that are alive: {}", all.len())];
    all.sort_by_key(|&id| names.graph.node(id).serial);
    if all.len() > 2 * AT_EACH_END {
        all.drain(AT_EACH_END..all.len() - AT_EACH_END);
    }
    let holdings = search.holdings_of(&all);
    for id in all {
        let lines = describe::lines(names, search, id, holdings.get(&id)).join("\n  ");
        let node = names.graph.node(id);
        let (address, count) = (node.address, node.retain_count);
        paragraphs.push(format!("{class} {address:#x}, retain count {count}\n  {lines}"));
    }
    paragraphs
}

/// For `arcrt-heap leaks`: the findings that no rule suppresses, and how many were held back, as
/// JSON. Nothing is reported or logged, so the search at exit is as it would have been.
pub fn answer(shows_all: bool) -> Result<Vec<u8>, String> {
    let Some(settings) = settings::get().filter(|_| is_on()) else {
        return Err("its leaks check is off; run it with all checks, and --listen".into());
    };
    let question =
        |names: &Namer, search: &Search, extras| find(names, search, &extras, true, shows_all);
    let (mut found, mut held_back) = search(Thread::of_the_runtime(), true, question)?;
    let before = found.len();
    found.iter_mut().for_each(|(finding, _)| finding.site = finding.site().cloned());
    found.retain(|(finding, _)| settings.suppressions.covering(finding).is_empty());
    held_back.sort_unstable();
    held_back.dedup();
    let own = Variable::CheckOwn.text().map(|it| it.to_string_lossy());
    let counts =
        json!({ "held_back": held_back.len(), "suppressed": before - found.len(), "own": own });
    let findings = Vec::from_iter(found.iter().map(|it| json!(it).to_string())).join(",");
    Ok([format!("{{\"counts\":{counts},\"findings\":[{findings}").as_bytes(), ENDING].concat())
}

/// What a capture has beside its graph and its code.
struct Extras {
    registrations: Vec<arcrt_heap_graph::leaks::Registration>,
    unread_threads: usize,
}

/// Asks `question` in a copy of the process.
fn search<T: Serialize + DeserializeOwned>(
    caller: Thread,
    stops_threads: bool,
    question: impl Fn(&Namer, &Search, Extras) -> T,
) -> Result<T, String> {
    let request = Request { caller, stops_threads, by_symbol: false };
    let answer = graph::with_capture(
        request,
        |Capture { mut graph, code, registrations, unread_threads }| {
            let search = Search::new(&mut graph, &code, FIRST_OWN.load(Relaxed));
            let names = Namer { graph: search.graph, code: &code };
            let answer = question(&names, &search, Extras { registrations, unread_threads });
            serde_json::to_vec(&answer).unwrap_or_default()
        },
    )?;
    serde_json::from_slice(&answer).map_err(|error| error.to_string())
}

fn objects(graph: &Graph) -> impl Iterator<Item = NodeId> {
    graph.ids().filter(|&id| matches!(graph.node(id).kind, NodeKind::Object | NodeKind::Block))
}

/// The first item with each key, and how many have that key.
fn grouped<K: Hash + Eq, T>(items: impl Iterator<Item = (K, T)>) -> Vec<(T, u64)> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for (key, item) in items {
        let place = *places.entry(key).or_insert(groups.len());
        if place == groups.len() {
            groups.push((item, 0));
        }
        groups[place].1 += 1;
    }
    groups
}

/// Objects of one class that one line expected to die are one finding, with the path to the first.
fn still_alive(names: &Namer, search: &Search, unmet: &[Expectation]) -> Vec<(Finding, u64)> {
    let place = |id| {
        Some((unmet.binary_search_by_key(&names.graph.node(id).serial, |it| it.serial).ok()?, id))
    };
    let mut alive: Vec<_> =
        objects(names.graph).filter(|&id| !is_zombie(names.graph, id)).filter_map(place).collect();
    alive.sort_unstable();
    let keyed = alive.into_iter().map(|(place, id)| {
        let stack = StackId(unmet[place].stack.id());
        ((names.graph.node(id).name, stack), (id, stack))
    });
    let groups = grouped(keyed);
    let holdings = search.holdings_of(&Vec::from_iter(groups.iter().map(|&((id, _), _)| id)));
    let finding =
        |((id, stack), times)| (finding::still_alive(names, id, holdings.get(&id), stack), times);
    groups.into_iter().map(finding).collect()
}

pub fn expect_dealloc(value: Id) {
    if let Some(object) = value.object().filter(|_| is_on()) {
        expectations::add(object);
    }
}

/// Reports the expected objects that are alive, and returns their number. `entry` is the function
/// that the program has called. Absent while the check is off.
pub fn check_deallocs(entry: usize) -> Option<usize> {
    let unmet = is_on().then(expectations::take_unmet)?;
    if !unmet.is_empty() {
        let (caller, _undisturbed) = (Thread::calling(entry), Undisturbed::new());
        with_room(|| {
            announce(search(caller, false, |names, search, _| {
                (still_alive(names, search, &unmet), Vec::new())
            }))
        });
    }
    Some(unmet.len())
}

/// The lines that the checks add to an object's description.
pub fn describe(object: Object, entry: usize) -> Vec<String> {
    // While the checks are off, a `fork` does not wait for the locks of the records.
    let serial = settings::get().and_then(|_| records::with(object, |record| record.serial()));
    let Some(serial) = serial else { return Vec::new() };
    let (caller, _undisturbed) = (Thread::calling(entry), Undisturbed::new());
    let lines = search(caller, false, |names, search, _| {
        let id = objects(names.graph).find(|&id| names.graph.node(id).serial == serial);
        id.map(|id| describe::lines(names, search, id, search.holdings_of(&[id]).get(&id)))
            .unwrap_or_default()
    });
    lines.unwrap_or_else(|reason| vec![format!("its holders could not be found: {reason}")])
}
