//! Proposes a sample's edit and ready condition from its CRD's schema.

use serde_json::{Value, json};

use crate::api::{items, text};

const READY_TYPES: [&str; 4] = ["Ready", "Available", "Healthy", "Active"];
const READY_PHASES: [&str; 7] = [
    "ready",
    "running",
    "available",
    "active",
    "healthy",
    "succeeded",
    "completed",
];
const COUNTS: [&str; 5] = ["replicas", "size", "instances", "count", "members"];
/// Changing a field with one of these in its name would break the resource, or pause its operator.
const FRAGILE: &str = "name ref class image version secret port user group uid gid path url host address key type password token \
                       suspend pause stop enable disable delet selector schedule";
const DEEPEST: usize = 3;

/// A merge patch that changes one field of the spec: the one that is least likely to do harm.
pub fn edit(version: &Value, sample: &Value) -> Option<Value> {
    let spec = &version["schema"]["openAPIV3Schema"]["properties"]["spec"];
    let mut candidates = Vec::new();
    collect(spec, &sample["spec"], &["spec"], &mut candidates);
    let (_, path, value) = candidates
        .into_iter()
        .min_by_key(|(rank, path, _)| (*rank, path.len()))?;
    Some(
        path.iter()
            .rev()
            .fold(value, |inner, key| json!({*key: inner})),
    )
}

/// Only maps that the sample has are entered, since a new one may lack its required fields.
fn collect<'a>(
    schema: &'a Value,
    given: &Value,
    path: &[&'a str],
    found: &mut Vec<(u8, Vec<&'a str>, Value)>,
) {
    let is_fixed = |rule: &&Value| text(&rule["rule"]).contains("oldSelf");
    let rules = |schema: &'a Value| {
        items(&schema["x-kubernetes-validations"])
            .iter()
            .filter(is_fixed)
    };
    if rules(schema).any(|rule| !text(&rule["rule"]).contains("oldSelf.")) {
        return;
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let description = text(&field["description"]).to_lowercase();
        let is_immutable = [
            "immutable",
            "cannot be changed",
            "cannot be updated",
            "deprecated",
        ]
        .iter()
        .any(|sign| description.contains(sign))
            || rules(schema).any(|rule| text(&rule["rule"]).contains(&format!("oldSelf.{name}")));
        let path = [path, &[name]].concat();
        match &given[name] {
            _ if is_immutable => {}
            inner @ Value::Object(_) if path.len() <= DEEPEST => {
                collect(field, inner, &path, found)
            }
            _ if rules(field).next().is_some() => {}
            value => found.extend(change(name, field, value).map(|(rank, new)| (rank, path, new))),
        }
    }
}

/// Another value for a field, and how little it is to be preferred.
fn change(name: &str, schema: &Value, given: &Value) -> Option<(u8, Value)> {
    let name = name.to_lowercase();
    let is_count = COUNTS.contains(&name.as_str());
    if !is_count && FRAGILE.split(' ').any(|word| name.contains(word)) {
        return None;
    }
    let old = if given.is_null() {
        &schema["default"]
    } else {
        given
    };
    let is_free = ["pattern", "format", "maxLength"]
        .iter()
        .all(|limit| schema[limit].is_null());
    match (text(&schema["type"]), old, schema["enum"].as_array()) {
        (_, Value::Null, Some(_)) => None,
        (_, _, Some(choices)) => Some((4, choices.iter().find(|it| *it != old)?.clone())),
        ("integer", _, _) if is_count || old.is_i64() => {
            // A count that is left out is usually 1.
            let number = old.as_i64().unwrap_or(1);
            let step = schema["multipleOf"].as_i64().unwrap_or(1);
            let limit = |name, exclusive, inward: i64| {
                let limit = schema[name].as_f64()? as i64;
                Some(limit.saturating_add(if schema[exclusive] == true { inward } else { 0 }))
            };
            let least = limit("minimum", "exclusiveMinimum", 1).unwrap_or(1);
            let most = limit("maximum", "exclusiveMaximum", -1).unwrap_or(i64::MAX);
            let mut others = [
                number.saturating_add(step).max(least),
                number.saturating_sub(step),
            ]
            .into_iter();
            let new = others.find(|it| (least..=most).contains(it) && *it != number)?;
            Some((
                if is_count { u8::from(old.is_null()) } else { 2 },
                new.into(),
            ))
        }
        // A text with a digit may be a quantity or a duration.
        ("string", Value::String(old), _)
            if is_free && !old.contains(|it: char| it.is_ascii_digit()) =>
        {
            Some((3, format!("{old}-edited").into()))
        }
        ("boolean", Value::Bool(old), _) => Some((5, (!old).into())),
        ("string", Value::Null, _)
            if is_free && ["foo", "description", "message", "comment"].contains(&name.as_str()) =>
        {
            Some((6, "edited".into()))
        }
        _ => None,
    }
}

/// The value for `ready`, if the CRD tells how its kind says so. A guess could fail a correct operator.
pub fn ready(version: &Value) -> Option<String> {
    let status = status_fields(version);
    let conditions = &status["conditions"];
    let columns = items(&version["additionalPrinterColumns"]).iter();
    let columns: String = columns.map(|column| text(&column["jsonPath"])).collect();
    let phase = || {
        ["phase", "state", "status"].iter().find_map(|field| {
            let choices = items(&status[field]["enum"]);
            let phase = READY_PHASES.iter().find_map(|phase| {
                choices
                    .iter()
                    .map(text)
                    .find(|choice| choice.eq_ignore_ascii_case(phase))
            });
            Some(format!("status.{field}={}", phase?))
        })
    };
    named_in(&columns)
        .or_else(|| named_in(&conditions["items"]["properties"]["type"]["enum"].to_string()))
        .or_else(phase)
        .or_else(|| (status["ready"]["type"] == "boolean").then(|| "status.ready=true".to_owned()))
}

/// The condition that a description names. It may be kubebuilder's boilerplate, which names Available.
pub fn described_ready(version: &Value) -> Option<String> {
    named_in(text(&status_fields(version)["conditions"]["description"]))
}

/// The usual type of a ready condition that `text` has in quotes.
fn named_in(text: &str) -> Option<String> {
    let is_quoted = |name: &&&str| {
        let mut quotes = ['"', '\'', '`'].into_iter();
        quotes.any(|quote| text.contains(&format!("{quote}{name}{quote}")))
    };
    READY_TYPES.iter().find(is_quoted).map(ToString::to_string)
}

/// What `ready` may look like, where [`ready`] does not know.
pub fn ready_example(version: &Value) -> &'static str {
    let status = status_fields(version);
    if status["conditions"].is_null() && status["phase"].is_object() {
        "status.phase=Running"
    } else {
        "Ready"
    }
}

/// The value for `reflects`, if the status has a field named like the one that `edit` changes.
pub fn reflects(version: &Value, edit: &Value) -> Option<String> {
    let name = edit["spec"].as_object()?.keys().next()?;
    let is_plain = !edit["spec"][name].is_object() && status_fields(version)[name].is_object();
    is_plain.then(|| format!("status.{name}=spec.{name}"))
}

/// Whether the server would keep a status.
pub fn has_status(version: &Value) -> bool {
    let schema = &version["schema"]["openAPIV3Schema"];
    schema["properties"]["status"].is_object()
        || schema["x-kubernetes-preserve-unknown-fields"] == true
}

fn status_fields(version: &Value) -> &Value {
    &version["schema"]["openAPIV3Schema"]["properties"]["status"]["properties"]
}
