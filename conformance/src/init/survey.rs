//! Finds an operator's CRDs, webhooks and samples in its repository.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::api::text;
use crate::config::sample::alm_examples;
use crate::crds::{Crds, is_crd};
use crate::input;
use crate::provider::webhooks;

/// These hold other projects' manifests, or copies that a build has made.
const FOREIGN: [&str; 7] = [
    "vendor",
    "node_modules",
    "third_party",
    "target",
    "bin",
    "dist",
    "site-packages",
];

/// Paths are relative to the repository.
#[derive(Default)]
pub struct Survey {
    pub layout: &'static str,
    pub crd_paths: Vec<PathBuf>,
    pub crds: Crds,
    pub webhook_paths: Vec<PathBuf>,
    pub samples: Vec<Found>,
    /// What could not be read.
    pub problems: Vec<String>,
}

/// An object of one of the CRDs.
pub struct Found {
    pub file: PathBuf,
    pub object: Value,
    /// The other objects of its file.
    pub others: Vec<Value>,
}

impl Survey {
    pub fn of(root: &Path) -> Result<Self, String> {
        let files = manifests(root)?;
        let mut survey = Self::default();
        let (layout, crd_paths, webhook_paths) = layout(root, &files);
        survey.layout = layout;
        for path in crd_paths {
            survey.crds = survey
                .crds
                .with(&root.join(&path))
                .map_err(|it| it.to_string())?;
            survey.crd_paths.push(path);
        }
        if survey.crd_paths.is_empty() {
            return Err(format!(
                "found no CustomResourceDefinition below {}. If a build generates them, run it first, as with `make manifests`",
                root.display()
            ));
        }
        for path in webhook_paths {
            match webhooks::configurations(&root.join(&path)) {
                Ok(_) => survey.webhook_paths.push(path),
                Err(crate::crds::Error::NoneFound(..)) => {}
                Err(error) => survey.problems.push(error.to_string()),
            }
        }
        survey.find_samples(root, &files);
        Ok(survey)
    }

    /// Every sample in the usual place, and for a kind that has none there, the likeliest elsewhere.
    fn find_samples(&mut self, root: &Path, files: &[PathBuf]) {
        let is_usual = |file: &Path| match self.layout {
            OLM => is_csv(file) && self.crd_paths.iter().any(|folder| file.starts_with(folder)),
            _ => file.starts_with("config/samples"),
        };
        let rank = |file: &&PathBuf| {
            let path = file.to_string_lossy().to_lowercase();
            let has = |words: &[&str]| words.iter().any(|word| path.contains(word));
            (
                !is_usual(file),
                !has(&["sample", "example"]),
                !has(&["simple", "basic", "minimal"]),
                path.len(),
            )
        };
        let mut ranked: Vec<_> = files
            .iter()
            .filter(|it| !it.iter().any(|part| part == "templates"))
            .collect();
        ranked.sort_by_key(|file| {
            if is_usual(file) {
                None
            } else {
                Some(rank(file))
            }
        });
        let kinds: Vec<_> = self
            .crds
            .iter()
            .map(|crd| text(&crd["spec"]["names"]["kind"]))
            .collect();
        for file in ranked {
            let content = input::read(&root.join(file)).unwrap_or_default();
            if !kinds.iter().any(|kind| content.contains(kind)) {
                continue;
            }
            let objects = input::items(&content).map_err(|fault| fault.to_string());
            let examples = objects.iter().flatten().find_map(alm_examples);
            let objects = match examples.unwrap_or(objects) {
                Ok(objects) => objects,
                Err(problem) => {
                    self.problems
                        .extend(is_usual(file).then(|| format!("{}: {problem}", file.display())));
                    continue;
                }
            };
            for object in objects
                .iter()
                .filter(|it| self.crds.version_of(it).is_some())
            {
                let is_covered = self
                    .samples
                    .iter()
                    .any(|it| it.object["kind"] == object["kind"]);
                if !objects.iter().all(input::is_object) {
                    let problem = format!("{}: an object has no metadata.name", file.display());
                    self.problems.extend(is_usual(file).then_some(problem));
                    break;
                } else if is_usual(file) || !is_covered {
                    let others = objects.iter().filter(|it| *it != object).cloned().collect();
                    let (file, object) = (file.clone(), object.clone());
                    self.samples.push(Found {
                        file,
                        object,
                        others,
                    });
                }
            }
        }
    }
}

