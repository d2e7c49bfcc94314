//! One selected kind, and where its objects and their copies are to be looked for.

use std::sync::Arc;

use super::Scope;
use crate::{
    cluster::Query,
    engine::{Inventory, Matcher},
    model::Object,
    rules::{Kind, Rules},
};

/// One selected kind.
#[derive(Clone, Debug)]
pub struct Target {
    pub kind: Arc<Kind>,
    pub scope: Scope,
    pub matcher: Matcher,
}

impl Target {
    pub(super) fn new(kind: Arc<Kind>, scope: Scope, rules: &Rules, by_owner: bool) -> Self {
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

    /// Puts a hub object where it belongs in the inventory, in place of what was known of it.
    pub fn file(&self, inventory: &mut Inventory, object: Object) {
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
