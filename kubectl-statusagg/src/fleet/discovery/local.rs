//! `--local`: files in place of a hub, and what has to be inferred for lack of its discovery.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Error, Scope, Selection, Target};
use crate::{
    api::{GroupKind, Key, KindSchema, Object, Reference, Resource, json},
    files::manifests::Crd,
    rules::{Rules, builtin},
    status::MemberStore,
};

/// The selected kinds of `objects`, which are given the namespaces that they would be applied to.
/// Where `crds` lack a kind, its scope and shape are told from the copies in `dumps`.
pub fn targets(
    objects: &mut Vec<Object>,
    crds: &BTreeMap<GroupKind, Crd>,
    dumps: &[&BTreeMap<GroupKind, MemberStore>],
    selection: &Selection,
    rules: &Rules,
) -> Result<Vec<Target>, Error> {
    let namespace = match &selection.namespace {
        Some(given) => given,
        None => namespace_of(objects, dumps)?,
    };
    let mut by_kind: IndexMap<GroupKind, Vec<Object>> = IndexMap::new();
    for object in objects.drain(..) {
        by_kind.entry(object.group_kind()).or_default().push(object);
    }
    let mut kinds = Vec::new();
    for (kind, of_kind) in by_kind {
        let copies = dumps.iter().filter_map(|it| it.get(&kind)).collect_vec();
        let (resource, schema) = describe(&kind, crds.get(&kind), &of_kind, &copies);
        for mut object in of_kind {
            if resource.namespaced && object.namespace().is_empty() {
                object = object.in_namespace(namespace);
            }
            objects.push(object);
        }
        kinds.push((resource, schema));
    }

    // A known type that the files lack selects nothing, and is an error only with a name.
    let in_files = kinds.iter().map(|(resource, _)| resource.clone());
    let served = in_files.chain(builtin::known_resources()).collect_vec();
    let wanted = selection.types(&served)?;
    for (resource, names) in &wanted {
        if kinds.iter().all(|(it, _)| it.kind != resource.kind) {
            scope(&[], resource, Some(names), selection)?;
            let known = builtin::known_kinds().filter(|(it, _)| it.kind == resource.kind);
            kinds.extend(known.filter(|_| selection.manifests.is_none()));
        }
    }
    let mut targets = Vec::new();
    for (resource, schema) in kinds {
        let names = wanted.iter().find(|(it, _)| it.kind == resource.kind);
        if (names.is_some() || wanted.is_empty()) && selection.admits(&resource, &schema, rules) {
            let scope = scope(objects, &resource, names.map(|(_, it)| it), selection)?;
            let kind = rules.kind(resource, schema);
            targets.push(Target::new(kind, scope, selection, rules));
        }
    }
    Ok(targets)
}

/// In a hub's dump `-n` selects, but among manifests it would hide some from the verdict.
pub fn check_namespaces(manifests: &[Object], targets: &[Target]) -> Result<(), Error> {
    for target in targets.iter().filter(|it| it.scope.keys.is_empty()) {
        let is_of_kind = |it: &&Object| it.group_kind() == *target.group_kind();
        let mut keys = manifests.iter().filter(is_of_kind).map(Object::key);
        if let Some(key) = keys.find(|key| !target.scope.covers(key)) {
            let given = target.scope.namespace.clone();
            return Err(Error::OtherNamespace { key, given });
        }
    }
    Ok(())
}

