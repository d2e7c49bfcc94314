//! Which of a copy's parents or ancestors count, and what each has to say.

use std::collections::{BTreeMap, BTreeSet};

use wildmatch::WildMatch;

use super::{ControllerReport, Place};
use crate::{
    api::{Condition, Key, Object, Reference, Truth},
    rules::{Kind, Role, Roles, Shape},
    status::{NotCurrent, init},
};

/// Takes out the entries that count for nothing, and completes those that only add to another.
pub(super) fn settle(kind: &Kind, spec: &Object, reports: &mut Vec<ControllerReport>) {
    for pattern in &kind.rule.ignore_controllers {
        let pattern = WildMatch::new(pattern);
        reports.retain(|report| !(report.is_entry() && pattern.matches(&report.controller)));
    }
    match kind.shape() {
        Shape::Policy => {
            drop_leftovers(Shape::Policy, spec, reports);
            lend_accepted(kind.entry_roles(), reports);
        }
        Shape::Route => {
            drop_leftovers(Shape::Route, spec, reports);
            lend_summary(kind.entry_roles(), reports);
        }
        Shape::Gateway => {
            let places = Place::all_in(Shape::Gateway, spec);
            reports.retain(|report| places.contains(&report.place));
        }
        Shape::Plain => {}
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
            report.not_current = Some(NotCurrent::NoGateway(parent.key.clone().into()));
        }
    }
}

/// A policy names no ancestor, and a route no default Gateway.
pub(super) fn has_unnamed(shape: Shape, spec: &Object) -> bool {
    shape == Shape::Policy || (shape == Shape::Route && Reference::uses_default_gateways(spec))
}

/// Entries that a controller failed to clean up count for nothing.
fn drop_leftovers(shape: Shape, spec: &Object, reports: &mut Vec<ControllerReport>) {
    let parents: BTreeSet<Reference> = Reference::parents_of(spec).into_iter().collect();
    // Of entries that the spec does not name, only age tells the leftovers.
    let has_unnamed = has_unnamed(shape, spec);
    let entries = || reports.iter().filter(|report| report.is_entry());
    let current = entries().filter(|entry| entry.not_current.is_none());
    let with_current_entry = BTreeSet::from_iter(current.map(|entry| entry.controller.as_str()));
    let is_leftover = |report: &ControllerReport| {
        let Place::Entry(reference) = &report.place else {
            return false;
        };
        let is_named = shape == Shape::Route && parents.contains(reference);
        let supersedes_it = |other: &ControllerReport| {
            matches!(&other.place, Place::Entry(real)
                if !other.is_placeholder() && init::supersedes(shape, real, reference))
        };
        let is_superseded = || match report.is_placeholder() {
            true => entries().any(supersedes_it),
            false => !is_named && with_current_entry.contains(&*report.controller),
        };
        (!is_named && !has_unnamed) || (report.not_current.is_some() && is_superseded())
    };
    let mut leftovers = Vec::from_iter(reports.iter().map(is_leftover)).into_iter();
    reports.retain(|_| leftovers.next() == Some(false));
}

/// Envoy Gateway writes entries that say only Merged or Overridden. They take the worst Accepted.
fn lend_accepted(roles: Roles<'_>, reports: &mut [ControllerReport]) {
    let said = reports.iter().flat_map(ControllerReport::current);
    let accepted = said.filter(|c| c.type_ == "Accepted");
    let worst = accepted.min_by_key(|c| (c.status, &c.reason)).cloned();
    let is_notice = |c: &Condition| roles.named(&c.type_) == Some(Role::Notice);
    for report in reports {
        let only_notices = !report.conditions.is_empty() && report.conditions.iter().all(is_notice);
        if only_notices && report.is_entry() {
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
        report.is_entry() && !conditions.is_empty() && !conditions.iter().any(is_summary)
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
