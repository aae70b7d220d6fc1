//! `arcrt-heap stacks`: a line for each stack and class, as `main;caller;Class 4096`.

use crate::arguments::Arguments;
use crate::progress::Progress;
use crate::{load, words};
use std::collections::{BTreeMap, HashMap};

pub fn run(arguments: &Arguments, progress: &Progress) -> Result<String, String> {
    let graph = load::one(arguments.get("FILE"), progress)?.graph;
    let by_count = arguments.choice("weight") == "count";
    let mut weights: HashMap<_, u64> = HashMap::new();
    for node in graph.ids().map(|id| graph.node(id)).filter(|node| node.kind.is_counted()) {
        *weights.entry((node.stack, node.name)).or_default() +=
            if by_count { 1 } else { node.size };
    }
    // Stacks that differ only in their line numbers become one.
    let mut lines: BTreeMap<String, u64> = BTreeMap::new();
    for ((stack, class), weight) in weights {
        let functions = graph.stacks.frames(stack).map(|frame| frame.function);
        // The format has no way to escape its separator.
        let word = |name| words::printable(graph.text(name)).replace(';', ",");
        let mut words: Vec<_> = std::iter::once(class).chain(functions).map(word).collect();
        words.reverse();
        *lines.entry(words.join(";")).or_default() += weight;
    }
    Ok(lines.iter().map(|(stack, weight)| format!("{stack} {weight}\n")).collect())
}
