//! The verdict on each member: from its copies, never from the merged status.

use std::fmt;

use serde::Serialize;

use super::{FieldDifference, Member, Observation, Observed, OwnVerdict, State, Verdict};
use crate::rules::Meaning;

/// The reason of a copy in which nothing speaks for or against its health.
pub const NO_EVIDENCE: &str = "NoRequiredCondition";

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}

/// The verdict on one member's copy, with the first reason for it. A healthy one has none.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MemberVerdict {
    pub name: String,
    pub state: State,
    pub verdict: Verdict,
    pub reason: String,
    pub message: String,
    /// Unreachable, and allowed to be.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub excused: bool,
    /// For a copy that is OutOfSync. Only [`super::judge`] fills in this and the next.
    #[serde(flatten)]
    pub own_verdict: Option<OwnVerdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<FieldDifference>,
}

/// In the order of `observed.members`.
pub(super) fn member_verdicts(observed: &Observed<'_>) -> Vec<MemberVerdict> {
    let mut verdicts: Vec<MemberVerdict> = observed.members.iter().map(by_state).collect();
    let is_defined = observed.kind().defines_health();
    let has_evidence = |member: &Member<'_>| is_defined || member.findings().next().is_some();
    let mut has_evidence: Vec<bool> = observed.members.iter().map(has_evidence).collect();

    for section in &observed.sections {
        let roles = section.place.roles(observed.kind());
        for type_ in section.types(roles) {
            let role = roles.of(type_);
            for vote in &section.votes {
                let member = &observed.members[vote.member];
                let ballot = vote.ballot(member, type_, role);
                let Some(ballot) = ballot.filter(|_| !member.is_judged()) else {
                    continue;
                };
                has_evidence[vote.member] |= ballot.meaning == Meaning::Evidence;
                let verdict = ballot.meaning.verdict();
                // A message need not name its type, and one of many types says little without it.
                match ballot.said.filter(|_| {
                    verdict > Verdict::Healthy
                        && (roles.named(type_).is_none() || ballot.words.is_empty())
                }) {
                    Some(said) => {
                        let words = format!("{type_}={}: {}", said.status, ballot.words);
                        let words = words.trim_end_matches([':', ' ']);
                        verdicts[vote.member].worsen(verdict, ballot.reason, words);
                    }
                    None => verdicts[vote.member].worsen(verdict, ballot.reason, &ballot.words),
                }
            }
        }
    }
    for ((verdict, member), has_evidence) in
        verdicts.iter_mut().zip(&observed.members).zip(has_evidence)
    {
        // A field comes after the conditions, which may say the same in the controller's own words.
        for sign in member.findings() {
            verdict.worsen(sign.verdict, &sign.reason, &sign.message);
        }
        if !has_evidence {
            let why = "reports no condition that says it is healthy";
            verdict.worsen(Verdict::Unknown, NO_EVIDENCE, why);
        }
    }
    verdicts
}

/// The worst that one copy says of itself, whatever it leaves unsaid.
pub fn of_copy(status: &Observation) -> Verdict {
    let said = status.reports.iter().flat_map(|report| report.said());
    let signs = said.map(|(_, meaning)| meaning.verdict());
    let signs = signs.chain(status.field_sign.as_ref().map(|sign| sign.verdict));
    let found = status.finding.as_ref().map(|finding| finding.verdict);
    found.or_else(|| signs.max()).unwrap_or(Verdict::Unknown)
}

fn by_state(member: &Member<'_>) -> MemberVerdict {
    let mut verdict = MemberVerdict {
        name: member.name.to_owned(),
        state: member.state(),
        verdict: Verdict::Healthy,
        reason: String::new(),
        message: String::new(),
        excused: member.excused,
        own_verdict: None,
        difference: None,
    };
    if let Some(not_current) = &member.not_current {
        verdict.worsen(Verdict::Unknown, not_current.reason, &not_current.why);
    }
    verdict
}

impl MemberVerdict {
    fn worsen(&mut self, verdict: Verdict, reason: &str, message: &str) {
        if verdict > self.verdict {
            (self.verdict, self.reason, self.message) = (verdict, reason.into(), message.into());
        }
    }
}
