//! One selected kind, and where its objects and their copies are to be looked for.

use std::sync::Arc;

use super::Scope;
use crate::{
    api::{GroupKind, Object},
    client::Query,
    rules::{Kind, Rules},
    status::{Inventory, Matcher},
};

/// One selected kind.
#[derive(Clone, Debug)]
pub struct Target {
    pub kind: Arc<Kind>,
    pub scope: Scope,
    pub matcher: Matcher,
}

impl Target {
    pub fn new(kind: Arc<Kind>, scope: Scope, rules: &Rules, by_owner: bool) -> Self {
        let matcher = Matcher {
            by_owner,
            by_labels: rules.label_match(&kind.resource.kind).cloned(),
        };
        Self {
            kind,
            scope,
            matcher,
        }
    }

    /// For objects that come from manifests. A schema has all of a CRD's defaults, but Kubernetes'
    /// own kinds get theirs from code, so there a copy may have fields that its manifest lacks.
    #[must_use]
    pub fn for_manifests(&self, rules: &Rules, by_owner: bool) -> Self {
        let mut schema = self.kind.schema.clone();
        schema.spec.take_if(|_| self.group_kind().is_built_in());
        schema.omits_zeros |= self.group_kind().is_built_in() && schema.status.is_none();
        let mut kind = rules.kind(self.kind.resource.clone(), schema);
        kind.is_from_manifests = true;
        Self::new(Arc::new(kind), self.scope.clone(), rules, by_owner)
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
        let selector = self
            .matcher
            .by_labels
            .as_ref()
            .and_then(|labels| labels.selector.clone());
        vec![Query {
            selector: selector.unwrap_or_default(),
            ..Query::default()
        }]
    }

    /// Whether a copy may be missing from the members' lists only because it lacks the hub's labels.
    pub fn may_have_unlabeled_copies(&self) -> bool {
        !self.matcher.is_indirect() && !self.scope.selector.selects_all()
    }

    /// Puts a hub object where it belongs in the inventory, in place of what was known of it.
    pub fn insert(&self, inventory: &mut Inventory, object: Object) {
        let key = object.key();
        if self.scope.selects(&object) {
            inventory.unselected.remove(&key);
            inventory
                .hub
                .insert(key, object.with_status_managers_only().pack());
        } else {
            inventory.hub.remove(&key);
            inventory
                .unselected
                .extend(self.matcher.is_indirect().then_some(key));
        }
    }
}
