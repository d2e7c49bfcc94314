//! Field ownership: update the status fields that statusagg manages, and keep those of other managers.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::{
    Conflict, HubStatus, Merge,
    fields::{DesiredValue, DesiredValues},
};
use crate::{
    api::{Condition, Object, Schema, condition, json},
    rules::conventions,
    status::{COPY_MANAGER, FIELD_MANAGER, fit},
};

/// The managers of one field, from `metadata.managedFields`.
#[derive(Clone, Debug, Default)]
pub struct Owners<'a> {
    /// Each manager with its node of the `fieldsV1` tree.
    nodes: Vec<(&'a str, &'a Value)>,
    /// Inside an atomic list, whoever owns the list owns everything.
    sealed: bool,
}

impl<'a> Owners<'a> {
    pub fn of_status(object: &'a Object) -> Self {
        let entries = object.managed_fields().iter();
        let nodes = entries.map(|entry| (json::text(&entry["manager"]), &entry["fieldsV1"]));
        Self {
            nodes: nodes.collect(),
            sealed: false,
        }
        .field("status")
    }

    pub fn field(&self, name: &str) -> Self {
        let key = format!("f:{name}");
        self.descend(|node| node.get(&key))
    }

    pub fn item(&self, item: &Value) -> Self {
        if !self.lists_items() {
            return Self {
                sealed: true,
                ..self.clone()
            };
        }
        self.items().owners(item)
    }

    fn items(&self) -> ItemOwners<'a> {
        let mut items = ItemOwners::default();
        for (manager, node) in &self.nodes {
            for (key, child) in json::fields(node) {
                if let Some(id) = ItemId::parse(key) {
                    items.key_fields.insert(id.fields());
                    items.nodes.entry(id).or_default().push((*manager, child));
                }
            }
        }
        items
    }

    /// The manager that has this field, if we do not, not even jointly.
    pub fn other(&self) -> Option<&'a str> {
        self.nodes
            .first()
            .filter(|_| !self.includes_us())
            .map(|(manager, _)| *manager)
    }

    pub fn includes_us(&self) -> bool {
        self.nodes.iter().any(|(manager, _)| is_us(manager))
    }

    pub fn includes_others(&self) -> bool {
        self.nodes.iter().any(|(manager, _)| !is_us(manager))
    }

    /// Whether `--strategy first` wrote this last, so that all of it is a member's.
    pub fn is_a_copy(&self) -> bool {
        matches!(self.nodes[..], [(COPY_MANAGER, _)])
    }

    /// Whether we wrote a condition of this list; `None` if the server has no record of that. It
    /// has none in an atomic list, where the last writer is recorded for every item.
    pub fn wrote(&self, condition: &Value) -> Option<bool> {
        if !self.lists_items() {
            return self.is_a_copy().then_some(true);
        }
        let item = self.item(condition);
        let message = item.field("message");
        match message.nodes.is_empty() {
            false => Some(message.includes_us()),
            true => (item.includes_us() != item.includes_others()).then(|| item.includes_us()),
        }
    }

    /// The fields by which the server tells the items of this list apart.
    pub fn key_fields(&self) -> Vec<String> {
        let all = self.items().key_fields;
        all.into_iter().flatten().flatten().collect()
    }

    fn descend(&self, child: impl Fn(&'a Value) -> Option<&'a Value>) -> Self {
        if self.sealed {
            return self.clone();
        }
        let nodes = self
            .nodes
            .iter()
            .filter_map(|(manager, node)| Some((*manager, child(node)?)));
        Self {
            nodes: nodes.collect(),
            sealed: false,
        }
    }

    fn keys(&self) -> impl Iterator<Item = &'a String> {
        let nodes = self.nodes.iter().filter(|_| !self.sealed);
        nodes
            .filter_map(|(_, node)| node.as_object())
            .flat_map(Map::keys)
    }

    /// Whether the server tracks this list item by item.
    pub fn lists_items(&self) -> bool {
        self.keys()
            .any(|key| key.starts_with("k:") || key.starts_with("v:"))
    }

    /// The same owners, for everything inside a map that the server tracks only as a whole.
    pub fn of_map(&self) -> Self {
        Self {
            sealed: self.sealed || (!self.nodes.is_empty() && self.keys().next().is_none()),
            ..self.clone()
        }
    }
}

pub fn is_us(manager: &str) -> bool {
    [FIELD_MANAGER, COPY_MANAGER].contains(&manager)
}

