//! The verdict on one copy, with what decided it.

use std::collections::BTreeSet;

use super::{Basis, Finding, Health, Place};
use crate::{
    api::{Condition, Timestamp},
    rules::{Fault, Kind, Meaning, Role, Roles, Shape, Verdict},
    status::{MemberCondition, NotCurrent, Section, Vote},
};

/// The reason of a copy in which nothing speaks for or against its health.
pub const NO_EVIDENCE: &str = "NoRequiredCondition";

/// A verdict with the first reason for it. A healthy one has none.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub not_current: Option<NotCurrent>,
    pub verdict: Verdict,
    pub reason: String,
    pub message: String,
    /// The condition, field, expression or script's answer that decides, if the status does.
    pub evidence: Option<(Basis, String)>,
    /// What is wrong, if it may mend itself.
    pub fault: Option<Fault>,
    /// When the fault's grace period ends.
    pub changes_at: Option<Timestamp>,
}

/// Judges a copy on the `sections` of its object, which know what the other members report.
pub fn judge(kind: &Kind, health: &Health, sections: &[&Section]) -> Judgement {
    let mut judgement = Judgement::of_state(first_not_current(kind, health, sections));
    if let Some(not_current) = &health.not_current {
        match (not_current, &health.finding) {
            (NotCurrent::ScriptFailed(_), Some(it)) => judgement.evidence = Some(it.evidence()),
            // A load balancer has no status until it has an address, and that is the better word.
            (NotCurrent::NoStatus, Some(it)) if it.fault == Some(Fault::Address) => {
                judgement.verdict = Verdict::Healthy;
                judgement.worsen(it);
            }
            _ => {}
        }
        return judgement;
    }

    let mut in_favour = Vec::new();
    for section in sections.iter().filter(|_| health.overruling().is_none()) {
        let (roles, reports) = (section.place.roles(kind), health.reports_of(&section.place));
        let own = reports.iter().flat_map(|it| it.current());
        for type_ in BTreeSet::from_iter(own.map(|it| &it.type_).chain(&section.types)) {
            let votes = reports.iter().map(|it| Vote::new(Some(it), None));
            let Some(worst) = MemberCondition::worst_of(votes, type_, roles.of(type_)) else {
                continue;
            };
            match worst.said {
                Some(said) if worst.meaning == Meaning::Evidence => in_favour.push((said, roles)),
                Some(said) if worst.meaning >= Meaning::Doubt => {
                    judgement.worsen(&of_condition(kind, roles, said, worst.meaning));
                }
                None if worst.meaning >= Meaning::Doubt => {
                    judgement.worsen(&of_silence(kind, worst.reason, &worst.words));
                }
                _ => {}
            }
        }
    }
    // A field comes after the conditions, which may say the same in the controller's own words.
    let found = health.finding.as_ref().or(health.field_sign.as_ref());
    let found = found.filter(|_| health.is_current());
    found.iter().for_each(|finding| judgement.worsen(finding));
    if judgement.verdict > Verdict::Healthy {
        return judgement;
    }

    // Of the conditions in its favour, the one that speaks for the whole.
    let best = in_favour.into_iter().min_by_key(|(said, roles)| {
        let is_required = roles.named(&said.type_) == Some(Role::Required);
        (!roles.is_declared(&said.type_), !is_required)
    });
    let best = best.map(|(said, roles)| of_condition(kind, roles, said, Meaning::Evidence));
    match best.as_ref().or(found) {
        Some(finding) => judgement.evidence = Some(finding.evidence()),
        None if kind.defines_health() => {
            judgement.evidence = Some((Basis::Rule, "no health check holds".to_owned()));
        }
        None => {
            let why = "reports no condition that says it is healthy";
            judgement.worsen(&of_silence(kind, NO_EVIDENCE, why));
        }
    }
    judgement
}

/// The first thing that keeps a copy from being Current.
fn first_not_current(kind: &Kind, health: &Health, sections: &[&Section]) -> Option<NotCurrent> {
    let mut votes = (sections.iter()).flat_map(|it| it.votes_of_copy(health, None));
    if let Some(not_current) = votes.find_map(|vote| vote.not_current) {
        return Some(not_current.clone());
    }
    let mut entries =
        (sections.iter().map(|it| &it.place)).filter(|it| matches!(it, Place::Entry(_)));
    let needs_one =
        health.has_unnamed_entries || entries.clone().any(|it| health.places.contains(it));
    let is_policy = kind.shape() == Shape::Policy;
    let what = if is_policy { "ancestor" } else { "parent" };
    (needs_one && entries.all(|it| health.reports_of(it).is_empty()))
        .then_some(NotCurrent::NoEntries(what))
}

fn of_condition(kind: &Kind, roles: Roles<'_>, said: &Condition, meaning: Meaning) -> Finding {
    let sign = format!("{}={}", said.type_, said.status);
    // A message need not name its type, and one of many types says little without it.
    let message = match said.words() {
        "" => sign.clone(),
        words if roles.named(&said.type_).is_none() => format!("{sign}: {words}"),
        words => words.to_owned(),
    };
    let basis = Basis::of(roles.is_declared(&said.type_) || !kind.uses_conventions());
    Finding::new(basis, meaning.verdict(), &said.reason, &message, sign)
}

fn of_silence(kind: &Kind, reason: &str, message: &str) -> Finding {
    let basis = Basis::of(!kind.uses_conventions() || !kind.rule.conditions.is_empty());
    Finding::new(basis, Verdict::Unknown, reason, message, message.to_owned())
}

impl Judgement {
    /// Unknown if it is not current, and else Healthy.
    pub fn of_state(not_current: Option<NotCurrent>) -> Self {
        let (verdict, reason, message) = match &not_current {
            Some(it) => (Verdict::Unknown, it.reason().to_owned(), it.to_string()),
            None => (Verdict::Healthy, String::new(), String::new()),
        };
        Self {
            not_current,
            verdict,
            reason,
            message,
            evidence: None,
            fault: None,
            changes_at: None,
        }
    }

    fn worsen(&mut self, finding: &Finding) {
        if finding.verdict > self.verdict {
            (self.verdict, self.evidence) = (finding.verdict, Some(finding.evidence()));
            (self.reason, self.message) = (finding.reason.clone(), finding.message.clone());
            self.fault = finding.fault;
        }
    }

    /// `BackendNotFound: Service shop/checkout not found`.
    pub fn words(&self) -> String {
        crate::api::condition::words(&self.reason, &self.message)
    }
}
