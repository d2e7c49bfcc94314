//! The report for people.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{features, findings};
use crate::redact::printable;
use crate::runner::{Failure, Outcome, Verdict};

/// What follows the scenarios' own lines: failures, warnings, the counts and the table by feature.
pub fn render(outcomes: &[Outcome], elapsed: Duration) -> String {
    let mut report = String::new();
    for (name, details) in failures(outcomes) {
        report += &format!("\n=== {name}\n{details}\n");
    }
    let mut warned: String = outcomes
        .iter()
        .flat_map(|outcome| {
            warnings(outcome)
                .map(|warning| format!("\nwarning: {}: {warning}", outcome.title.full_name()))
        })
        .collect();
    for outcome in outcomes {
        if let Some(reason) = outcome.known_failure() {
            warned += &format!("\nknown failure: {}: {reason}", outcome.title.full_name());
            // The reason was written once, and another fault may have taken its place since.
            warned.extend(
                outcome
                    .cause()
                    .map(|cause| format!("\n  in this run: {cause}")),
            );
        }
    }
    warned.extend(not_run(outcomes).map(|line| format!("\n{line}")));
    if !warned.is_empty() {
        report += &format!("{warned}\n");
    }
    report += &format!("\n{}\n", summary(outcomes, elapsed));
    let rows = features::table(outcomes);
    let width = rows.iter().map(|row| row[0].len()).max().unwrap_or(0);
    for [feature, passed, warned, failed, skipped] in rows {
        report +=
            &format!("\n{feature:width$}  {passed:>6}  {warned:>6}  {failed:>6}  {skipped:>14}");
    }
    printable(&report)
}

/// One line for a scenario.
pub fn line(outcome: &Outcome) -> String {
    let (name, seconds) = (outcome.title.full_name(), outcome.duration.as_secs_f64());
    let is_known = outcome.title.known_failure.is_some();
    printable(&match &outcome.verdict {
        Verdict::Pass if is_known => format!("FIXED  {name} ({seconds:.1}s)"),
        Verdict::Fail(_) | Verdict::Error(_) if is_known => {
            format!("known  {name} ({seconds:.1}s)")
        }
        Verdict::Pass if outcome.warnings.is_empty() => format!("pass   {name} ({seconds:.1}s)"),
        Verdict::Pass => format!("WARN   {name} ({seconds:.1}s)"),
        Verdict::Fail(_) => format!("FAIL   {name} ({seconds:.1}s)"),
        Verdict::Error(_) => format!("ERROR  {name} ({seconds:.1}s)"),
        Verdict::Skipped(why) => format!("skip   {name}: {why}"),
    })
}

/// The scenario's file, with the line of the step that failed.
fn place(outcome: &Outcome, failure: &Failure) -> String {
    let line = failure.line.map(|line| format!(":{line}"));
    format!("{}{}", outcome.title.source, line.unwrap_or_default())
}

/// One line for each warning of a scenario.
pub fn warnings(outcome: &Outcome) -> impl Iterator<Item = String> {
    outcome.warnings.iter().map(|warning| {
        let paths = warning
            .difference
            .mismatches
            .iter()
            .map(|mismatch| format!("; {mismatch}"));
        let rule = outcome
            .title
            .rule
            .as_ref()
            .map(|rule| format!(" (rule: {rule})"));
        let line = format!(
            "{}: {}{}{}",
            place(outcome, warning),
            warning.summary,
            paths.collect::<String>(),
            rule.unwrap_or_default()
        );
        printable(&line.replace('\n', " "))
    })
}

/// A line for each reason that kept scenarios from running.
pub fn not_run(outcomes: &[Outcome]) -> impl Iterator<Item = String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for reason in outcomes.iter().filter_map(|it| it.verdict.why_not_run()) {
        *counts.entry(reason).or_default() += 1;
    }
    counts
        .into_iter()
        .map(|(reason, count)| format!("{count} not run: {reason}"))
}

/// All there is to know of a scenario that did not pass: file, step, paths, rule, diff, the plugin's output and the diagnosis.
pub fn details(outcome: &Outcome) -> Option<String> {
    let failure = outcome.verdict.failure()?;
    let paths = failure
        .difference
        .mismatches
        .iter()
        .map(|mismatch| format!("\n  {mismatch}"));
    let rule = outcome
        .title
        .rule
        .as_ref()
        .map(|rule| format!("\nRule: {rule}"));
    let head = format!(
        "{}\n{}{}{}",
        place(outcome, failure),
        failure.summary,
        paths.collect::<String>(),
        rule.unwrap_or_default()
    );
    let parts = [
        head.as_str(),
        &failure.difference.diff,
        &outcome.log,
        &outcome.diagnosis,
    ];
    Some(
        parts
            .into_iter()
            .map(|part| printable(part.trim_end()))
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n"),
    )
}

/// For each cause of failures that are not known: its first scenario's name, and all there is to know.
pub fn failures(outcomes: &[Outcome]) -> Vec<(String, String)> {
    let mut shown_logs = Vec::new();
    let section = |group: Vec<&Outcome>| {
        let (first, others) = group.split_first()?;
        let mut text = details(first)?;
        if !others.is_empty() {
            text += &format!("\n\nThe same fails {} more:", others.len());
            text.extend(
                others
                    .iter()
                    .map(|it| format!("\n  {}", it.title.full_name())),
            );
        }
        let log = first.setup_log.trim_end();
        if !log.is_empty() && !shown_logs.iter().any(|shown| shown == log) {
            shown_logs.push(log.to_owned());
            text += &format!("\n\n{log}");
        }
        Some((first.title.full_name(), text))
    };
    findings::group(outcomes)
        .into_iter()
        .filter_map(section)
        .collect()
}

/// The counts, and the time of the whole run.
pub fn summary(outcomes: &[Outcome], elapsed: Duration) -> String {
    let count = |is: fn(&Verdict) -> bool| {
        let unknown = outcomes.iter().filter(|it| it.known_failure().is_none());
        unknown.filter(|outcome| is(&outcome.verdict)).count()
    };
    let counted = |count: usize, noun| match count {
        0 => String::new(),
        1 => format!(" 1 {noun},"),
        many => format!(" {many} {noun}s,"),
    };
    let known = outcomes.iter().filter_map(Outcome::known_failure).count();
    let known = counted(known, "known failure");
    let warnings = counted(outcomes.iter().map(|it| it.warnings.len()).sum(), "warning");
    let causes = findings::group(outcomes);
    let are_shared = causes.iter().any(|group| group.len() > 1);
    let causes = counted(if are_shared { causes.len() } else { 0 }, "finding");
    format!(
        "{} passed, {} failed, {} with errors, {} skipped,{causes}{known}{warnings} in {:.1}s",
        count(|verdict| matches!(verdict, Verdict::Pass)),
        count(|verdict| matches!(verdict, Verdict::Fail(_))),
        count(|verdict| matches!(verdict, Verdict::Error(_))),
        count(|verdict| matches!(verdict, Verdict::Skipped(_))),
        elapsed.as_secs_f64(),
    )
}
