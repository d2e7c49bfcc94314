//! `hub-disagrees`: the hub's good news, against the members' own tally.
//!
//! It reads the tally and not the merge, which spares other writers' status and may run a script.

use super::{
    AuditResult,
    audited::{Part, about, is_full},
    catalog::{HUB_DISAGREES, STATUS_MISSING},
};
use crate::{
    api::{Condition, Object, Reference, Truth},
    rules::{Role, Shape},
    status::{Assessment, Place, Verdict, health::HEALTHY_CONDITION},
};

/// Adds what the members contradict in the hub's status, whoever wrote it.
pub fn compare(assessment: &Assessment, hub: &Object, our_name: &str, result: &mut AuditResult) {
    let parts = Part::all_of(assessment.kind.shape(), hub, our_name);
    for part in &parts {
        if speaks_for_members(assessment, hub, part) {
            for claim in &part.conditions {
                contradict(assessment, part, claim, result);
            }
        } else if assessment.unreachable().any(|member| !member.excused)
            && !part.conditions.is_empty()
        {
            result.cannot_check(HUB_DISAGREES, "a member is unreachable");
        }
    }
    hidden_failures(assessment, hub, &parts, result);
}

/// For an object that is in the manifests, and on no member.
pub fn absent() -> AuditResult {
    let mut result = AuditResult::default();
    let message = "no member that answers has the object";
    result.find(STATUS_MISSING, "status", message);
    result
}

/// Whether a part is about the members, and not the work of a controller on the hub itself.
fn speaks_for_members(assessment: &Assessment, hub: &Object, part: &Part<'_>) -> bool {
    let is_held = assessment.copies().next().is_some();
    let is_a_section = assessment.section(&part.place).is_some();
    match &part.place {
        Place::Top => part.is_ours || is_held,
        Place::Listener(_) => is_a_section && (part.is_ours || is_held),
        Place::Entry(parent) => {
            let is_obsolete = assessment.kind.shape() == Shape::Route
                && !Reference::uses_default_gateways(hub)
                && !Reference::parents_of(hub).contains(parent);
            let reported = || assessment.copies().flat_map(|copy| copy.health.entries());
            let is_copied =
                reported().count() == 0 || reported().any(|it| it.controller == part.controller());
            !is_obsolete && (part.is_ours || (is_held && (is_a_section || is_copied)))
        }
    }
}

fn contradict(
    assessment: &Assessment,
    part: &Part<'_>,
    claim: &Condition,
    result: &mut AuditResult,
) {
    let Condition { type_, status, .. } = claim;
    let role = part.place.roles(&assessment.kind).of(type_);
    let is_fault = role == Some(Role::Fault);
    if type_ == HEALTHY_CONDITION {
        if *status == Truth::True && assessment.verdict != Verdict::Healthy {
            let verdict = assessment.verdict;
            let message = format!("the hub says {type_}=True, and the verdict is {verdict}");
            result.find(HUB_DISAGREES, part.path_of(type_), message);
        }
        return;
    }
    if *status != Truth::True && !(is_fault && *status == Truth::False) {
        return;
    }
    // The API server lets no one take back how a Job ended, whatever becomes of the copies.
    if claim.is_merged() && assessment.kind.resource.kind.is("batch", "Job") {
        return;
    }
    // A type that no member knows is the hub's own, unless it vouches for one that is lost.
    let reports = assessment.copies().flat_map(|copy| &copy.health.reports);
    let mut said = reports.flat_map(|report| &report.conditions);
    let is_members_type = claim.is_merged()
        || said.any(|condition| condition.type_ == *type_)
        || (role == Some(Role::Required)
            && (assessment.has_lost_member() || part.place != Place::Top));
    let tally = assessment.tally(&part.place, type_);
    if is_members_type && tally.status != *status {
        let (about, theirs, why) = (part.about(), tally.status, tally.message);
        let message =
            format!("the hub says {type_}={status}{about}, and the members {theirs}: {why}");
        result.find(HUB_DISAGREES, part.path_of(type_), message);
    }
}

/// Members may each have their own Gateway. A copy of one's status then lacks the other's entry.
fn hidden_failures(
    assessment: &Assessment,
    hub: &Object,
    parts: &[Part<'_>],
    result: &mut AuditResult,
) {
    let kind = &assessment.kind;
    let Some((list, _)) = kind.shape().entry_fields() else {
        return;
    };
    if is_full(kind, hub) || !parts.iter().any(|part| part.says("Accepted", Truth::True)) {
        return;
    }
    let places = assessment.sections.iter().map(|section| &section.place);
    for place in places.filter(|place| parts.iter().all(|part| part.place != **place)) {
        let types = kind.entry_roles().always_shown();
        let mut tallies = types.map(|type_| assessment.tally(place, type_));
        if let Some(failure) = tallies.find(|tally| tally.status == Truth::False) {
            let (about, type_, why) = (about(place), failure.type_, failure.message);
            let message =
                format!("the hub has no entry{about}, where the members say {type_}=False: {why}");
            result.find(HUB_DISAGREES, format!("status.{list}"), message);
        }
    }
}
