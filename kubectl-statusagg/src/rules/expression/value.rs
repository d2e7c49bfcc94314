//! Carries values between JSON and CEL.

use std::collections::HashMap;

use cel::objects::Key;
use serde_json::Value;

/// Whole numbers are `int`, as in Kubernetes, so that they can be added to a literal.
pub fn to_cel(value: &Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(flag) => cel::Value::Bool(*flag),
        Value::Number(number) => number.as_i64().map_or_else(
            || cel::Value::Float(number.as_f64().unwrap_or_default()),
            cel::Value::Int,
        ),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => Vec::from_iter(items.iter().map(to_cel)).into(),
        Value::Object(fields) => map(fields.iter().map(|(name, value)| (name.as_str(), value))),
    }
}

/// A field that is null is absent, as it is to an API server.
pub fn map<'a>(fields: impl IntoIterator<Item = (&'a str, &'a Value)>) -> cel::Value {
    let present = fields.into_iter().filter(|(_, value)| !value.is_null());
    let fields = present.map(|(name, value)| (name, to_cel(value)));
    fields.collect::<HashMap<_, _>>().into()
}

/// Null for what JSON has no form of.
pub fn to_json(value: &cel::Value) -> Value {
    match value {
        cel::Value::Bool(flag) => (*flag).into(),
        cel::Value::Int(number) => (*number).into(),
        cel::Value::Float(number) => (*number).into(),
        cel::Value::String(text) => text.as_str().into(),
        cel::Value::List(items) => items.iter().map(to_json).collect(),
        cel::Value::Map(fields) => (fields.map.iter())
            .filter_map(|(key, value)| match key {
                Key::String(name) => Some((name.as_str(), to_json(value))),
                _ => None,
            })
            .collect(),
        _ => Value::Null,
    }
}
