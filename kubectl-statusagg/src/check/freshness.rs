//! Whether a controller has written status, and about the present spec.

use super::{
    AuditResult,
    audited::{Audited, Part},
    catalog::{CONDITION_INVALID, GW_1, GW_11, STATUS_MISSING, STATUS_PLACEHOLDER, STATUS_STALE},
};
use crate::{
    api::{Condition, condition, json},
    status::{
        NotCurrent,
        health::{self, freshness},
    },
};

/// Whether there is a status for the other rules to read.
pub fn has_status(audited: &Audited<'_>, result: &mut AuditResult) -> bool {
    let status = audited.object.status();
    if json::is_blank(status) {
        if !may_be_empty(audited) {
            result.find(STATUS_MISSING, "status", "the object has no status");
        }
        return false;
    }
    if !status.is_object() {
        let rule = audited.if_gateway_api(GW_1).unwrap_or(CONDITION_INVALID);
        let message = format!("status is {status}, and has to be a map");
        result.find(rule, "status", message);
    }
    status.is_object()
}

/// Objects that have nothing to report while all is well, and CRDs given only for their labels.
fn may_be_empty(audited: &Audited<'_>) -> bool {
    let kind = &audited.kind.resource.kind;
    health::needs_no_status(audited.kind, audited.object)
        || kind.is("apiextensions.k8s.io", "CustomResourceDefinition")
}

/// `status-placeholder`, for the whole status or for one entry.
pub fn placeholders(audited: &Audited<'_>, result: &mut AuditResult) {
    let object = audited.object;
    if audited.kind.schema.omits_zeros && json::is_zero(object.status()) && !may_be_empty(audited) {
        let message = "status has only the zero values of a new object";
        result.find(STATUS_PLACEHOLDER, "status", message);
    }
    for part in audited.parts.iter().filter(|part| part.is_placeholder()) {
        if audited.obsolete(part).is_none() {
            let message = format!(
                "there are only placeholders{}: no controller has looked yet",
                part.about()
            );
            result.find(STATUS_PLACEHOLDER, part.conditions_path(), message);
        }
    }
}

/// `status-stale` and GW-11.
pub fn generations(audited: &Audited<'_>, result: &mut AuditResult) {
    let object = audited.object;
    if audited.kind.rule.compare_generations == Some(false) {
        return;
    }
    let gw_11 = audited.if_gateway_api(GW_11);
    let observed = condition::generation(&object.status()["observedGeneration"]);
    let mut conditions = audited.parts.iter().flat_map(|part| &part.conditions);
    let is_dated = observed.is_some()
        || conditions
            .any(|c| c.observed_generation.is_some() || (gw_11.is_some() && !c.is_placeholder()));
    let cited = STATUS_STALE.and(gw_11);
    let generation = match object.generation() {
        _ if !is_dated => return,
        None => return result.cannot_check(cited, "the object has no metadata.generation"),
        // Deletion raises the generation, and controllers do not report on it.
        _ if object.is_terminating() => {
            return result.cannot_check(cited, "the object is being deleted");
        }
        Some(generation) => generation,
    };

    if let Some(observed) = freshness::stale_generation(audited.kind, object) {
        let message =
            format!("status is about generation {observed}, and the object is at {generation}");
        result.find(STATUS_STALE, "status.observedGeneration", message);
    }
    let counted = health::reports(audited.kind, object, object);
    // A leftover beside the entries that replace it is only untidy, which is GW-7's business.
    let is_leftover = |part: &Part<'_>| audited.obsolete(part).is_some();
    let has_replacement = audited.entries().any(|(_, part)| !is_leftover(part));
    for part in (audited.parts.iter()).filter(|part| !(has_replacement && is_leftover(part))) {
        let about = part.about();
        let (all, generation_now) = (&part.conditions[..], Some(generation));
        let roles = part.place.roles(audited.kind);
        // `status-stale` is what keeps a copy Pending in `get`. GW-11 asks it of every condition.
        let holds_back = counted.iter().any(|report| {
            report.not_current == Some(NotCurrent::Stale)
                && report.place == part.place
                && report.controller == part.controller()
        });
        let holds_back = holds_back || is_leftover(part);
        let deciding =
            freshness::stale_condition(roles, all, generation_now).filter(|_| holds_back);
        let any = (all.iter()).find(|c| {
            c.is_stale(generation_now) && !freshness::is_fallback(c, all, generation_now)
        });
        if let Some(stale) = deciding.or(any)
            && let Some(seen) = stale.observed_generation
        {
            let type_ = &stale.type_;
            let message = format!(
                "{type_}{about} is about generation {seen}, and the object is at {generation}"
            );
            let path = part.path_of(type_) + ".observedGeneration";
            match (deciding, gw_11) {
                (Some(_), _) => result.find(cited, path, message),
                (None, Some(rule)) => result.find(rule, path, message),
                (None, None) => {}
            }
        }

        let is_undated = |c: &&Condition| c.observed_generation.is_none() && !c.is_placeholder();
        let undated = Vec::from_iter(all.iter().filter(is_undated).map(|c| c.type_.as_str()));
        if let (Some(rule), Some(first)) = (gw_11, undated.first()) {
            let types = undated.join(", ");
            let message = format!("there is no observedGeneration on {types}{about}");
            result.find(rule, part.path_of(first) + ".observedGeneration", message);
        }
    }
}
