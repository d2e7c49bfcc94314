//! Reset: a status less all that we wrote.
//!
//! An entry is ours by its controllerName, and anything else by managedFields. A message that looks
//! like ours decides only where those say nothing. What may be another writer's stays.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::{
    CONTROLLER_NAME, clusterset, fit,
    merge::validation,
    owners::{Owners, Stored, is_us},
};
use crate::{
    api::{
        Condition, GroupKind, Object, Timestamp,
        condition::{PLACEHOLDER_MESSAGE, is_merged},
        json,
    },
    rules::{Kind, Shape},
};

/// Paths that are or may be ours, and that a reset has left.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Leftover {
    #[error("the API server allows no removal of {}", .0.join(", "))]
    Permanent(Vec<String>),
    #[error("its schema requires {}, so what we wrote there stays beside the other writers' status", .0.join(", "))]
    Required(Vec<String>),
    #[error("it has no managedFields to tell who wrote {}, so that was left", .0.join(", "))]
    Unrecorded(Vec<String>),
    #[error("the entries of {} look merged, and were left; --controller-name removes them", .0.join(", "))]
    OtherName(Vec<String>),
}

/// The status with nothing of ours, which is null if that is all; `None` if the hub has it already.
/// Entries are ours under [`CONTROLLER_NAME`], and under `name`.
pub fn status(kind: &Kind, object: &Object, name: &str) -> Option<Value> {
    Removal::new(kind, name).status(object)
}

/// As [`status`], for a server that refuses to take back some parts, such as the end of a Job.
pub fn removable_part(kind: &Kind, object: &Object, name: &str) -> Option<Value> {
    let new = validation::with_permanent_parts(object, &status(kind, object, name)?);
    (!json::same(&new, object.status(), kind.schema.omits_zeros)).then_some(new)
}

/// What is left in the status that the hub has `after` the reset of `object`.
pub fn leftovers(kind: &Kind, object: &Object, name: &str, after: &Value) -> Vec<Leftover> {
    // By the earlier managedFields, since a server may put a field back and record no writer for it.
    let mut removal = Removal::new(kind, name);
    let wanted = removal.status(&object.clone().with_status(after.clone()));
    let permanent = wanted.map_or_else(Vec::new, |wanted| lost_paths(kind, after, &wanted));

    let is_unrecorded = Owners::of_status(object).are_unknown() && has_merged_condition(object);
    let unrecorded = plain_fields(kind, after).filter(|_| is_unrecorded);
    let unrecorded = unrecorded.map(|(name, _)| format!("status.{name}"));

    let entries = doubtful_entries(kind, object, name).iter();
    let merged = entries.filter(|it| has_merged_message(it));
    let names = BTreeSet::from_iter(merged.map(|it| json::text(&it["controllerName"]).to_owned()));

    let some = |paths: Vec<String>| Some(paths).filter(|paths| !paths.is_empty());
    let all = [
        some(permanent).map(Leftover::Permanent),
        some(removal.required).map(Leftover::Required),
        some(unrecorded.collect()).map(Leftover::Unrecorded),
        some(Vec::from_iter(names)).map(Leftover::OtherName),
    ];
    all.into_iter().flatten().collect()
}

/// The entries that a reset leaves, although we wrote their list last and have nothing else in it.
/// They may be ours under another `--controller-name`.
fn doubtful_entries<'a>(kind: &Kind, object: &'a Object, name: &str) -> &'a [Value] {
    let list = kind.shape().entry_fields().map(|(list, _)| list);
    let list = list.filter(|list| Owners::of_status(object).field(list).are_only_us());
    let list = list.filter(|_| status(kind, object, name).is_none());
    list.map_or(&[], |list| json::items(&object.status()[list]))
}

/// The controller of an entry that `--strategy first` may have copied before it had a field manager
/// of its own. It may as well be a real controller on the hub.
pub fn possible_copy<'a>(kind: &Kind, object: &'a Object, name: &str) -> Option<&'a str> {
    let mut entries = doubtful_entries(kind, object, name).iter();
    entries.find(|it| !has_merged_message(it))?["controllerName"].as_str()
}

/// Whether the status holds a merge of ours. What `init` writes is none.
pub fn holds_a_merge(kind: &Kind, object: &Object) -> bool {
    let mut old = plain_fields(kind, object.status());
    has_merged_condition(object)
        || Owners::of_status(object).is_a_copy()
        || status(kind, object, CONTROLLER_NAME)
            .is_some_and(|new| old.any(|(name, value)| new[name] != *value))
}

/// When we last changed the status, by the server's clock.
pub fn last_write(object: &Object) -> Option<Timestamp> {
    let ours = (object.managed_fields().iter()).filter(|it| is_us(json::text(&it["manager"])));
    let times = ours.filter_map(|it| it["time"].as_str()?.parse().ok());
    times.max()
}

