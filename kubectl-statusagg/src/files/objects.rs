//! From trees to Kubernetes objects: Lists are flattened, and what editing broke is restored.

use serde_json::{Map, Value};

use super::{Cause, Fault, dates};
use crate::api::{GroupKind, json, text::is_word};

type Object = Map<String, Value>;

/// Calls `emit` with each object in `value`, which starts on `line`, and its own line.
pub(super) fn flatten(
    value: Value,
    line: usize,
    item_lines: &[usize],
    emit: &mut dyn FnMut(Value, usize),
) -> Result<(), Fault> {
    let items = match value {
        Value::Array(items) => items,
        Value::Object(list) if is_list(&list) => open_list(list).map_err(|cause| cause.at(line))?,
        Value::Object(mut object) => {
            // A hook's manifest may leave its name to the server, and then goes by the prefix.
            if let Some(Value::Object(metadata)) = object.get_mut("metadata")
                && metadata
                    .get("annotations")
                    .is_some_and(|it| it["argocd.argoproj.io/hook"].is_string())
                && let Some(prefix) = metadata.get("generateName").cloned()
            {
                metadata.entry("name").or_insert(prefix);
            }
            check_identity(&object)
                .and_then(|()| restore(&mut object))
                .map_err(|cause| cause.at(line))?;
            emit(Value::Object(object), line);
            return Ok(());
        }
        Value::String(_) => return Err(Cause::NotAnObject("plain text").at(line)),
        _ => return Err(Cause::NotAnObject("a single value").at(line)),
    };
    for (index, item) in items.into_iter().enumerate() {
        flatten(item, *item_lines.get(index).unwrap_or(&line), &[], emit)?;
    }
    Ok(())
}

/// A kind may end in `List` and be none, as `AccessList` does: a real list has no name.
fn is_list(object: &Object) -> bool {
    let kind = object.get("kind").and_then(Value::as_str);
    let named = object
        .get("metadata")
        .is_some_and(|metadata| metadata["name"].is_string());
    kind == Some("List") || (object.contains_key("items") && !named)
}

/// A typed list, such as `HTTPRouteList`, gives its type to the items that have none.
fn open_list(mut list: Object) -> Result<Vec<Value>, Cause> {
    let (items, api_version) = (list.remove("items"), list.get("apiVersion"));
    let kind = list
        .get("kind")
        .and_then(|it| it.as_str()?.strip_suffix("List"));
    // kubectl sorts keys, so `kind` is among the first things that a broken pipe loses.
    if api_version.is_some() && kind.is_none() {
        return Err(Cause::CutShort("`kind: List` is missing after the items"));
    }
    let mut items = match items {
        Some(Value::Array(items)) => items,
        None | Some(Value::Null) => Vec::new(),
        Some(_) => return Err(Cause::NotAnObject("a List whose items are not a list")),
    };
    if let Some((api_version, kind)) = api_version.zip(kind.filter(|it| !it.is_empty())) {
        for item in items.iter_mut().filter_map(Value::as_object_mut) {
            item.entry("apiVersion").or_insert(api_version.clone());
            item.entry("kind").or_insert(kind.into());
        }
    }
    Ok(items)
}

fn check_identity(object: &Object) -> Result<(), Cause> {
    let field = |name| object.get(name).unwrap_or(&Value::Null);
    if field("kind") == "Status" && field("status") == "Failure" {
        let message = field("message").as_str().unwrap_or("Failure");
        return Err(Cause::ErrorMessage(message.chars().take(200).collect()));
    }
    if field("kind") == "Table" && object.contains_key("columnDefinitions") {
        return Err(Cause::SomethingElse(
            "the API's table form; save it with `kubectl get -o yaml`",
        ));
    }
    require_word("apiVersion", field("apiVersion"), "-./")?;
    require_word("kind", field("kind"), "-")?;
    require_string("metadata.name", &field("metadata")["name"])?;
    match &field("metadata")["namespace"] {
        Value::Null | Value::String(_) => Ok(()),
        other => require_string("metadata.namespace", other),
    }
}

/// A stray character would make the object a kind of its own, which no copy ever matches.
fn require_word(field: &'static str, value: &Value, punctuation: &str) -> Result<(), Cause> {
    require_string(field, value)?;
    let text = value.as_str().unwrap_or_default();
    match is_word(text, punctuation) {
        true => Ok(()),
        false => Err(Cause::Misspelt(field, text.chars().take(80).collect())),
    }
}

fn require_string(field: &'static str, value: &Value) -> Result<(), Cause> {
    match value {
        Value::String(text) if !text.is_empty() => Ok(()),
        Value::Bool(_) | Value::Number(_) => Err(Cause::NotAString(field, value.to_string())),
        _ => Err(Cause::MissingField(field)),
    }
}

/// Returns whether it was in quotes. Taken for absent, it would let a stale status pass as current.
pub(super) fn unquote_generation(object: &mut Value) -> bool {
    let number = object["metadata"]["generation"].as_str();
    let number = number.and_then(|text| text.parse::<i64>().ok());
    if let Some(number) = number {
        object["metadata"]["generation"] = number.into();
    }
    number.is_some()
}

/// Undoes what a trip through another YAML or JSON tool does. The spec is the user's, and is left.
fn restore(object: &mut Object) -> Result<(), Cause> {
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        for (name, value) in metadata {
            dates::normalize(name, value)?;
        }
    }
    let api_version = object.get("apiVersion").map_or("", json::text);
    let is_built_in = GroupKind::of(api_version, "").is_built_in();
    (object.get_mut("status")).map_or(Ok(()), |status| restore_status(status, is_built_in))
}

/// `is_typed` says that the fields here are Kubernetes' own. A custom kind's `startTime` may well
/// be a number.
fn restore_status(status: &mut Value, is_typed: bool) -> Result<(), Cause> {
    match status {
        Value::Array(items) => (items.iter_mut()).try_for_each(|it| restore_status(it, is_typed)),
        Value::Object(fields) => fields.iter_mut().try_for_each(|(name, value)| {
            if let ("conditions", Value::Array(conditions)) = (name.as_str(), &mut *value) {
                conditions.iter_mut().for_each(restore_condition);
            }
            if is_typed || !value.is_number() {
                dates::normalize(name, value)?;
            }
            restore_status(value, is_typed || name == "conditions")
        }),
        _ => Ok(()),
    }
}

fn restore_condition(condition: &mut Value) {
    if let Some(status) = condition.get_mut("status")
        && let Value::Bool(truth) = *status
    {
        *status = if truth { "True" } else { "False" }.into();
    }
}
