//! Merge: the status that the hub should have.

mod conditions;
mod entries;
mod fields;
mod listeners;
mod message;
mod operations;
mod outcome;
pub(super) mod ownership;
mod rivals;
mod scripted;
mod tally;
pub(super) mod validation;

use std::cmp::Reverse;

use serde_json::Value;

pub use self::outcome::{Conflict, Fallback, Merged, Skip};
use self::{
    fields::{DesiredValue, Sources},
    ownership::Owners,
};
use super::{Observation, Observed, Strategy, Topology, fields::merged_apart, fit, verdict};
use crate::{
    api::{Condition, Object, Timestamp, json},
    rules::{Kind, Operation, Shape},
};

/// Merges what the members say into the hub's status. `topology` is read only for a policy that no
/// member has reported on.
pub fn merge(observed: &Observed<'_>, topology: &Topology, now: Timestamp) -> Result<Merged, Skip> {
    if let Some(skip) = skip(observed) {
        return Err(skip);
    }
    let script = (observed.kind().script.as_ref()).filter(|script| script.aggregates());
    let mut merged = match (observed.settings.strategy, script) {
        (Strategy::First, _) => first_members(observed),
        (Strategy::Merge, Some(script)) => {
            scripted::status(script, observed, now).map_or_else(Merged::failed, Merged::to)
        }
        (Strategy::Merge, None) => {
            Merge::new(observed, &member_statuses(observed), now).run(topology)
        }
    };
    let omits_zeros = observed.kind().schema.omits_zeros;
    let old = observed.hub().status();
    merged.status.take_if(|new| {
        json::same(new, old, omits_zeros) || (json::is_blank(new) && json::is_blank(old))
    });
    merged.health_failure = observed.script_failure().cloned();
    Ok(merged)
}

pub(super) fn skip(observed: &Observed<'_>) -> Option<Skip> {
    let is_held = observed
        .members
        .iter()
        .any(|member| !member.statuses.is_empty());
    Skip::of(observed.kind(), observed.hub()).or_else(|| {
        let merge = Merge::new(observed, &[], Timestamp::UNIX_EPOCH);
        (!is_held && merge.is_someone_elses()).then_some(Skip::NotOurs)
    })
}

fn first_members(observed: &Observed<'_>) -> Merged {
    let copies = observed.object.members.iter().flat_map(|held| &held.copies);
    let status = copies
        .map(|copy| copy.status())
        .find(|status| !json::is_blank(status));
    Merged {
        manager: super::COPY_MANAGER,
        ..Merged::to(status.cloned())
    }
}

/// One copy's status, with the index of its member.
struct MemberStatus<'a> {
    member: usize,
    observed: &'a Observation,
}

