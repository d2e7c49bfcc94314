//! Field types that take a value in any way that people write it.

use std::ops::Deref;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::HUB;
use crate::matcher::Pattern;

/// A text; a number or boolean counts as the text that spells it.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(inline, extend("type" = ["string", "number", "boolean"]))]
pub struct Scalar(pub String);

impl TryFrom<Value> for Scalar {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(_) | Value::Bool(_) => Ok(Self(value.to_string())),
            other => Err(format!("expected a text, found {other}")),
        }
    }
}

/// A length of time, such as 500ms, 30s or 2m.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "Scalar")]
#[schemars(inline, with = "String")]
pub struct DurationField(pub Duration);

impl TryFrom<Scalar> for DurationField {
    type Error = String;

    fn try_from(Scalar(text): Scalar) -> Result<Self, String> {
        humantime::parse_duration(&text)
            .map(Self)
            .map_err(|_| format!("`{text}` is not a length of time, such as 500ms, 30s or 2m"))
    }
}

/// A cluster's name, or a list of names.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(inline, extend("type" = ["string", "array"], "items" = {"type": "string"}))]
pub struct Clusters(Vec<String>);

impl Default for Clusters {
    fn default() -> Self {
        Self(vec![HUB.to_owned()])
    }
}

impl TryFrom<Value> for Clusters {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Array(names) if names.is_empty() => Err("name at least one cluster".to_owned()),
            Value::Array(names) => names
                .into_iter()
                .map(|name| Ok(Scalar::try_from(name)?.0))
                .collect::<Result<_, _>>()
                .map(Self),
            name => Ok(Self(vec![Scalar::try_from(name)?.0])),
        }
    }
}

impl Deref for Clusters {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

/// A pattern for the message with which a server refuses an object; `true` takes any.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(inline, with = "Value")]
pub struct Refusal(pub Pattern);

impl TryFrom<Value> for Refusal {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Bool(true) => json!({"$absent": false}).try_into().map(Self),
            Value::Bool(false) => Err("leave `refused` out where an apply must succeed".to_owned()),
            pattern => pattern.try_into().map(Self),
        }
    }
}
