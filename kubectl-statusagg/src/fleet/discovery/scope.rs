//! The selected objects of one kind, and the lists that hold them.

use std::collections::{BTreeMap, BTreeSet};

use super::Exclusion;
use crate::{
    api::{Key, Object, Selector},
    client::Query,
    status::hook::Presence,
};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Empty for all namespaces, and where `keys` says it.
    pub namespace: String,
    /// The objects that were named. None means all.
    pub keys: BTreeSet<Key>,
    pub selector: Selector,
    /// Objects that a controller made are left to their owner.
    pub skips_owned: bool,
    /// With no selector, the lists leave out the pods and ReplicaSets of workloads by these labels.
    pub unowned: Option<Selector>,
    /// Those of `keys` that are hooks and may rightly be absent, each with whether it is a
    /// `generateName`.
    pub optional: BTreeMap<Key, bool>,
    /// By name.
    pub excluded: BTreeMap<String, Exclusion>,
}

/// Up to this many named objects are asked for one by one, and more by namespace.
const FEW: usize = 8;

impl Scope {
    /// Notes a manifest that is a hook which a cluster may lack.
    pub fn add_if_optional(&mut self, manifest: &Object) {
        if Presence::of(manifest) == Presence::Maybe {
            let is_prefix = manifest.metadata()["generateName"] == manifest.name();
            self.optional.insert(manifest.key(), is_prefix);
        }
    }

    /// Whether an object of this name is selected, if it has the right labels.
    pub fn covers(&self, key: &Key) -> bool {
        (self.namespace.is_empty() || self.namespace == key.namespace)
            && (self.keys.is_empty() || self.keys.contains(key))
    }

    pub fn selects(&self, object: &Object) -> bool {
        self.selects_as(&object.key(), object)
    }

    /// For a copy, which may stand for an object of another name.
    pub fn selects_as(&self, key: &Key, object: &Object) -> bool {
        self.covers(key)
            && !self.excluded.contains_key(&key.name)
            && self.selector.matches(object.labels())
            && !(self.skips_owned && object.is_controlled())
    }

    /// Lists that between them hold every selected object. No two overlap.
    pub fn queries(&self) -> Vec<Query> {
        let query = |namespace: &str, name: Option<&String>| Query {
            namespace: namespace.to_owned(),
            name: name.cloned(),
            selector: (self
                .unowned
                .as_ref()
                .filter(|_| self.selector.selects_all()))
            .unwrap_or(&self.selector)
            .clone(),
            fields: None,
        };
        match self.keys.len() {
            0 => vec![query(&self.namespace, None)],
            1..=FEW if !self.optional.values().any(|is_prefix| *is_prefix) => self
                .keys
                .iter()
                .map(|key| query(&key.namespace, Some(&key.name)))
                .collect(),
            _ => {
                let namespaces: BTreeSet<&str> =
                    self.keys.iter().map(|k| k.namespace.as_str()).collect();
                namespaces
                    .into_iter()
                    .map(|namespace| query(namespace, None))
                    .collect()
            }
        }
    }
}
