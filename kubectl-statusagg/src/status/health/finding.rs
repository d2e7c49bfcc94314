//! A copy's health beyond its conditions: by a script, by a rule's checks, or by its fields.

use serde::Serialize;

use crate::{
    api::{Condition, FieldPath, Object, Timestamp, Truth, condition, json},
    rules::{
        Check, Fault, Kind, Shape, Verdict,
        conventions::fields,
        script::{self, ArgoScript, Script},
    },
};

/// The members' verdict, which the merge adds where the other conditions read worse than the
/// members are, as a finished Pod's `Ready` does.
pub const HEALTHY_CONDITION: &str = "statusagg.io/Healthy";

/// A check that holds, or the cause for which it cannot be evaluated.
type Reached<'a> = (&'a Check, Result<(), String>);

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Rule,
    Script,
    Convention,
    Pod,
}

/// What a script, a check or a field says of one copy.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub verdict: Verdict,
    pub reason: String,
    pub message: String,
    pub basis: Basis,
    /// The script's answer, the check's expression or the field, quoted.
    pub sign: String,
    /// Why the script gave no answer.
    pub failure: Option<script::Error>,
    /// It turns from Unknown to Failing when this fault's grace period is over.
    pub fault: Option<Fault>,
}

/// What a script or a check decides of one copy, in place of all other signs, and whether that holds
/// even with no status, as for a ClusterIP Service.
pub(super) fn decide(kind: &Kind, copy: &Object, now: Timestamp) -> (Option<Finding>, bool) {
    if !kind.has_status() && !kind.has_checks() && json::is_blank(copy.status()) {
        let sign = "the kind has no status, so it only has to be there and in sync";
        let finding = Finding::new(Basis::Rule, Verdict::Healthy, "", "", sign.to_owned());
        return (Some(finding), true);
    }
    let karmada = kind.script.as_ref().filter(|script| script.judges());
    let (finding, needs_no_status) = match (karmada, &kind.argo_script) {
        (Some(script), _) => {
            let finding = by_karmada_script(script, copy, now);
            (Some(finding), needs_no_status(kind, copy))
        }
        (None, Some(script)) => {
            let finding = by_argo_script(script, copy, now);
            let is_decided = finding.verdict != Verdict::Unknown;
            (Some(finding), is_decided)
        }
        (None, None) => {
            let check = kind.deciding_check(copy);
            let is_decided = holds_without_status(kind, check.as_ref());
            (check.map(|check| by_check(kind, copy, check)), is_decided)
        }
    };
    let finding = kind.has_checks().then(|| as_on_a_hub(finding, copy));
    (finding.flatten(), needs_no_status)
}

/// A hub's fields are made of many members', so a check may misread them. What the merge wrote of
/// the members' verdicts goes first.
fn as_on_a_hub(finding: Option<Finding>, object: &Object) -> Option<Finding> {
    let merged = |type_: &str| {
        let mut all = json::items(&object.status()["conditions"]).iter();
        Condition::read(all.find(|it| it["type"] == type_ && condition::is_merged(it))?)
    };
    let verdict = |status| match status {
        Truth::True => Verdict::Healthy,
        Truth::Unknown => Verdict::Unknown,
        Truth::False => Verdict::Failing,
    };
    if let Some(it) = merged(HEALTHY_CONDITION) {
        let sign = format!("{HEALTHY_CONDITION}={}", it.status);
        let verdict = verdict(it.status);
        let finding = Finding::new(Basis::Rule, verdict, &it.reason, &it.message, sign);
        return Some(finding);
    }
    finding.filter(|finding| Some(finding.verdict) >= merged("Ready").map(|it| verdict(it.status)))
}

/// Whether the spec alone makes a copy healthy, as a ClusterIP Service's does.
pub fn needs_no_status(kind: &Kind, copy: &Object) -> bool {
    holds_without_status(kind, kind.deciding_check(copy).as_ref())
}

fn holds_without_status(kind: &Kind, reached: Option<&Reached<'_>>) -> bool {
    kind.status_is_optional()
        || matches!(reached, Some((check, Ok(()))) if check.verdict == Verdict::Healthy
        && !check.when.as_ref().is_some_and(|when| when.reads_status()))
}

impl Basis {
    pub(super) fn of(is_ruled: bool) -> Self {
        match is_ruled {
            true => Self::Rule,
            false => Self::Convention,
        }
    }
}

