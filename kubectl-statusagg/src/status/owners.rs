//! Who wrote each part of a stored status, by `metadata.managedFields`.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::{COPY_MANAGER, FIELD_MANAGER};
use crate::{
    api::{Object, Schema, json},
    rules::Kind,
};

/// One part of a stored status, with all that is known of it.
#[derive(Clone)]
pub struct Stored<'a> {
    pub path: String,
    pub schema: &'a Schema,
    pub value: &'a Value,
    pub owners: Owners<'a>,
}

impl<'a> Stored<'a> {
    pub fn status(kind: &'a Kind, object: &'a Object) -> Self {
        Self {
            path: "status".to_owned(),
            schema: kind.status_schema(),
            value: object.status(),
            owners: Owners::of_status(object),
        }
    }

    pub fn field(&self, name: &str) -> Self {
        Self {
            path: format!("{}.{name}", self.path),
            schema: self.schema.field_or_any(name),
            value: &self.value[name],
            owners: self.owners.field(name),
        }
    }

    /// An item of this list, which has `id` in its path.
    pub fn item(&self, id: impl std::fmt::Display, value: &'a Value, owners: Owners<'a>) -> Self {
        Self {
            path: format!("{}[{id}]", self.path),
            schema: self.schema.item(),
            value,
            owners,
        }
    }

    /// The same, for everything inside a map that the server may track only as a whole.
    pub fn as_map(&self) -> Self {
        let mut map = self.clone();
        map.owners.sealed |= !self.owners.are_unknown() && self.owners.keys().next().is_none();
        map
    }
}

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
        let nodes = entries.map(|it| (json::text(&it["manager"]), &it["fieldsV1"]));
        Self::below(nodes, "f:status")
    }

    /// Of these managers, those whose node has a child named `key`.
    fn below(nodes: impl Iterator<Item = (&'a str, &'a Value)>, key: &str) -> Self {
        let children = nodes.filter_map(|(manager, node)| Some((manager, node.get(key)?)));
        Self {
            nodes: children.collect(),
            sealed: false,
        }
    }

    pub fn field(&self, name: &str) -> Self {
        match self.sealed {
            true => self.clone(),
            false => Self::below(self.nodes.iter().copied(), &format!("f:{name}")),
        }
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

    pub fn items(&self) -> ItemOwners<'a> {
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
        let (manager, _) = self.nodes.first().filter(|_| !self.includes_us())?;
        Some(manager)
    }

    pub fn are_unknown(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn includes_us(&self) -> bool {
        self.nodes.iter().any(|(manager, _)| is_us(manager))
    }

    pub fn includes_others(&self) -> bool {
        self.nodes.iter().any(|(manager, _)| !is_us(manager))
    }

    pub fn are_only_us(&self) -> bool {
        self.includes_us() && !self.includes_others()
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

    fn keys(&self) -> impl Iterator<Item = &'a String> {
        let nodes = self.nodes.iter().filter(|_| !self.sealed);
        nodes.flat_map(|(_, node)| json::fields(node).map(|(key, _)| key))
    }

    /// Whether the server tracks this list item by item.
    pub fn lists_items(&self) -> bool {
        let is_item = |key: &String| key.starts_with("k:") || key.starts_with("v:");
        self.keys().any(is_item)
    }
}

pub fn is_us(manager: &str) -> bool {
    [FIELD_MANAGER, COPY_MANAGER].contains(&manager)
}

/// How the server tells an item of a list from the others.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ItemId {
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
pub struct ItemOwners<'a> {
    /// Each set of fields that identifies some item; `None` for the whole value.
    key_fields: BTreeSet<Option<Vec<String>>>,
    nodes: HashMap<ItemId, Vec<(&'a str, &'a Value)>>,
}

impl<'a> ItemOwners<'a> {
    /// The fields by which the server tells the items apart.
    pub fn key_fields(&self) -> Vec<String> {
        let sets = self.key_fields.iter().flatten();
        sets.flatten().cloned().collect()
    }

    /// `None` for an item that the server has no record of.
    pub fn id(&self, item: &Value) -> Option<ItemId> {
        let key = |name: &String| (name.clone(), item[name].clone());
        let ids = self.key_fields.iter().map(|fields| match fields {
            Some(names) => ItemId::Keys(names.iter().map(key).collect()),
            None => ItemId::Whole(item.clone()),
        });
        let known = ids.filter(|id| self.nodes.contains_key(id));
        known.max_by_key(|id| id.fields().map(|names| names.len()))
    }

    pub fn owners(&self, item: &Value) -> Owners<'a> {
        let nodes = self.id(item).and_then(|id| self.nodes.get(&id));
        Owners {
            nodes: nodes.cloned().unwrap_or_default(),
            sealed: false,
        }
    }
}
