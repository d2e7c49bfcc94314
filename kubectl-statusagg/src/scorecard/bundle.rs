//! Reads a bundle's folder as OLM does.

use std::{
    fs::File,
    io,
    path::{Component, Path, PathBuf},
};

use anyhow::bail;
use flate2::{Compression, read::GzEncoder};
use serde_json::Value;

use super::csv::Csv;
use crate::files::{self, Document};

pub(super) const ANNOTATION_PREFIX: &str = "operators.operatorframework.io.";

/// An operator bundle in the `registry+v1` layout, as far as it could be read.
#[derive(Default)]
pub struct Bundle {
    pub(super) root: PathBuf,
    /// The file in `metadata/` that has `annotations`.
    pub(super) annotations: Option<Document>,
    /// The file in `metadata/` that has `dependencies`.
    pub(super) dependencies: Option<Document>,
    /// The first object of each file in `manifests/`.
    pub(super) manifests: Vec<Document>,
    /// Objects after a file's first, which OLM does not see.
    pub(super) unseen: Vec<Document>,
    /// The size of the manifests in the ConfigMap that OLM unpacks them to.
    pub(super) packed_bytes: u64,
    pub(super) metadata_problems: Vec<String>,
    pub(super) manifest_problems: Vec<String>,
}

impl Bundle {
    /// Refuses only what no test can be run on. What is wrong inside a bundle is a test's result.
    pub fn load(root: &Path) -> anyhow::Result<Self> {
        let path = root.display();
        if !root.is_dir() {
            bail!("{path} is not a folder; to test a bundle image, unpack it first");
        }
        if !root.join("manifests").is_dir() && !root.join("metadata").is_dir() {
            bail!("{path} is not a bundle: it has neither manifests/ nor metadata/");
        }
        let mut bundle = Self {
            root: root.to_owned(),
            ..Self::default()
        };
        bundle.load_metadata();
        bundle.load_manifests();
        Ok(bundle)
    }

    /// The folder that an annotation such as `test.config.v1` names, if it is inside the bundle.
    pub(super) fn folder(&self, annotation: &str, default: &str) -> PathBuf {
        let stays_inside =
            |it: Component<'_>| matches!(it, Component::Normal(_) | Component::CurDir);
        let named = self.annotation(annotation).as_str();
        let inside = named.filter(|path| Path::new(path).components().all(stays_inside));
        self.root.join(inside.unwrap_or(default))
    }

    pub(super) fn annotation(&self, name: &str) -> &Value {
        let file = (self.annotations.as_ref()).map_or(&Value::Null, |file| &file.value);
        &file["annotations"][format!("{ANNOTATION_PREFIX}{name}")]
    }

    pub(super) fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Document> {
        let manifests = self.manifests.iter();
        manifests.filter(move |it| it.value["kind"] == kind)
    }

    /// The one ClusterServiceVersion, or why no test can rely on the manifests.
    pub(super) fn csv(&self) -> Result<Csv<'_>, Vec<String>> {
        if !self.manifest_problems.is_empty() {
            return Err(self.manifest_problems.clone());
        }
        let mut found = self.of_kind("ClusterServiceVersion");
        let problem = match (found.next(), found.next()) {
            (Some(only), None) => return Ok(Csv(only)),
            (Some(first), Some(second)) => format!(
                "{}: a second ClusterServiceVersion, beside {}",
                second.origin, first.origin
            ),
            (None, _) => format!(
                "{}: no file holds a ClusterServiceVersion",
                self.manifests_folder().display()
            ),
        };
        Err(vec![problem])
    }

    fn manifests_folder(&self) -> PathBuf {
        self.folder("bundle.manifests.v1", "manifests")
    }

    fn load_metadata(&mut self) {
        let documents = match files::read_values(&self.root.join("metadata")) {
            Ok(documents) => documents,
            Err(error) => return self.metadata_problems.push(error.to_string()),
        };
        let with = |key: &str| documents.iter().find(|it| !it.value[key].is_null());
        self.annotations = with("annotations").cloned();
        self.dependencies = with("dependencies").cloned();
        if self.annotations.is_none() {
            let file = self.root.join("metadata").join("annotations.yaml");
            self.metadata_problems
                .push(format!("{}: no `annotations` found", file.display()));
        }
    }

    /// OLM takes every entry of the folder for a manifest, so none is passed over here.
    fn load_manifests(&mut self) {
        let folder = self.manifests_folder();
        let paths = files::entries(&folder).unwrap_or_else(|error| {
            let problem = format!("{}: cannot read it: {error}", folder.display());
            self.manifest_problems.push(problem);
            Vec::new()
        });
        for path in paths {
            if let Err(problem) = self.load_manifest(&path) {
                self.manifest_problems.push(problem);
            }
        }
    }

    fn load_manifest(&mut self, path: &Path) -> Result<(), String> {
        let problem = |what: &str| format!("{}: {what}", path.display());
        if files::is_hidden(path) || !path.is_file() {
            return Err(problem(
                "OLM allows no folder or hidden file among the manifests",
            ));
        }
        let mut objects = files::read(path).map_err(|it| it.to_string())?.into_iter();
        let first = objects.next().ok_or(problem("it holds no object"))?;
        self.manifests.push(first);
        self.unseen.extend(objects);
        self.packed_bytes += packed_size(path).map_err(|error| problem(&error.to_string()))?;
        Ok(())
    }
}

/// A file's size after gzip and base64.
fn packed_size(path: &Path) -> io::Result<u64> {
    let mut gzipped = GzEncoder::new(File::open(path)?, Compression::default());
    Ok(io::copy(&mut gzipped, &mut io::sink())?.div_ceil(3) * 4)
}