impl Finding {
    pub(super) fn evidence(&self) -> (Basis, String) {
        (self.basis, self.sign.clone())
    }

    pub(super) fn new(
        basis: Basis,
        verdict: Verdict,
        reason: &str,
        message: &str,
        sign: String,
    ) -> Self {
        let is_healthy = verdict == Verdict::Healthy;
        Self {
            verdict,
            reason: if is_healthy { "" } else { reason }.to_owned(),
            message: if is_healthy { "" } else { message }.to_owned(),
            basis,
            sign,
            failure: None,
            fault: None,
        }
    }

    fn of_failed_script(error: script::Error) -> Self {
        let (why, verdict) = (error.to_string(), Verdict::Unknown);
        Self {
            failure: Some(error),
            ..Self::new(Basis::Script, verdict, "ScriptFailed", &why, why.clone())
        }
    }
}

fn by_karmada_script(script: &Script, copy: &Object, now: Timestamp) -> Finding {
    let answer = script.healthy(&copy.to_json(), now);
    answer.map_or_else(Finding::of_failed_script, |is_healthy| {
        let says = format!("the health script says {is_healthy}");
        let verdict = match is_healthy {
            true => Verdict::Healthy,
            false => Verdict::Failing,
        };
        Finding::new(Basis::Script, verdict, "Unhealthy", &says, says.clone())
    })
}

fn by_argo_script(
    script: &Result<ArgoScript, script::Error>,
    copy: &Object,
    now: Timestamp,
) -> Finding {
    let script = script.as_ref().map_err(Clone::clone);
    let answer = script.and_then(|script| script.health(&copy.to_json(), now));
    answer.map_or_else(Finding::of_failed_script, |health| {
        let verdict = match health.status {
            "Healthy" => Verdict::Healthy,
            "Degraded" => Verdict::Failing,
            _ => Verdict::Unknown,
        };
        let says = format!("the health script says {}", health.status);
        let message = Some(health.message.trim()).filter(|message| !message.is_empty());
        let message = message.unwrap_or(&says);
        Finding::new(Basis::Script, verdict, health.status, message, says.clone())
    })
}

/// The worst sign among the fields, where the conventions apply.
pub(super) fn by_fields(kind: &Kind, copy: &Object) -> Option<Finding> {
    if !kind.uses_conventions() || kind.shape() != Shape::Plain {
        return None;
    }
    let sign = fields::worst_sign(kind, copy)?;
    let message = match json::text(&copy.status()["message"]).trim() {
        "" => sign.quote.clone(),
        own_words => format!("{}: {own_words}", sign.quote),
    };
    let verdict = sign.meaning.verdict();
    let reason = match verdict {
        Verdict::Failing => "Unhealthy",
        _ => "NotReady",
    };
    let finding = Finding::new(Basis::Convention, verdict, reason, &message, sign.quote);
    Some(finding)
}

fn by_check(kind: &Kind, copy: &Object, (check, outcome): Reached<'_>) -> Finding {
    let test = check.when.as_ref().map(|when| when.quoted());
    let sign = test.clone().unwrap_or("no other check holds".to_owned());
    if let Err(cause) = outcome {
        let message = format!("a health check failed: {cause}");
        return Finding::new(Basis::Rule, Verdict::Unknown, "CheckFailed", &message, sign);
    }
    let mut message = String::new();
    for (text, field) in check.message_parts() {
        message.push_str(text);
        if let Some(path) = field.and_then(|field| field.parse().ok()) {
            message.push_str(&spelled(kind, copy, &path));
        }
    }
    let reason = check.reason.as_deref().unwrap_or("HealthCheck");
    let message = match message.trim().trim_end_matches(':') {
        "" if check.reason.is_none() => test.as_deref().unwrap_or(reason),
        "" => reason,
        message => message,
    };
    let fault = check.grace;
    let verdict = fault.map_or(check.verdict, |_| Verdict::Unknown);
    Finding {
        fault,
        ..Finding::new(Basis::Rule, verdict, reason, message, sign)
    }
}

/// A field as it reads in a message. One that is absent is 0 if it is a counter, else nothing.
fn spelled(kind: &Kind, copy: &Object, path: &FieldPath) -> String {
    let is_counter = kind.rule.fields.get(path).is_some_and(|it| it.adds_up());
    match kind.values_at(copy, path).first() {
        Some(value) => json::spelled(value),
        None if is_counter => "0".to_owned(),
        None => String::new(),
    }
}
