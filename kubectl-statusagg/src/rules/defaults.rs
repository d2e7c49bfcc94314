//! What API servers and delivery tools do to a manifest, from `defaults.yaml`.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;
use serde_json::Value;

use super::builtin;
use crate::api::{GroupKind, text};

static FILE: LazyLock<File> = LazyLock::new(|| builtin::parse(include_str!("defaults.yaml")));

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    bookkeeping: Vec<String>,
    appliers: Vec<String>,
    people: Vec<String>,
    groups: Vec<String>,
    custom: Section,
    built_in: Section,
    kinds: BTreeMap<String, Section>,
}

/// The head of `defaults.yaml` says what each of these means.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Section {
    defaults: BTreeMap<String, BTreeMap<String, Value>>,
    keys: BTreeMap<String, Vec<String>>,
    fields: BTreeMap<Trait, Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trait {
    Map,
    Quantity,
    Atomic,
    Omitted,
    Kept,
    Admitted,
    Allocated,
    Ignored,
}

/// What is known of one kind's fields, by their names.
pub struct Defaults {
    /// The kind is compiled into the API server, and passes through its Go types.
    pub is_built_in: bool,
    sections: Vec<&'static Section>,
}

impl Defaults {
    pub fn of(kind: &GroupKind) -> Self {
        let is_built_in = FILE.groups.contains(&kind.group);
        let own = FILE.kinds.get(&kind.kind);
        let sections = match is_built_in {
            true => Vec::from_iter(own.into_iter().chain([&FILE.built_in])),
            false => vec![&FILE.custom],
        };
        Self {
            is_built_in,
            sections,
        }
    }

    /// The default of a field in the map or list that is called `parent`.
    pub fn value(&self, parent: &str, name: &str) -> Option<&'static Value> {
        (self.sections.iter()).find_map(|it| it.defaults.get(parent)?.get(name))
    }

    /// The fields that tell a list's items apart, if their order does not.
    pub fn keys(&self, list: &str) -> Option<&'static [String]> {
        (self.sections.iter()).find_map(|it| Some(it.keys.get(list)?.as_slice()))
    }

    pub fn is(&self, name: &str, wanted: Trait) -> bool {
        let mut lists = self.sections.iter().filter_map(|it| it.fields.get(&wanted));
        lists.any(|names| matches(names, name))
    }
}

/// Whether a label or an annotation is some tool's own.
pub fn is_bookkeeping(key: &str) -> bool {
    matches(&FILE.bookkeeping, key)
}

/// Whether a field manager is a tool that delivers manifests.
pub fn is_applier(manager: &str) -> bool {
    matches(&FILE.appliers, manager)
}

pub fn is_person(manager: &str) -> bool {
    matches(&FILE.people, manager)
}

fn matches(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|it| text::matches(it, name))
}
