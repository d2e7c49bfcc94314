//! What would settle an Unknown.

use super::ControllerStatus;
use crate::{
    api::{Truth, condition},
    rules::Shape,
    status::{
        CopyStatus, Judgement, Member, MemberCopies, MemberVerdict, NO_EVIDENCE, Observed, Reach,
        Skip, State, Verdict,
    },
};

/// The cause and the remedy, where an object is Unknown through no one member.
pub(super) fn for_object(
    observed: &Observed<'_>,
    judgement: &Judgement,
) -> Option<(String, String)> {
    let (cause, remedy) = match judgement.skipped {
        Some(skip) => (format!("skipped: {skip}"), for_skip(skip)),
        None if observed.is_in_no_manifests() => (
            "is in no member's manifests".to_owned(),
            "adding it to a member's manifests, or leaving it out of the selection",
        ),
        None if judgement.members.is_empty() => (
            "no member holds a copy".to_owned(),
            "applying the object on a member",
        ),
        None if judgement.members.iter().all(|member| member.excused) => (
            "no member is left to vote".to_owned(),
            "an answer from any member",
        ),
        None => return None,
    };
    Some((cause, remedy.to_owned()))
}

fn for_skip(skip: Skip) -> &'static str {
    match skip {
        Skip::Ignored => "removing the annotation",
        Skip::NotOurs => "applying it on a member, or judging the hub alone, with no members",
        Skip::NoStatus => "a status in the kind's schema",
    }
}

pub(super) fn for_member(
    observed: &Observed<'_>,
    member: &Member<'_>,
    outcome: &MemberVerdict,
    reports: &[ControllerStatus],
) -> Option<String> {
    if outcome.verdict != Verdict::Unknown || outcome.excused {
        return None;
    }
    let reach = || {
        let mut by_member = observed.object.members.iter();
        let held: &MemberCopies = by_member.find(|held| *held.member == *member.name)?;
        Some(&held.reach)
    };
    Some(match outcome.state {
        State::Unreachable if reach().is_none() => {
            "naming the cluster among the members, or no longer expecting a copy there".into()
        }
        State::Unreachable => "an answer from the cluster, or --allow-unreachable".into(),
        State::Missing if reach() == Some(&Reach::NotServed) => {
            "installing the CRD there, and then the object".into()
        }
        State::Missing => "applying the object there, or --expect present".into(),
        State::OutOfSync => {
            format!(
                "applying the {}'s spec there; if it is meant to differ, --member-manifests or ignoreSpec in a rule",
                observed.object.original_for(member.name).0.original()
            )
        }
        State::Pending
            if member
                .statuses
                .iter()
                .any(|it| it.script_failure().is_some()) =>
        {
            for_undecided(outcome, reports)
        }
        State::Pending => for_pending(observed.kind().shape(), &member.statuses),
        State::Current => for_undecided(outcome, reports),
    })
}

fn for_pending(shape: Shape, statuses: &[CopyStatus<'_>]) -> String {
    if statuses.iter().any(|status| status.copy.is_terminating()) {
        return "the deletion ending (see its finalizers), and a new copy".into();
    }
    if let Some((seen, generation)) = statuses.iter().find_map(lag) {
        return format!("its controller observing generation {generation}; it last saw {seen}");
    }
    let check = match shape {
        Shape::Route => "the parent exists and that its controller runs",
        Shape::Policy => "the target exists and that its controller runs",
        Shape::Gateway => "the class exists and that its controller runs",
        Shape::Plain => "one runs",
    };
    format!("a controller's report; check that {check}")
}

/// The generation that a stale status is about, and the copy's own.
fn lag(status: &CopyStatus<'_>) -> Option<(i64, i64)> {
    let generation = status.copy.generation()?;
    let seen = (status.reports.iter())
        .filter(|report| report.not_current.is_some())
        .flat_map(|report| &report.conditions)
        .filter_map(|condition| condition.observed_generation)
        .chain(condition::generation(
            &status.copy.status()["observedGeneration"],
        ))
        .filter(|seen| *seen != generation)
        .max()?;
    Some((seen, generation))
}

/// The status is current, and does not say enough.
fn for_undecided(outcome: &MemberVerdict, reports: &[ControllerStatus]) -> String {
    let awaited = |report: &ControllerStatus| {
        let mut conditions = report.conditions.iter();
        match conditions.find(|claim| claim.verdict == Verdict::Unknown) {
            Some(claim) if claim.status == Truth::True => Some(format!("{}=False", claim.type_)),
            Some(claim) if claim.status == Truth::False => Some(format!("{}=True", claim.type_)),
            Some(claim) => Some(format!("{} as True or False", claim.type_)),
            None => report.unreported.first().cloned(),
        }
    };
    match reports.iter().find_map(awaited) {
        Some(awaited) => format!("its controller reporting {awaited}"),
        None if outcome.reason == NO_EVIDENCE => {
            "a rule (--rules) that says which condition means healthy".into()
        }
        None if outcome.reason == "CheckFailed" => "a correction of the rule's expression".into(),
        None => "its controller finishing its work".into(),
    }
}
