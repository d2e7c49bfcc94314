//! `--member-manifests`: what each member should run, where that is not the hub's spec.

use std::{collections::BTreeMap, sync::Arc};

use indexmap::IndexMap;

use crate::{
    api::{GroupKind, Key, Object},
    rules::Kind,
    status::{MemberManifests, ObjectCopies},
};

/// Some manifests, by kind and name.
#[derive(Clone, Debug, Default)]
pub struct ManifestSet(IndexMap<(GroupKind, String), Vec<Object>>);

impl Extend<Object> for ManifestSet {
    fn extend<T: IntoIterator<Item = Object>>(&mut self, objects: T) {
        for object in objects {
            let name = (object.group_kind(), object.name().to_owned());
            self.0.entry(name).or_default().push(object);
        }
    }
}

impl ManifestSet {
    /// A manifest with no namespace is for `default_namespace`, or with `None` for any.
    pub fn get(
        &self,
        kind: &GroupKind,
        key: &Key,
        default_namespace: Option<&str>,
    ) -> Option<&Object> {
        let namesakes = self.0.get(&(kind.clone(), key.name.clone()))?;
        namesakes.iter().find(|it| match it.namespace() {
            _ if key.namespace.is_empty() => true,
            "" => default_namespace.is_none_or(|name| name == key.namespace),
            own => own == key.namespace,
        })
    }
}

/// The manifests of every member that has its own.
#[derive(Clone, Debug, Default)]
pub struct Overlays {
    pub by_member: BTreeMap<Arc<str>, ManifestSet>,
    /// With no hub, the manifests of the other members: those of `-f` and `-k`.
    pub shared: Option<ManifestSet>,
    pub default_namespace: Option<String>,
    /// Each selected kind, as manifests are compared.
    pub kinds: BTreeMap<GroupKind, Arc<Kind>>,
}

impl Overlays {
    /// Each object once, as the first member has it.
    pub fn objects(&self) -> Vec<Object> {
        let mut objects = IndexMap::new();
        for object in (self.by_member.values()).flat_map(|set| set.0.values().flatten()) {
            let id = (object.group_kind(), object.key());
            objects.entry(id).or_insert_with(|| object.clone());
        }
        objects.into_values().collect()
    }

    /// The objects that `files` lack, each with the first member whose manifests have it.
    pub fn objects_missing_from(&self, files: &ManifestSet) -> Vec<(&str, &Object)> {
        let mut objects = IndexMap::new();
        for (member, set) in &self.by_member {
            for object in (set.0.values().flatten()).filter(|it| self.find(files, it).is_none()) {
                let id = (object.group_kind(), object.key());
                objects.entry(id).or_insert((&**member, object));
            }
        }
        objects.into_values().collect()
    }

    /// Says what each member's copy is compared with, and where the object is not expected.
    pub fn apply(&self, object: &mut ObjectCopies) {
        if self.by_member.is_empty() {
            return;
        }
        let hub = &object.hub;
        let manifest = |set| Some(self.find(set, hub)?.clone().in_namespace(hub.namespace()));
        let mut by_member: BTreeMap<Arc<str>, Option<Object>> = (self.by_member.iter())
            .map(|(member, set)| (member.clone(), manifest(set)))
            .collect();
        if (self.shared.as_ref()).is_some_and(|set| self.find(set, hub).is_none()) {
            for held in &object.members {
                by_member.entry(held.member.clone()).or_default();
            }
        }
        let kind = self.kinds.get(&object.kind.resource.kind);
        let kind = kind.unwrap_or(&object.kind).clone();
        object.manifests = Some(MemberManifests { kind, by_member });
    }

    fn find<'a>(&self, set: &'a ManifestSet, object: &Object) -> Option<&'a Object> {
        let namespace = self.default_namespace.as_deref();
        set.get(&object.group_kind(), &object.key(), namespace)
    }
}
