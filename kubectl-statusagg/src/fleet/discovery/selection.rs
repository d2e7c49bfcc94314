//! Which objects the user asked for, in kubectl's terms.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Error, Exclusion, Scope};
use crate::{
    api::{GroupKind, Key, KindSchema, Object, Resource, Schema, Selector, resource},
    rules::Rules,
    status::Matcher,
};

/// The arguments that select objects.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// `TYPE[,TYPE] [NAME...]` or `TYPE/NAME...`.
    pub words: Vec<String>,
    /// The paths of `-f` and `-k`.
    pub files: Vec<PathBuf>,
    /// The objects in them, until the selection is resolved. `None` if no manifests select.
    pub manifests: Option<Vec<Object>>,
    /// Every kind that has a status, in place of the default ones.
    pub all_kinds: bool,
    /// As [`Scope::skips_owned`].
    pub skips_owned: bool,
    /// Objects are only judged, so a Secret counts too. No status of one can be written or audited.
    pub is_for_verdicts: bool,
    /// `status`: cluster-scoped kinds count too, and so does an object that only a member has.
    pub is_for_status: bool,
    pub namespace: Option<String>,
    pub all_namespaces: bool,
    pub selector: Selector,
    /// Copies are paired with objects by their `owned-by` annotation.
    pub by_owner: bool,
    /// With no hub and no manifests, a copy has no object to name, and goes by its own name.
    pub is_by_name_only: bool,
    pub exclusions: Vec<Exclusion>,
}

/// A type that was asked for, and the names that were given for it. None means all.
type Wanted<'a> = (&'a Resource, BTreeSet<String>);

impl Selection {
    /// Whether neither types nor files were given.
    pub fn names_no_kind(&self) -> bool {
        self.words.is_empty() && self.manifests.is_none()
    }

    pub fn is_default(&self) -> bool {
        self.names_no_kind() && !self.all_kinds
    }

    /// Whether a kind that might be selected is, now that its schema is known.
    pub fn admits(&self, resource: &Resource, schema: &KindSchema, rules: &Rules) -> bool {
        match &schema.status {
            _ if self.is_default() => rules.is_default(resource, schema),
            _ if !self.all_kinds || self.manifests.is_some() => true,
            // Argo CD's Application declares a status, and has no subresource for it.
            Some(status) => resource.has_status_subresource || status != Schema::anything(),
            None => false,
        }
    }

    /// Whether a kind has to be looked into when none is named.
    fn may_admit(&self, resource: &Resource) -> bool {
        let is_custom = !resource.kind.is_built_in();
        if !self.all_kinds {
            return resource.has_status_subresource && is_custom;
        }
        if self.is_for_status && self.all_namespaces {
            // A cluster's CRDs are larger than all of its other objects together.
            return (resource.has_status_subresource || is_custom)
                && resource.kind.kind != "CustomResourceDefinition";
        }
        // A namespace has no Nodes or CRDs, and only a label ties them to an app.
        (resource.has_status_subresource || is_custom)
            && (resource.namespaced || !self.selector.selects_all())
    }

    pub fn matcher(&self, kind: &GroupKind, rules: &Rules) -> Matcher {
        let by_labels = rules.label_match(kind).filter(|_| !self.is_by_name_only);
        Matcher {
            by_owner: self.by_owner,
            by_labels: by_labels.cloned(),
            generate_names: BTreeSet::new(),
        }
    }

    pub fn take_manifests(&mut self) -> Vec<Object> {
        let objects = self.manifests.as_mut().map(std::mem::take);
        objects.unwrap_or_default()
    }

