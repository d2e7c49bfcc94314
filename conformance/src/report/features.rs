//! The results by Gateway API feature.

use std::collections::BTreeMap;

use crate::runner::{Outcome, Verdict};

const HEADER: [&str; 5] = ["Feature", "Passed", "Warned", "Failed", "Not applicable"];

/// A header, and a row for each feature that a scenario needs. Empty if there is no such feature.
pub fn table(outcomes: &[Outcome]) -> Vec<[String; 5]> {
    let mut counts = BTreeMap::<&str, [usize; 4]>::new();
    for outcome in outcomes {
        let column = match outcome.verdict {
            Verdict::Pass => usize::from(!outcome.warnings.is_empty()),
            Verdict::Fail(_) | Verdict::Error(_) => 2,
            Verdict::Skipped(_) => 3,
        };
        for feature in outcome
            .title
            .features
            .iter()
            .filter(|name| !name.starts_with('!'))
        {
            counts.entry(feature).or_default()[column] += 1;
        }
    }
    let header = (!counts.is_empty()).then(|| HEADER.map(str::to_owned));
    let rows = counts.into_iter().map(|(feature, counts)| {
        let [passed, warned, failed, skipped] = counts.map(|count| count.to_string());
        [feature.to_owned(), passed, warned, failed, skipped]
    });
    header.into_iter().chain(rows).collect()
}
