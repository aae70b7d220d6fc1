//! `arcrt-heap why`.

use crate::arguments::Arguments;
use crate::progress::Progress;
use crate::table::Page;
use crate::target::{self, Target};
use crate::words::{self, ARROW};
use crate::{dot, load};
use arcrt_heap_graph::queries::{self, Answer, Group, Step};
use arcrt_heap_graph::snapshot::Snapshot;
use arcrt_heap_graph::{Frame, Graph, Ownership, StackId};
use serde_json::{Value, json};

pub fn run(arguments: &Arguments, progress: &Progress) -> Result<String, String> {
    let snapshot = load::one(arguments.get("FILE"), progress)?;
    let target = target::find(&snapshot.graph, &arguments.get::<String>("CLASS"))?;
    let answer = queries::why(&snapshot.graph, &target.objects);
    let report = Report { snapshot: &snapshot, graph: &snapshot.graph, target, answer };
    let limit = arguments.limit(10);
    Ok(match () {
        () if arguments.has("dot") => dot::draw(report.graph, &report.answer, limit),
        () if arguments.has("json") => words::document(&snapshot, report.to_json(limit)),
        () => report.to_text(limit),
    })
}

struct Report<'a> {
    snapshot: &'a Snapshot,
    graph: &'a Graph,
    target: Target,
    answer: Answer,
}

