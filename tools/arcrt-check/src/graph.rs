//! The retain cycles, in Graphviz's language.

use serde_json::Value;
use std::collections::HashSet;

const STYLE: &str = r##"  graph [fontname="Helvetica", fontsize=11, rankdir=LR, color="#9ca3af", style=rounded];
  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor="#dbeafe", color="#1e40af"];
  edge [fontname="Helvetica", fontsize=10, color="#b91c1c"];
"##;

/// Each cycle gets a box of its own, once however many processes found it.
pub fn draw(findings: &[Value]) -> String {
    let mut seen = HashSet::new();
    let cycles = findings.iter().filter(|finding| finding["cycle"].is_array());
    let distinct = cycles.filter(|finding| seen.insert(finding["cycle"].to_string()));
    let boxes: String =
        distinct.enumerate().map(|(number, finding)| cycle(number, finding)).collect();
    format!("digraph cycles {{\n{STYLE}{boxes}}}\n")
}

fn cycle(number: usize, finding: &Value) -> String {
    let steps = finding["cycle"].as_array().map_or(&[][..], Vec::as_slice);
    let title = match finding["count"].as_u64() {
        Some(count @ 2..) => format!("{} ({count} times)", text(&finding["path"])),
        _ => text(&finding["path"]),
    };
    let mut out = format!("  subgraph cluster_{number} {{\n    label=\"{title}\";\n");
    for (index, step) in steps.iter().enumerate() {
        let repeats = step["repeats"].as_u64().filter(|&repeats| repeats > 1);
        let repeats = repeats.map(|repeats| format!(" x {repeats}")).unwrap_or_default();
        let site = if step["site"].is_string() {
            format!("\\n{}", text(&step["site"]))
        } else {
            String::new()
        };
        let (class, via, next) =
            (text(&step["class"]), text(&step["via"]), (index + 1) % steps.len());
        out += &format!("    n{number}_{index} [label=\"{class}{repeats}{site}\"];\n");
        out += &format!("    n{number}_{index} -> n{number}_{next} [label=\"{via}\"];\n");
    }
    out + "  }\n"
}

/// A name from the program, made safe between quotes. Graphviz reads entities there too.
fn text(value: &Value) -> String {
    let text = value.as_str().unwrap_or_default();
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
        .replace(char::is_control, " ")
}
