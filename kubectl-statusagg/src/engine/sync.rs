//! Whether a copy is at the hub's spec.

use std::borrow::Cow;

use serde_json::Value;

use crate::{
    model::{Object, json, path},
    rules::Kind,
};

/// Karmada writes the hub's generation on each copy, and may override anything in its spec.
const KARMADA_STAMP: &str = "resourcetemplate.karmada.io/generation";

/// How a copy differs from the hub's spec, if it does.
pub fn difference(kind: &Kind, hub: &Object, copy: &Object) -> Option<String> {
    let stamp = copy
        .annotation(KARMADA_STAMP)
        .and_then(|stamp| stamp.parse::<i64>().ok());
    if let Some((stamp, generation)) = stamp.zip(hub.generation()) {
        return (stamp != generation)
            .then(|| format!("has generation {stamp} of the hub's spec, not {generation}"));
    }
    if hub.spec() == copy.spec() {
        return None;
    }
    let defaults_are_known = kind.schema.spec.is_some() || kind.rule.spec_defaults.is_some();
    let allow_extra = kind.rule.allow_extra_spec.unwrap_or(!defaults_are_known);
    let path = first_difference(&comparable(kind, hub), &comparable(kind, copy), allow_extra)?;
    Some(format!("spec{path} differs from the hub"))
}

/// The spec with defaults filled in and ignored paths taken out.
fn comparable(kind: &Kind, object: &Object) -> Value {
    let mut spec = json::present(object.spec())
        .cloned()
        .unwrap_or_else(|| serde_json::json!({}));
    if let Some(schema) = &kind.schema.spec {
        schema.apply_defaults(&mut spec);
    }
    // Paths sort parents first, so a default can be filled into a default.
    for (path, default) in kind.rule.spec_defaults.iter().flatten() {
        path::for_each_holder(
            &mut spec,
            path.below("spec").unwrap_or_default(),
            &mut |map, name| {
                if map.get(name).is_none_or(Value::is_null) {
                    map.insert(name.to_owned(), default.clone());
                }
            },
        );
    }
    for path in &kind.rule.ignore_spec {
        path::for_each_holder(
            &mut spec,
            path.below("spec").unwrap_or_default(),
            &mut |map, name| {
                map.remove(name);
            },
        );
    }
    spec
}

fn first_difference(hub: &Value, copy: &Value, allow_extra: bool) -> Option<Cow<'static, str>> {
    match (hub, copy) {
        (Value::Null, _) if allow_extra => None,
        // What is left of a map whose only fields are ignored.
        (Value::Null, Value::Object(rest)) | (Value::Object(rest), Value::Null)
            if rest.is_empty() =>
        {
            None
        }
        (Value::Null, Value::Array(rest)) | (Value::Array(rest), Value::Null)
            if rest.is_empty() =>
        {
            None
        }
        (Value::Object(ours), Value::Object(theirs)) => {
            let names: std::collections::BTreeSet<&String> =
                ours.keys().chain(theirs.keys()).collect();
            names.into_iter().find_map(|name| {
                let below = first_difference(&hub[name], &copy[name], allow_extra)?;
                Some(format!(".{name}{below}").into())
            })
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            (0..ours.len().max(theirs.len())).find_map(|index| {
                let below = match (ours.get(index), theirs.get(index)) {
                    (Some(ours), Some(theirs)) => first_difference(ours, theirs, allow_extra)?,
                    _ => "".into(),
                };
                Some(format!("[{index}]{below}").into())
            })
        }
        _ => json::order(hub, copy).is_ne().then_some("".into()),
    }
}
