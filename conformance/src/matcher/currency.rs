//! Whether status is about the spec that the object has now.

use serde_json::Value;

/// The time of a condition that a CRD's default wrote, not a controller.
const NEVER: &str = "1970-01-01T00:00:00Z";

/// What is wrong, if `value` is a condition that is behind `generation`.
pub fn stale_condition(value: &Value, generation: Option<i64>) -> Option<String> {
    behind(value, generation).filter(|_| value["type"].is_string() && value["status"].is_string())
}

/// The matcher `$current`: something was reported, and none of it is behind or a CRD's default.
pub fn check(value: &Value, generation: Option<i64>) -> Result<(), String> {
    if is_empty(value) {
        return Err(format!("expected a current status, found {value}"));
    }
    first_lag(value, generation).map_or(Ok(()), Err)
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Object(map) => map.values().all(is_empty),
        Value::Array(items) => items.is_empty(),
        scalar => scalar.is_null(),
    }
}

fn first_lag(value: &Value, generation: Option<i64>) -> Option<String> {
    match value {
        Value::Array(items) => items.iter().find_map(|item| first_lag(item, generation)),
        Value::Object(_) if value["lastTransitionTime"] == NEVER => Some(format!(
            "the condition {} is still the CRD's default",
            value["type"]
        )),
        Value::Object(map) => behind(value, generation)
            .or_else(|| map.values().find_map(|field| first_lag(field, generation))),
        _ => None,
    }
}

fn behind(value: &Value, generation: Option<i64>) -> Option<String> {
    let (observed, generation) = (value["observedGeneration"].as_i64()?, generation?);
    (observed < generation).then(|| {
        format!("stale: it observed generation {observed}, and the object is at {generation}")
    })
}
