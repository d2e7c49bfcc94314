//! `--local`: files in place of a hub, and what has to be inferred for lack of its discovery.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::{Error, Scope, Selection, Target, selection::Wanted};
use crate::{
    api::{GroupKind, Key, KindSchema, Object, Reference, Resource, Schema, json, resource},
    files::manifests::Crd,
    rules::{Rules, builtin},
    status::MemberStore,
};

/// The objects of `-f`, and the CRDs of `--crds`.
pub struct LocalHub {
    pub objects: Vec<Object>,
    pub crds: BTreeMap<GroupKind, Crd>,
}

/// The dumps' objects of one kind, from which its scope and shape can be told.
pub type Evidence<'a> = &'a dyn Fn(&GroupKind) -> Vec<&'a MemberStore>;

impl LocalHub {
    /// The selected kinds. Objects with no namespace are given the one that they would be applied to.
    pub fn targets(
        &mut self,
        selection: &Selection,
        rules: &Rules,
        evidence: Evidence<'_>,
    ) -> Result<Vec<Target>, Error> {
        let mut kinds: Vec<(Resource, KindSchema)> = Vec::new();
        let mut by_kind: IndexMap<GroupKind, Vec<Object>> = IndexMap::new();
        for object in self.objects.drain(..) {
            by_kind.entry(object.group_kind()).or_default().push(object);
        }
        for (kind, objects) in by_kind {
            let copies = evidence(&kind);
            let (resource, schema) = self.describe(&kind, &objects, &copies);
            let placed =
                objects
                    .into_iter()
                    .map(|object| match (resource.namespaced, object.namespace()) {
                        (true, "") => {
                            let namespace = selection.namespace.as_deref();
                            let namespace =
                                namespace.unwrap_or_else(|| namespace_of(object.name(), &copies));
                            object.in_namespace(namespace)
                        }
                        _ => object,
                    });
            self.objects.extend(placed);
            kinds.push((resource, schema));
        }

        // A known type that the files lack selects nothing, and is an error only with a name.
        let known = builtin::known_kinds().map(|(resource, _)| resource);
        let served: Vec<Resource> = kinds.iter().map(|(r, _)| r.clone()).chain(known).collect();
        let wanted = selection.types(&served)?;
        for Wanted { resource, names } in &wanted {
            if self.of_kind(&resource.kind).next().is_none() {
                self.scope(resource, Some(names), selection)?;
            }
        }
        let mut targets = Vec::new();
        for (resource, schema) in kinds {
            let names = wanted
                .iter()
                .find(|wanted| wanted.resource.kind == resource.kind);
            if (names.is_some() || wanted.is_empty()) && selection.admits(&resource, &schema, rules)
            {
                let scope = self.scope(&resource, names.map(|wanted| &wanted.names), selection)?;
                targets.push(Target::new(
                    rules.kind(resource, schema),
                    scope,
                    selection,
                    rules,
                ));
            }
        }
        Ok(targets)
    }

    fn scope(
        &self,
        resource: &Resource,
        names: Option<&BTreeSet<String>>,
        selection: &Selection,
    ) -> Result<Scope, Error> {
        let namespace = selection
            .namespace
            .clone()
            .filter(|_| resource.namespaced && !selection.all_namespaces);
        let mut scope = Scope {
            namespace: namespace.unwrap_or_default(),
            ..Scope::default()
        };
        let candidates: Vec<&Object> = self
            .of_kind(&resource.kind)
            .filter(|o| scope.selects(o))
            .collect();
        for object in candidates
            .iter()
            .filter(|_| selection.is_for_verdicts && names.is_none())
        {
            scope.add_if_optional(object);
        }
        for name in names.into_iter().flatten() {
            let before = scope.keys.len();
            scope.keys.extend(
                candidates
                    .iter()
                    .filter(|o| o.name() == name)
                    .map(|o| o.key()),
            );
            if scope.keys.len() == before {
                return Err(Error::NotFound {
                    kind: resource.kind.clone(),
                    key: Key::new(&scope.namespace, name),
                    place: "on the hub",
                });
            }
        }
        Ok(Scope {
            selector: selection.selector.clone(),
            ..scope
        })
    }

    fn of_kind(&self, kind: &GroupKind) -> impl Iterator<Item = &Object> {
        self.objects
            .iter()
            .filter(move |object| object.group_kind() == *kind)
    }

    /// From `--crds`, or else from what is built in, or else from the objects themselves.
    fn describe(
        &self,
        kind: &GroupKind,
        objects: &[Object],
        copies: &[&MemberStore],
    ) -> (Resource, KindSchema) {
        let api_version = objects.first().map_or("", Object::api_version);
        let version = api_version.rsplit('/').next().unwrap_or_default();
        let from_crd = self.crds.get(kind).and_then(|crd| {
            let schema = crd
                .versions
                .get(version)
                .or(crd.versions.values().next_back())?;
            Some((crd.resource.clone(), schema.clone().into_kind_schema()))
        });
        let (resource, mut schema) = from_crd
            .or_else(|| builtin::known_kinds().find(|(known, _)| known.kind == *kind))
            .unwrap_or_else(|| inferred(kind, objects, copies));
        schema.omits_zeros = kind.is_built_in() && !self.crds.contains_key(kind);
        (
            Resource {
                version: version.to_owned(),
                ..resource
            },
            schema,
        )
    }
}

fn inferred(
    kind: &GroupKind,
    objects: &[Object],
    copies: &[&MemberStore],
) -> (Resource, KindSchema) {
    let copy_keys = || copies.iter().flat_map(|store| store.keys());
    let namespaced = objects.iter().any(|object| !object.namespace().is_empty())
        || copy_keys().any(|key| !key.namespace.is_empty())
        // With nothing to tell by, a namespace is harmless: it is left out where there is none.
        || (copy_keys().next().is_none() && objects.iter().all(|o| o.generation().is_none()));
    let samples = copies.iter().flat_map(|store| store.copies());
    let mut statuses = objects
        .iter()
        .cloned()
        .chain(samples)
        .filter(|o| !json::is_blank(o.status()));
    let is_policy = match statuses.next() {
        Some(sample) => has_policy_status(&sample),
        None => {
            kind.kind.ends_with("Policy")
                && objects.iter().any(|o| !Reference::targets_of(o).is_empty())
        }
    };
    let resource = Resource {
        kind: kind.clone(),
        plural: resource::usual_plural(&kind.kind),
        namespaced,
        has_status_subresource: true,
        ..Resource::default()
    };
    let status = if is_policy {
        builtin::policy_status()
    } else {
        Schema::default()
    };
    (
        resource,
        KindSchema {
            status: Some(status),
            ..KindSchema::default()
        },
    )
}

fn has_policy_status(object: &Object) -> bool {
    let ancestors = object.status()["ancestors"].as_array();
    ancestors.is_some_and(|entries| {
        entries
            .iter()
            .all(|entry| entry["controllerName"].is_string())
    })
}

/// `default`, unless the dumps have an object of this name in exactly one namespace.
fn namespace_of<'a>(name: &str, copies: &[&'a MemberStore]) -> &'a str {
    let in_default = Key::new("default", name);
    if copies.iter().any(|store| store.holds(&in_default)) {
        return "default";
    }
    let keys = copies.iter().flat_map(|store| store.keys());
    let named = keys.filter(|key| key.name == name && !key.namespace.is_empty());
    let namespaces: BTreeSet<&str> = named.map(|key| key.namespace.as_str()).collect();
    namespaces
        .first()
        .filter(|_| namespaces.len() == 1)
        .unwrap_or(&"default")
}