struct Removal<'a> {
    kind: &'a Kind,
    controller_name: &'a str,
    /// The fields of ours that have to stay, because the schema has no neutral value for them.
    required: Vec<String>,
}

impl<'a> Removal<'a> {
    fn new(kind: &'a Kind, controller_name: &'a str) -> Self {
        Self {
            kind,
            controller_name,
            required: Vec::new(),
        }
    }

    fn status(&mut self, object: &Object) -> Option<Value> {
        let (kind, old) = (self.kind, object.status());
        let mut status = Stored::status(kind, object);
        if status.schema.is_atomic_map() {
            status = status.as_map();
        }
        let (schema, owners, mut rest) = (status.schema, &status.owners, Map::new());
        for name in old.as_object()?.keys() {
            let field = status.field(name);
            let value = match name.as_str() {
                _ if !is_shared(kind, name) => self.field(&field),
                _ if field.owners.is_a_copy() && !field.owners.lists_items() => None,
                "conditions" => self.conditions(&field, true),
                _ => self.sections(&field),
            };
            rest.extend(value.map(|value| (name.clone(), value)));
        }
        if rest.is_empty() && !owners.includes_us() && json::is_blank(old) {
            return None;
        }
        let is_all_ours = rest.is_empty() && !owners.includes_others();
        let mut new = match is_all_ours {
            true => schema.default.clone().unwrap_or_default(),
            false if old.as_object() == Some(&rest) => return None,
            false => self.completed(&status, rest),
        };
        schema.apply_defaults(&mut new);
        restore_server_fields(&kind.resource.kind, old, &mut new);
        (!json::same(&new, old, kind.schema.omits_zeros)).then_some(new)
    }

    /// A list of conditions without ours. None `may_be_merged` in another controller's entry.
    fn conditions(&self, list: &Stored<'_>, may_be_merged: bool) -> Option<Value> {
        let (old, owners) = (list.value, &list.owners);
        // Another writer that has changed an atomic list has put something of its own in it.
        let is_all_theirs = owners.other().is_some() && json::items(old).iter().all(is_merged);
        let is_ours = |condition: &Value| {
            let is_default = Condition::read(condition).is_some_and(|it| it.is_placeholder());
            let is_clusterset_ready = is_clusterset(self.kind) && condition["type"] == "Ready";
            let looks_ours = (may_be_merged && !is_all_theirs && is_merged(condition))
                || (is_clusterset_ready && owners.are_only_us());
            let is_recorded = owners.wrote(condition).map(|wrote| {
                wrote && (is_merged(condition) || !owners.item(condition).includes_others())
            });
            condition["message"] == PLACEHOLDER_MESSAGE
                || clusterset::is_ours(condition)
                || (!is_default && is_recorded.unwrap_or(looks_ours))
        };
        let theirs = json::items(old).iter().filter(|it| !is_ours(it));
        remaining_list(list, theirs.cloned().collect())
    }

    /// Parents, ancestors, listeners or a ClusterSet's members, without ours.
    fn sections(&mut self, list: &Stored<'_>) -> Option<Value> {
        // The items of an atomic list get no owners: whoever wrote it last is recorded for them all.
        let recorded = list.owners.items();
        let kept = [recorded.key_fields(), vec!["conditions".to_owned()]].concat();
        let mut theirs = Vec::new();
        for (place, section) in json::items(list.value).iter().enumerate() {
            let item = list.item(place, section, recorded.owners(section));
            let (owners, before) = (&item.owners, &section["conditions"]);
            let controller = section["controllerName"].as_str();
            let conditions = self.conditions(&item.field("conditions"), controller.is_none());
            let is_named =
                controller.is_some_and(|it| [CONTROLLER_NAME, self.controller_name].contains(&it));
            let has_theirs = owners.includes_others()
                || conditions.as_ref().is_some_and(|it| !json::is_zero(it));
            let has_ours = owners.includes_us() || conditions.is_none();
            if is_named || (has_ours && !has_theirs) {
                continue;
            }
            if !section.is_object() || !(has_ours || conditions.as_ref() != Some(before)) {
                theirs.push(section.clone());
                continue;
            }
            let mut rest = self.fields(&item, &kept);
            match conditions.filter(|it| !it.is_null()) {
                Some(conditions) => rest.insert("conditions".to_owned(), conditions),
                None => rest.remove("conditions"),
            };
            theirs.push(self.completed(&item, rest));
        }
        remaining_list(list, theirs)
    }

