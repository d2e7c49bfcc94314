//! The Kubernetes objects in documents and lists.

use serde_json::Value;

use super::ContentError;
use super::yaml::documents;

/// The items of a text: its documents, less the empty ones, with lists opened.
pub fn items(text: &str) -> Result<Vec<Value>, ContentError> {
    Ok(documents(text)?.into_iter().flat_map(open_list).collect())
}

/// The Kubernetes objects in a text.
pub fn objects(text: &str) -> Result<Vec<Value>, ContentError> {
    let items = items(text)?;
    match items.iter().position(|item| !is_object(item)) {
        Some(index) => Err(ContentError::NotAnObject(index + 1)),
        None => Ok(items),
    }
}

/// Whether a value has all that it takes to address it on a cluster.
pub fn is_object(value: &Value) -> bool {
    [
        &value["apiVersion"],
        &value["kind"],
        &value["metadata"]["name"],
    ]
    .iter()
    .all(|field| field.is_string())
}

/// The items of a list, or the document itself.
pub fn open_list(mut document: Value) -> Vec<Value> {
    let item_kind = document["kind"]
        .as_str()
        .and_then(|kind| kind.strip_suffix("List"))
        .map(str::to_owned);
    match (item_kind, document.get_mut("items")) {
        (Some(kind), Some(Value::Array(items))) => {
            let mut items = std::mem::take(items);
            // The API leaves kind and apiVersion out of the items of a typed list.
            for item in items
                .iter_mut()
                .filter_map(Value::as_object_mut)
                .filter(|_| !kind.is_empty())
            {
                item.entry("kind").or_insert_with(|| kind.clone().into());
                item.entry("apiVersion")
                    .or_insert_with(|| document["apiVersion"].clone());
            }
            items
        }
        _ => match document {
            Value::Null => Vec::new(),
            Value::Array(items) => items,
            single => vec![single],
        },
    }
}
