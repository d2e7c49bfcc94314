//! A kubeconfig file. No message quotes a value from it, since it holds tokens.

use std::path::{MAIN_SEPARATOR, Path};

use kube::config::Kubeconfig;
use serde_json::Value;

use super::{Cause, Error, Fault, lookalike, text, trees};

/// Each document of the file, with its paths made relative to the working folder. It may be empty.
pub fn read(path: &Path) -> Result<Vec<Kubeconfig>, Error> {
    let mut documents = text::parse_file(path, parse)?;
    for document in &mut documents {
        resolve_paths(document, path.parent().unwrap_or(path));
    }
    Ok(documents)
}

fn parse(text: &str) -> Result<Vec<Kubeconfig>, Fault> {
    let trees = match trees(text) {
        Err(fault) if matches!(fault.cause, Cause::Empty) => Vec::new(),
        Err(mut fault) if matches!(fault.cause, Cause::RepeatedKey(_)) => {
            let what = "two kubeconfigs in one, or has a key twice; to merge files, list them in KUBECONFIG";
            fault.cause = Cause::SomethingElse(what);
            return Err(fault);
        }
        trees => trees?,
    };
    let documents = trees.into_iter().map(|tree| {
        from_value(tree.value).map_err(|path| match path.as_str() {
            "." => lookalike::explain(text, Cause::yaml("expected a map").at(tree.line)),
            _ => Fault::from(Cause::Invalid(format!(
                "{path} lacks a field, or has a value that kubectl would not accept"
            ))),
        })
    });
    documents.collect()
}

/// The error is the path of the field that is malformed, or `.`.
pub fn from_value(mut value: Value) -> Result<Kubeconfig, String> {
    remove_unset_fields(&mut value);
    // kube refuses the whole file for one context with no cluster, and kubectl only that context.
    let contexts = value.get_mut("contexts").and_then(Value::as_array_mut);
    for named in contexts.into_iter().flatten() {
        if let Some(Value::Object(context)) = named.get_mut("context") {
            context.entry("cluster").or_insert("".into());
        }
    }
    serde_path_to_error::deserialize(value).map_err(|error| error.path().to_string())
}

/// Go reads `null` and an empty mode as absent, and kubectl itself writes them.
fn remove_unset_fields(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, it| !(it.is_null() || (name == "interactiveMode" && it == "")));
            // An extension is passed to a credential plugin as it stands.
            let own = fields.iter_mut().filter(|(name, _)| *name != "extension");
            own.for_each(|(_, field)| remove_unset_fields(field));
        }
        Value::Array(items) => items.iter_mut().for_each(remove_unset_fields),
        _ => {}
    }
}

/// A path in a kubeconfig is relative to its folder. A bare command is looked up on PATH instead.
fn resolve_paths(file: &mut Kubeconfig, folder: &Path) {
    let mut paths = Vec::new();
    for cluster in file.clusters.iter_mut().flat_map(|it| &mut it.cluster) {
        paths.extend(&mut cluster.certificate_authority);
    }
    for user in file.auth_infos.iter_mut().flat_map(|it| &mut it.auth_info) {
        paths.extend(&mut user.client_certificate);
        paths.extend(&mut user.client_key);
        paths.extend(&mut user.token_file);
        let command = user.exec.iter_mut().flat_map(|exec| &mut exec.command);
        paths.extend(command.filter(|it| it.contains(MAIN_SEPARATOR)));
    }
    for path in paths.into_iter().filter(|path| !path.is_empty()) {
        *path = folder.join(&path).to_string_lossy().into_owned();
    }
}
