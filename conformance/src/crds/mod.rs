//! The CRDs that a cluster gets.

mod install;
mod render;
pub mod schema;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub use install::await_served;

use crate::api::{items, text};
use crate::input;

/// Names a file or folder of CRDs to use in place of the built-in ones.
pub const ENV: &str = "STATUSAGG_CRDS";

const BUILT_IN: &str = include_str!("../../crds.yaml");

/// CRDs that cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] input::Error),
    #[error(transparent)]
    Render(#[from] render::Error),
    #[error("{} holds no {}", .0.display(), .1)]
    NoneFound(PathBuf, &'static str),
}

/// A set of CRDs, by name.
#[derive(Debug, Clone, Default)]
pub struct Crds(BTreeMap<String, Crd>);

#[derive(Debug, Clone)]
struct Crd {
    manifest: Value,
    /// Where it was read, for the message if a server refuses it.
    file: PathBuf,
}

impl Crds {
    /// Compact stand-ins for the CRDs of Gateway API, Envoy Gateway, Tigera, Antrea and Karmada.
    pub fn built_in() -> Result<Self, Error> {
        let file = Path::new("(built in) crds.yaml");
        let items = input::items(BUILT_IN).map_err(input::Error::at(file))?;
        Ok(Self(by_name(items, file).collect()))
    }

    /// The built-in CRDs, and over them those that `STATUSAGG_CRDS` names.
    pub fn from_env() -> Result<Self, Error> {
        match std::env::var_os(ENV).filter(|path| !path.is_empty()) {
            Some(path) => Self::built_in()?.with(Path::new(&path)),
            None => Self::built_in(),
        }
    }

    /// Adds the CRDs in a file or below a folder, in place of any of the same name. A
    /// kustomization or a chart there is rendered.
    pub fn with(mut self, path: &Path) -> Result<Self, Error> {
        let found = match render::render(path)? {
            Some((file, objects)) => rendered(objects, &file),
            None => in_files(path)?,
        };
        if found.is_empty() {
            return Err(Error::NoneFound(
                path.to_owned(),
                "CustomResourceDefinition",
            ));
        }
        self.0.extend(found);
        Ok(self)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Value> {
        self.0.values().map(|crd| &crd.manifest)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.0.values_mut().map(|crd| &mut crd.manifest)
    }

    /// The entry in a CRD's `versions` that `object` is of.
    pub fn version_of(&self, object: &Value) -> Option<&Value> {
        let (group, version) = text(&object["apiVersion"]).split_once('/')?;
        let mut specs = self.iter().map(|crd| &crd["spec"]);
        let spec = specs.find(|it| it["group"] == group && it["names"]["kind"] == object["kind"]);
        let mut versions = items(&spec?["versions"]).iter();
        versions.find(|entry| entry["name"] == version)
    }
}

/// Every object in a file, below a folder, or in a kustomization or a chart.
pub fn objects_at(path: &Path) -> Result<Vec<Value>, Error> {
    if let Some((_, objects)) = render::render(path)? {
        return Ok(objects);
    }
    let mut objects = Vec::new();
    for file in input::manifests_under(path)? {
        objects.extend(input::items(&input::read(&file)?).map_err(input::Error::at(&file))?);
    }
    Ok(objects)
}

/// Whether a manifest is a CustomResourceDefinition.
pub fn is_crd(manifest: &Value) -> bool {
    manifest["kind"] == "CustomResourceDefinition"
}

fn by_name(items: Vec<Value>, file: &Path) -> impl Iterator<Item = (String, Crd)> {
    items.into_iter().filter(is_crd).filter_map(|manifest| {
        let name = manifest["metadata"]["name"].as_str()?.to_owned();
        let file = file.to_owned();
        Some((name, Crd { manifest, file }))
    })
}

fn in_files(path: &Path) -> Result<Vec<(String, Crd)>, Error> {
    let mut found = Vec::new();
    for file in input::manifests_under(path)? {
        let items = input::items(&input::read(&file)?).map_err(input::Error::at(&file))?;
        let mut folders = file
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(path));
        let may_be_patch = folders.any(|folder| render::kustomization_at(folder).is_some());
        // A patch has a CRD's kind and name, and only the fields that it changes.
        let is_whole = |(_, crd): &(String, Crd)| crd.manifest["spec"]["names"]["kind"].is_string();
        found.extend(by_name(items, &file).filter(|crd| !may_be_patch || is_whole(crd)));
    }
    Ok(found)
}

fn rendered(objects: Vec<Value>, file: &Path) -> Vec<(String, Crd)> {
    // This only finds the file to name in a refusal, so a folder that cannot be read is no error.
    let bases = in_files(&file.with_file_name(".")).unwrap_or_default();
    let mut found: Vec<_> = by_name(objects, file).collect();
    for (name, crd) in &mut found {
        if let Some((_, base)) = bases.iter().find(|(known, _)| known == name) {
            crd.file = base.file.components().collect();
        }
        // Kubebuilder's patches leave this placeholder for cert-manager, and a server would not serve the CRD with it.
        if let Some(Value::Object(config)) = crd
            .manifest
            .pointer_mut("/spec/conversion/webhook/clientConfig")
        {
            config.retain(|key, value| key != "caBundle" || value != "Cg==");
        }
    }
    found
}
