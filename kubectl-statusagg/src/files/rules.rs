//! Loads `--rules`: StatusRules, Karmada's scripts, and the health checks of Argo CD and Flux.

use std::path::PathBuf;

use serde_json::Value;

use super::{Cause, Document, Error, argocd, origin};
use crate::rules::Rules;

/// The rules in some files and folders. Argo CD's scripts are loaded later, for the selected kinds.
pub fn load(paths: &[PathBuf]) -> Result<Rules, Error> {
    let Loaded {
        mut rules, scripts, ..
    } = Loaded::from(paths)?;
    (scripts.into_iter()).for_each(|script| rules.add_argo_script(script.into_source()));
    Ok(rules)
}

/// The same rules, checked, as documents that need no other file.
pub fn documents(paths: &[PathBuf]) -> Result<Vec<Value>, Error> {
    let mut loaded = Loaded::from(paths)?;
    loaded
        .documents
        .extend(argocd::config_map(&loaded.scripts)?);
    Ok(loaded.documents)
}

#[derive(Default)]
struct Loaded {
    rules: Rules,
    /// What `rules` was made of.
    documents: Vec<Value>,
    scripts: Vec<argocd::Script>,
}

impl Loaded {
    fn from(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut loaded = Self::default();
        for path in paths {
            let in_folders = argocd::in_folder(path);
            // A folder may hold rule files beside Argo CD's folders, or only the latter.
            if in_folders.is_empty() || super::files(path).is_ok() {
                (super::read(path)?.into_iter()).try_for_each(|document| loaded.add(document))?;
            }
            loaded.scripts.extend(in_folders);
        }
        Ok(loaded)
    }

    fn add(&mut self, document: Document) -> Result<(), Error> {
        if document.value["kind"] == "ConfigMap" {
            self.scripts.extend(argocd::in_config_map(&document)?);
            return Ok(());
        }
        self.rules.add(&document.value).map_err(|error| {
            let origin = origin::line_of(&document.origin, &error.word);
            let origin = origin::line_with(&origin, &error.text);
            Error::new(origin, Cause::Rule(error.to_string()))
        })?;
        self.documents.push(document.value);
        Ok(())
    }
}