impl Report<'_> {
    fn steps(&self, steps: &[Step]) -> String {
        Vec::from_iter(steps.iter().map(|&step| words::step(self.graph, step))).join(ARROW)
    }

    fn path(&self, group: &Group) -> String {
        let class = self.graph.text(self.answer.routes.end(group.route).0);
        format!("{}{ARROW}{class}", self.steps(&self.answer.routes.steps(group.route)))
    }

    fn contents(&self, group: &Group) -> Option<&str> {
        self.snapshot.contents.get(&group.example).map(|&text| self.graph.text(text))
    }

    fn headline(&self) -> String {
        let (class, objects) = (self.graph.text(self.target.class), &self.target.objects);
        let sizes = format!(
            "{}, retaining {}",
            words::size(self.answer.size),
            words::size(self.answer.retained)
        );
        match objects.first().map(|&id| self.graph.node(id)) {
            None => format!("Every {class} that was made has been freed."),
            Some(node) if self.target.is_address => {
                format!("{class} {:#x}: {sizes}, retain count {}", node.address, node.retain_count)
            }
            Some(_) => {
                format!("{class}: {} in {sizes}", words::count(objects.len() as u64, "object"))
            }
        }
    }

    fn to_text(&self, limit: usize) -> String {
        let (graph, answer, mut page) = (self.graph, &self.answer, Page::new());
        page.line(&self.headline());
        if !answer.groups.is_empty() {
            page.line("");
            page.line("Shortest paths from roots:");
        }
        answer.groups.iter().take(limit).for_each(|group| self.show_group(&mut page, group));
        page.note_the_rest(2, answer.groups.len(), limit);

        let step = |&(step, count): &(Step, i64)| (count, words::step(graph, step));
        let site = |&(site, count): &(Option<Frame>, i64)| (count, words::frame(graph, site));
        let mut section = |title: &str, rows: Vec<(i64, String)>| {
            if !rows.is_empty() {
                page.line("");
                page.line(title);
                let total = rows.len();
                let rows = rows.into_iter().take(limit);
                page.table(2, 1, rows.map(|(count, text)| vec![words::signed(count), text]));
                page.note_the_rest(2, total, limit);
            }
        };
        section("Also owned by:", answer.other_owners.iter().map(step).collect());
        section("Perhaps owned by:", answer.possible_owners.iter().map(step).collect());
        section("Pointed to, but not owned, by:", answer.bystanders.iter().map(step).collect());
        if self.snapshot.process.has_ledgers {
            section(
                "Retains that no release has matched:",
                answer.ledger.iter().map(site).collect(),
            );
        }
        if let [id] = self.target.objects[..]
            && graph.node(id).stack != StackId::EMPTY
        {
            page.line("");
            page.line("Allocated at:");
            let frames = graph.stacks.frames(graph.node(id).stack);
            page.table(2, 0, frames.map(|frame| vec![words::frame(graph, Some(frame))]));
        } else {
            section("Allocated at:", answer.allocations.iter().map(site).collect());
        }
        if !self.snapshot.process.has_ledgers && self.has_doubtful_owner() {
            page.line("");
            page.line("Retains were not recorded, so some of these owners are guesses.");
            page.line("A snapshot under plain arcrt-check tells which pointers really own.");
        }
        page.text
    }

    fn has_doubtful_owner(&self) -> bool {
        let holders = self.graph.ids().filter(|&id| !self.graph.node(id).kind.is_root());
        let mut edges = holders.flat_map(|id| self.graph.edges(id));
        let is_target = |id| self.target.objects.binary_search(&id).is_ok();
        edges.any(|edge| {
            matches!(edge.ownership, Ownership::Likely | Ownership::Possible) && is_target(edge.to)
        })
    }

    fn show_group(&self, page: &mut Page, group: &Group) {
        const MOST_LOOPS: usize = 3;
        page.path(2, &format!("{} ({})", self.path(group), words::number(group.count)));
        let loops = self.answer.loops(group);
        for (_, steps) in loops.iter().take(MOST_LOOPS) {
            page.path(6, &format!("repeats {}", self.steps(steps)));
        }
        if !loops.is_empty() {
            let others = match loops.len().saturating_sub(MOST_LOOPS) as u64 {
                0 => String::new(),
                others => format!("and {}; ", words::count(others, "other loop")),
            };
            page.line(&format!(
                "      {others}the longest path has {}",
                words::count(group.longest.into(), "step")
            ));
        }
        let contents = self.contents(group).map(|text| format!(" {text:?}"));
        if !self.target.is_address || contents.is_some() {
            let address = self.graph.node(group.example).address;
            let example = format!("such as {address:#x}{}", contents.unwrap_or_default());
            page.table(6, 0, std::iter::once(vec![example]));
        }
    }

    fn to_json(&self, limit: usize) -> Value {
        let (graph, answer) = (self.graph, &self.answer);
        let steps = |steps: &[Step]| -> Value {
            steps.iter().map(|&step| words::step_json(graph, step)).collect()
        };
        let paths = answer.groups.iter().take(limit).map(|group| {
            json!({
                "path": self.path(group),
                "count": group.count,
                "steps": steps(&answer.routes.steps(group.route)),
                "loops": Value::from_iter(answer.loops(group).iter().map(|(_, body)| steps(body))),
                "longest": group.longest,
                "example": format!("{:#x}", graph.node(group.example).address),
                "contents": self.contents(group),
            })
        });
        let holders = |rows: &[(Step, i64)]| -> Value {
            let row =
                |&(step, count)| json!({"holder": words::step_json(graph, step), "count": count});
            rows.iter().take(limit).map(row).collect()
        };
        let sites = |rows: &[(Option<Frame>, i64)]| -> Value {
            let row =
                |&(site, count)| json!({"site": words::frame_json(graph, site), "count": count});
            rows.iter().take(limit).map(row).collect()
        };
        json!({
            "class": graph.text(self.target.class),
            "count": self.target.objects.len(),
            "size": answer.size,
            "retained": answer.retained,
            "paths": Value::from_iter(paths),
            "other_owners": holders(&answer.other_owners),
            "possible_owners": holders(&answer.possible_owners),
            "other_pointers": holders(&answer.bystanders),
            "retains": self.snapshot.process.has_ledgers.then(|| sites(&answer.ledger)),
            "allocations": sites(&answer.allocations),
        })
    }
}