    /// The types in `words`, in the order given and each once.
    pub fn types<'a>(&self, served: &'a [Resource]) -> Result<Vec<Wanted<'a>>, Error> {
        let mut wanted = IndexMap::new();
        for (type_, names) in self.split()? {
            if self.all_namespaces && !names.is_empty() {
                return Err(Error::Usage(
                    "an object cannot be selected by name across all namespaces",
                ));
            }
            for resource in resource::resolve(type_, served)? {
                let entry = wanted.entry(&resource.kind);
                let (_, known) = entry.or_insert((resource, BTreeSet::new()));
                known.extend(names.iter().map(ToString::to_string));
            }
        }
        Ok(wanted.into_values().collect())
    }

    /// The types in `words`, or with none every one that could be among the default ones.
    /// `namespace` holds unless `-n` or `-A` says otherwise.
    pub fn scopes<'a>(
        &self,
        served: &'a [Resource],
        namespace: &str,
    ) -> Result<Vec<(&'a Resource, Scope)>, Error> {
        let mut wanted = self.types(served)?;
        if self.words.is_empty() {
            let candidates = resource::preferred(served).filter(|it| self.may_admit(it));
            wanted.extend(candidates.map(|resource| (resource, BTreeSet::new())));
        }
        let scope = |(resource, names): Wanted<'a>| {
            let namespace = self.namespace_for(resource, namespace);
            let keys: BTreeSet<Key> = names.iter().map(|name| Key::new(namespace, name)).collect();
            let is_wide = self.all_namespaces || !keys.is_empty();
            let is_bare_status = self.is_for_status && self.words.is_empty();
            let scope = Scope {
                namespace: if is_wide { "" } else { namespace }.to_owned(),
                keys,
                selector: self.selector.clone(),
                skips_owned: self.skips_owned,
                unowned: unowned(&resource.kind).filter(|_| is_bare_status),
                ..Scope::default()
            };
            (resource, scope)
        };
        Ok(wanted.into_iter().map(scope).collect())
    }

    /// The kinds of some files' objects, which are given the namespaces that they would be applied to.
    pub fn scopes_of<'a>(
        &self,
        objects: &mut [Object],
        served: &'a [Resource],
        namespace: &str,
    ) -> Result<Vec<(&'a Resource, Scope)>, Error> {
        let mut scopes: IndexMap<GroupKind, (&Resource, Scope)> = IndexMap::new();
        for object in objects {
            let kind = object.group_kind();
            // The same object has other fields in another version, so it is read in the file's.
            let versions = served.iter().filter(|it| it.kind == kind);
            let resource = versions.min_by_key(|it| it.api_version() != object.api_version());
            let resource = resource.ok_or(Error::NotServed(kind.clone()))?;
            if object.namespace().is_empty() || !resource.namespaced {
                let namespace = self.namespace_for(resource, namespace);
                *object = object.clone().in_namespace(namespace);
            } else if let Some(given) = self.namespace.clone()
                && given != object.namespace()
            {
                let key = object.key();
                return Err(Error::OtherNamespace { key, given });
            }
            let all = Scope {
                selector: self.selector.clone(),
                ..Scope::default()
            };
            let (_, scope) = scopes.entry(kind).or_insert((resource, all));
            scope.keys.insert(object.key());
            scope.add_if_optional(object);
        }
        Ok(scopes.into_values().collect())
    }

    /// Drops the objects that `words` leave out. Each name has to be among them.
    pub fn narrow(&self, objects: &mut Vec<Object>, served: &[Resource]) -> Result<(), Error> {
        let wanted = self.types(served)?;
        for (Resource { kind, .. }, names) in &wanted {
            let of_kind = objects.iter().filter(|it| it.group_kind() == *kind);
            let present: BTreeSet<&str> = of_kind.map(Object::name).collect();
            if let Some(name) = names.iter().find(|name| !present.contains(name.as_str())) {
                return Err(Error::not_found(kind, Key::new("", name), "in the files"));
            }
        }
        objects.retain(|object| {
            let is_it = |(resource, names): &Wanted<'_>| {
                resource.kind == object.group_kind()
                    && (names.is_empty() || names.contains(object.name()))
            };
            wanted.is_empty() || wanted.iter().any(is_it)
        });
        Ok(())
    }

    pub(super) fn namespace_for<'a>(&'a self, resource: &Resource, default: &'a str) -> &'a str {
        match resource.namespaced {
            true => self.namespace.as_deref().unwrap_or(default),
            false => "",
        }
    }

    /// A name that instances share if, and only if, they select the same objects, however the
    /// types are spelt. A type that is not among the `served` ones counts as it was typed.
    pub fn instance_name(&self, served: &[Resource]) -> String {
        let namespace = match self.all_namespaces {
            true => "*",
            false => self.namespace.as_deref().unwrap_or_default(),
        };
        let files = self.files.iter().map(|file| file.display()).join(" ");
        let words = self.canonical_words(served);
        let words = words.unwrap_or_else(|_| self.words.join(" "));
        let words = if self.all_kinds { "*" } else { &words };
        let text = format!("{words}|{files}|{namespace}|{}", self.selector);
        // FNV-1a, as two releases have to agree on it during an upgrade, and std's hash may change.
        let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
        format!("statusagg-{hash:08x}")
    }

    /// `a,b` or `a/x b/y`: sorted, and with each type as its plural.
    fn canonical_words(&self, served: &[Resource]) -> Result<String, Error> {
        let (mut types, mut objects) = (BTreeSet::new(), BTreeSet::new());
        for (resource, names) in self.types(served)? {
            let plural = resource::shortest_plural(resource, served);
            objects.extend(names.iter().map(|name| format!("{plural}/{name}")));
            types.extend(names.is_empty().then_some(plural));
        }
        let types = Some(types.iter().join(",")).filter(|types| !types.is_empty());
        Ok(types.into_iter().chain(objects).join(" "))
    }

    fn split(&self) -> Result<Vec<(&str, Vec<&str>)>, Error> {
        let Some((types, names)) = self.words.split_first() else {
            return Ok(Vec::new());
        };
        if self.words.iter().any(|word| looks_like_a_file(word)) {
            return Err(Error::Usage(
                "a file is no type or name: -f and --member-file each take one file or folder, and may be repeated",
            ));
        }
        if self.words.iter().all(|word| !word.contains('/')) {
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            let pairs = types.split(',').map(|type_| (type_, names.clone()));
            return Ok(pairs.collect());
        }
        let pairs = self.words.iter().map(|word| match word.split_once('/') {
            Some((type_, name)) if !name.is_empty() && !name.contains('/') => {
                Ok((type_, vec![name]))
            }
            _ => Err(Error::Usage(
                "give either TYPE[,TYPE] [NAME...] or TYPE/NAME..., and the namespace with -n",
            )),
        });
        pairs.collect()
    }
}

/// No field selector knows owners, but each workload's controller labels what it makes.
fn unowned(kind: &GroupKind) -> Option<Selector> {
    let is_replica = kind.is("", "Pod") || kind.is("apps", "ReplicaSet");
    let labels = "!pod-template-hash,!controller-revision-hash,!batch.kubernetes.io/job-name";
    is_replica.then(|| labels.parse().ok()).flatten()
}

/// As when a shell has expanded `--member-file dumps/*.yaml`. `configmap/app.yaml` is an object.
fn looks_like_a_file(word: &str) -> bool {
    let has_extension = [".yaml", ".yml", ".json"].iter().any(|e| word.ends_with(e));
    has_extension && Path::new(word).is_file()
}