/// Least healthy member first.
fn member_statuses<'a>(observed: &'a Observed<'_>) -> Vec<MemberStatus<'a>> {
    let kind = observed.kind();
    let mut statuses = Vec::with_capacity(observed.members.len());
    for (member, held) in observed.members.iter().enumerate() {
        statuses.extend((held.statuses.iter()).map(|status| MemberStatus {
            member,
            observed: status,
        }));
    }
    if statuses
        .iter()
        .any(|it| !json::is_blank(&it.observed.fields))
    {
        let verdicts = verdict::member_verdicts(observed);
        statuses.sort_by_cached_key(|MemberStatus { member, observed }| {
            // A copy's own verdict tells the copies on one member apart.
            let verdicts = (verdicts[*member].verdict, verdict::of_copy(observed));
            (Reverse(verdicts), replica_counts(kind, &observed.fields))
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

/// One merge under way. Each file beside this one adds the steps for one part of the status.
struct Merge<'a> {
    observed: &'a Observed<'a>,
    statuses: &'a [MemberStatus<'a>],
    now: Timestamp,
    conflicts: Vec<Conflict>,
    cuts: Vec<fit::Cut>,
    /// A field that we want is recorded as another manager's alone.
    shares_a_field: bool,
}

impl<'a> Merge<'a> {
    fn new(observed: &'a Observed<'a>, statuses: &'a [MemberStatus<'a>], now: Timestamp) -> Self {
        Self {
            observed,
            statuses,
            now,
            conflicts: vec![],
            cuts: vec![],
            shares_a_field: false,
        }
    }

    fn kind(&self) -> &'a Kind {
        self.observed.kind()
    }

    fn hub(&self) -> &'a Object {
        self.observed.hub()
    }

    fn run(mut self, topology: &Topology) -> Merged {
        let (kind, old) = (self.kind(), self.hub().status());
        let owners = Owners::of_status(self.hub());
        let mut apart = merged_apart(kind);

        let mut desired = self.merge_fields(&self.sources(), &apart, true);
        desired.extend(
            self.observed_generation()
                .map(|wanted| ("observedGeneration".into(), wanted)),
        );
        let mut conditions = self.top_conditions();
        validation::apply_server_invariants(self.hub(), &mut desired, &mut conditions, self.now);

        apart.retain(|name| *name != "observedGeneration");
        let mut status = self.reconcile_fields(
            "status",
            kind.status_schema(),
            old,
            &desired,
            &owners,
            &apart,
        );
        let mut claim = fields::values(&desired);

        if let Some(fields) = kind.shape().entry_fields() {
            status.insert(fields.0.to_owned(), self.entries(fields, topology).into());
        }
        if kind.shape() == Shape::Gateway {
            let (listeners, ours) = self.listeners(&owners);
            if !listeners.is_empty() {
                status.insert("listeners".to_owned(), listeners.into());
                claim.insert(
                    "listeners".to_owned(),
                    ours.into_iter().map(without_conditions).collect(),
                );
            }
        }
        status.extend(
            self.place_top_conditions(conditions, &owners)
                .map(|list| ("conditions".to_owned(), list)),
        );

        let must_claim = self.shares_a_field && self.observed.settings.force_conflicts;
        let merged = Merged {
            conflicts: std::mem::take(&mut self.conflicts),
            claim: must_claim.then(|| claim.into()),
            ..Merged::to(Some(status.into()))
        };
        self.yield_to_controller(merged)
    }

    fn sources(&self) -> Sources<'a> {
        let is_current =
            |status: &&MemberStatus<'_>| self.observed.members[status.member].not_current.is_none();
        let mut current: Vec<&MemberStatus<'_>> = self.statuses.iter().filter(is_current).collect();
        // Several copies on one member give one vote.
        let mut has_voted = vec![false; self.observed.members.len()];
        current.retain(|status| !std::mem::replace(&mut has_voted[status.member], true));
        Sources {
            current: current
                .into_iter()
                .map(|it| Some(&it.observed.fields))
                .collect(),
            every_copy: self.statuses.iter().map(|it| &it.observed.fields).collect(),
            on_hub: self.hub().status(),
            schema: self.kind().status_schema(),
            rules: &self.kind().fields,
        }
    }

    /// It moves to the hub's generation only when every member is Current.
    fn observed_generation(&self) -> Option<DesiredValue> {
        let schema = self.kind().status_schema();
        let field = schema.field("observedGeneration")?;
        let statuses = self
            .observed
            .members
            .iter()
            .flat_map(|member| &member.statuses);
        let mut said = statuses.filter_map(|r| json::present(&r.observed_generation));
        let value = match (
            self.observed.has_lost_member(),
            said.next(),
            self.hub().generation(),
        ) {
            (true, ..) => json::present(&self.hub().status()["observedGeneration"]).cloned(),
            (false, Some(Value::String(_)), Some(generation)) => {
                Some(generation.to_string().into())
            }
            (false, Some(_), Some(generation)) => Some(generation.into()),
            (false, ..) => None,
        };
        let required = || {
            schema
                .requires("observedGeneration")
                .then(|| fit::smallest(field).ok())?
        };
        value.or_else(required).map(DesiredValue::Set)
    }

    fn top_conditions(&self) -> Vec<Condition> {
        let top = self.observed.sections.first();
        let mut ours = top.map_or_else(Vec::new, |top| self.conditions(top, self.hub().status()));
        if let Some(first) = ours.first_mut() {
            for fit::Cut { list, left_out } in &self.cuts {
                message::annotate(
                    &mut first.message,
                    &format!("{list}: {left_out} more left out"),
                );
            }
        }
        ours
    }

    fn place_top_conditions(&mut self, ours: Vec<Condition>, owners: &Owners<'_>) -> Option<Value> {
        let (schema, old) = (self.kind().status_schema(), self.hub().status());
        let list = schema.conditions()?;
        let foreign = self.foreign_conditions(old, owners);
        let conditions = self.place_conditions("status", list, old, ours, |c| foreign.contains(&c));
        let was_empty = old["conditions"].as_array().is_some_and(Vec::is_empty);
        (!conditions.is_empty() || was_empty || schema.requires("conditions"))
            .then(|| conditions.into())
    }
}

fn without_conditions(mut listener: Value) -> Value {
    listener
        .as_object_mut()
        .and_then(|fields| fields.remove("conditions"));
    listener
}
