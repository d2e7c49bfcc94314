//! What would settle an Unknown.

use super::ControllerStatus;
use crate::{
    api::{Truth, condition},
    rules::{Kind, Shape},
    status::{AssessedCopy, Member, NO_EVIDENCE, NotCurrent, Obstacle, Skip, Verdict},
};

pub(super) fn for_object(obstacle: &Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Skipped(Skip::Ignored) => "removing the annotation",
        Obstacle::Skipped(_) => {
            "applying it on a member, or judging the hub alone, with no members"
        }
        Obstacle::HubDiffers { .. } => {
            "applying the file on the hub, or selecting the object by its name"
        }
        Obstacle::HubTerminating => "the deletion ending (see its finalizers), and a new object",
        Obstacle::InNoManifests => {
            "adding it to a member's manifests, or leaving it out of the selection"
        }
        Obstacle::NoCopy => "applying the object on a member",
        Obstacle::NoVoter => "an answer from any member",
    }
}

pub(super) fn for_member(
    kind: &Kind,
    member: &Member,
    reports: &[ControllerStatus],
) -> Option<String> {
    if member.verdict() != Verdict::Unknown || member.excused {
        return None;
    }
    let remedy = match &member.not_current {
        None | Some(NotCurrent::ScriptFailed(_)) => {
            &for_undecided(&member.judgement.reason, reports)
        }
        Some(NotCurrent::NotListed) => {
            "naming the cluster among the members, or no longer expecting a copy there"
        }
        Some(NotCurrent::MembersUnread) => {
            "the right to list the members, or an answer from where they are listed"
        }
        Some(NotCurrent::Unreachable(_)) => "an answer from the cluster, or --allow-unreachable",
        Some(NotCurrent::StoredMerge(_)) => "naming the members, as with --members",
        Some(NotCurrent::NotServed) => "installing the CRD there, and then the object",
        Some(NotCurrent::NoCopy) => "applying the object there, or --expect present",
        Some(NotCurrent::OutOfSync(_)) => &format!(
            "applying the {}'s spec there; if it is meant to differ, --member-manifests or ignoreSpec in a rule",
            member.desired.source()
        ),
        Some(NotCurrent::Terminating) => "the deletion ending (see its finalizers), and a new copy",
        Some(_) if let Some((seen, generation)) = member.copies.iter().find_map(lag) => {
            &format!("its controller observing generation {generation}; it last saw {seen}")
        }
        Some(_) => {
            let owner = match kind.shape() {
                Shape::Route => "parent",
                Shape::Policy => "target",
                Shape::Gateway => "class",
                Shape::Plain => return Some("a controller's report; check that one runs".into()),
            };
            &format!(
                "a controller's report; check that the {owner} exists and that its controller runs"
            )
        }
    };
    Some(remedy.to_owned())
}

/// The generation that a stale status is about, and the copy's own.
fn lag(status: &AssessedCopy) -> Option<(i64, i64)> {
    let generation = status.copy.generation()?;
    let at_top = condition::generation(&status.copy.status()["observedGeneration"]);
    let seen = (status.health.reports.iter())
        .filter(|report| report.not_current.is_some() || status.health.not_current.is_some())
        .flat_map(|report| &report.conditions)
        .filter_map(|condition| condition.observed_generation)
        .chain(at_top)
        .filter(|seen| *seen != generation)
        .max()?;
    Some((seen, generation))
}

/// The status is current, and does not say enough.
fn for_undecided(reason: &str, reports: &[ControllerStatus]) -> String {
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
        None if reason == NO_EVIDENCE => {
            "a rule (--rules) that says which condition means healthy".into()
        }
        None if reason == "CheckFailed" => "a correction of the rule's expression".into(),
        None => "its controller finishing its work".into(),
    }
}
