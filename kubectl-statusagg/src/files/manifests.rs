//! The user's manifests, kustomizations and CRDs.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    api::{GroupKind, Object, Resource, Schema, json},
    files::{self, Cause, Document, Error, Origin},
    rules::builtin,
};

/// The objects in some `-f` paths and `-k` folders, with only digests of Secrets. An object
/// that is there twice has to be the same.
pub fn objects(paths: &[PathBuf], kustomizations: &[PathBuf]) -> Result<Vec<Object>, Error> {
    let read = paths.iter().map(|path| {
        files::read(path).map_err(|error| match is_kustomization(path) {
            true => Error::NeedsKustomize(path.clone()),
            false => error,
        })
    });
    let mut objects = IndexMap::new();
    for documents in read.chain(kustomizations.iter().map(|it| kustomize(it))) {
        for Document { value, origin } in documents? {
            let mut object = Object::new(value);
            let (kind, key) = (object.group_kind(), object.key());
            check_spelling(&kind, &origin)?;
            if kind.is_secret() {
                object = object.without_secret_data();
            }
            let id = (kind.clone(), key.clone());
            if *objects.entry(id).or_insert_with(|| object.clone()) != object {
                return Err(Error::new(origin, Cause::Repeated(kind, key)));
            }
        }
    }
    Ok(objects.into_values().collect())
}

/// `kind: HttpRoute` would pass for a kind that nobody knows, and match nothing.
pub fn check_spelling(kind: &GroupKind, origin: &Origin) -> Result<(), Error> {
    match builtin::spelling(kind) {
        Some(right) if right != kind.kind => {
            let problem = format!("the kind {:?} is spelt {right:?}", kind.kind);
            Err(Error::invalid(origin.clone(), problem))
        }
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

pub fn crds(documents: &[Document]) -> Result<BTreeMap<GroupKind, Crd>, Error> {
    let read = |Document { value, origin }: &Document| {
        let malformed = |why| format!("the CRD's schema is malformed: {why}");
        let crd =
            crd(&value["spec"]).map_err(|it| Error::invalid(origin.clone(), malformed(it)))?;
        Ok((crd.resource.kind.clone(), crd))
    };
    documents.iter().map(read).collect()
}

fn crd(spec: &Value) -> Result<Crd, serde_json::Error> {
    let names = &spec["names"];
    let list = |name: &str| Vec::deserialize(&names[name]).unwrap_or_default();
    let versions = json::items(&spec["versions"]);
    let schemas = versions.iter().map(|version| {
        let schema = Option::<Schema>::deserialize(&version["schema"]["openAPIV3Schema"])?;
        let name = json::text(&version["name"]).to_owned();
        Ok((name, schema.unwrap_or_default()))
    });
    let has_status = |version: &Value| !version["subresources"]["status"].is_null();
    Ok(Crd {
        resource: Resource {
            kind: GroupKind::new(json::text(&spec["group"]), json::text(&names["kind"])),
            plural: json::text(&names["plural"]).to_owned(),
            short_names: list("shortNames"),
            categories: list("categories"),
            namespaced: spec["scope"] != "Cluster",
            has_status_subresource: versions.iter().any(has_status),
            ..Resource::default()
        },
        versions: schemas.collect::<Result<_, _>>()?,
    })
}

pub fn is_kustomization(folder: &Path) -> bool {
    let names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
    names.iter().any(|name| folder.join(name).is_file())
}

/// Runs the user's kubectl, so that the result is what `kubectl apply -k` would apply.
fn kustomize(folder: &Path) -> Result<Vec<Document>, Error> {
    let refuse = |cause: String| Error::Kustomize(folder.to_owned(), cause);
    let mut command = Command::new("kubectl");
    command.args(["kustomize", "--"]).arg(folder);
    let output = (command.stdin(Stdio::null()).output())
        .map_err(|error| refuse(format!("cannot run kubectl: {error}")))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(refuse(said.trim().trim_start_matches("error: ").to_owned()));
    }
    let name = format!("the output of `kubectl kustomize {}`", folder.display());
    files::parse(&name, &String::from_utf8_lossy(&output.stdout))
}