fn scope(
    objects: &[Object],
    resource: &Resource,
    names: Option<&BTreeSet<String>>,
    selection: &Selection,
) -> Result<Scope, Error> {
    let mut scope = Scope::default();
    if resource.namespaced && !selection.all_namespaces {
        scope.namespace = selection.namespace.clone().unwrap_or_default();
    }
    let of_kind = objects.iter().filter(|it| it.group_kind() == resource.kind);
    let candidates = of_kind.filter(|it| scope.selects(it)).collect_vec();
    if selection.is_for_verdicts && names.is_none() {
        candidates.iter().for_each(|it| scope.add_if_optional(it));
    }
    for name in names.into_iter().flatten() {
        let before = scope.keys.len();
        let named = candidates.iter().filter(|it| it.name() == name);
        scope.keys.extend(named.map(|it| it.key()));
        if scope.keys.len() == before {
            if selection.manifests.is_some() {
                let key = Key::new(&scope.namespace, name);
                return Err(Error::not_found(&resource.kind, key, "in the files"));
            }
            // As on live members, it is looked for, and `wait --for delete` finds it gone.
            let namespace = selection.namespace_for(resource, "default");
            scope.keys.insert(Key::new(namespace, name));
        }
    }
    scope.selector = selection.selector.clone();
    Ok(scope)
}

/// From `--crds`, or else from what is built in, or else from the objects themselves.
fn describe(
    kind: &GroupKind,
    crd: Option<&Crd>,
    objects: &[Object],
    copies: &[&MemberStore],
) -> (Resource, KindSchema) {
    let api_version = objects.first().map_or("", Object::api_version);
    let version = api_version.rsplit('/').next().unwrap_or_default();
    let from_crd = crd.and_then(|crd| {
        let latest = crd.versions.values().next_back();
        let schema = crd.versions.get(version).or(latest)?;
        Some((crd.resource.clone(), schema.clone().into_kind_schema()))
    });
    let (mut resource, mut schema) = from_crd
        .or_else(|| builtin::known_kinds().find(|(known, _)| known.kind == *kind))
        .unwrap_or_else(|| inferred(kind, objects, copies));
    resource.version = version.to_owned();
    schema.omits_zeros = kind.is_built_in() && crd.is_none();
    (resource, schema)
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
    let copies = copies.iter().flat_map(|store| store.copies());
    let mut samples = objects.iter().cloned().chain(copies);
    let has_targets = |object| !Reference::targets_of(object).is_empty();
    let is_policy = match samples.find(|it| !json::is_blank(it.status())) {
        Some(sample) => has_policy_status(&sample),
        None => kind.kind.ends_with("Policy") && objects.iter().any(has_targets),
    };
    let resource = Resource {
        namespaced,
        has_status_subresource: true,
        ..Resource::usual(&kind.group, &kind.kind)
    };
    let status = is_policy.then(builtin::policy_status).unwrap_or_default();
    (resource, KindSchema::of_status(Some(status)))
}

fn has_policy_status(object: &Object) -> bool {
    let ancestors = object.status()["ancestors"].as_array();
    ancestors.is_some_and(|all| all.iter().all(|it| it["controllerName"].is_string()))
}

/// One `apply` puts all objects that name no namespace in one: that in which the dumps have the
/// most of them. `default` wins a tie, as it is kubectl's.
fn namespace_of<'a>(
    objects: &[Object],
    dumps: &[&'a BTreeMap<GroupKind, MemberStore>],
) -> Result<&'a str, Error> {
    let without = objects.iter().filter(|it| it.namespace().is_empty());
    let names = without.map(|it| (it.group_kind(), it.name()));
    let mut found = BTreeSet::new();
    for (kind, names) in names.into_grouping_map().collect::<BTreeSet<_>>() {
        let stores = dumps.iter().filter_map(|it| it.get(&kind));
        let keys = stores.flat_map(MemberStore::keys);
        let named = keys.filter(|it| !it.namespace.is_empty() && names.contains(&*it.name));
        found.extend(named.map(|key| (key, kind.clone())));
    }
    let counts = found.iter().map(|(key, _)| key.namespace.as_str());
    let likeliest = counts
        .dedup_with_count()
        .max_set_by_key(|(count, _)| *count);
    match Vec::from_iter(likeliest.into_iter().map(|(_, it)| it))[..] {
        ref all if all.is_empty() || all.contains(&"default") => Ok("default"),
        [only] => {
            tracing::info!("With no -n, the namespace is {only}, as in the members' files.");
            Ok(only)
        }
        ref all => Err(Error::AmbiguousNamespace(all.join(", "))),
    }
}