/// How the server tells an item of a list from the others.
#[derive(Clone, PartialEq, Eq, Hash)]
enum ItemId {
    /// `k:{"name":"http"}` in `fieldsV1`.
    Keys(Map<String, Value>),
    /// `v:"x"`.
    Whole(Value),
}

impl ItemId {
    fn parse(key: &str) -> Option<Self> {
        match key.split_once(':')? {
            ("k", keys) => serde_json::from_str(keys).ok().map(Self::Keys),
            ("v", value) => serde_json::from_str(value).ok().map(Self::Whole),
            _ => None,
        }
    }

    fn fields(&self) -> Option<Vec<String>> {
        match self {
            Self::Keys(keys) => Some(keys.keys().cloned().collect()),
            Self::Whole(_) => None,
        }
    }
}

/// The managers of each item of a list that the server tracks item by item.
#[derive(Default)]
struct ItemOwners<'a> {
    /// Each set of fields that identifies some item; `None` for the whole value.
    key_fields: BTreeSet<Option<Vec<String>>>,
    nodes: HashMap<ItemId, Vec<(&'a str, &'a Value)>>,
}

impl<'a> ItemOwners<'a> {
    /// `None` for an item that the server has no record of.
    fn id(&self, item: &Value) -> Option<ItemId> {
        let ids = self.key_fields.iter().map(|fields| match fields {
            Some(names) => {
                ItemId::Keys(names.iter().map(|n| (n.clone(), item[n].clone())).collect())
            }
            None => ItemId::Whole(item.clone()),
        });
        let known = ids.filter(|id| self.nodes.contains_key(id));
        known.max_by_key(|id| id.fields().map(|names| names.len()))
    }

    fn owners(&self, item: &Value) -> Owners<'a> {
        let nodes = self.id(item).and_then(|id| self.nodes.get(&id));
        Owners {
            nodes: nodes.cloned().unwrap_or_default(),
            sealed: false,
        }
    }
}

pub fn is_our_condition(condition: &Condition) -> bool {
    condition.is_merged() || condition.is_placeholder()
}

impl HubStatus<'_> {
    pub(super) fn is_our_entry(&self, entry: &Value) -> bool {
        entry["controllerName"] == self.settings.controller_name
            || condition::was_initialized(entry)
            || (self.kind.shape().entry_fields())
                .is_some_and(|(list, _)| Owners::of_status(self.hub).field(list).is_a_copy())
    }

    /// `owners` are those of the map that holds the list of conditions.
    pub(super) fn is_foreign_condition(&self, condition: &Value, owners: &Owners<'_>) -> bool {
        let list = self.kind.status_schema().conditions();
        if list.is_some_and(|list| list.item().field("message").is_none()) {
            // There is no message to leave our mark in.
            return owners.field("conditions").item(condition).other().is_some();
        }
        let recorded = owners.field("conditions").wrote(condition);
        !Condition::read(condition)
            .is_some_and(|it| it.is_placeholder() || recorded.unwrap_or(it.is_merged()))
    }

    pub(super) fn foreign_conditions<'v>(
        &self,
        holder: &'v Value,
        owners: &Owners<'_>,
    ) -> Vec<&'v Value> {
        let conditions = json::items(&holder["conditions"]).iter();
        conditions
            .filter(|condition| self.is_foreign_condition(condition, owners))
            .collect()
    }
}

