//! One selected kind, and where its objects and their copies are to be looked for.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use itertools::Itertools;

use super::{Exclusion, Selection};
use crate::{
    api::{GroupKind, Key, Object, Selector},
    client::Query,
    rules::{Kind, Rules},
    status::{Matcher, hook::Presence},
};

/// One selected kind.
#[derive(Clone, Debug)]
pub struct Target {
    pub kind: Arc<Kind>,
    pub scope: Scope,
    pub matcher: Matcher,
}

impl Target {
    pub fn new(kind: Kind, scope: Scope, selection: &Selection, rules: &Rules) -> Self {
        let mut matcher = selection.matcher(&kind.resource.kind, rules);
        let prefixes = scope.optional.iter().filter(|(_, is_prefix)| **is_prefix);
        matcher.generate_names = prefixes.map(|(key, _)| key.name.clone()).collect();
        Self {
            kind: Arc::new(kind),
            scope,
            matcher,
        }
    }

    pub fn group_kind(&self) -> &GroupKind {
        &self.kind.resource.kind
    }

    /// To tell whether a copy names a hub object, every hub object has to be known.
    pub fn hub_queries(&self) -> Vec<Query> {
        if self.matcher.is_indirect() {
            vec![Query::default()]
        } else {
            self.scope.queries()
        }
    }

    /// A copy that is matched by owner or label may be in any namespace.
    pub fn member_queries(&self) -> Vec<Query> {
        if !self.matcher.is_indirect() {
            return self.scope.queries();
        }
        let by_labels = self.matcher.by_labels.as_ref();
        let selector = by_labels.and_then(|labels| labels.selector.clone());
        vec![Query {
            selector: selector.unwrap_or_default(),
            ..Query::default()
        }]
    }

    /// Whether a copy may be missing from the members' lists only because it lacks the hub's labels.
    pub fn may_have_unlabeled_copies(&self) -> bool {
        !self.matcher.is_indirect() && !self.scope.selector.selects_all()
    }
}

/// The selected objects of one kind, and the lists that hold them.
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
        let selector = match &self.unowned {
            Some(unowned) if self.selector.selects_all() => unowned,
            _ => &self.selector,
        };
        let has_prefixes = self.optional.values().any(|is_prefix| *is_prefix);
        let namespaces = self.keys.iter().map(|key| key.namespace.as_str()).dedup();
        let mut queries = match self.keys.len() {
            0 => vec![Query::in_namespace(&self.namespace)],
            1..=FEW if !has_prefixes => self.keys.iter().map(Query::of).collect(),
            _ => namespaces.map(Query::in_namespace).collect(),
        };
        for query in &mut queries {
            query.selector = selector.clone();
        }
        queries
    }
}
