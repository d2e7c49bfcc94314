//! The report for people.

use std::time::Duration;

use super::features;
use crate::redact::printable;
use crate::runner::{Failure, Outcome, Verdict};

/// What follows the scenarios' own lines: failures, warnings, the counts and the table by feature.
pub fn render(outcomes: &[Outcome], elapsed: Duration) -> String {
    let mut report = failures(outcomes);
    if let Some(log) = setup_log(outcomes) {
        report += &format!("\n=== The end of the set-up's output\n{log}\n");
    }
    let warned: String = outcomes
        .iter()
        .flat_map(|outcome| {
            warnings(outcome)
                .map(|warning| format!("\nwarning: {}: {warning}", outcome.title.full_name()))
        })
        .collect();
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
    printable(&match &outcome.verdict {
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

/// The end of the set-up's output, which every scenario that did not pass carries.
pub fn setup_log(outcomes: &[Outcome]) -> Option<&str> {
    let mut logs = outcomes.iter().map(|outcome| outcome.setup_log.trim_end());
    logs.find(|log| !log.is_empty())
}

/// All there is to know of a scenario that did not pass: file, step, paths, rule, diff and the plugin's output.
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
    let parts = [head.as_str(), &failure.difference.diff, &outcome.log];
    Some(
        parts
            .into_iter()
            .map(|part| printable(part.trim_end()))
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n"),
    )
}

/// The details of every failure, each under its scenario's name.
pub fn failures(outcomes: &[Outcome]) -> String {
    let section = |outcome: &Outcome| {
        Some(format!(
            "\n=== {}\n{}\n",
            outcome.title.full_name(),
            details(outcome)?
        ))
    };
    outcomes.iter().filter_map(section).collect()
}

/// The counts, and the time of the whole run.
pub fn summary(outcomes: &[Outcome], elapsed: Duration) -> String {
    let count = |is: fn(&Verdict) -> bool| {
        outcomes
            .iter()
            .filter(|outcome| is(&outcome.verdict))
            .count()
    };
    let warnings = match outcomes.iter().map(|outcome| outcome.warnings.len()).sum() {
        0_usize => String::new(),
        1 => " 1 warning,".to_owned(),
        many => format!(" {many} warnings,"),
    };
    format!(
        "{} passed, {} failed, {} with errors, {} skipped,{warnings} in {:.1}s",
        count(|verdict| matches!(verdict, Verdict::Pass)),
        count(|verdict| matches!(verdict, Verdict::Fail(_))),
        count(|verdict| matches!(verdict, Verdict::Error(_))),
        count(|verdict| matches!(verdict, Verdict::Skipped(_))),
        elapsed.as_secs_f64(),
    )
}
