//! The operator scorecard's v1alpha3 types, which have no state for a skipped test or a warning.

use serde_json::{Value, json};

use super::text;
use crate::redact::printable;
use crate::runner::{Outcome, Verdict};

const API_VERSION: &str = "scorecard.operatorframework.io/v1alpha3";
const PROGRAM: &str = "statusagg-conformance";

/// A `TestList` with a `Test` for each scenario, as `operator-sdk scorecard -o json` prints it. The
/// skipped ones and the known failures are in fields of our own, which the scorecard's readers pass over.
pub fn test_list(outcomes: &[Outcome]) -> Value {
    let test = |outcome: &Outcome| {
        let entrypoint = [
            PROGRAM,
            "run",
            "-l",
            &format!("test={}", outcome.title.labels.get("test")?),
        ];
        Some(json!({
            "apiVersion": API_VERSION,
            "kind": "Test",
            "spec": {"image": PROGRAM, "entrypoint": entrypoint, "labels": outcome.title.labels},
            "status": {"results": [result(outcome)?]},
        }))
    };
    let items: Vec<_> = outcomes.iter().filter_map(test).collect();
    let mut list = json!({"apiVersion": API_VERSION, "kind": "TestList", "items": items});
    let skip = |outcome: &Outcome| match &outcome.verdict {
        Verdict::Skipped(why) => {
            Some(json!({"name": outcome.title.name, "reason": printable(why)}))
        }
        _ => None,
    };
    let known = |outcome: &Outcome| {
        let reason = printable(outcome.known_failure()?);
        Some(json!({"name": outcome.title.name, "reason": reason, "log": text::details(outcome)}))
    };
    for (field, entries) in [
        ("skipped", Vec::from_iter(outcomes.iter().filter_map(skip))),
        ("knownFailures", outcomes.iter().filter_map(known).collect()),
    ] {
        if !entries.is_empty() {
            list[field] = entries.into();
        }
    }
    list
}

/// One `TestStatus` for all scenarios, as a custom test prints it.
pub fn test_status(outcomes: &[Outcome]) -> Value {
    json!({"results": outcomes.iter().filter_map(result).collect::<Vec<_>>()})
}

/// The `TestStatus` of a run that could not be made.
pub fn error_status(message: &str) -> Value {
    json!({"results": [{"name": PROGRAM, "state": "error", "errors": [printable(message)]}]})
}

fn result(outcome: &Outcome) -> Option<Value> {
    let state = match outcome.verdict {
        _ if outcome.known_failure().is_some() => return None,
        Verdict::Pass => "pass",
        Verdict::Fail(_) => "fail",
        Verdict::Error(_) => "error",
        Verdict::Skipped(_) => return None,
    };
    let mut log = text::details(outcome).unwrap_or_else(|| outcome.title.description.clone());
    if !outcome.setup_log.is_empty() {
        log += &format!("\n\n{}", printable(&outcome.setup_log));
    }
    let mut result = json!({"name": outcome.title.name, "state": state, "log": log});
    if let Some(failure) = outcome.verdict.failure() {
        let paths = failure
            .difference
            .mismatches
            .iter()
            .map(ToString::to_string);
        let errors = [failure.summary.clone()].into_iter().chain(paths);
        result["errors"] = errors.map(|error| printable(&error)).collect();
    }
    if !outcome.warnings.is_empty() {
        result["suggestions"] = text::warnings(outcome).collect();
    }
    Some(result)
}
