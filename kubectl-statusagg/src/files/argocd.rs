//! Finds Argo CD's health scripts, in `argocd-cm` and in a folder like `resource_customizations`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Cause, Document, Error, Origin, origin, text};
use crate::api::json;
use crate::rules::script::{self, ArgoScript, ArgoSource, glob};

const FILE: &str = "health.lua";
/// The key whose value is YAML, with an entry for each `GROUP/KIND`.
const BLOCK_KEY: &str = "resource.customizations";
/// The start of a key that ends in `GROUP_KIND`.
const SPLIT_KEY: &str = "resource.customizations.health.";

/// One script that has been found, and not yet compiled.
pub(super) struct Script {
    key: String,
    place: Place,
}

enum Place {
    File(PathBuf),
    /// In the ConfigMap that starts at `origin`, below the line that has `word`.
    Inline {
        source: String,
        origin: Origin,
        word: String,
    },
}

/// Each `GROUP/KIND/health.lua` and `KIND/health.lua` of a folder. In a name, `_` is a wildcard.
pub(super) fn in_folder(root: &Path) -> Vec<Script> {
    let mut folders = subfolders(root);
    folders.extend(subfolders(root).iter().flat_map(|group| subfolders(group)));
    // Of two wildcards that match, Argo CD takes the first by name, and `Rules` the last added.
    folders.sort_by(|a, b| b.cmp(a));
    let script = |folder: PathBuf| {
        let names = folder.strip_prefix(root).ok()?.iter();
        let names: Vec<&str> = names.map(|name| name.to_str()).collect::<Option<_>>()?;
        Some(Script {
            key: names.join("/").replace('_', "*"),
            place: Place::File(Some(folder.join(FILE)).filter(|file| file.is_file())?),
        })
    };
    folders.into_iter().filter_map(script).collect()
}

fn subfolders(path: &Path) -> Vec<PathBuf> {
    let mut paths = super::entries(path).unwrap_or_default();
    paths.retain(|path| path.is_dir() && !super::is_hidden(path));
    paths
}

/// The scripts under both spellings. A split key comes later, so it overrides, as in Argo CD.
pub(super) fn in_config_map(document: &Document) -> Result<Vec<Script>, Error> {
    let refuse =
        |word: &str, problem| Error::invalid(origin::line_of(&document.origin, word), problem);
    let script = |key: String, word: &str, source: &Value| {
        let source = (source.as_str())
            .ok_or_else(|| refuse(word, format!("the health script of {key:?} is not text")))?;
        let place = Place::Inline {
            source: source.to_owned(),
            origin: document.origin.clone(),
            word: word.to_owned(),
        };
        Ok(Script { key, place })
    };

    let (data, mut scripts) = (&document.value["data"], Vec::new());
    let block = block(json::text(&data[BLOCK_KEY]))
        .map_err(|problem| refuse(BLOCK_KEY, format!("in {BLOCK_KEY}: {problem}")))?;
    for (key, entry) in json::fields(&block).filter(|(_, entry)| !entry[FILE].is_null()) {
        glob(key).ok_or_else(|| refuse(key, format!("the key {key:?} is a malformed glob")))?;
        scripts.push(script(key.clone(), key, &entry[FILE])?);
    }
    for (name, source) in json::fields(data) {
        let key = match name.strip_prefix(SPLIT_KEY) {
            None => continue,
            Some("all") => "*/*".to_owned(),
            Some(key) if !key.is_empty() && key.matches('_').count() < 2 => key.replace('_', "/"),
            Some(_) => return Err(refuse(name, format!("{name:?} does not end in GROUP_KIND"))),
        };
        scripts.push(script(key, name, source)?);
    }
    // Argo CD takes an empty script for none.
    scripts.retain(|it| !matches!(&it.place, Place::Inline { source, .. } if source.is_empty()));
    if scripts.is_empty() {
        let problem = format!(
            "the ConfigMap has no health script, under {SPLIT_KEY}GROUP_KIND or in {BLOCK_KEY}"
        );
        return Err(refuse("kind", problem));
    }
    Ok(scripts)
}

/// A map, or null if there is nothing.
fn block(yaml: &str) -> Result<Value, String> {
    match super::trees(yaml).map(|trees| trees.into_iter().next()) {
        Ok(Some(tree)) if tree.value.is_object() => Ok(tree.value),
        Ok(Some(_)) => Err("expected a map with an entry for each GROUP/KIND".to_owned()),
        Err(fault) if !matches!(fault.cause, Cause::Empty) => Err(fault.cause.to_string()),
        _ => Ok(Value::Null),
    }
}

/// One `argocd-cm` with all the scripts, each of which compiles. `None` if there are none.
pub(super) fn config_map(scripts: &[Script]) -> Result<Option<Value>, Error> {
    let mut block = BTreeMap::new();
    for script in scripts.iter().sorted_by_key(|script| script.is_override()) {
        script.compile()?;
        block.insert(&script.key, json!({FILE: script.source()?}));
    }
    Ok((!block.is_empty()).then(|| {
        json!({
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": "argocd-cm"},
            "data": {BLOCK_KEY: json!(block).to_string()},
        })
    }))
}

impl Script {
    pub fn into_source(self) -> ArgoSource {
        ArgoSource {
            key: self.key.clone(),
            is_override: self.is_override(),
            load: Box::new(move || {
                (self.compile()).map_err(|error| script::Error::Invalid(error.to_string()))
            }),
        }
    }

    fn is_override(&self) -> bool {
        matches!(self.place, Place::Inline { .. })
    }

    fn source(&self) -> Result<String, Error> {
        match &self.place {
            Place::Inline { source, .. } => Ok(source.clone()),
            Place::File(path) => text::parse_file(path, |text| Ok(text.to_owned())),
        }
    }

    fn compile(&self) -> Result<ArgoScript, Error> {
        let source = self.source()?;
        ArgoScript::compile(&self.key, &source).map_err(|error| {
            let line = error.line();
            let origin = match &self.place {
                Place::File(path) => Origin::at(&origin::name_of(path), line),
                Place::Inline { origin, word, .. } => {
                    let text = line.and_then(|line| source.lines().nth(line.checked_sub(1)?));
                    origin::line_with(&origin::line_of(origin, word), text.unwrap_or_default())
                }
            };
            Error::invalid(origin, error)
        })
    }
}
