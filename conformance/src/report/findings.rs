//! Failures that have one cause, so that a report tells it once.

use crate::runner::{Outcome, Verdict};

/// The failures that are not known, in groups with the same cause, in the order of their first.
pub fn group(outcomes: &[Outcome]) -> Vec<Vec<&Outcome>> {
    // With no path to go by, or after different commands, equal words may have different causes.
    let key = |outcome: &Outcome| {
        let is_specific = matches!(outcome.verdict, Verdict::Error(_))
            || !outcome.verdict.failure()?.difference.mismatches.is_empty();
        is_specific.then(|| (outcome.cause(), outcome.log.clone()))
    };
    let mut groups = Vec::<Vec<&Outcome>>::new();
    for outcome in outcomes.iter().filter(|outcome| outcome.fails()) {
        let own = key(outcome);
        match groups
            .iter_mut()
            .find(|it| own.is_some() && key(it[0]) == own)
        {
            Some(group) => group.push(outcome),
            None => groups.push(vec![outcome]),
        }
    }
    groups
}
