//! Field ownership: update the status fields that statusagg manages, and keep those of other managers.
//! Skip the write if a controller on the hub already maintains this status.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::{
    Conflict, HubStatus, Merge, Merged,
    fields::{DesiredValue, DesiredValues},
    merged_apart,
};
use crate::{
    api::{Condition, condition, json},
    rules::conventions,
    status::{
        fit,
        owners::{Owners, Stored},
    },
};

impl HubStatus<'_> {
    pub(super) fn is_our_entry(&self, entry: &Value) -> bool {
        entry["controllerName"] == self.settings.controller_name
            || condition::was_initialized(entry)
            || (self.kind.shape().entry_fields())
                .is_some_and(|(list, _)| Owners::of_status(self.hub).field(list).is_a_copy())
    }

    /// `owners` are those of the list that the condition is in.
    fn is_foreign_condition(&self, condition: &Value, owners: &Owners<'_>) -> bool {
        let list = self.kind.status_schema().conditions();
        if list.is_some_and(|list| list.item().field("message").is_none()) {
            // There is no message to leave our mark in.
            return owners.item(condition).other().is_some();
        }
        let recorded = owners.wrote(condition);
        !Condition::read(condition)
            .is_some_and(|it| it.is_placeholder() || recorded.unwrap_or(it.is_merged()))
    }

    pub(super) fn foreign_conditions<'v>(&self, holder: &Stored<'v>) -> Vec<&'v Value> {
        let owners = holder.owners.field("conditions");
        let conditions = json::items(&holder.value["conditions"]).iter();
        Vec::from_iter(conditions.filter(|it| self.is_foreign_condition(it, &owners)))
    }
}

impl Merge<'_> {
    /// A map on the hub with the desired values in it. Fields in `except` are left to the caller.
    pub(super) fn reconcile_fields(
        &mut self,
        map: &Stored<'_>,
        desired: &DesiredValues,
        except: &[&str],
    ) -> Map<String, Value> {
        let stored = json::fields(map.value).map(|(name, _)| name);
        let names = (desired.keys()).chain(stored.filter(|name| !desired.contains_key(*name)));
        let mut fields = Map::new();
        for name in names.filter(|name| !except.contains(&name.as_str())) {
            let (old, wanted) = (map.field(name), desired.get(name));
            // A field that no member has stays if it is not known whose it is. One that tells of
            // health does not, since it would be read as the health of the members.
            let is_unknown = wanted.is_none()
                && old.owners.are_unknown()
                && !old.value.is_object()
                && conventions::fields::meaning(self.kind, name, old.value).is_none();
            let value = match is_unknown {
                true => json::present(old.value).cloned(),
                false => self.reconcile(&old, wanted),
            };
            fields.extend(value.map(|value| (name.clone(), value)));
        }
        fields
    }

    fn reconcile(&mut self, old: &Stored<'_>, wanted: Option<&DesiredValue>) -> Option<Value> {
        let has_fields = json::fields(old.value).next().is_some();
        match (old.value, wanted) {
            (Value::Null, _) => wanted?.value(),
            (_, Some(DesiredValue::Keep)) => Some(old.value.clone()),
            (Value::Object(_), Some(DesiredValue::Fields(desired, keep_empty))) => {
                let map = if has_fields { &old.as_map() } else { old };
                let fields = self.reconcile_fields(map, desired, &[]);
                let stays_empty = *keep_empty || (!has_fields && old.owners.other().is_some());
                (stays_empty || !fields.is_empty()).then(|| fields.into())
            }
            (Value::Object(_), None) if has_fields => {
                let fields = self.reconcile_fields(&old.as_map(), &DesiredValues::new(), &[]);
                (!fields.is_empty()).then(|| fields.into())
            }
            (Value::Array(_), _) if old.owners.lists_items() => {
                self.reconcile_items(old, wanted.and_then(DesiredValue::value))
            }
            _ => self.reconcile_whole(old, wanted),
        }
    }

    fn reconcile_whole(
        &mut self,
        old: &Stored<'_>,
        wanted: Option<&DesiredValue>,
    ) -> Option<Value> {
        let new = wanted.and_then(DesiredValue::value);
        let Some(manager) = old.owners.other() else {
            return new;
        };
        let omits_zeros = self.kind.schema.omits_zeros;
        let is_same = json::same(old.value, new.as_ref().unwrap_or(&Value::Null), omits_zeros);
        match wanted {
            None => {}
            Some(_) if is_same => self.shares_a_field = true,
            Some(_) if self.settings.force_conflicts => {
                self.shares_a_field = true;
                return new;
            }
            Some(_) => (self.conflicts).push(Conflict::held(&old.path, Some(manager))),
        }
        Some(old.value.clone())
    }

    /// In a list that the server tracks item by item, others' items stay beside ours.
    fn reconcile_items(&mut self, list: &Stored<'_>, new: Option<Value>) -> Option<Value> {
        let mut items = json::items(new.as_ref().unwrap_or(&Value::Null)).to_vec();
        let owners = list.owners.items();
        let ids = items.iter().enumerate().rev();
        let ours: HashMap<_, _> = (ids.filter_map(|(at, it)| Some((owners.id(it)?, at)))).collect();
        let mut theirs = Vec::new();
        for (place, old) in json::items(list.value).iter().enumerate() {
            let old = list.item(place, old, owners.owners(old));
            if let Some(&at) = owners.id(old.value).and_then(|id| ours.get(&id)) {
                let set =
                    |(name, it): (&String, &Value)| (name.clone(), DesiredValue::Set(it.clone()));
                let wanted = match &items[at] {
                    Value::Object(all) => DesiredValue::Fields(all.iter().map(set).collect(), true),
                    other => DesiredValue::Set(other.clone()),
                };
                items[at] = self.reconcile(&old, Some(&wanted)).unwrap_or_default();
            } else if !old.owners.includes_us() {
                theirs.push((place, old.value));
            }
        }
        for (place, item) in theirs {
            items.insert(place.min(items.len()), item.clone());
        }
        let is_theirs = |item: &Value| owners.owners(item).other().is_some();
        if items.len() > fit::room(list.schema, 0) {
            let taken = items.iter().filter(|it| is_theirs(it)).count();
            let mut places = 0..fit::room(list.schema, taken);
            items.retain(|item| is_theirs(item) || places.next().is_some());
            self.conflicts.push(Conflict::NoRoom(list.path.clone()));
        }
        (new.is_some() || !items.is_empty()).then(|| items.into())
    }
}

