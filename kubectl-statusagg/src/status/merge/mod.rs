//! Merge: the status that the hub should have.

mod conditions;
mod entries;
mod fields;
mod listeners;
mod message;
mod operations;
mod outcome;
mod ownership;
mod scripted;
mod tally;
pub(super) mod validation;

use std::cmp::Reverse;

use itertools::Itertools;
use serde_json::Value;

use self::fields::{DesiredValue, Sources};
use super::{
    Assessment, Health, Member, Obstacle, Related, Settings, Strategy, fit, owners::Stored,
};
use crate::{
    api::{Condition, Object, Timestamp, json},
    rules::{Kind, Operation, Shape},
};

pub use self::{
    fields::merged_apart,
    outcome::{Conflict, Fallback, Merged, Skip},
};

/// Merges what the members say into the status of `hub`. It judges nothing. `related` is read only
/// for a policy that no member has reported on.
pub fn merge(
    assessment: &Assessment,
    hub: &Object,
    settings: &Settings,
    related: &Related,
    now: Timestamp,
) -> Result<Merged, Skip> {
    let kind = &*assessment.kind;
    match assessment.obstacle {
        Some(Obstacle::Skipped(skip)) => return Err(skip),
        _ if !kind.has_status() => return Err(Skip::NoStatus),
        _ => {}
    }
    let script = kind.script.as_ref().filter(|script| script.aggregates());
    let mut merged = match (settings.strategy, script) {
        (Strategy::First, _) => first_members(assessment),
        (Strategy::Merge, Some(script)) => match scripted::status(script, assessment, hub, now) {
            Ok(status) => Merged::to(status),
            Err(error) => Merged {
                script_failure: Some(error),
                ..Merged::to(None)
            },
        },
        (Strategy::Merge, None) => Merge {
            on_hub: HubStatus {
                kind,
                hub,
                settings,
            },
            assessment,
            is_lost: assessment.has_lost_member(),
            statuses: member_statuses(assessment),
            now,
            conflicts: Vec::new(),
            cuts: Vec::new(),
            shares_a_field: false,
        }
        .run(related),
    };
    let old = hub.status();
    merged.status.take_if(|new| {
        json::same(new, old, kind.schema.omits_zeros)
            || (json::is_blank(new) && json::is_blank(old))
    });
    merged.health_failure = assessment.script_failure().cloned();
    Ok(merged)
}

fn first_members(assessment: &Assessment) -> Merged {
    let members = assessment.members.iter().sorted_by_key(|it| it.position);
    let mut statuses = members.flat_map(|it| &it.copies).map(|it| it.copy.status());
    let status = statuses.find(|status| !json::is_blank(status));
    Merged {
        manager: super::COPY_MANAGER,
        ..Merged::to(status.cloned())
    }
}

/// The least healthy copy of each member that has one, least healthy member first.
fn member_statuses(assessment: &Assessment) -> Vec<(&Member, &Health)> {
    let members = assessment.members.iter();
    let mut statuses =
        Vec::from_iter(members.filter_map(|it| Some((it, &*it.copies.first()?.health))));
    if statuses.iter().any(|(_, it)| !json::is_blank(&it.fields)) {
        statuses.sort_by_cached_key(|(member, health)| {
            let counts = replica_counts(&assessment.kind, &health.fields);
            (Reverse(member.verdict()), counts)
        });
    }
    statuses
}

/// Of two members with one verdict, the one with fewer replicas is further behind.
fn replica_counts(kind: &Kind, status: &Value) -> Vec<i64> {
    (kind.fields.fields.iter())
        .filter(|(_, field)| field.operation == Some(Operation::Replicas))
        .map(|(name, _)| status[name].as_i64().unwrap_or_default())
        .collect()
}

/// The status that the hub has now, and who we are to it.
pub(super) struct HubStatus<'a> {
    pub kind: &'a Kind,
    pub hub: &'a Object,
    pub settings: &'a Settings,
}

