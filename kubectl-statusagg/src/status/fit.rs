//! Fit: making a value into one that the hub's schema accepts and stores unchanged.

use serde_json::{Map, Value};

use crate::api::{Condition, Schema, Timestamp, json};

/// `value` as the server would store it; `None` if the server would refuse it.
pub fn fit(schema: &Schema, value: &Value) -> Option<Value> {
    let mut fitted = conform(schema, value)?;
    schema.apply_defaults(&mut fitted);
    Some(fitted)
}

/// A condition in the form that `schema` asks for, in place of `previous`.
/// `None` if there is no such form: no condition is better than an old True beside a refused write.
pub fn condition(
    schema: &Schema,
    condition: &Condition,
    previous: &Value,
    now: Timestamp,
) -> Option<Value> {
    let mut value = fit(schema, &condition.to_json(previous, now))?;
    if value["type"] != condition.type_ || value["status"].is_null() {
        return None;
    }
    for name in &schema.required {
        if value[name].is_null() {
            let field = schema.field(name)?;
            // The hub's value first: a member's heartbeat would cause a write on every run.
            let known = json::present(&previous[name]).or(condition.extra.get(name));
            let known = known
                .filter(|_| name != "reason")
                .and_then(|known| fit(field, known));
            let since =
                json::present(&value["lastTransitionTime"]).filter(|_| name.ends_with("Time"));
            value[name] = known
                .or_else(|| since.cloned())
                .or_else(|| smallest(field).ok())?;
        }
    }
    if json::same(&value, previous, false) {
        return Some(previous.clone());
    }
    Some(value)
}

/// `value` less each map that lacks a required field, and each list that is then too short.
pub fn complete(schema: &Schema, value: Value) -> Option<Value> {
    match value {
        Value::Object(fields) => {
            let mut kept = Map::new();
            for (name, value) in fields {
                let value = schema.field(&name).and_then(|it| complete(it, value));
                kept.extend(value.map(|value| (name, value)));
            }
            let has_required = schema.required.iter().all(|name| kept.contains_key(name));
            has_required.then(|| kept.into())
        }
        Value::Array(items) => {
            let kept = items.into_iter().map(|it| complete(schema.item(), it));
            let kept = Vec::from_iter(kept.flatten());
            (kept.len() >= schema.min_items).then(|| kept.into())
        }
        scalar => Some(scalar),
    }
}

/// `value` as the server would store it, if it accepts it: nothing is mended.
pub fn as_stored(schema: &Schema, value: &Value) -> Value {
    let mut stored = pruned(schema, value);
    schema.apply_defaults(&mut stored);
    stored
}

fn pruned(schema: &Schema, value: &Value) -> Value {
    match value {
        Value::Object(fields) => (fields.iter())
            .filter_map(|(name, value)| Some((name.clone(), pruned(schema.field(name)?, value))))
            .collect(),
        Value::Array(items) => items.iter().map(|it| pruned(schema.item(), it)).collect(),
        scalar => scalar.clone(),
    }
}

fn conform(schema: &Schema, value: &Value) -> Option<Value> {
    let is_allowed = |allowed: &Value| json::order(allowed, value).is_eq();
    if !schema.allowed.is_empty() && !schema.allowed.iter().any(is_allowed) {
        return None;
    }
    match (schema.type_.as_deref(), value) {
        (None | Some("object"), Value::Object(fields)) => {
            let fitted = fields.iter().filter_map(|(name, value)| {
                Some((name.clone(), conform(schema.field(name)?, value)?))
            });
            Some(Value::Object(fitted.collect()))
        }
        (None | Some("array"), Value::Array(items)) => {
            let fitted = items.iter().filter_map(|item| conform(schema.item(), item));
            Some(fitted.take(room(schema, 0)).collect())
        }
        (None | Some("string"), Value::String(text)) => {
            let longest = schema.max_length.unwrap_or(usize::MAX);
            let text: String = text.chars().take(longest).collect();
            schema.matches_pattern(&text).then(|| text.into())
        }
        (None | Some("integer" | "number"), Value::Number(number)) => {
            Some(clamped(schema, number.as_f64()?).unwrap_or_else(|| value.clone()))
        }
        (None | Some("boolean"), Value::Bool(_)) => Some(value.clone()),
        _ => None,
    }
}

/// The bound that a number is past, which a sum over many members may well be.
fn clamped(schema: &Schema, number: f64) -> Option<Value> {
    let of_format = (schema.format.as_deref() == Some("int32")).then_some(f64::from(i32::MAX));
    let above = schema.maximum.or(of_format).filter(|most| number > *most);
    let bound = above.or(schema.minimum.filter(|least| number < *least))?;
    Some(if bound.fract() == 0.0 {
        (bound as i64).into()
    } else {
        bound.into()
    })
}

/// How many items fit in a list beside `taken` that are someone else's.
pub fn room(list: &Schema, taken: usize) -> usize {
    list.max_items
        .map_or(usize::MAX, |cap| cap.saturating_sub(taken))
}

/// The smallest value that a schema accepts, or the path of a field that would have to be invented.
pub fn smallest(schema: &Schema) -> Result<Value, String> {
    if let Some(default) = &schema.default {
        return Ok(default.clone());
    }
    let is_free_text =
        schema.min_length == 0 && schema.pattern.is_none() && schema.format.is_none();
    let allows_zero = schema.minimum.is_none_or(|least| least <= 0.0)
        && schema.maximum.is_none_or(|most| most >= 0.0);
    match schema.type_.as_deref() {
        _ if !schema.allowed.is_empty() => Err(String::new()),
        None | Some("object") => {
            let mut fields = Map::new();
            for name in &schema.required {
                let field = smallest(schema.field_or_any(name));
                let field = field.map_err(|below| format!(".{name}{below}"))?;
                fields.insert(name.clone(), field);
            }
            Ok(fields.into())
        }
        Some("array") if schema.min_items == 0 => Ok(Value::Array(Vec::new())),
        Some("string") if is_free_text => Ok("".into()),
        Some("integer" | "number") if allows_zero => Ok(0.into()),
        Some("boolean") => Ok(false.into()),
        Some(_) => Err(String::new()),
    }
}
