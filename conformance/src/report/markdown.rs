//! The report as Markdown, for a CI job's summary.

use std::time::Duration;

use super::{features, text};
use crate::redact::printable;
use crate::runner::{Outcome, Verdict};

/// The report of a run that took `elapsed`.
pub fn render(outcomes: &[Outcome], elapsed: Duration) -> String {
    let (mut failures, mut warnings, mut skipped) = (String::new(), String::new(), String::new());
    for (name, details) in text::failures(outcomes) {
        failures += &format!("\n#### {}\n\n{}", escaped(&name), code_block(&details));
    }
    skipped.extend(text::not_run(outcomes).map(|line| format!("\n- {}", escaped(&line))));
    let mut known = String::new();
    for outcome in outcomes {
        let name = escaped(&outcome.title.full_name());
        if let Some(reason) = outcome.known_failure() {
            known += &format!("\n- **{name}**: {}", escaped(reason));
        }
        for warning in text::warnings(outcome) {
            warnings += &format!("\n- **{name}**: {}", escaped(&warning));
        }
        if let (Verdict::Skipped(why), None) = (&outcome.verdict, outcome.verdict.why_not_run()) {
            skipped += &format!("\n- **{name}**: {}", escaped(why));
        }
    }
    let mut page = format!(
        "## Status conformance\n\n{}\n",
        text::summary(outcomes, elapsed)
    );
    for (heading, body) in [
        ("Failures", failures),
        ("Known failures", known),
        ("Warnings", warnings),
        ("Skipped", skipped),
        ("By feature", table(&features::table(outcomes))),
    ] {
        if !body.is_empty() {
            page += &format!("\n### {heading}\n{}\n", body.trim_end());
        }
    }
    page
}

fn table(rows: &[[String; 5]]) -> String {
    let mut lines = String::new();
    for (index, row) in rows.iter().enumerate() {
        lines += &format!(
            "\n| {} |",
            row.each_ref().map(|cell| escaped(cell)).join(" | ")
        );
        if index == 0 {
            lines += "\n|---|--:|--:|--:|--:|";
        }
    }
    lines
}

/// One line in which nothing is markup, a link or a mention.
fn escaped(raw: &str) -> String {
    let mut line = String::new();
    for letter in printable(raw).replace('\n', " ").chars() {
        if r"\`*_[]<>|&~#!$@:".contains(letter) {
            line.push('\\');
        }
        line.push(letter);
    }
    line
}

/// The fence is longer than any in the text, so that the text cannot end the block.
fn code_block(raw: &str) -> String {
    let longest = raw.split(|letter| letter != '`').map(str::len).max();
    let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", printable(raw))
}
