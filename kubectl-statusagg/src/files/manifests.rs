//! The user's files: manifests, rules and CRDs.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::kustomize;
use crate::{
    api::{GroupKind, Object, Resource, Schema, json},
    files::{self, Document, Origin},
    fleet::discovery::Error,
    rules::builtin,
};

/// The objects in some `-f` paths and `-k` folders, with only digests of Secrets. An object
/// that is there twice has to be the same.
pub fn objects(paths: &[PathBuf], kustomizations: &[PathBuf]) -> Result<Vec<Object>, Error> {
    let read = paths.iter().map(|path| {
        files::read(path).map_err(|error| match kustomize::is_kustomization(path) {
            true => Error::NeedsKustomize(path.clone()),
            false => error.into(),
        })
    });
    let mut objects: Vec<Object> = Vec::new();
    let mut places = BTreeMap::new();
    for documents in read.chain(kustomizations.iter().map(|it| kustomize::build(it))) {
        for Document { value, origin } in documents? {
            let mut object = Object::new(value);
            let (kind, key) = (object.group_kind(), object.key());
            check_spelling(&kind, &origin)?;
            if kind.is_secret() {
                object = object.without_secret_data();
            }
            match objects.get(
                *places
                    .entry((kind.clone(), key.clone()))
                    .or_insert(objects.len()),
            ) {
                None => objects.push(object),
                Some(first) if *first == object => {}
                Some(_) => return Err(Error::Repeated { origin, kind, key }),
            }
        }
    }
    Ok(objects)
}

/// `kind: HttpRoute` would pass for a kind that nobody knows, and match nothing.
pub fn check_spelling(kind: &GroupKind, origin: &Origin) -> Result<(), Error> {
    match builtin::spelling(kind) {
        Some(right) if right != kind.kind => Err(Error::MisspeltKind {
            origin: origin.clone(),
            found: kind.kind.clone(),
            right,
        }),
        _ => Ok(()),
    }
}

/// A kind as its CRD describes it.
pub struct Crd {
    pub resource: Resource,
    /// The schema of each version.
    pub versions: BTreeMap<String, Schema>,
}

/// The CRDs in `--crds` paths, from folders recursively.
pub fn crd_documents(paths: &[PathBuf]) -> Result<Vec<Document>, Error> {
    let mut crds = Vec::new();
    for path in paths {
        let before = crds.len();
        for file in files::files_recursive(path)? {
            let documents = files::read(&file)?.into_iter();
            crds.extend(documents.filter(|it| it.value["kind"] == "CustomResourceDefinition"));
        }
        if crds.len() == before {
            return Err(Error::NoCrds(path.clone()));
        }
    }
    Ok(crds)
}

pub fn crds(paths: &[PathBuf]) -> Result<BTreeMap<GroupKind, Crd>, Error> {
    let read = |Document { value, origin }| {
        let crd = crd(&value["spec"]).map_err(|source| Error::Crd { origin, source })?;
        Ok((crd.resource.kind.clone(), crd))
    };
    crd_documents(paths)?.into_iter().map(read).collect()
}

fn crd(spec: &Value) -> Result<Crd, serde_json::Error> {
    let names = &spec["names"];
    let list = |name: &str| {
        json::items(&names[name])
            .iter()
            .map(|n| json::text(n).to_owned())
            .collect()
    };
    let versions = json::items(&spec["versions"]);
    let schemas = versions.iter().map(|version| {
        let schema = Option::<Schema>::deserialize(&version["schema"]["openAPIV3Schema"])?;
        Ok((
            json::text(&version["name"]).to_owned(),
            schema.unwrap_or_default(),
        ))
    });
    Ok(Crd {
        resource: Resource {
            kind: GroupKind::new(json::text(&spec["group"]), json::text(&names["kind"])),
            version: String::new(),
            plural: json::text(&names["plural"]).to_owned(),
            short_names: list("shortNames"),
            categories: list("categories"),
            namespaced: spec["scope"] != "Cluster",
            has_status_subresource: versions
                .iter()
                .any(|v| !v["subresources"]["status"].is_null()),
            only_metadata: false,
        },
        versions: schemas.collect::<Result<_, _>>()?,
    })
}
