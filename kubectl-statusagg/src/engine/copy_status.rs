//! Observe, for one copy: what its status says, and how much of that is about its present spec.

use std::{ops::Deref, sync::Arc};

use serde::Serialize;
use serde_json::Value;

use super::{Difference, FieldDifference, Finding, MemberCopy, entries, freshness, health, merge};
use crate::{
    model::{Condition, Key, Object, Reference, Timestamp, json},
    rules::{Kind, Meaning, Roles, Shape},
    script,
};

const SCRIPT_FAILED: &str = "ScriptFailed";

// No generation is named: the text would change, and so cause a write, with every edit.
const STALE: &str = "its status is about an older spec";

/// How far a member has got with an object, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum State {
    Current,
    Pending,
    OutOfSync,
    Missing,
    Unreachable,
}

impl State {
    /// The reason of a hub condition that this state leaves Unknown.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Current | Self::Pending => "Pending",
            Self::OutOfSync => "OutOfSync",
            Self::Missing => "MissingOnCluster",
            Self::Unreachable => "ClusterUnreachable",
        }
    }
}

/// Why a member has nothing current to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotCurrent {
    pub state: State,
    pub reason: &'static str,
    pub why: String,
}

impl NotCurrent {
    pub fn new(state: State, why: impl Into<String>) -> Self {
        Self {
            state,
            reason: state.reason(),
            why: why.into(),
        }
    }

    pub fn pending(why: impl Into<String>) -> Self {
        Self::new(State::Pending, why)
    }
}

/// A part of a status that has its own list of conditions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Top,
    /// A route's parent or a policy's ancestor.
    Entry(Reference),
    Listener(String),
}

impl Place {
    pub fn roles<'a>(&self, kind: &'a Kind) -> Roles<'a> {
        match self {
            Self::Top => kind.top_roles(),
            Self::Entry(_) => kind.entry_roles(),
            Self::Listener(_) => kind.listener_roles(),
        }
    }
}

/// What one controller on one member says of one place.
#[derive(Clone, Debug, PartialEq)]
pub struct ControllerReport {
    pub place: Place,
    /// Empty outside entries.
    pub controller: String,
    /// If they are not current, these are kept to be shown and do not count.
    pub conditions: Vec<Condition>,
    /// What each of the conditions means for health.
    pub meanings: Vec<Meaning>,
    pub not_current: Option<NotCurrent>,
}

impl ControllerReport {
    /// The report of a member that says nothing of a place.
    pub fn silent(place: &Place, not_current: NotCurrent) -> Self {
        Self {
            place: place.clone(),
            controller: String::new(),
            conditions: vec![],
            meanings: vec![],
            not_current: Some(not_current),
        }
    }

    /// The conditions that count.
    pub fn current(&self) -> &[Condition] {
        if self.not_current.is_none() {
            &self.conditions
        } else {
            &[]
        }
    }

    /// The conditions that count, each with its meaning.
    pub fn said(&self) -> impl Iterator<Item = (&Condition, Meaning)> {
        self.current().iter().zip(self.meanings.iter().copied())
    }

    /// Whether it is about another generation than the copy's.
    pub fn is_stale(&self) -> bool {
        self.not_current.as_ref().is_some_and(|it| it.why == STALE)
    }

    pub(super) fn is_placeholder(&self) -> bool {
        !self.conditions.is_empty() && self.conditions.iter().all(Condition::is_placeholder)
    }
}

/// One copy, with what was observed of it.
#[derive(Clone, Debug)]
pub struct CopyStatus<'a> {
    pub copy: &'a MemberCopy,
    pub observation: Arc<Observation>,
}

impl Deref for CopyStatus<'_> {
    type Target = Observation;

    fn deref(&self) -> &Observation {
        &self.observation
    }
}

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
            fields: merge::fields_of(kind, copy.status()),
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