    /// What others have written of a field that carries no mark.
    fn field(&mut self, old: &Stored<'_>) -> Option<Value> {
        let owners = &old.owners;
        match old.value {
            _ if !owners.includes_us() => Some(old.value.clone()),
            Value::Object(_) => {
                let rest = self.fields(&old.as_map(), &[]);
                (!rest.is_empty() || owners.includes_others()).then(|| self.completed(old, rest))
            }
            Value::Array(items) if owners.lists_items() => {
                let recorded = owners.items();
                let (keys, mut theirs) = (recorded.key_fields(), Vec::new());
                for (place, item) in items.iter().enumerate() {
                    let item = old.item(place, item, recorded.owners(item));
                    match item.value {
                        _ if item.owners.are_only_us() => {}
                        Value::Object(_) => {
                            let rest = self.fields(&item, &keys);
                            theirs.push(self.completed(&item, rest));
                        }
                        other => theirs.push(other.clone()),
                    }
                }
                remaining_list(old, theirs)
            }
            _ => owners.includes_others().then(|| old.value.clone()),
        }
    }

    /// What others have written of a map, and its fields in `kept` whoever wrote them.
    fn fields(&mut self, map: &Stored<'_>, kept: &[String]) -> Map<String, Value> {
        let rest = json::fields(map.value).filter_map(|(name, value)| match kept.contains(name) {
            true => Some((name.clone(), value.clone())),
            false => Some((name.clone(), self.field(&map.field(name))?)),
        });
        rest.collect()
    }

    /// A map that stays has to stay valid, so a required field of ours becomes zero or empty.
    fn completed(&mut self, map: &Stored<'_>, mut rest: Map<String, Value>) -> Value {
        for (name, value) in json::fields(map.value).filter(|(name, _)| map.schema.requires(name)) {
            let field = map.field(name);
            rest.entry(name).or_insert_with(|| {
                fit::smallest(field.schema).unwrap_or_else(|_| {
                    self.required.push(field.path);
                    value.clone()
                })
            });
        }
        rest.into()
    }
}

/// A list goes with its last item, unless another writer has a part in the list itself.
fn remaining_list(list: &Stored<'_>, theirs: Vec<Value>) -> Option<Value> {
    match json::items(list.value) {
        [] => (!list.owners.are_only_us()).then(|| list.value.clone()),
        _ => (!theirs.is_empty() || list.owners.includes_others()).then(|| theirs.into()),
    }
}

/// These kinds are created with the phase Pending, and the server itself dates a volume's phase.
fn restore_server_fields(kind: &GroupKind, old: &Value, new: &mut Value) {
    let with_a_phase = ["Pod", "PersistentVolume", "PersistentVolumeClaim"];
    if !with_a_phase.iter().any(|name| kind.is("", name)) {
        return;
    }
    if new["phase"].is_null() && !old["phase"].is_null() {
        new["phase"] = "Pending".into();
    }
    if let Some(time) = json::present(&old["lastPhaseTransitionTime"]) {
        new["lastPhaseTransitionTime"] = time.clone();
    }
}

/// Whether a top-level field is a list in which our items have marks, and stand beside others'.
fn is_shared(kind: &Kind, name: &str) -> bool {
    match name {
        "conditions" => (kind.status_schema().conditions())
            .is_some_and(|list| list.item().field("message").is_some()),
        "listeners" => kind.shape() == Shape::Gateway,
        "clusterStatuses" => is_clusterset(kind),
        _ => (kind.shape().entry_fields()).is_some_and(|(list, _)| list == name),
    }
}

fn is_clusterset(kind: &Kind) -> bool {
    (kind.resource.kind).is("multicluster.crd.antrea.io", "ClusterSet")
}

/// The top-level fields that have a value, and no mark to tell whose they are.
fn plain_fields<'a>(
    kind: &Kind,
    status: &'a Value,
) -> impl Iterator<Item = (&'a String, &'a Value)> {
    json::fields(status).filter(|(name, value)| !is_shared(kind, name) && !json::is_zero(value))
}

fn has_merged_message(section: &Value) -> bool {
    json::items(&section["conditions"]).iter().any(is_merged)
}

fn has_merged_condition(object: &Object) -> bool {
    let status = object.status();
    let owners = Owners::of_status(object).field("conditions");
    let is_ours = |it: &Value| is_merged(it) && owners.wrote(it) != Some(false);
    let sections = ["parents", "ancestors", "listeners"].map(|list| json::items(&status[list]));
    json::items(&status["conditions"]).iter().any(is_ours)
        || sections.into_iter().flatten().any(has_merged_message)
}

/// The fields and conditions that `status` has and `wanted` lacks.
fn lost_paths(kind: &Kind, status: &Value, wanted: &Value) -> Vec<String> {
    let mut paths = Vec::new();
    for (name, value) in json::fields(status) {
        if name == "conditions" {
            let lost = json::items(value).iter();
            let lost = lost.filter(|it| !json::items(&wanted[name]).contains(it));
            paths.extend(lost.map(|it| format!("status.conditions[{}]", json::text(&it["type"]))));
        } else if !json::same(value, &wanted[name], kind.schema.omits_zeros) {
            paths.push(format!("status.{name}"));
        }
    }
    paths
}
