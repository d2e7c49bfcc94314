//! The CRDs that a cluster gets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::api::{self, Client};
use crate::deadline::Deadline;
use crate::process::find_program;
use crate::{input, kustomize};

/// Names a file or folder of CRDs to use in place of the built-in ones.
pub const ENV: &str = "STATUSAGG_CRDS";

const BUILT_IN: &str = include_str!("../crds.yaml");
const SERVED_TIMEOUT: Duration = Duration::from_secs(180);

/// CRDs that cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] input::Error),
    #[error(transparent)]
    Kustomize(#[from] kustomize::Error),
    #[error("{} holds no CustomResourceDefinition", .0.display())]
    NoneFound(PathBuf),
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
    /// kustomization there is built, if kubectl is installed.
    pub fn with(mut self, path: &Path) -> Result<Self, Error> {
        let found = match kustomize::file_at(path).zip(find_program("kubectl")) {
            Some((file, kubectl)) => kustomized(&kubectl, &file)?,
            None => in_files(path)?,
        };
        if found.is_empty() {
            return Err(Error::NoneFound(path.to_owned()));
        }
        self.0.extend(found);
        Ok(self)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Value> {
        self.0.values().map(|crd| &crd.manifest)
    }

    /// Creates the CRDs that the cluster lacks, and waits until it serves them.
    pub fn install(&self, client: &Client) -> Result<(), api::Error> {
        let mut created = Vec::new();
        for (name, Crd { manifest, file }) in &self.0 {
            let is_new = create(client, manifest).map_err(|mut error| {
                if let api::Error::Refused { message, .. } = &mut error {
                    *message = format!("{name} in {}: {message}", file.display());
                }
                error
            })?;
            created.extend(is_new.then_some(manifest));
        }
        await_served(client, created)
    }
}

/// False if the cluster had the CRD already. On a busy machine a large one can take longer than
/// the server allows a request, and may then exist all the same.
fn create(client: &Client, crd: &Value) -> Result<bool, api::Error> {
    let mut attempts = 0;
    let is_overload = |error: &api::Error| {
        matches!(error, api::Error::NoAnswer { .. }) || matches!(error.code(), Some(429 | 500..))
    };
    let result = Deadline::after(SERVED_TIMEOUT).retry_if(is_overload, || {
        attempts += 1;
        client.create("", crd)
    });
    match result {
        Err(error) if error.code() == Some(409) => Ok(attempts > 1),
        result => result.map(|_| true),
    }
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
        let may_be_patch = folders.any(|folder| kustomize::file_at(folder).is_some());
        // A patch has a CRD's kind and name, and only the fields that it changes.
        let is_whole = |(_, crd): &(String, Crd)| crd.manifest["spec"]["names"]["kind"].is_string();
        found.extend(by_name(items, &file).filter(|crd| !may_be_patch || is_whole(crd)));
    }
    Ok(found)
}

fn kustomized(kubectl: &Path, file: &Path) -> Result<Vec<(String, Crd)>, Error> {
    // This only finds the file to name in a refusal, so a folder that cannot be read is no error.
    let bases = in_files(&file.with_file_name(".")).unwrap_or_default();
    let mut found: Vec<_> = by_name(kustomize::build(kubectl, file)?, file).collect();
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
    Ok(found)
}

/// Waits until discovery and OpenAPI, which both lag behind a CRD's creation, list every served version.
pub fn await_served<'a>(
    client: &Client,
    crds: impl IntoIterator<Item = &'a Value>,
) -> Result<(), api::Error> {
    let mut kinds_by_version = BTreeMap::<String, Vec<&str>>::new();
    for spec in crds.into_iter().map(|crd| &crd["spec"]) {
        let versions = spec["versions"].as_array().into_iter().flatten();
        for version in versions.filter(|version| version["served"] == true) {
            let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
            kinds_by_version
                .entry(api_version)
                .or_default()
                .push(text(&spec["names"]["kind"]));
        }
    }
    client.forget_types();
    let deadline = Deadline::after(SERVED_TIMEOUT);
    kinds_by_version
        .iter()
        .try_for_each(|(api_version, kinds)| deadline.retry(|| served(client, api_version, kinds)))
}

fn served(client: &Client, api_version: &str, kinds: &[&str]) -> Result<(), api::Error> {
    let schemas = client.get_text(&format!("/openapi/v3/apis/{api_version}"))?;
    if let Some(kind) = kinds
        .iter()
        .find(|kind| !schemas.contains(&format!(".{kind}\"")))
    {
        let name = format!("the schema of {kind} in {api_version}");
        return Err(api::Error::NotServed {
            cluster: client.name().to_owned(),
            name,
        });
    }
    kinds
        .iter()
        .try_for_each(|kind| client.resource_of(api_version, kind).map(drop))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
