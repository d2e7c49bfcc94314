//! The verdict: from the members, never from the merged status.

use std::fmt;

use serde::Serialize;

use super::{Member, Observed, Skip, State, ballot::Standing, merge};
use crate::rules::Role;

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Verdict {
    Healthy,
    Unknown,
    Failing,
}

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
            (Some(Role::Required), Standing::Unsure) | (Some(Role::Progress), Standing::Bad) => {
                Self::Unknown
            }
            _ => Self::Healthy,
        }
    }
}

/// The verdict on one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Why `aggregate` leaves the object alone. A skipped object is never Healthy.
    pub skipped: Option<Skip>,
    pub members: Vec<MemberVerdict>,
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

/// Judges each member, and the object by the worst of them.
pub fn judge(observed: &Observed<'_>) -> Judgement {
    let members = member_verdicts(observed);
    let worst = members
        .iter()
        .filter(|m| !m.excused)
        .map(|member| member.verdict)
        .max();
    let skipped = merge::skip(observed);
    let at_best = if skipped.is_some() {
        Verdict::Unknown
    } else {
        Verdict::Healthy
    };
    Judgement {
        verdict: worst.unwrap_or(Verdict::Unknown).max(at_best),
        skipped,
        members,
    }
}

/// In the order of `observed.members`.
pub(super) fn member_verdicts(observed: &Observed<'_>) -> Vec<MemberVerdict> {
    let mut verdicts: Vec<MemberVerdict> = observed.members.iter().map(by_state).collect();
    let mut has_required = vec![false; verdicts.len()];

    for section in &observed.sections {
        let roles = section.place.roles(observed.kind());
        for type_ in section.types(roles) {
            let role = roles.of(type_);
            for vote in &section.votes {
                let ballot = vote.ballot(&observed.members[vote.member], type_, role);
                let Some(ballot) = ballot else { continue };
                has_required[vote.member] |= role == Some(Role::Required);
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

fn by_state(member: &Member<'_>) -> MemberVerdict {
    let mut verdict = MemberVerdict {
        name: member.name.to_owned(),
        state: member.state(),
        verdict: Verdict::Healthy,
        reason: String::new(),
        message: String::new(),
        excused: member.excused,
    };
    if let Some(gap) = &member.gap {
        verdict.worsen(Verdict::Unknown, gap.state.reason(), &gap.why);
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
