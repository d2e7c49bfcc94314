//! A copy's health where its rule defines it: by checks on its fields, or by a script.

use serde_json::Value;

use super::Verdict;
use crate::{
    model::{
        Condition, FieldPath, Object, Timestamp, Truth, json,
        path::{self, Step},
    },
    rules::{Check, Kind},
    script::{self, Script},
};

/// What a rule makes of one copy. It takes the place of what the copy's conditions say.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub verdict: Verdict,
    pub reason: String,
    pub message: String,
    /// Why the script gave no answer.
    pub failure: Option<script::Error>,
}

impl Finding {
    fn new(verdict: Verdict, reason: &str, message: &str) -> Self {
        Self {
            verdict,
            reason: reason.to_owned(),
            message: message.to_owned(),
            failure: None,
        }
    }
}

/// The script's answer, or that of the first check that holds.
pub(super) fn find(kind: &Kind, copy: &Object, clock: fn() -> Timestamp) -> Option<Finding> {
    let finding = match kind.script.as_ref().filter(|script| script.judges()) {
        Some(script) => by_script(script, copy, clock()),
        None => by_check(kind, copy, first_that_holds(kind, copy)?),
    };
    // A hub's own fields may look fine while its `Ready` names a member that is not.
    let names_a_member =
        |c: &Condition| c.type_ == "Ready" && c.status != Truth::True && c.is_merged();
    let is_overruled = finding.verdict == Verdict::Healthy
        && Condition::all_in(copy.status()).iter().any(names_a_member);
    (!is_overruled).then_some(finding)
}

/// Whether the spec alone makes a copy healthy, as a ClusterIP Service's does.
pub fn needs_no_status(kind: &Kind, copy: &Object) -> bool {
    first_that_holds(kind, copy).is_some_and(|check| {
        check.verdict == Verdict::Healthy && !check.when.as_ref().is_some_and(|w| w.reads_status())
    })
}

fn by_script(script: &Script, copy: &Object, now: Timestamp) -> Finding {
    match script.healthy(&copy.to_json(), now) {
        Ok(true) => Finding::new(Verdict::Healthy, "", ""),
        Ok(false) => Finding::new(
            Verdict::Failing,
            "Unhealthy",
            "the health script says false",
        ),
        Err(error) => Finding {
            failure: Some(error.clone()),
            ..Finding::new(Verdict::Unknown, "ScriptFailed", &error.to_string())
        },
    }
}

fn first_that_holds<'a>(kind: &'a Kind, copy: &Object) -> Option<&'a Check> {
    let lookup = |path: &FieldPath| values_at(kind, copy, path);
    let mut checks = kind.rule.health.iter().flatten();
    checks.find(|check| check.when.as_ref().is_none_or(|when| when.holds(&lookup)))
}

fn by_check(kind: &Kind, copy: &Object, check: &Check) -> Finding {
    let mut message = String::new();
    for (text, field) in check.message_parts() {
        message.push_str(text);
        if let Some(path) = field.and_then(|field| field.parse().ok()) {
            message.push_str(&spelled(kind, copy, &path));
        }
    }
    let reason = check.reason.as_deref().unwrap_or("HealthCheck");
    let test = check.when.clone().map(String::from);
    let message = match message.trim().trim_end_matches(':') {
        "" if check.reason.is_none() => test.as_deref().unwrap_or(reason),
        "" => reason,
        message => message,
    };
    Finding::new(check.verdict, reason, message)
}

/// A field as it reads in a message. One that is absent is 0 if it is a counter, else nothing.
fn spelled(kind: &Kind, copy: &Object, path: &FieldPath) -> String {
    match values_at(kind, copy, path).first() {
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
        None if is_counter(kind, path) => "0".to_owned(),
        None => String::new(),
    }
}

fn is_counter(kind: &Kind, path: &FieldPath) -> bool {
    (kind.rule.fields.get(path)).is_some_and(|operation| operation.adds_up())
}

fn values_at<'a>(kind: &'a Kind, copy: &'a Object, path: &FieldPath) -> Vec<&'a Value> {
    let Some([Step::Field(type_), rest @ ..]) = path.below("conditions") else {
        return kind.values_at(copy, path);
    };
    (json::items(&copy.status()["conditions"]).iter())
        .filter(|condition| condition["type"] == *type_)
        .flat_map(|condition| path::values_at(condition, rest))
        .collect()
}
