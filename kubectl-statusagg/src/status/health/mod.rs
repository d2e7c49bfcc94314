//! The health of one copy: what its status says, and how much of that is about its present spec.

pub mod causes;
mod entries;
mod finding;
pub mod freshness;
mod judgement;
mod report;
mod since;

use serde_json::{Map, Value};

pub use self::{
    finding::{Basis, Finding, HEALTHY_CONDITION, needs_no_status},
    judgement::{Judgement, NO_EVIDENCE, judge},
    report::{ControllerReport, Place, reports},
    since::since,
};
use super::{NotCurrent, fit, merge::merged_apart};
use crate::{
    api::{Key, Object, Timestamp, json},
    rules::Kind,
};

/// All that the verdict and the merge need of one copy, so that neither parses it again.
#[derive(Debug, PartialEq)]
pub struct Health {
    /// Why none of the status counts.
    pub not_current: Option<NotCurrent>,
    /// The places that the spec calls for.
    pub places: Vec<Place>,
    /// It has to report on some parent or ancestor that the spec does not name.
    pub has_unnamed_entries: bool,
    /// Sorted by place.
    pub reports: Vec<ControllerReport>,
    /// What the rule's checks or script make of the copy. It overrules the conditions.
    pub finding: Option<Finding>,
    /// With no such finding, the worst sign among the fields. It counts beside the conditions.
    pub field_sign: Option<Finding>,
    /// The fields that the field rules merge, as the hub's schema would store them.
    pub fields: Value,
    pub observed_generation: Value,
    /// When the passing of time alone changes any of this.
    pub changes_at: Option<Timestamp>,
}

impl Health {
    /// Reads the status of `copy` as a report on the spec of `spec`, which is the copy itself or an
    /// object that it is in sync with. `missing_gateways` are those that its cluster lacks.
    pub fn new(
        kind: &Kind,
        copy: &Object,
        spec: &Object,
        missing_gateways: &[Key],
        now: Timestamp,
    ) -> Self {
        let (finding, needs_no_status) = finding::decide(kind, copy, now);
        let failure = finding.as_ref().and_then(|it| it.failure.clone());
        let mut reports = reports(kind, spec, copy);
        entries::void_orphans(missing_gateways, &mut reports);
        reports.sort_by(|a, b| a.place.cmp(&b.place));
        let mut places = Place::all_in(kind.shape(), spec);
        // This is kept for each copy, and a list's spare room would be half of its size.
        places.shrink_to_fit();
        reports.shrink_to_fit();
        for report in &mut reports {
            report.conditions.shrink_to_fit();
        }
        let changes_at = freshness::undated_until(kind, copy, now).filter(|_| !needs_no_status);
        Self {
            not_current: lag(kind, copy, needs_no_status)
                .or(changes_at.map(|_| NotCurrent::Stale))
                .or(failure.map(|error| NotCurrent::ScriptFailed(error.into()))),
            places,
            has_unnamed_entries: entries::has_unnamed(kind.shape(), spec),
            reports,
            field_sign: match finding {
                Some(_) => None,
                None => finding::by_fields(kind, copy),
            },
            finding,
            fields: fields_of(kind, copy.status()),
            observed_generation: copy.status()["observedGeneration"].clone(),
            changes_at,
        }
    }

    /// Whether all that the status says is about the present spec.
    pub fn is_current(&self) -> bool {
        self.not_current.is_none() && self.reports.iter().all(|it| it.not_current.is_none())
    }

    /// What a check or a script decides, so that the conditions have no say.
    pub fn overruling(&self) -> Option<&Finding> {
        self.finding.as_ref().filter(|_| self.is_current())
    }

    pub fn reports_of(&self, place: &Place) -> &[ControllerReport] {
        let rest = &self.reports[self.reports.partition_point(|it| it.place < *place)..];
        &rest[..rest.partition_point(|it| it.place == *place)]
    }

    pub fn entries(&self) -> impl Iterator<Item = &ControllerReport> {
        self.reports.iter().filter(|report| report.is_entry())
    }
}

/// Why the whole status is not about the copy's present spec.
fn lag(kind: &Kind, copy: &Object, needs_no_status: bool) -> Option<NotCurrent> {
    let status = copy.status();
    if copy.is_terminating() {
        Some(NotCurrent::Terminating)
    } else if json::is_blank(status) || (kind.schema.omits_zeros && json::is_zero(status)) {
        (!needs_no_status).then_some(NotCurrent::NoStatus)
    } else if !status.is_object() {
        Some(NotCurrent::Malformed)
    } else {
        freshness::is_stale(kind, copy).then_some(NotCurrent::Stale)
    }
}

fn fields_of(kind: &Kind, status: &Value) -> Value {
    let apart = merged_apart(kind);
    let fields = json::fields(status);
    let fields = fields.filter(|(name, _)| *name == "listeners" || !apart.contains(&name.as_str()));
    let fitted = fields.filter_map(|(name, value)| {
        let schema = kind.status_schema().field(name)?;
        Some((name.clone(), fit::fit(schema, value)?))
    });
    fitted.collect::<Map<_, _>>().into()
}
