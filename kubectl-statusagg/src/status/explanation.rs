//! What a member's verdict rests on, and the sign that decided it.

use std::cmp::Reverse;

use super::{Basis, Finding, Member, MemberVerdict, State, Verdict};
use crate::rules::{Kind, Meaning, Role};

/// `None` where the verdict comes from the member's state, and not from what its status says.
pub fn explain(
    kind: &Kind,
    member: &Member<'_>,
    verdict: &MemberVerdict,
) -> Option<(Basis, String)> {
    let of_finding = |finding: &Finding| (finding.basis, finding.sign.clone());
    let statuses = || member.statuses.iter();
    if let Some(failed) = statuses().find(|status| status.script_failure().is_some()) {
        return failed.finding.as_ref().map(of_finding);
    }
    if verdict.state != State::Current && verdict.verdict != Verdict::Failing {
        return None;
    }
    let deciding = member.findings().find(|it| it.verdict == verdict.verdict);
    if let Some(finding) = deciding.filter(|it| {
        member.is_judged() || (!it.message.is_empty() && it.message == verdict.message)
    }) {
        return Some(of_finding(finding));
    }

    let wanted = match verdict.verdict {
        Verdict::Healthy => Meaning::Evidence,
        Verdict::Unknown => Meaning::Doubt,
        Verdict::Failing => Meaning::Failure,
    };
    let reports = statuses().flat_map(|status| &status.reports);
    let conditions = reports.flat_map(|report| {
        let roles = report.place.roles(kind);
        let said = report.said().filter(|(_, meaning)| *meaning == wanted);
        said.map(move |(condition, _)| (condition, roles))
    });
    // The one that the verdict quotes, and else the one that speaks for the whole.
    let best = conditions.min_by_key(|(c, roles)| {
        let is_required = roles.named(&c.type_) == Some(Role::Required);
        let is_quoted = c.reason == verdict.reason && verdict.message.ends_with(c.words());
        Reverse((is_quoted, roles.is_declared(&c.type_), is_required))
    });
    let basis_of = |is_ruled: bool| match is_ruled {
        true => Basis::Rule,
        false => Basis::Convention,
    };
    let by_condition = best.map(|(c, roles)| {
        let is_ruled = roles.is_declared(&c.type_) || !kind.uses_conventions();
        (basis_of(is_ruled), format!("{}={}", c.type_, c.status))
    });
    by_condition.or(deciding.map(of_finding)).or_else(|| {
        let is_ruled = !kind.uses_conventions() || !kind.rule.conditions.is_empty();
        let sign = Some(verdict.message.as_str()).filter(|message| !message.is_empty());
        let sign = sign.unwrap_or("no health check holds");
        Some((basis_of(is_ruled), sign.to_owned()))
    })
}
