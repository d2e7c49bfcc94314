//! The report for people.

use std::time::Duration;

use crate::runner::{Outcome, Verdict};

/// One line for a scenario.
pub fn line(outcome: &Outcome) -> String {
    let (name, seconds) = (outcome.title.full_name(), outcome.duration.as_secs_f64());
    match &outcome.verdict {
        Verdict::Pass => format!("pass   {name} ({seconds:.1}s)"),
        Verdict::Fail(_) => format!("FAIL   {name} ({seconds:.1}s)"),
        Verdict::Error(_) => format!("ERROR  {name} ({seconds:.1}s)"),
        Verdict::Skipped(why) => format!("skip   {name}: {why}"),
    }
}

/// All there is to know of a scenario that did not pass: file, step, paths, diff and the plugin's output.
pub fn details(outcome: &Outcome) -> Option<String> {
    let failure = outcome.verdict.failure()?;
    let paths = failure
        .difference
        .mismatches
        .iter()
        .map(|mismatch| format!("\n  {mismatch}"));
    let head = format!(
        "{}\n{}{}",
        outcome.title.source,
        failure.summary,
        paths.collect::<String>()
    );
    let parts = [head.as_str(), &failure.difference.diff, &outcome.log];
    Some(
        parts
            .into_iter()
            .map(str::trim_end)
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
    format!(
        "{} passed, {} failed, {} with errors, {} skipped, in {:.1}s",
        count(|verdict| matches!(verdict, Verdict::Pass)),
        count(|verdict| matches!(verdict, Verdict::Fail(_))),
        count(|verdict| matches!(verdict, Verdict::Error(_))),
        count(|verdict| matches!(verdict, Verdict::Skipped(_))),
        elapsed.as_secs_f64(),
    )
}