pub const KUBEBUILDER: &str = "kubebuilder's layout";
const OLM: &str = "an OLM bundle";

fn is_csv(file: &Path) -> bool {
    file.to_string_lossy().contains("clusterserviceversion")
}

/// The layout's name, where its CRDs are, and where its webhooks may be.
fn layout(root: &Path, files: &[PathBuf]) -> (&'static str, Vec<PathBuf>, Vec<PathBuf>) {
    let mentions =
        |file: &Path, word| input::read(&root.join(file)).is_ok_and(|it| it.contains(word));
    let with_crds: Vec<_> = files
        .iter()
        .filter(|it| mentions(it, "CustomResourceDefinition"))
        .collect();
    let has_crds = |folder: &Path| with_crds.iter().any(|file| file.starts_with(folder));
    let with_webhooks = || {
        files
            .iter()
            .filter(|it| mentions(it, "WebhookConfiguration"))
    };
    if has_crds(Path::new("config/crd")) || has_crds(Path::new("config/components/crd")) {
        let base = Path::new(if root.join("config/crd").exists() {
            "config"
        } else {
            "config/components"
        });
        let webhooks = Some(base.join("webhook")).filter(|it| root.join(it).exists());
        return (
            KUBEBUILDER,
            vec![base.join("crd")],
            Vec::from_iter(webhooks),
        );
    }
    let folder_of = |file: &PathBuf| file.parent().unwrap_or(file).to_owned();
    // Of the bundles of several releases, the last by name is most likely the newest.
    if let Some(bundle) = files
        .iter()
        .filter(|it| is_csv(it))
        .map(folder_of)
        .rfind(|it| has_crds(it))
    {
        return (OLM, vec![bundle.clone()], vec![bundle]);
    }
    let charts = files
        .iter()
        .filter(|it| it.ends_with("Chart.yaml"))
        .map(folder_of);
    if let Some(chart) = charts
        .filter(|it| has_crds(it))
        .min_by_key(|it| it.iter().count())
    {
        let templates = chart.join("templates");
        let webhooks = with_webhooks()
            .any(|it| it.starts_with(&templates))
            .then(|| chart.clone());
        // Plain CRDs need no helm.
        let crds = Some(chart.join("crds")).filter(|it| has_crds(it) && !has_crds(&templates));
        return (
            "a Helm chart",
            vec![crds.unwrap_or(chart)],
            Vec::from_iter(webhooks),
        );
    }
    let holds_crd = |file: &&PathBuf| {
        let objects = input::read(&root.join(file))
            .ok()
            .and_then(|it| input::items(&it).ok());
        objects
            .iter()
            .flatten()
            .any(|it| is_crd(it) && it["spec"]["names"].is_object())
    };
    let crds = with_crds
        .iter()
        .copied()
        .filter(holds_crd)
        .cloned()
        .collect();
    ("plain manifests", crds, with_webhooks().cloned().collect())
}

/// The repository's own YAML and JSON files, sorted.
fn manifests(root: &Path) -> Result<Vec<PathBuf>, String> {
    std::fs::read_dir(root).map_err(|error| format!("{}: {error}", root.display()))?;
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || FOREIGN.contains(&&*name))
    };
    let walk = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    let files = walk
        .filter_entry(is_own)
        .flatten()
        .map(walkdir::DirEntry::into_path);
    let files = files.filter(|file| file.is_file() && input::is_manifest(file));
    Ok(files
        .filter_map(|file| Some(file.strip_prefix(root).ok()?.to_owned()))
        .collect())
}