impl Merge<'_> {
    /// A map on the hub with the desired values in it. Fields in `except` are left to the caller.
    pub(super) fn reconcile_fields(
        &mut self,
        path: &str,
        schema: &Schema,
        old: &Value,
        desired: &DesiredValues,
        owners: &Owners<'_>,
        except: &[&str],
    ) -> Map<String, Value> {
        let undesired = old.as_object().into_iter().flat_map(Map::keys);
        let names = desired
            .keys()
            .chain(undesired.filter(|name| !desired.contains_key(*name)));
        let mut fields = Map::new();
        for name in names.filter(|name| !except.contains(&name.as_str())) {
            let path = format!("{path}.{name}");
            let field = schema.field_or_any(name);
            let (old, wanted, owners) = (&old[name], desired.get(name), owners.field(name));
            // A field that no member has stays if it is not known whose it is. One that tells of
            // health does not, since it would be read as the health of the members.
            let is_unknown = wanted.is_none()
                && owners.nodes.is_empty()
                && !old.is_object()
                && conventions::fields::meaning(self.kind, name, old).is_none();
            let value = match is_unknown {
                true => json::present(old).cloned(),
                false => self.reconcile(&path, field, old, wanted, &owners),
            };
            fields.extend(value.map(|value| (name.clone(), value)));
        }
        fields
    }

    fn reconcile(
        &mut self,
        path: &str,
        schema: &Schema,
        old: &Value,
        wanted: Option<&DesiredValue>,
        owners: &Owners<'_>,
    ) -> Option<Value> {
        let has_fields = old.as_object().is_some_and(|fields| !fields.is_empty());
        match (old, wanted) {
            (Value::Null, _) => return wanted?.value(),
            (_, Some(DesiredValue::Keep)) => return Some(old.clone()),
            (
                Value::Object(_),
                Some(DesiredValue::Fields {
                    desired,
                    keep_empty,
                }),
            ) => {
                let owners = if has_fields {
                    owners.of_map()
                } else {
                    owners.clone()
                };
                let fields = self.reconcile_fields(path, schema, old, desired, &owners, &[]);
                let stays_empty = *keep_empty || (!has_fields && owners.other().is_some());
                return (stays_empty || !fields.is_empty()).then(|| fields.into());
            }
            (Value::Object(_), None) if has_fields => {
                let fields = self.reconcile_fields(
                    path,
                    schema,
                    old,
                    &DesiredValues::new(),
                    &owners.of_map(),
                    &[],
                );
                return (!fields.is_empty()).then(|| fields.into());
            }
            (Value::Array(items), _) if owners.lists_items() => {
                return self.reconcile_items(
                    path,
                    schema,
                    items,
                    wanted.and_then(DesiredValue::value),
                    owners,
                );
            }
            _ => {}
        }
        self.reconcile_whole(path, old, wanted, owners)
    }

    fn reconcile_whole(
        &mut self,
        path: &str,
        old: &Value,
        wanted: Option<&DesiredValue>,
        owners: &Owners<'_>,
    ) -> Option<Value> {
        let new = wanted.and_then(DesiredValue::value);
        let Some(manager) = owners.other() else {
            return new;
        };
        let omits_zeros = self.kind.schema.omits_zeros;
        if wanted.is_none() {
            Some(old.clone())
        } else if json::same(old, new.as_ref().unwrap_or(&Value::Null), omits_zeros) {
            self.shares_a_field = true;
            Some(old.clone())
        } else if self.settings.force_conflicts {
            self.shares_a_field = true;
            new
        } else {
            self.conflicts
                .push(Conflict::held(path.to_owned(), Some(manager)));
            Some(old.clone())
        }
    }

    /// In a list that the server tracks item by item, others' items stay beside ours.
    fn reconcile_items(
        &mut self,
        path: &str,
        schema: &Schema,
        old: &[Value],
        new: Option<Value>,
        owners: &Owners<'_>,
    ) -> Option<Value> {
        let mut items = json::items(new.as_ref().unwrap_or(&Value::Null)).to_vec();
        let owners = owners.items();
        let ids = items.iter().enumerate().rev();
        let ours: HashMap<ItemId, usize> = ids
            .filter_map(|(at, item)| Some((owners.id(item)?, at)))
            .collect();
        let mut theirs = Vec::new();
        for (place, old) in old.iter().enumerate() {
            let item_owners = owners.owners(old);
            match owners
                .id(old)
                .and_then(|id| Some(&mut items[*ours.get(&id)?]))
            {
                Some(item) => {
                    let wanted = match item.as_object() {
                        Some(fields) => DesiredValue::Fields {
                            desired: fields
                                .iter()
                                .map(|(n, v)| (n.clone(), DesiredValue::Set(v.clone())))
                                .collect(),
                            keep_empty: true,
                        },
                        None => DesiredValue::Set(item.clone()),
                    };
                    let path = format!("{path}[{place}]");
                    *item = self
                        .reconcile(&path, schema.item(), old, Some(&wanted), &item_owners)
                        .unwrap_or_default();
                }
                None if !item_owners.includes_us() => theirs.push((place, old)),
                None => {}
            }
        }
        for (place, item) in theirs {
            items.insert(place.min(items.len()), item.clone());
        }
        let is_theirs = |item: &Value| owners.owners(item).other().is_some();
        if items.len() > fit::room(schema, 0) {
            let mut places = 0..fit::room(schema, items.iter().filter(|i| is_theirs(i)).count());
            items.retain(|item| is_theirs(item) || places.next().is_some());
            self.conflicts.push(Conflict::NoRoom {
                path: path.to_owned(),
            });
        }
        (new.is_some() || !items.is_empty()).then(|| items.into())
    }
}