impl<'a> HubStatus<'a> {
    /// Whether another writer has written status, and we have not.
    pub fn is_someone_elses(&self) -> bool {
        let status = Stored::status(self.kind, self.hub);
        let has_theirs = !self.foreign_conditions(&status).is_empty()
            || !self.hub_entries().iter().all(|it| self.is_our_entry(it))
            || self.field_owners().any(|field| field.other().is_some());
        has_theirs && !self.has_ours()
    }

    /// A controller that replaces the status whole would undo our write, and we its, for ever.
    pub(super) fn yield_to_controller(&self, mut merged: Merged) -> Merged {
        let has_one_writer = self.kind.rule.single_writer == Some(true);
        if !has_one_writer || self.settings.force_conflicts {
            return merged;
        }
        let owners = Owners::of_status(self.hub);
        let generation = owners.field("observedGeneration");
        let controller = (self.field_owners().chain([generation])).find_map(|it| it.other());
        let is_contested = !merged.conflicts.is_empty();
        if self.has_ours() {
            // Half of our counters beside half of theirs would be true of nobody.
            if is_contested {
                merged.status = merged.conditions_only(self.hub).or(merged.status);
            }
        } else if is_contested || (controller.is_some() && self.would_change(&merged)) {
            merged.status = None;
            let manager = controller.or(owners.other());
            merged.conflicts = vec![Conflict::held("status", manager)];
        }
        merged
    }

    fn would_change(&self, merged: &Merged) -> bool {
        let omits_zeros = self.kind.schema.omits_zeros;
        (merged.status.as_ref()).is_some_and(|new| !json::same(new, self.hub.status(), omits_zeros))
    }

    fn has_ours(&self) -> bool {
        let is_named_ours =
            |entry: &Value| entry["controllerName"] == self.settings.controller_name;
        let status = self.hub.status();
        let owners = Owners::of_status(self.hub).field("conditions");
        let is_merged = |it: &Value| {
            Condition::read(it).is_some_and(|it| it.is_merged())
                && !self.is_foreign_condition(it, &owners)
        };
        json::items(&status["conditions"]).iter().any(is_merged)
            || self.hub_entries().iter().any(is_named_ours)
            || self.field_owners().any(|field| field.includes_us())
    }

    fn hub_entries(&self) -> &'a [Value] {
        let list = self.kind.shape().entry_fields();
        list.map_or(&[], |(list, _)| json::items(&self.hub.status()[list]))
    }

    /// The owners of each plain field that the hub's status has.
    fn field_owners(&self) -> impl Iterator<Item = Owners<'a>> {
        let (apart, owners) = (merged_apart(self.kind), Owners::of_status(self.hub));
        (json::fields(self.hub.status()))
            .filter(move |(name, value)| !apart.contains(&name.as_str()) && !json::is_blank(value))
            .map(move |(name, _)| owners.field(name))
    }
}