/// One merge under way. Each file beside this one adds the steps for one part of the status.
#[derive(derive_more::Deref)]
struct Merge<'a> {
    #[deref]
    on_hub: HubStatus<'a>,
    assessment: &'a Assessment,
    /// See [`Assessment::has_lost_member`].
    is_lost: bool,
    statuses: Vec<(&'a Member, &'a Health)>,
    now: Timestamp,
    conflicts: Vec<Conflict>,
    /// Each list that was cut to its cap, with how many items it lost.
    cuts: Vec<(String, usize)>,
    /// A field that we want is recorded as another manager's alone.
    shares_a_field: bool,
}

impl<'a> Merge<'a> {
    fn run(mut self, related: &Related) -> Merged {
        let (kind, old) = (self.kind, Stored::status(self.kind, self.hub));
        let mut apart = merged_apart(kind);

        let mut desired = self.merge_fields(&self.sources(), &apart, true);
        if let Some(generation) = self.observed_generation() {
            desired.insert("observedGeneration".into(), generation);
        }
        let mut conditions = self.top_conditions();
        validation::apply_server_invariants(self.hub, &mut desired, &mut conditions, self.now);

        apart.retain(|name| *name != "observedGeneration");
        let mut status = self.reconcile_fields(&old, &desired, &apart);
        let mut claim = fields::values(&desired);

        if let Some(fields) = kind.shape().entry_fields() {
            status.insert(fields.0.to_owned(), self.entries(fields, related).into());
        }
        if kind.shape() == Shape::Gateway {
            let (listeners, ours) = self.listeners(&old.field("listeners"));
            if !listeners.is_empty() {
                status.insert("listeners".to_owned(), listeners.into());
                claim.insert("listeners".to_owned(), ours.into());
            }
        }
        if let Some(list) = self.place_top_conditions(&old, conditions) {
            status.insert("conditions".to_owned(), list);
        }

        let must_claim = self.shares_a_field && self.settings.force_conflicts;
        let merged = Merged {
            conflicts: std::mem::take(&mut self.conflicts),
            claim: must_claim.then(|| claim.into()),
            ..Merged::to(Some(status.into()))
        };
        self.yield_to_controller(merged)
    }

    fn sources(&self) -> Sources<'a> {
        let current = self.statuses.iter().filter(|it| it.0.not_current.is_none());
        let copies = self.assessment.copies();
        Sources {
            current: current.map(|(_, health)| Some(&health.fields)).collect(),
            every_copy: copies.map(|it| &it.health.fields).collect(),
            on_hub: self.hub.status(),
            schema: self.kind.status_schema(),
            rules: &self.kind.fields,
        }
    }

    /// It moves to the hub's generation only when every member is Current.
    fn observed_generation(&self) -> Option<DesiredValue> {
        let schema = self.kind.status_schema();
        let field = schema.field("observedGeneration")?;
        let copies = self.assessment.copies();
        let mut said = copies.filter_map(|it| json::present(&it.health.observed_generation));
        let value = match said.next().zip(self.hub.generation()) {
            _ if self.is_lost => json::present(&self.hub.status()["observedGeneration"]).cloned(),
            Some((Value::String(_), generation)) => Some(generation.to_string().into()),
            said => said.map(|(_, generation)| generation.into()),
        };
        let required =
            (fit::smallest(field).ok()).filter(|_| schema.requires("observedGeneration"));
        value.or(required).map(DesiredValue::Set)
    }

    fn top_conditions(&self) -> Vec<Condition> {
        let top = self.assessment.sections.first();
        let mut ours = top.map_or_else(Vec::new, |top| self.conditions(top, self.hub.status()));
        if let Some(first) = ours.first_mut() {
            for (list, left_out) in &self.cuts {
                message::note_cut(first, list, *left_out);
            }
        }
        ours
    }

    fn place_top_conditions(&mut self, old: &Stored<'_>, ours: Vec<Condition>) -> Option<Value> {
        old.schema.conditions()?;
        let conditions = self.place_conditions(old, ours, &self.foreign_conditions(old));
        let was_empty = old.value["conditions"] == Value::Array(Vec::new());
        (!conditions.is_empty() || was_empty || old.schema.requires("conditions"))
            .then(|| conditions.into())
    }
}
