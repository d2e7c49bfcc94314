//! The plugin's one file reader: dumps, manifests, rules, bundles and kubeconfigs, as people really save them.
//!
//! Bytes become text (`text`), text becomes trees (`yaml` and `json`, both through `tree`, which
//! holds the limits), and trees become Kubernetes objects (`objects`).

mod argocd;
mod dates;
mod error;
pub mod fleet;
mod json;
pub mod kubeconfig;
mod lookalike;
pub mod manifests;
mod objects;
mod origin;
pub mod rules;
mod scalar;
mod text;
mod tree;
mod yaml;

#[cfg(test)]
mod tests;

use std::path::Path;

use serde_json::Value;

pub use crate::api::yaml::to_yaml;
use error::Fault;
pub use error::{Cause, Error};
pub use origin::Origin;
pub use text::{entries, files, files_recursive, has_known_extension, is_hidden};
use tree::Tree;

/// A value from a file, and where it starts.
#[derive(Clone, Debug)]
pub struct Document {
    pub value: Value,
    pub origin: Origin,
}

impl Document {
    /// Refuses a namespace that no cluster can have, since such a copy would only show as missing.
    /// This is for dumps: a manifest may hold a placeholder there.
    pub fn check_namespace(&self) -> Result<(), Error> {
        let text = crate::api::json::text(&self.value["metadata"]["namespace"]);
        if text.contains(|c| !matches!(c, 'a'..='z' | '0'..='9' | '-')) {
            let cause = Cause::Misspelt("namespace", text.chars().take(80).collect());
            return Err(Error::new(self.origin.clone(), cause));
        }
        Ok(())
    }
}

/// The Kubernetes objects in a file, a folder or `-` (standard input), with Lists flattened.
///
/// Each has an `apiVersion`, a `kind` and a `metadata.name`.
pub fn read(path: &Path) -> Result<Vec<Document>, Error> {
    let mut documents = Vec::new();
    for_each(path, |document| documents.push(document))?;
    Ok(documents)
}

/// As [`read`], but holds no more than one file at a time.
///
/// After an error, `sink` may have seen some of the objects.
pub fn for_each(path: &Path, mut sink: impl FnMut(Document)) -> Result<(), Error> {
    for file in files(path)? {
        let name = origin::name_of(&file);
        text::parse_file(&file, |text| objects_in(&name, text, &mut sink))?;
    }
    Ok(())
}

/// As [`read`], for text that is already in memory. `name` stands for the file in errors.
pub fn parse(name: &str, text: &str) -> Result<Vec<Document>, Error> {
    let mut documents = Vec::new();
    objects_in(name, text, &mut |document| documents.push(document))
        .map_err(|fault| fault.in_file(name))?;
    Ok(documents)
}

/// The documents in a file, a folder or `-`, whatever their shape.
pub fn read_values(path: &Path) -> Result<Vec<Document>, Error> {
    let mut documents = Vec::new();
    for file in files(path)? {
        let name = origin::name_of(&file);
        for Tree { value, line, .. } in text::parse_file(&file, trees)? {
            let origin = Origin::at(&name, line);
            documents.push(Document { value, origin });
        }
    }
    Ok(documents)
}

fn objects_in(name: &str, text: &str, sink: &mut dyn FnMut(Document)) -> Result<(), Fault> {
    let mut has_warned = false;
    let mut emit = |mut value, line| {
        let origin = Origin::at(name, line);
        if objects::unquote_generation(&mut value) && !std::mem::replace(&mut has_warned, true) {
            tracing::warn!(
                "{origin}: metadata.generation is in quotes; any other number in quotes is read as text, and differs from the number"
            );
        }
        sink(Document { value, origin });
    };
    trees(text)?
        .into_iter()
        .try_for_each(|tree| objects::flatten(tree.value, tree.line, &tree.item_lines, &mut emit))
        .map_err(|fault| lookalike::explain(text, fault))
}

fn trees(text: &str) -> Result<Vec<Tree>, Fault> {
    let parsed = match text.trim_start().bytes().next() {
        None => Err(Cause::Empty.into()),
        // YAML's flow style starts as JSON does. If it is neither, JSON is what was meant.
        Some(b'{' | b'[') => json::trees(text).or_else(|fault| match fault.cause {
            Cause::Syntax(..) => yaml::trees(text).map_err(|other| match other.cause {
                Cause::Syntax(..) => fault,
                _ => other,
            }),
            _ => Err(fault),
        }),
        Some(_) => yaml::trees(text),
    };
    parsed.map_err(|fault| lookalike::explain(text, fault))
}
