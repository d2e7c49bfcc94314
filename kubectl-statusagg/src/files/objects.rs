//! From trees to Kubernetes objects: Lists are flattened, and what editing broke is restored.

use serde_json::Value;

use super::{Cause, Fault, dates};
use crate::api::{GroupKind, json, text::is_word};

/// Calls `emit` with each object in `value`, which starts on `line`, and its own line.
pub(super) fn flatten(
    mut value: Value,
    line: usize,
    item_lines: &[usize],
    emit: &mut dyn FnMut(Value, usize),
) -> Result<(), Fault> {
    let items = match value {
        Value::Array(items) => items,
        Value::Object(_) if is_list(&value) => open_list(value).map_err(|cause| cause.at(line))?,
        Value::Object(_) => {
            restore(&mut value).map_err(|cause| cause.at(line))?;
            emit(value, line);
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
fn is_list(object: &Value) -> bool {
    let is_named = object["metadata"]["name"].is_string();
    object["kind"] == "List" || (object.get("items").is_some() && !is_named)
}

/// A typed list, such as `HTTPRouteList`, gives its type to the items that have none.
fn open_list(mut list: Value) -> Result<Vec<Value>, Cause> {
    let (items, api_version) = (list["items"].take(), list.get("apiVersion"));
    let kind = json::text(&list["kind"]).strip_suffix("List");
    // kubectl sorts keys, so `kind` is among the first things that a broken pipe loses.
    if api_version.is_some() && kind.is_none() {
        return Err(Cause::CutShort("`kind: List` is missing after the items"));
    }
    let mut items = match items {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        _ => return Err(Cause::NotAnObject("a List whose items are not a list")),
    };
    if let Some((api_version, kind)) = api_version.zip(kind.filter(|it| !it.is_empty())) {
        for item in items.iter_mut().filter_map(Value::as_object_mut) {
            item.entry("apiVersion").or_insert(api_version.clone());
            item.entry("kind").or_insert(kind.into());
        }
    }
    Ok(items)
}

fn check_identity(object: &Value) -> Result<(), Cause> {
    if object["kind"] == "Status" && object["status"] == "Failure" {
        let message = object["message"].as_str().unwrap_or("Failure");
        return Err(Cause::ErrorMessage(message.chars().take(200).collect()));
    }
    if object["kind"] == "Table" && object.get("columnDefinitions").is_some() {
        let what = "the API's table form; save it with `kubectl get -o yaml`";
        return Err(Cause::SomethingElse(what));
    }
    // A stray character would make the object a kind of its own, which no copy ever matches.
    for (field, punctuation) in [("apiVersion", "-./"), ("kind", "-")] {
        let text = require_string(field, &object[field])?;
        if !is_word(text, punctuation) {
            return Err(Cause::Misspelt(field, text.chars().take(80).collect()));
        }
    }
    require_string("metadata.name", &object["metadata"]["name"])?;
    match &object["metadata"]["namespace"] {
        Value::Null | Value::String(_) => Ok(()),
        other => require_string("metadata.namespace", other).map(drop),
    }
}

fn require_string<'a>(field: &'static str, value: &'a Value) -> Result<&'a str, Cause> {
    match value {
        Value::Bool(_) | Value::Number(_) => Err(Cause::NotAString(field, value.to_string())),
        _ => json::given(value).ok_or(Cause::MissingField(field)),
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

/// Refuses an object with no identity, and undoes what a trip through another YAML or JSON tool
/// does. The spec is the user's, and is left.
fn restore(object: &mut Value) -> Result<(), Cause> {
    // A hook's manifest may leave its name to the server, and then goes by the prefix.
    let metadata = &object["metadata"];
    if metadata["annotations"]["argocd.argoproj.io/hook"].is_string()
        && metadata.get("name").is_none()
    {
        object["metadata"]["name"] = metadata["generateName"].clone();
    }
    check_identity(object)?;
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        for (name, value) in metadata {
            dates::normalize(name, value)?;
        }
    }
    let is_built_in = GroupKind::of(json::text(&object["apiVersion"]), "").is_built_in();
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
