//! Finds a misspelt field by a CRD's schema, before any server is asked.

use serde_json::Value;

use crate::suggest;

/// What is wrong with the first field of an object, or of a patch for one, that `schema` lacks.
pub fn unknown_field(schema: &Value, object: &Value) -> Option<String> {
    let mut fields = object.as_object()?.iter();
    fields.find_map(|(key, value)| match key.as_str() {
        "apiVersion" | "kind" | "metadata" => None,
        _ => below(schema, "", key, value),
    })
}

/// The same for a path, in which the key after a list picks an item.
pub fn unknown_path(mut schema: &Value, keys: &[String]) -> Option<String> {
    for (depth, key) in keys.iter().enumerate() {
        schema = match schema.get("items") {
            Some(item) => item,
            None if key == "metadata" => return None,
            None => match field(schema, &keys[..depth].join("."), key) {
                Ok(known) => known?,
                Err(problem) => return Some(problem),
            },
        };
    }
    None
}

fn below(parent: &Value, path: &str, key: &str, value: &Value) -> Option<String> {
    let schema = match field(parent, path, key) {
        Ok(known) => known?,
        Err(problem) => return Some(problem),
    };
    let path = format!("{path}.{key}");
    let (schema, values) = match value {
        Value::Array(items) => (&schema["items"], items.as_slice()),
        single => (schema, std::slice::from_ref(single)),
    };
    let mut fields = values.iter().filter_map(Value::as_object).flatten();
    fields.find_map(|(key, value)| below(schema, path.trim_start_matches('.'), key, value))
}

/// The schema of a field, which is `None` where anything goes.
fn field<'a>(schema: &'a Value, path: &str, key: &str) -> Result<Option<&'a Value>, String> {
    let known = schema["properties"].get(key);
    let known = known.or(schema.get("additionalProperties"));
    let is_open = ["preserve-unknown-fields", "embedded-resource"]
        .iter()
        .any(|mark| schema[format!("x-kubernetes-{mark}")] == true);
    match schema["properties"].as_object() {
        Some(fields) if known.is_none() && !is_open => {
            let unknown = suggest::unknown("field", key, fields.keys().map(String::as_str));
            Err(format!("{path}: {unknown}")
                .trim_start_matches(": ")
                .to_owned())
        }
        _ => Ok(known),
    }
}
