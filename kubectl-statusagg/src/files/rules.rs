//! Loads `--rules`: StatusRules, Karmada's scripts, and the health checks of Argo CD and Flux.

use std::path::PathBuf;

use serde_json::Value;

use super::argocd::{self, Script};
use super::{Error, origin};
use crate::rules::Rules;

/// The rules in some files and folders. Argo CD's scripts are loaded later, for the selected kinds.
pub fn load(paths: &[PathBuf]) -> Result<Rules, Error> {
    let (mut rules, _, scripts) = read(paths)?;
    rules.argo_scripts = scripts.into_iter().map(Script::into_source).collect();
    Ok(rules)
}

/// The same rules, checked, as documents that need no other file.
pub fn documents(paths: &[PathBuf]) -> Result<Vec<Value>, Error> {
    let (_, mut documents, scripts) = read(paths)?;
    documents.extend(argocd::config_map(&scripts)?);
    Ok(documents)
}

/// The rules, the documents that they were made of, and Argo CD's scripts.
fn read(paths: &[PathBuf]) -> Result<(Rules, Vec<Value>, Vec<Script>), Error> {
    let (mut rules, mut documents, mut scripts) = (Rules::default(), Vec::new(), Vec::new());
    for path in paths {
        let in_folders = argocd::in_folder(path);
        // A folder may hold rule files beside Argo CD's folders, or only the latter.
        if in_folders.is_empty() || super::files(path).is_ok() {
            for document in super::read(path)? {
                if document.value["kind"] == "ConfigMap" {
                    scripts.extend(argocd::in_config_map(&document)?);
                } else if let Err(error) = rules.add(&document.value) {
                    let word = origin::line_of(&document.origin, &error.word);
                    return Err(Error::invalid(origin::line_with(&word, &error.text), error));
                } else {
                    documents.push(document.value);
                }
            }
        }
        scripts.extend(in_folders);
    }
    Ok((rules, documents, scripts))
}
