//! Short forms for YAML in tests.
//!
//! A condition may be a string, `Type=Status[@generation] [Reason [message]]`,
//! and an entry may be `{to: gateway, by: controller, conditions: [...]}`.

use serde_json::{Value, json};

/// The time of every condition that is written as a string.
pub const THEN: &str = "2026-01-01T00:00:00Z";

/// YAML, with the short forms written out.
#[track_caller]
pub fn yaml(text: &str) -> Value {
    let mut value = serde_saphyr::from_str(text).unwrap();
    expand(&mut value);
    value
}

/// Writes the short forms out.
pub fn expand(value: &mut Value) {
    let Value::Object(fields) = value else { return };
    for (name, field) in fields {
        for item in field.as_array_mut().into_iter().flatten() {
            match (name.as_str(), item.as_str()) {
                ("conditions", Some(short)) => *item = condition(short),
                ("parents", _) => expand_entry(item, "parentRef"),
                ("ancestors", _) => expand_entry(item, "ancestorRef"),
                _ => {}
            }
            expand(item);
        }
        expand(field);
    }
}

fn expand_entry(entry: &mut Value, field: &str) {
    let fields = entry.as_object_mut().unwrap();
    if let Some(to) = fields.remove("to") {
        let by = fields.remove("by").unwrap_or("example.com/edge".into());
        let reference = if to.is_string() {
            json!({"name": to})
        } else {
            to
        };
        fields.extend([
            (field.to_owned(), reference),
            ("controllerName".to_owned(), by),
        ]);
    }
}

/// `Type=Status[@generation] [Reason [message]]`, written out.
pub fn condition(short: &str) -> Value {
    let mut words = short.splitn(3, ' ');
    let (type_, rest) = words.next().unwrap().split_once('=').unwrap();
    let (status, generation) = rest.split_once('@').unwrap_or((rest, ""));
    let mut condition = json!({
        "type": type_,
        "status": status,
        "reason": words.next().unwrap_or("Seen"),
        "message": words.next().unwrap_or(""),
        "lastTransitionTime": THEN,
    });
    if let Ok(generation) = generation.parse::<i64>() {
        condition["observedGeneration"] = generation.into();
    }
    condition
}
