//! The report for people.

use std::collections::{BTreeMap, BTreeSet};

use anstyle::{AnsiColor, Style};

use super::{Level, Report, counted, names};
use crate::api::text::printable;

/// More clusters than this are counted, and not named.
const MOST_NAMED: usize = 3;

impl Report {
    pub fn to_text(&self, colour: bool) -> String {
        let paint = |style: Style, words: &str| match colour {
            true => format!("{style}{words}{style:#}"),
            false => words.to_owned(),
        };
        let mut lines = Vec::new();
        for (identity, result) in self.results.iter().filter(|(_, o)| !o.findings.is_empty()) {
            let title = printable(&format!("{} on {}", identity.title(), identity.cluster));
            lines.push(paint(Style::new().bold(), &title));
            for finding in &result.findings {
                let level = finding.rule.level;
                let hue = match level {
                    Level::Error => AnsiColor::Red,
                    Level::Warning => AnsiColor::Yellow,
                };
                let level = paint(hue.on_default(), level.name());
                lines.extend([
                    format!(
                        "  {level} {}: {}",
                        names(finding.rule, finding.also),
                        printable(&finding.message)
                    ),
                    format!("    at:  {}", finding.path),
                    format!("    fix: {}", finding.fix()),
                ]);
            }
            lines.push(String::new());
        }
        let gaps = self.gaps();
        if !gaps.is_empty() {
            lines.push(paint(Style::new().bold(), "Not checked"));
            lines.extend(gaps.iter().map(|gap| format!("  {}", printable(gap))));
            lines.push(String::new());
        }
        lines.push(self.summary());
        lines.join("\n") + "\n"
    }

    /// A line for each rule and cause, however many objects share them.
    fn gaps(&self) -> Vec<String> {
        let mut groups: BTreeMap<(String, &str), (usize, BTreeSet<&str>)> = BTreeMap::new();
        for (identity, result) in &self.results {
            for gap in &result.unchecked {
                let (count, clusters) = groups
                    .entry((names(gap.rule, gap.also), &gap.why))
                    .or_default();
                *count += 1;
                clusters.insert(&identity.cluster);
            }
        }
        let rules = groups.into_iter().map(|((rule, why), (count, clusters))| {
            let clusters = match clusters.len() {
                ..=MOST_NAMED => Vec::from_iter(clusters).join(", "),
                many => counted(many, "cluster"),
            };
            format!("{rule}, {} on {clusters}: {why}", counted(count, "object"))
        });
        let members = self
            .unreachable
            .iter()
            .map(|(member, why)| format!("the copies on {member}: {why}"));
        rules.chain(members).collect()
    }
}
