//! Merge: the status that the hub should have.

mod conditions;
mod entries;
mod fields;
mod listeners;
mod message;
mod operations;
pub(super) mod ownership;
mod tally;

use std::{cmp::Reverse, fmt};

use serde_json::{Map, Value};

use self::{
    fields::{Sources, Wish},
    ownership::Owners,
};
use super::{Observed, Strategy, Topology, fit, verdict};
use crate::{
    model::{Condition, Object, Timestamp, json},
    rules::{Kind, Shape},
};

/// The result of a merge.
#[derive(Clone, Debug, PartialEq)]
pub struct Merged {
    /// The whole new status; `None` if the hub has it already.
    pub status: Option<Value>,
    /// What we would have changed, and left.
    pub conflicts: Vec<Conflict>,
    /// With `--force-conflicts`: fields to apply, so that the server records them as ours although
    /// their values do not change.
    pub claim: Option<Value>,
}

/// A part of the hub's status that does not say what the members do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conflict {
    Held {
        path: String,
        manager: Option<String>,
    },
    NoRoom {
        path: String,
    },
}

impl Conflict {
    fn held(path: String, manager: Option<&str>) -> Self {
        Self::Held {
            path,
            manager: manager.map(str::to_owned),
        }
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Held { path, manager } => {
                write!(
                    f,
                    "{path} belongs to {}",
                    manager.as_deref().unwrap_or("another writer")
                )
            }
            Self::NoRoom { path } => write!(f, "{path} is full of other writers' items"),
        }
    }
}

/// Why an object is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Skip {
    #[error("annotated statusagg.io/ignore")]
    Ignored,
    #[error("no member holds it, and its status is someone else's")]
    NotOurs,
    #[error("this kind has no status")]
    NoStatus,
}

impl Skip {
    /// The reasons that need no member: they hold for `init` too.
    pub fn of(kind: &Kind, object: &Object) -> Option<Self> {
        if object.annotation("statusagg.io/ignore") == Some("true") {
            return Some(Self::Ignored);
        }
        kind.schema.status.is_none().then_some(Self::NoStatus)
    }
}

/// Merges what the members say into the hub's status. `topology` is read only for a policy that no
/// member has reported on.
pub fn merge(observed: &Observed<'_>, topology: &Topology, now: Timestamp) -> Result<Merged, Skip> {
    if let Some(skip) = skip(observed) {
        return Err(skip);
    }
    let mut merged = match observed.settings.strategy {
        Strategy::Merge => Merge::new(observed, &member_statuses(observed), now).run(topology),
        Strategy::First => first_members(observed),
    };
    let omits_zeros = observed.kind().schema.omits_zeros;
    let old = observed.hub().status();
    merged.status.take_if(|new| {
        json::same(new, old, omits_zeros) || (json::is_blank(new) && json::is_blank(old))
    });
    Ok(merged)
}

pub(super) fn skip(observed: &Observed<'_>) -> Option<Skip> {
    let is_held = observed
        .members
        .iter()
        .any(|member| !member.readings.is_empty());
    Skip::of(observed.kind(), observed.hub()).or_else(|| {
        let merge = Merge::new(observed, &[], Timestamp::UNIX_EPOCH);
        (!is_held && merge.is_someone_elses()).then_some(Skip::NotOurs)
    })
}

impl Merged {
    /// A new status, with nothing contested.
    pub fn to(status: Option<Value>) -> Self {
        Self {
            status,
            conflicts: Vec::new(),
            claim: None,
        }
    }

    /// The hub's status with only our conditions changed, for when the whole one is refused.
    pub fn conditions_only(&self, hub: &Object) -> Option<Value> {
        let new = self.status.as_ref()?;
        let mut status = hub.status().as_object().cloned().unwrap_or_default();
        for list in ["conditions", "parents", "ancestors"] {
            status.remove(list);
            status.extend(json::present(&new[list]).map(|value| (list.to_owned(), value.clone())));
        }
        let listeners = status.get_mut("listeners").and_then(Value::as_array_mut);
        for old in listeners
            .into_iter()
            .flatten()
            .filter(|old| old.is_object())
        {
            let mut listeners = json::items(&new["listeners"]).iter();
            if let Some(new) = listeners.find(|new| new["name"] == old["name"]) {
                old["conditions"] = new["conditions"].clone();
            }
        }
        Some(Value::from(status)).filter(|status| status != new)
    }
}

fn first_members(observed: &Observed<'_>) -> Merged {
    let copies = observed
        .case
        .sightings
        .iter()
        .flat_map(|sighting| &sighting.copies);
    let status = copies
        .map(Object::status)
        .find(|status| !json::is_blank(status));
    Merged::to(status.cloned())
}

/// One copy's status, as the hub's schema would store it.
struct MemberStatus {
    member: usize,
    value: Value,
}

/// Least healthy member first. Conditions are left out: they were read by `observe`.
fn member_statuses(observed: &Observed<'_>) -> Vec<MemberStatus> {
    let kind = observed.kind();
    let merged_apart = merged_apart(kind);
    let fields_of = |status: &Value| -> Value {
        let fields = status.as_object().into_iter().flatten();
        let fields = fields
            .filter(|(name, _)| *name == "listeners" || !merged_apart.contains(&name.as_str()));
        let fitted = fields.filter_map(|(name, value)| {
            Some((
                name.clone(),
                fit::fit(kind.status_schema().field(name)?, value)?,
            ))
        });
        fitted.collect::<Map<_, _>>().into()
    };
    let mut statuses: Vec<MemberStatus> = Vec::new();
    for (member, held) in observed.members.iter().enumerate() {
        let values = held
            .readings
            .iter()
            .map(|reading| fields_of(reading.copy.status()));
        statuses.extend(values.map(|value| MemberStatus { member, value }));
    }
    if statuses.iter().any(|status| !json::is_blank(&status.value)) {
        let verdicts = verdict::member_verdicts(observed);
        statuses.sort_by_key(|status| Reverse(verdicts[status.member].verdict));
    }
    statuses
}

