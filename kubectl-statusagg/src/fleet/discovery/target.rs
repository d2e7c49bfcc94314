//! One selected kind, and where its objects and their copies are to be looked for.

use std::sync::Arc;

use super::{Scope, Selection};
use crate::{
    api::GroupKind,
    client::Query,
    rules::{Kind, Rules},
    status::Matcher,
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
}
