//! At exit, the retain cycles that nothing outside keeps alive.
//!
//! An object whose count is higher than the references that other objects are seen to own is held
//! from outside, by a global or a stack for instance. What no such object leads to is abandoned.

mod collections;
mod graph;
mod heap;
mod ownership;
mod snapshot;

use super::findings::{self, Finding, Kind, Link};
use super::stack::Stack;
use super::{introspect, records, symbols};
use graph::Edge;
use heap::{Heap, Label, Via};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const ADVICE: &str = "\
Make one of these references weak (for a block, capture a __weak copy of the object), or
set it to nil when the work is done.";

/// A path shows a longer run of the same ivar as one step with a number.
const LONGEST_SPELLED_OUT: usize = 3;
const MOST_STEPS: usize = 24;

/// The serial of this process's first object. Relaxed: it is written while there is one thread.
static FIRST_OWN: AtomicU64 = AtomicU64::new(0);

/// After a fork: the parent reports the cycles that the child has merely inherited.
pub fn disown_existing_objects() {
    FIRST_OWN.store(records::next_serial(), Relaxed);
}

/// The search's results are flat, so that they can cross from a forked copy.
#[derive(Clone, Copy)]
enum Piece {
    Step {
        label: Label,
        repeats: usize,
        allocation: Stack,
    },
    /// Ends a cycle. `omitted` counts the objects past `MOST_STEPS`.
    End {
        omitted: usize,
        times: u64,
    },
}

pub fn report() {
    let first_own = FIRST_OWN.load(Relaxed);
    if first_own == records::next_serial() {
        return;
    }
    let Some(pieces) = snapshot::collect(|| search(first_own)) else {
        return findings::lose(
            "the search for leaks could not finish, since other threads were still running",
        );
    };
    for pieces in pieces.split_inclusive(|piece| matches!(piece, Piece::End { .. })) {
        if let [steps @ .., Piece::End { omitted, times }] = pieces {
            findings::add(describe(steps, *omitted), *times);
        }
    }
}

fn search(first_own: u64) -> Vec<Piece> {
    let heap = heap::survey();
    let mut tangles = heap.graph.abandoned_tangles(&heap.counts);
    tangles
        .retain(|tangle| tangle.nodes.iter().any(|&node| heap.holders[node].serial >= first_own));
    let (mut pieces, mut ends) = (Vec::new(), HashMap::new());
    for cycle in tangles.iter().flat_map(|tangle| &tangle.cycles) {
        // Cycles through the same ivars and blocks are one bug, whatever their length.
        let mut labels: Vec<_> =
            cycle.iter().map(|edge| (edge.label.0.address(), edge.label.1)).collect();
        labels.sort_unstable();
        labels.dedup();
        let end = *ends.entry(labels).or_insert_with(|| {
            write_out(cycle, &heap, &mut pieces);
            pieces.len() - 1
        });
        if let Piece::End { times, .. } = &mut pieces[end] {
            *times += 1;
        }
    }
    pieces
}

fn write_out(cycle: &[Edge<Label>], heap: &Heap, pieces: &mut Vec<Piece>) {
    let runs = cycle.chunk_by(|a, b| a.label == b.label);
    let steps = runs
        .flat_map(|run| run.chunks(if run.len() > LONGEST_SPELLED_OUT { run.len() } else { 1 }));
    let mut omitted = cycle.len();
    for step in steps.take(MOST_STEPS) {
        let allocation = heap.holders[step[0].from].allocation;
        pieces.push(Piece::Step { label: step[0].label, repeats: step.len(), allocation });
        omitted -= step.len();
    }
    pieces.push(Piece::End { omitted, times: 0 });
}

fn describe(steps: &[Piece], omitted: usize) -> Finding {
    let mut links: Vec<_> = steps.iter().filter_map(link).collect();
    if omitted > 0 {
        let more = "more".to_owned();
        links.push(Link {
            class: more.clone(),
            via: String::new(),
            name: more,
            repeats: omitted,
            ..Link::default()
        });
    }
    let step = |link: &Link| match link.repeats {
        1 => format!("{} -> ", link.name),
        repeats => format!("{} (x{repeats}) -> ", link.name),
    };
    let class = links.first().map(|link| link.class.clone());
    let path: String = links.iter().map(step).chain(class.clone()).collect();
    let summary = format!("a retain cycle was never freed: {path}");
    Finding {
        class,
        path: Some(path),
        cycle: Some(links),
        ..Finding::new(Kind::Cycle, summary, ADVICE)
    }
}

fn link(piece: &Piece) -> Option<Link> {
    let &Piece::Step { label: (class, via), repeats, allocation } = piece else { return None };
    let own = introspect::class_name(class);
    let plain = |name: String, via: &str| (name.clone(), via.to_owned(), name);
    let (class, via_name, name) = match via {
        Via::Field { offset } => {
            let field = introspect::field_name(class, offset);
            (own.clone(), field.clone(), format!("{own}.{field}"))
        }
        Via::Association => (own.clone(), "association".into(), format!("{own} (association)")),
        Via::Capture { .. } => plain(own, "capture"),
        Via::Variable => plain("__block variable".into(), "value"),
        Via::Element => plain(collections::public_class(class).to_string(), "element"),
    };
    let site = match via {
        // Where a block is written says more than where it was copied.
        Via::Capture { code } => symbols::describe(code).pop(),
        Via::Variable => None,
        _ => symbols::site(allocation),
    };
    Some(Link { class, via: via_name, name, repeats, site, made_at: None })
}
