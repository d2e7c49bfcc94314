//! Observe, for a copy's parents or ancestors: which entries count, and what each has to say.

use std::collections::{BTreeMap, BTreeSet};

use wildmatch::WildMatch;

use super::{ControllerReport, NotCurrent, Place};
use crate::{
    api::{Condition, Key, Object, Reference, Truth},
    rules::{Kind, Role, Roles, Shape},
};

/// Takes out the entries that count for nothing, and completes those that only add to another.
pub(super) fn settle(kind: &Kind, hub: &Object, reports: &mut Vec<ControllerReport>) {
    for pattern in &kind.rule.ignore_controllers {
        let pattern = WildMatch::new(pattern);
        reports.retain(|report| !(is_entry(report) && pattern.matches(&report.controller)));
    }
    drop_leftovers(kind.shape(), hub, reports);
    match kind.shape() {
        Shape::Policy => lend_accepted(kind.entry_roles(), reports),
        Shape::Route => lend_summary(kind.entry_roles(), reports),
        Shape::Plain | Shape::Gateway => {}
    }
}

/// An entry for a Gateway that is gone was left behind, if it still says Accepted.
pub(super) fn void_orphans(missing_gateways: &[Key], reports: &mut [ControllerReport]) {
    for report in reports {
        let is_accepted = |c: &Condition| c.type_ == "Accepted" && c.status == Truth::True;
        if let Place::Entry(parent) = &report.place
            && parent.is_gateway()
            && missing_gateways.contains(&parent.key)
            && report.current().iter().any(is_accepted)
        {
            let why = format!(
                "has no Gateway {}, and its entry for it is left over",
                parent.key
            );
            report.not_current = Some(NotCurrent::pending(why));
        }
    }
}

fn is_entry(report: &ControllerReport) -> bool {
    matches!(report.place, Place::Entry(_))
}

/// Entries that a controller failed to clean up count for nothing.
fn drop_leftovers(shape: Shape, hub: &Object, reports: &mut Vec<ControllerReport>) {
    let parents: BTreeSet<Reference> = Reference::parents_of(hub).into_iter().collect();
    // A policy names no ancestor and a route no default Gateway, so only age tells their leftovers.
    let has_unnamed = shape == Shape::Policy || Reference::uses_default_gateways(hub);
    let entries = || reports.iter().filter(|report| is_entry(report));
    let with_current_entry: BTreeSet<&str> = entries()
        .filter(|entry| entry.not_current.is_none())
        .map(|entry| entry.controller.as_str())
        .collect();
    let is_leftover = |report: &ControllerReport| {
        let Place::Entry(reference) = &report.place else {
            return false;
        };
        let is_named = shape == Shape::Route && parents.contains(reference);
        let supersedes_it = |other: &ControllerReport| {
            matches!(&other.place, Place::Entry(real)
                if !other.is_placeholder() && super::init::supersedes(shape, real, reference))
        };
        let is_superseded = || match report.is_placeholder() {
            true => entries().any(supersedes_it),
            false => !is_named && with_current_entry.contains(&*report.controller),
        };
        (!is_named && !has_unnamed) || (report.not_current.is_some() && is_superseded())
    };
    let leftovers: Vec<bool> = reports.iter().map(is_leftover).collect();
    let mut leftovers = leftovers.into_iter();
    reports.retain(|_| leftovers.next() == Some(false));
}

/// Envoy Gateway writes entries that say only Merged or Overridden. They take the worst Accepted.
fn lend_accepted(roles: Roles<'_>, reports: &mut [ControllerReport]) {
    let said = reports
        .iter()
        .flat_map(ControllerReport::current)
        .filter(|c| c.type_ == "Accepted");
    let worst = said
        .min_by_key(|c| -> (Truth, &str) { (c.status, &c.reason) })
        .cloned();
    let is_notice = |c: &Condition| roles.named(&c.type_) == Some(Role::Notice);
    for report in reports {
        let only_notices = !report.conditions.is_empty() && report.conditions.iter().all(is_notice);
        if only_notices && is_entry(report) {
            report.conditions.extend(worst.clone());
        }
    }
}

/// A policy's controller adds its own entry to a route, with none of the summary types. It takes
/// those of the controller that serves the parent, and is left out once it is stale.
fn lend_summary(roles: Roles<'_>, reports: &mut Vec<ControllerReport>) {
    let is_summary = |c: &Condition| roles.named(&c.type_) == Some(Role::Required);
    let is_addition = |report: &ControllerReport| {
        let conditions = &report.conditions;
        is_entry(report) && !conditions.is_empty() && !conditions.iter().any(is_summary)
    };
    if !reports.iter().any(is_addition) {
        return;
    }
    let mut summaries: BTreeMap<Place, Vec<Condition>> = BTreeMap::new();
    for report in reports.iter() {
        if report.current().iter().any(is_summary) {
            let summary = report.conditions.iter().filter(|c| is_summary(c));
            (summaries.entry(report.place.clone())).or_insert(summary.cloned().collect());
        }
    }
    reports.retain_mut(|report| match summaries.get(&report.place) {
        Some(summary) if is_addition(report) => {
            report.conditions.extend_from_slice(summary);
            report.not_current.is_none()
        }
        _ => true,
    });
}
