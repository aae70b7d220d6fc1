//! The report in JUnit's XML, which CI services show as tests: one for each bug, and one for the run.

use super::bugs::Bug;
use super::summary::{explained, grouped};
use super::whole::Run;
use crate::kind::Level;
use crate::text::Style;

impl Run {
    pub fn to_junit(&self) -> String {
        let bugs = self.bugs();
        let failures = bugs.iter().filter(|bug| bug.finding.level.fails(self.strict)).count();
        let is_incomplete = !self.losses.is_empty() || self.strict && self.processes.is_empty();
        let (tests, skipped, errors) =
            (bugs.len() + 1, bugs.len() - failures, u8::from(is_incomplete));
        let totals = format!(
            r#"name="arcrt-check" tests="{tests}" failures="{failures}" errors="{errors}""#
        );
        let cases: String = bugs.iter().map(|bug| self.case_of_bug(bug)).collect();
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  \
             <testsuite {totals} skipped=\"{skipped}\">\n{cases}{}  </testsuite>\n</testsuites>\n",
            self.case_of_run(is_incomplete)
        )
    }

    fn case_of_bug(&self, bug: &Bug) -> String {
        let (finding, headline) = (bug.finding, bug.finding.headline());
        let commands: String = bug.commands().iter().map(|it| format!("\n  {it}")).collect();
        let report = text(&format!("{}{}:{commands}", finding.text(Style::Plain), bug.frequency()));
        let (message, kind) = (attribute(&headline), finding.kind.name());
        let verdict = match finding.level.fails(self.strict) {
            true => format!(r#"<failure type="{kind}" message="{message}">{report}</failure>"#),
            false => {
                let why = if finding.level == Level::HeldBack { "held back" } else { "a warning" };
                format!(r#"<skipped message="{why}"/><system-out>{report}</system-out>"#)
            }
        };
        case(finding.check.name(), &headline, &verdict)
    }

    fn case_of_run(&self, is_incomplete: bool) -> String {
        let unchecked = self.refused.iter().chain(&self.out_of_reach).map(explained);
        let mut lines = grouped(self.losses.iter().cloned());
        lines.extend([self.coverage()].into_iter().chain(grouped(unchecked)));
        let (message, report) = (attribute(&lines[0]), text(&lines.join("\n")));
        let verdict = match is_incomplete {
            true => format!(r#"<error type="incomplete" message="{message}">{report}</error>"#),
            false => format!("<system-out>{report}</system-out>"),
        };
        case("run", "the checks ran", &verdict)
    }
}

fn case(group: &str, name: &str, verdict: &str) -> String {
    let name = attribute(name);
    format!(
        "    <testcase classname=\"arcrt-check.{group}\" name=\"{name}\" time=\"0\">{verdict}</testcase>\n"
    )
}

/// XML has no way to write most control characters.
fn text(raw: &str) -> String {
    let is_forbidden =
        |c: char| c.is_control() && c != '\n' || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(raw.replace(is_forbidden, " ")).into_owned()
}

fn attribute(raw: &str) -> String {
    text(&raw.replace('\n', " "))
}
