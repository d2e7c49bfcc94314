//! The verdict on an object: from the members, never from the merged status.

use super::{MemberVerdict, Observed, Skip, Verdict, merge, verdict::member_verdicts};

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
