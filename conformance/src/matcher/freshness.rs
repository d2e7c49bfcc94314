//! Whether status is about the spec that the object has now.

use serde_json::Value;

use crate::api::{FIELD_MANAGER, items};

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

/// The matcher `$current: required`: as [`check`], and some `observedGeneration` is set.
pub fn check_observed(value: &Value, generation: Option<i64>) -> Result<(), String> {
    check(value, generation)?;
    if any_map(value, &|map| map["observedGeneration"].is_i64()) {
        Ok(())
    } else {
        Err("no observedGeneration is set, so nobody can tell which spec it is about".to_owned())
    }
}

/// The matcher `$written`. A server gives a new object zero values and its CRD's defaults, and only
/// the managedFields of `object` tell those from a controller's.
pub fn check_written(value: &Value, object: Option<&Value>) -> Result<(), String> {
    let owner = object.filter(|object| std::ptr::eq(&object["status"], value));
    let managers = owner.map_or(&[][..], |it| items(&it["metadata"]["managedFields"]));
    let wrote_status = |entry: &Value| {
        let is_applied = entry["manager"] == FIELD_MANAGER && entry["subresource"] != "status";
        !is_applied && entry["fieldsV1"]["f:status"].is_object()
    };
    if !is_empty(value) && (managers.is_empty() || managers.iter().any(wrote_status)) {
        Ok(())
    } else {
        Err("no controller has written it; it has only what the server gave it".to_owned())
    }
}

/// Whether a controller has judged the object's present generation, and left nothing Unknown.
pub fn is_decided(object: &Value) -> bool {
    let status = &object["status"];
    check_observed(status, object["metadata"]["generation"].as_i64()).is_ok()
        && !any_map(status, &|map| map["status"] == "Unknown")
}

/// Whether a condition is the one that its CRD gives by default.
pub fn is_default(condition: &Value) -> bool {
    condition["lastTransitionTime"] == NEVER
}

fn any_map(value: &Value, holds: &dyn Fn(&Value) -> bool) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| any_map(item, holds)),
        Value::Object(map) => holds(value) || map.values().any(|field| any_map(field, holds)),
        _ => false,
    }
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
        Value::Object(_) if is_default(value) => Some(format!(
            "the condition {} is still the CRD's default",
            value["type"]
        )),
        Value::Object(map) => behind(value, generation)
            .map(|lag| match value["type"].as_str() {
                Some(type_) => format!("the condition {type_} is {lag}"),
                None => lag,
            })
            .or_else(|| map.values().find_map(|field| first_lag(field, generation))),
        _ => None,
    }
}

pub fn behind(value: &Value, generation: Option<i64>) -> Option<String> {
    let (observed, generation) = (value["observedGeneration"].as_i64()?, generation?);
    (observed < generation).then(|| {
        format!("stale: it observed generation {observed}, and the object is at {generation}")
    })
}
