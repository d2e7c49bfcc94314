//! From trees to Kubernetes objects: Lists are flattened, and what editing broke is restored.

use serde_json::{Map, Value};

use super::{Cause, Fault, dates, tree::Tree};
use crate::api::{GroupKind, json};

type Object = Map<String, Value>;

/// The type that a typed list, such as `HTTPRouteList`, gives to items that have none.
struct ItemType {
    api_version: Value,
    kind: Value,
}

/// Calls `emit` with each object in `tree` and its line.
pub(super) fn flatten(tree: Tree, emit: &mut dyn FnMut(Value, usize)) -> Result<(), Fault> {
    let Tree {
        value,
        line,
        item_lines,
    } = tree;
    let (items, item_type) = match value {
        Value::Array(items) => (items, None),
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
    for (index, mut value) in items.into_iter().enumerate() {
        if let (Some(item_type), Some(item)) = (&item_type, value.as_object_mut()) {
            item.entry("apiVersion")
                .or_insert_with(|| item_type.api_version.clone());
            item.entry("kind").or_insert_with(|| item_type.kind.clone());
        }
        let line = item_lines.get(index).copied().unwrap_or(line);
        flatten(
            Tree {
                value,
                line,
                item_lines: Vec::new(),
            },
            emit,
        )?;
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

fn open_list(mut list: Object) -> Result<(Vec<Value>, Option<ItemType>), Cause> {
    let kind = list.get("kind").and_then(Value::as_str);
    let item_type = match (
        list.get("apiVersion"),
        kind.and_then(|kind| kind.strip_suffix("List")),
    ) {
        // kubectl sorts keys, so `kind` is among the first things that a broken pipe loses.
        (Some(_), None) => return Err(Cause::CutShort("`kind: List` is missing after the items")),
        (Some(api_version), Some(kind)) if !kind.is_empty() => Some(ItemType {
            api_version: api_version.clone(),
            kind: kind.into(),
        }),
        _ => None,
    };
    match list.remove("items") {
        Some(Value::Array(items)) => Ok((items, item_type)),
        None | Some(Value::Null) => Ok((Vec::new(), None)),
        Some(_) => Err(Cause::NotAnObject("a List whose items are not a list")),
    }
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
    if text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
    {
        return Ok(());
    }
    Err(Cause::Misspelt {
        field,
        text: text.chars().take(80).collect(),
    })
}

fn require_string(field: &'static str, value: &Value) -> Result<(), Cause> {
    match value {
        Value::String(text) if !text.is_empty() => Ok(()),
        Value::Bool(_) | Value::Number(_) => Err(Cause::NotAString {
            field,
            found: value.to_string(),
        }),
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
    let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
    let is_built_in = GroupKind::new(group, "").is_built_in();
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