/// The top-level fields that the field rules do not apply to.
fn merged_apart(kind: &Kind) -> Vec<&'static str> {
    let mut names = vec!["observedGeneration"];
    names.extend(kind.status_schema().conditions().map(|_| "conditions"));
    names.extend(kind.shape().entry_fields().map(|(list, _)| list));
    names.extend((kind.shape() == Shape::Gateway).then_some("listeners"));
    names
}

/// One merge under way. Each file beside this one adds the steps for one part of the status.
struct Merge<'a> {
    observed: &'a Observed<'a>,
    statuses: &'a [MemberStatus],
    now: Timestamp,
    conflicts: Vec<Conflict>,
    cuts: Vec<fit::Cut>,
    /// A field that we want is recorded as another manager's alone.
    shares_a_field: bool,
}

impl<'a> Merge<'a> {
    fn new(observed: &'a Observed<'a>, statuses: &'a [MemberStatus], now: Timestamp) -> Self {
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

    fn has_conditions(&self) -> bool {
        self.kind().shape() != Shape::Plain || self.kind().status_schema().conditions().is_some()
    }

    fn run(mut self, topology: &Topology) -> Merged {
        let (kind, old) = (self.kind(), self.hub().status());
        let owners = Owners::of_status(self.hub());
        let mut apart = merged_apart(kind);

        let mut wishes = self.merge_fields(&self.sources(), &apart, true);
        wishes.extend(
            self.observed_generation()
                .map(|wish| ("observedGeneration".into(), wish)),
        );
        apart.retain(|name| *name != "observedGeneration");
        let mut status = self.reconcile_fields("status", old, &wishes, &owners, &apart);
        let mut claim = fields::values(&wishes);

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
            self.top_conditions(&owners)
                .map(|list| ("conditions".to_owned(), list)),
        );

        let must_claim = self.shares_a_field && self.observed.settings.force_conflicts;
        Merged {
            status: Some(status.into()),
            conflicts: self.conflicts,
            claim: must_claim.then(|| claim.into()),
        }
    }

    fn sources(&self) -> Sources<'a> {
        let is_current =
            |status: &&MemberStatus| self.observed.members[status.member].gap.is_none();
        let mut current: Vec<&MemberStatus> = self.statuses.iter().filter(is_current).collect();
        // Several copies on one member give one vote.
        current.dedup_by_key(|status| status.member);
        Sources {
            current: current
                .into_iter()
                .map(|status| Some(&status.value))
                .collect(),
            every_copy: self.statuses.iter().map(|status| &status.value).collect(),
            on_hub: self.hub().status(),
            schema: self.kind().status_schema(),
            rules: &self.kind().fields,
        }
    }

    /// It moves to the hub's generation only when every member is Current.
    fn observed_generation(&self) -> Option<Wish> {
        let schema = self.kind().status_schema();
        let field = schema.field("observedGeneration")?;
        let readings = self
            .observed
            .members
            .iter()
            .flat_map(|member| &member.readings);
        let mut said =
            readings.filter_map(|r| json::present(&r.copy.status()["observedGeneration"]));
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
        value.or_else(required).map(Wish::Set)
    }

    fn top_conditions(&mut self, owners: &Owners<'_>) -> Option<Value> {
        let (schema, old) = (self.kind().status_schema(), self.hub().status());
        let list = schema.conditions()?;
        let mut ours = self.conditions(self.observed.sections.first()?, old);
        if let Some(first) = ours.first_mut() {
            for fit::Cut { list, left_out } in &self.cuts {
                message::annotate(
                    &mut first.message,
                    &format!("{list}: {left_out} more left out"),
                );
            }
        }
        let foreign = self.foreign_conditions(old, owners);
        let conditions = self.place_conditions("status", list, old, ours, |c| foreign.contains(&c));
        let was_empty = old["conditions"].as_array().is_some_and(Vec::is_empty);
        (!conditions.is_empty() || was_empty || schema.requires("conditions"))
            .then(|| conditions.into())
    }

    /// Whether another writer has written status, and we have not.
    fn is_someone_elses(&self) -> bool {
        let (status, owners) = (self.hub().status(), Owners::of_status(self.hub()));
        let list = self
            .kind()
            .shape()
            .entry_fields()
            .map(|(list, _)| &status[list]);
        let entries = list.map_or(&[][..], json::items);
        let apart = merged_apart(self.kind());
        let fields: Vec<Owners<'_>> = (status.as_object().into_iter().flatten())
            .filter(|(name, value)| !apart.contains(&name.as_str()) && !json::is_blank(value))
            .map(|(name, _)| owners.field(name))
            .collect();

        let has_ours = Condition::all_in(status).iter().any(Condition::is_merged)
            || entries
                .iter()
                .any(|e| e["controllerName"] == self.observed.settings.controller_name)
            || fields.iter().any(Owners::includes_us);
        let has_theirs = !self.foreign_conditions(status, &owners).is_empty()
            || entries.iter().any(|entry| !self.is_our_entry(entry))
            || fields.iter().any(|field| field.other().is_some());
        has_theirs && !has_ours
    }
}

fn without_conditions(mut listener: Value) -> Value {
    listener
        .as_object_mut()
        .and_then(|fields| fields.remove("conditions"));
    listener
}
