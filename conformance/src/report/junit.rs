//! JUnit XML, with a test suite for each value of the label `suite`.

use std::collections::BTreeMap;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::text;
use crate::redact::printable;
use crate::runner::{Outcome, Verdict};

/// The report of a run that took `elapsed`.
pub fn render(outcomes: &[Outcome], elapsed: Duration) -> Result<String, SerializeError> {
    let mut suites = BTreeMap::new();
    for outcome in outcomes {
        let name = outcome.title.suite().unwrap_or("scenarios");
        let suite = suites.entry(name).or_insert_with(|| TestSuite::new(name));
        let mut case = TestCase::new(outcome.title.name.as_str(), status(outcome));
        case.set_classname(name).set_time(outcome.duration);
        if !outcome.warnings.is_empty() {
            let lines = text::warnings(outcome).map(|warning| format!("warning: {warning}\n"));
            case.set_system_out(lines.collect::<String>());
        }
        if !outcome.setup_log.is_empty() {
            case.set_system_err(printable(&outcome.setup_log));
        }
        case.add_properties(
            outcome
                .title
                .features
                .iter()
                .map(|name| ("feature", name.as_str())),
        );
        case.add_properties(outcome.title.rule.as_deref().map(|rule| ("rule", rule)));
        suite
            .set_time(suite.time.unwrap_or_default() + outcome.duration)
            .add_test_case(case);
    }
    let mut report = Report::new("statusagg-conformance");
    report
        .set_time(elapsed)
        .add_test_suites(suites.into_values());
    report.to_string()
}

fn status(outcome: &Outcome) -> TestCaseStatus {
    let known = outcome
        .known_failure()
        .map(|reason| format!("known failure: {reason}"));
    let (mut status, message) = match &outcome.verdict {
        // JUnit has no state for an expected failure, and other test runners report it so too.
        _ if let Some(known) = &known => (TestCaseStatus::skipped(), known),
        Verdict::Pass => return TestCaseStatus::success(),
        Verdict::Fail(failure) => (
            TestCaseStatus::non_success(NonSuccessKind::Failure),
            &failure.summary,
        ),
        Verdict::Error(failure) => (
            TestCaseStatus::non_success(NonSuccessKind::Error),
            &failure.summary,
        ),
        Verdict::Skipped(why) => (TestCaseStatus::skipped(), why),
    };
    status.set_message(printable(message));
    if let Some(details) = text::details(outcome) {
        status.set_description(details);
    }
    status
}
