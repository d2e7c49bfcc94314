//! The verdict on each member: from its copies, never from the merged status.

use std::fmt;

use serde::Serialize;

use super::{
    Member, Observation, Observed, State, Verdict,
    ballot::{self, Standing},
};
use crate::rules::{Kind, Role};

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}

impl Verdict {
    /// What one current condition means for health.
    pub fn of_condition(role: Option<Role>, status: crate::model::Truth) -> Self {
        Self::of(role, super::ballot::standing(role, status))
    }

    /// What a standing on a type of this role means for health.
    pub(super) fn of(role: Option<Role>, standing: Standing) -> Self {
        match (role, standing) {
            (Some(Role::Required | Role::Optional | Role::Fault), Standing::Bad) => Self::Failing,
            (Some(Role::Required | Role::Goal), Standing::Unsure)
            | (Some(Role::Progress | Role::Goal), Standing::Bad) => Self::Unknown,
            _ => Self::Healthy,
        }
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
}

/// In the order of `observed.members`.
pub(super) fn member_verdicts(observed: &Observed<'_>) -> Vec<MemberVerdict> {
    let mut verdicts: Vec<MemberVerdict> = observed.members.iter().map(by_state_and_rule).collect();
    let mut has_required = vec![observed.kind().defines_health(); verdicts.len()];

    for section in &observed.sections {
        let roles = section.place.roles(observed.kind());
        for type_ in section.types(roles) {
            let role = roles.of(type_);
            for vote in &section.votes {
                let member = &observed.members[vote.member];
                let ballot = vote.ballot(member, type_, role);
                let Some(ballot) = ballot.filter(|_| !is_judged_by_rule(member)) else {
                    continue;
                };
                has_required[vote.member] |= matches!(role, Some(Role::Required | Role::Goal));
                let verdict = Verdict::of(role, ballot.standing);
                verdicts[vote.member].worsen(verdict, ballot.reason, &ballot.words);
            }
        }
    }
    for (member, _) in verdicts
        .iter_mut()
        .zip(has_required)
        .filter(|(_, has)| !has)
    {
        let why = "reports no condition that says it is healthy";
        member.worsen(Verdict::Unknown, "NoRequiredCondition", why);
    }
    verdicts
}

/// The worst that one copy says of itself, whatever it leaves unsaid.
pub(super) fn of_copy(kind: &Kind, status: &Observation) -> Verdict {
    let said = status.reports.iter().flat_map(|report| {
        report.current().iter().map(|condition| {
            let role = report.place.roles(kind).of(&condition.type_);
            Verdict::of(role, ballot::standing(role, condition.status))
        })
    });
    let found = status.finding.as_ref().map(|finding| finding.verdict);
    found.or_else(|| said.max()).unwrap_or(Verdict::Unknown)
}

/// Whether a health check or a script has spoken for every copy, so that conditions have no say.
fn is_judged_by_rule(member: &Member<'_>) -> bool {
    member.findings().count() == member.statuses.len()
}

fn by_state_and_rule(member: &Member<'_>) -> MemberVerdict {
    let mut verdict = MemberVerdict {
        name: member.name.to_owned(),
        state: member.state(),
        verdict: Verdict::Healthy,
        reason: String::new(),
        message: String::new(),
        excused: member.excused,
    };
    if let Some(not_current) = &member.not_current {
        verdict.worsen(Verdict::Unknown, not_current.reason, &not_current.why);
    }
    for finding in member.findings() {
        verdict.worsen(finding.verdict, &finding.reason, &finding.message);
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
