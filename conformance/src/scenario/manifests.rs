//! The objects that an `apply` step gets from a file.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::Source;
use super::variables::{self, Variables};
use crate::input;

/// The objects in `file`, and the names of the variables that it uses.
pub fn load(
    scenario: &Source,
    file: &str,
    values: &Variables,
) -> Result<(Vec<Value>, BTreeSet<String>), String> {
    let path = Path::new(file);
    // A path from --set is relative to where the user is.
    let is_from_set = values.values().any(|value| value == file);
    let source = scenario
        .beside(path)
        .or_else(|| (is_from_set || path.is_absolute()).then(|| Source::Disk(path.to_owned())))
        .ok_or_else(|| format!("there is no file `{file}` beside the scenario"))?;
    let text = source.text().map_err(|error| error.to_string())?;
    let filled_in = variables::substitute(&text, values)
        .map_err(|error| format!("{source}:{}: {}", error.line, error.message))?;
    let objects = input::objects(&filled_in).map_err(|fault| format!("{source}: {fault}"))?;
    if objects.is_empty() {
        return Err(format!("{source} holds no object"));
    }
    Ok((objects, variables::names_in(&text)))
}

/// A sample is a project's own manifest, in which `${` may be a shell's. So only the variables that
/// have a value are filled in.
pub fn of_sample(objects: &[Value], values: &Variables) -> Vec<Value> {
    fn fill_in(value: &mut Value, values: &Variables) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| fill_in(item, values)),
            Value::Object(map) => map.values_mut().for_each(|field| fill_in(field, values)),
            Value::String(text) if text.contains("${") => {
                for (name, filling) in values {
                    *text = text.replace(&format!("${{{name}}}"), filling);
                }
            }
            _ => {}
        }
    }
    let mut objects = objects.to_vec();
    objects.iter_mut().for_each(|it| fill_in(it, values));
    objects
}

/// Moves the last object, and all that share the namespace which it names, to the scenario's.
pub fn relocate(objects: &mut Vec<Value>) {
    let named = objects.last().map(|last| &last["metadata"]["namespace"]);
    let Some(namespace) = named.filter(|name| name.is_string()).cloned() else {
        return;
    };
    objects.retain(|object| {
        !(object["kind"] == "Namespace" && object["metadata"]["name"] == namespace)
    });
    for object in objects {
        if let Some(metadata) = object["metadata"].as_object_mut()
            && metadata.get("namespace") == Some(&namespace)
        {
            metadata.remove("namespace");
        }
    }
}
