//! The report for people.

use std::collections::{BTreeMap, BTreeSet};

use anstyle::{AnsiColor, Style};

use super::{Level, Report, counted};
use crate::api::{Paint, text::printable};

/// More clusters than this are counted, and not named.
const MOST_NAMED: usize = 3;

impl Report {
    pub fn to_text(&self, paint: Paint) -> String {
        let mut lines = Vec::new();
        for (identity, result) in self.results.iter().filter(|(_, o)| !o.findings.is_empty()) {
            let title = format!("{} on {}", identity.title(), identity.cluster);
            lines.push(paint.apply(Style::new().bold(), &title));
            for finding in &result.findings {
                let level = finding.cited.rule.level;
                let hue = match level {
                    Level::Error => AnsiColor::Red,
                    Level::Warning => AnsiColor::Yellow,
                };
                let level = paint.apply(hue.on_default(), level.name());
                let (names, message) = (finding.cited.names(), printable(&finding.message));
                lines.push(format!("  {level} {names}: {message}"));
                lines.push(format!("    at:  {}", finding.path));
                lines.push(format!("    fix: {}", finding.cited.fix()));
            }
            lines.push(String::new());
        }
        let gaps = self.gaps();
        if !gaps.is_empty() {
            lines.push(paint.apply(Style::new().bold(), "Not checked"));
            lines.extend(gaps.iter().map(|gap| format!("  {}", printable(gap))));
            lines.push(String::new());
        }
        lines.push(self.summary());
        lines.join("\n") + "\n"
    }

    /// A line for each rule and cause, however many objects share them.
    fn gaps(&self) -> Vec<String> {
        let mut groups: BTreeMap<(String, &str), (usize, BTreeSet<&str>)> = BTreeMap::new();
        for (identity, cited, why) in self.unchecked() {
            let (count, clusters) = groups.entry((cited.names(), why)).or_default();
            *count += 1;
            clusters.insert(&identity.cluster);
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
