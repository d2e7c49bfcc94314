//! The verdict on an object: from the members, never from the merged status.

use super::{
    MemberVerdict, ObjectCopies, Observed, OwnVerdict, Skip, State, Verdict, merge, observe, since,
    verdict::member_verdicts,
};
use crate::api::Object;

/// The verdict on one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Why `aggregate` leaves the object alone. A skipped object is never Healthy.
    pub skipped: Option<Skip>,
    pub members: Vec<MemberVerdict>,
}

/// Judges each member, and the object by the worst of them.
pub fn judge(observed: &Observed<'_>) -> Judgement {
    let mut members = member_verdicts(observed);
    for (verdict, member) in members.iter_mut().zip(&observed.members) {
        let copies = member.statuses.iter();
        for status in copies.filter(|_| member.state() == State::OutOfSync) {
            let judge = || judge_alone(observed, member.name, status.copy);
            let own = (observed.kind().has_status()).then(|| status.copy.own_verdict(judge));
            verdict.own_verdict = verdict.own_verdict.take().max(own);
            verdict.difference = status.difference.as_deref().cloned();
        }
    }
    let worst = members
        .iter()
        .filter(|m| !m.excused)
        .map(|member| member.verdict)
        .max();
    let skipped = merge::skip(observed).filter(|skip| *skip != Skip::NoStatus);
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

fn judge_alone(observed: &Observed<'_>, member: &str, copy: &Object) -> OwnVerdict {
    let alone = ObjectCopies {
        missing_gateways: observed.object.missing_gateways.clone(),
        ..ObjectCopies::alone(observed.object.kind.clone(), copy.clone(), member)
    };
    let observed = observe(&alone, observed.settings);
    let verdict = member_verdicts(&observed).remove(0);
    OwnVerdict {
        since: since(observed.kind(), &observed.members[0], &verdict),
        verdict: verdict.verdict,
        reason: verdict.reason,
        message: verdict.message,
    }
}

impl Judgement {
    /// The first member that has the object's verdict, if that is not Healthy. Among those that
    /// are OutOfSync, one that fails on its own spec comes first.
    pub fn cause(&self) -> Option<&MemberVerdict> {
        let members = self.members.iter().filter(|it| !it.excused);
        (members.filter(|it| it.verdict == self.verdict && it.verdict != Verdict::Healthy))
            .min_by_key(|it| {
                it.own_verdict
                    .as_ref()
                    .is_none_or(|own| own.verdict != Verdict::Failing)
            })
    }
}
