//! Match: which hub object a member's object says it is a copy of.

use std::collections::BTreeSet;

use crate::{
    api::{Key, Object},
    rules::LabelMatch,
};

const OWNER_ANNOTATIONS: [&str; 2] = ["operator.kyma-project.io/owned-by", "statusagg.io/owned-by"];

/// How the copies of one kind are paired with hub objects, beyond having the same name.
#[derive(Clone, Debug, Default)]
pub struct Matcher {
    pub by_owner: bool,
    pub by_labels: Option<LabelMatch>,
    /// The manifests that have a `generateName` and no name, and so go by that.
    pub generate_names: BTreeSet<String>,
}

impl Matcher {
    /// Whether a copy may be anywhere on a member, and not only under the hub object's name.
    pub fn is_indirect(&self) -> bool {
        self.by_owner || self.by_labels.is_some()
    }

    /// Whether this object can be a copy at all.
    pub fn admits(&self, copy: &Object) -> bool {
        let selector = self.by_labels.as_ref().and_then(|it| it.selector.as_ref());
        selector.is_none_or(|selector| selector.matches(copy.labels()))
    }

    /// The hub object that a copy names by its annotation or its labels.
    pub fn claim(&self, copy: &Object) -> Option<Key> {
        let is_its_prefix = |it: &&String| copy.metadata()["generateName"] == **it;
        if let Some(prefix) = self.generate_names.iter().find(is_its_prefix) {
            return Some(Key::new(copy.namespace(), prefix));
        }
        if self.by_owner
            && let Some(owner) = owner_of(copy)
        {
            return Some(owner);
        }
        let rule = self.by_labels.as_ref()?;
        let label = |name: &Option<String>| copy.labels()[name.as_ref()?].as_str();
        let (namespace, name) = (label(&rule.namespace_label), label(&rule.name_label));
        namespace.or(name)?;
        let namespace = namespace.unwrap_or(copy.namespace());
        Some(Key::new(namespace, name.unwrap_or(copy.name())))
    }
}

/// The hub object that an `owned-by` annotation names.
pub fn owner_of(copy: &Object) -> Option<Key> {
    let annotation = |name| copy.annotation(name);
    let owner = OWNER_ANNOTATIONS.into_iter().find_map(annotation)?;
    Some(Key::parse(owner)).filter(|key| !key.name.is_empty() && !key.name.contains('/'))
}
