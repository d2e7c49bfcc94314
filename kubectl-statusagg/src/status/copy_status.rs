//! Observe, for one copy: what its status says, and how much of that is about its present spec.

use std::sync::Arc;

use serde_json::Value;

use super::{
    ControllerReport, Difference, FieldDifference, Finding, NotCurrent, Place, State, entries,
    fields,
    health::{self, freshness},
    report::STALE,
};
use crate::{
    api::{Condition, Key, Object, Reference, Timestamp, json},
    rules::{Kind, Shape, script},
};

const SCRIPT_FAILED: &str = "ScriptFailed";

/// All that the merge and the verdict need of one copy, so that they do not parse it again.
#[derive(Debug, PartialEq)]
pub struct Observation {
    /// Why none of the status counts. Every report then carries this too.
    pub not_current: Option<NotCurrent>,
    /// For a copy that is OutOfSync, the first field that differs.
    pub difference: Option<Box<FieldDifference>>,
    /// Sorted by place.
    pub reports: Vec<Arc<ControllerReport>>,
    /// What the rule's checks or script make of the copy, current or not. It overrules the conditions.
    pub finding: Option<Finding>,
    /// With no such finding, the worst sign among the fields. It counts beside the conditions.
    pub field_sign: Option<Finding>,
    /// The fields that the field rules merge, as the hub's schema would store them.
    pub fields: Value,
    pub observed_generation: Value,
}

impl Observation {
    /// Reads `copy`, whose spec differs from the hub's as `difference` says.
    pub fn new(
        kind: &Kind,
        hub: &Object,
        copy: &Object,
        difference: Option<Difference>,
        missing_gateways: &[Key],
        script_clock: fn() -> Timestamp,
    ) -> Self {
        let health::Decision {
            finding,
            needs_no_status,
        } = health::decide(kind, copy, script_clock);
        let (why, field) = difference.map(|it| (it.why, it.field)).unzip();
        let not_current = why
            .map(|why| NotCurrent::new(State::OutOfSync, why))
            .or_else(|| lag(kind, copy, needs_no_status))
            .or_else(|| finding.as_ref()?.failure.as_ref().map(script_failed));
        let mut reports = reports(kind, hub, copy);
        entries::void_orphans(missing_gateways, &mut reports);
        if not_current.is_some() {
            reports
                .iter_mut()
                .for_each(|report| report.not_current.clone_from(&not_current));
        }
        reports.sort_by(|a, b| a.place.cmp(&b.place));
        Self {
            not_current,
            difference: field.flatten().map(Box::new),
            reports: reports.into_iter().map(Arc::new).collect(),
            field_sign: finding
                .is_none()
                .then(|| health::by_fields(kind, copy))
                .flatten(),
            finding,
            fields: fields::fields_of(kind, copy.status()),
            observed_generation: copy.status()["observedGeneration"].clone(),
        }
    }

    /// Why the health script gave no answer, if nothing else keeps the copy from being Current.
    pub fn script_failure(&self) -> Option<&script::Error> {
        self.not_current
            .as_ref()
            .filter(|it| it.reason == SCRIPT_FAILED)?;
        self.finding.as_ref()?.failure.as_ref()
    }

    /// Whether all that the status says is about the hub's spec.
    pub fn is_current(&self) -> bool {
        self.reports
            .iter()
            .all(|report| report.not_current.is_none())
    }

    pub fn reports_of(&self, place: &Place) -> impl Iterator<Item = &Arc<ControllerReport>> {
        let first = self.reports.partition_point(|report| report.place < *place);
        (self.reports[first..].iter()).take_while(move |report| report.place == *place)
    }

    /// Whether a controller has written of this place, however long ago.
    pub fn mentions(&self, place: &Place) -> bool {
        self.reports_of(place)
            .any(|report| !report.is_placeholder())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Arc<ControllerReport>> {
        self.reports
            .iter()
            .filter(|report| matches!(report.place, Place::Entry(_)))
    }
}

/// A copy that could not be judged has no vote, so the hub names its member and the others decide.
fn script_failed(error: &script::Error) -> NotCurrent {
    NotCurrent {
        reason: SCRIPT_FAILED,
        ..NotCurrent::pending(error.to_string())
    }
}

/// Why the whole status is not about the copy's present spec.
fn lag(kind: &Kind, copy: &Object, needs_no_status: bool) -> Option<NotCurrent> {
    let status = copy.status();
    if copy.is_terminating() {
        return Some(NotCurrent::pending("is being deleted"));
    }
    if json::is_blank(status) || (kind.schema.omits_zeros && json::is_zero(status)) {
        return (!needs_no_status).then(|| NotCurrent::pending("has no status yet"));
    }
    if !status.is_object() {
        return Some(NotCurrent::pending("has a status that is not a map"));
    }
    freshness::stale_generation(kind, copy).map(|_| NotCurrent::pending(STALE))
}

/// The parts of a copy's status that count, each with what it means.
pub fn reports(kind: &Kind, hub: &Object, copy: &Object) -> Vec<ControllerReport> {
    let status = copy.status();
    let mut holders: Vec<(Place, &Value)> = vec![(Place::Top, status)];
    if let Some((list, field)) = kind.shape().entry_fields() {
        holders.extend(json::items(&status[list]).iter().filter_map(|entry| {
            let mut reference = Reference::read(&entry[field], copy.namespace())?;
            if reference.key.namespace == copy.namespace() {
                hub.namespace().clone_into(&mut reference.key.namespace);
            }
            Some((Place::Entry(reference), entry))
        }));
    }
    if kind.shape() == Shape::Gateway {
        holders.extend(
            json::items(&status["listeners"])
                .iter()
                .filter_map(|listener| {
                    Some((
                        Place::Listener(listener["name"].as_str()?.to_owned()),
                        listener,
                    ))
                }),
        );
    }
    let mut reports: Vec<ControllerReport> = (holders.into_iter())
        .map(|(place, holder)| report(kind, copy, place, holder))
        .collect();
    entries::settle(kind, hub, &mut reports);
    for report in &mut reports {
        report.meanings = report.place.roles(kind).meanings(&report.conditions);
    }
    reports
}

fn report(kind: &Kind, copy: &Object, place: Place, holder: &Value) -> ControllerReport {
    let mut conditions = Condition::all_in(holder);
    for condition in &mut conditions {
        if let Some(meant) = kind.rule.read_as.get(&condition.type_) {
            condition.type_.clone_from(&meant.type_);
            condition.reason.clone_from(&meant.reason);
            condition.status = meant.status;
        }
    }
    let controller = json::text(&holder["controllerName"]).to_owned();
    let (roles, generation) = (place.roles(kind), freshness::generation(kind, copy));
    let mut report = ControllerReport {
        place,
        controller,
        conditions,
        meanings: Vec::new(),
        not_current: None,
    };
    if report.is_placeholder() {
        report.not_current = Some(NotCurrent::pending("no controller has looked at it yet"));
    } else if freshness::stale_condition(roles, &report.conditions, generation).is_some() {
        report.not_current = Some(NotCurrent::pending(STALE));
    }
    report
}
