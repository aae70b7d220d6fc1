//! The retain cycles, in Graphviz's language.

use super::bugs::Bug;
use super::whole::Run;
use crate::link::Link;

const STYLE: &str = r##"  graph [fontname="Helvetica", fontsize=11, rankdir=LR, color="#9ca3af", style=rounded];
  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor="#dbeafe", color="#1e40af"];
  edge [fontname="Helvetica", fontsize=10, color="#b91c1c"];
"##;

impl Run {
    /// Each cycle gets a box of its own, once however many processes found it.
    pub fn to_graph(&self) -> String {
        let bugs = self.bugs();
        let cycles = bugs.iter().filter_map(|bug| Some((bug, bug.finding.cycle.as_ref()?)));
        let boxes: String =
            cycles.enumerate().map(|(number, (bug, links))| cycle(number, bug, links)).collect();
        format!("digraph cycles {{\n{STYLE}{boxes}}}\n")
    }
}

fn cycle(number: usize, bug: &Bug, links: &[Link]) -> String {
    let mut title = text(bug.finding.path.as_deref().unwrap_or_default());
    title.extend((bug.count > 1).then(|| format!(" ({} times)", bug.count)));
    let mut out = format!("  subgraph cluster_{number} {{\n    label=\"{title}\";\n");
    for (index, link) in links.iter().enumerate() {
        let (mut node, mut edge) = (text(&link.class), text(&link.via));
        node.extend((link.repeats > 1).then(|| format!(" x {}", link.repeats)));
        for (label, frame) in [(&mut node, &link.site), (&mut edge, &link.made_at)] {
            label.extend(frame.iter().map(|frame| format!("\\n{}", text(&frame.to_string()))));
        }
        let next = (index + 1) % links.len();
        out += &format!("    n{number}_{index} [label=\"{node}\"];\n");
        out += &format!("    n{number}_{index} -> n{number}_{next} [label=\"{edge}\"];\n");
    }
    out + "  }\n"
}

/// A name from the program, made safe between quotes. Graphviz reads entities there too.
fn text(name: &str) -> String {
    name.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
        .replace(char::is_control, " ")
}
