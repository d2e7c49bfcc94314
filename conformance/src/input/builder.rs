//! Builds a JSON value from a parser's events, within the limits.
//!
//! `serde_yaml::Value` cannot take its place. That limits how many aliases are followed but not
//! their size, so a file of 1 MiB can fill the memory. It also keeps no line for a later error.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{MAX_BYTES, MAX_DEPTH, MAX_VALUES};

pub fn too_deep() -> String {
    format!("it is nested more than {MAX_DEPTH} levels deep")
}

/// How much of the limits one file has used.
#[derive(Default)]
pub struct Usage {
    values: Cell<usize>,
    bytes: Cell<usize>,
}

/// Builds a value and counts it as it goes, so that an alias costs what it expands to.
#[derive(Clone, Copy)]
pub struct Builder<'a> {
    used: &'a Usage,
    depth: usize,
}

impl<'a> Builder<'a> {
    pub fn new(used: &'a Usage) -> Self {
        Self { used, depth: 0 }
    }

    fn count<E: de::Error>(self, value: impl Into<Value>) -> Result<Value, E> {
        let value = value.into();
        self.used.values.update(|values| values + 1);
        self.used
            .bytes
            .update(|bytes| bytes + value.as_str().map_or(0, str::len));
        if self.used.values.get() > MAX_VALUES {
            Err(E::custom(format!(
                "it holds more than {MAX_VALUES} values, with aliases expanded"
            )))
        } else if self.used.bytes.get() > MAX_BYTES {
            Err(E::custom(format!(
                "its aliases expand to more than {} MiB",
                MAX_BYTES >> 20
            )))
        } else {
            Ok(value)
        }
    }

    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(too_deep()));
        }
        Ok(Self {
            depth: self.depth + 1,
            ..self
        })
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value that JSON can hold, with no tag")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        self.count(())
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        self.count(())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Value, E> {
        self.count(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Value, E> {
        self.count(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        self.count(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        if !value.is_finite() {
            return Err(E::invalid_value(de::Unexpected::Float(value), &self));
        }
        self.count(value)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Value, E> {
        self.count(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(inner)? {
            items.push(item);
        }
        self.count(items)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut map = Map::new();
        while let Some((key, value)) = access.next_entry_seed(inner, inner)? {
            let key = match key {
                Value::String(key) => key,
                Value::Number(_) | Value::Bool(_) => key.to_string(),
                _ => {
                    return Err(de::Error::custom(
                        "a key is not a string; is this a template that was not rendered?",
                    ));
                }
            };
            if map.insert(key.clone(), value).is_some() {
                return Err(de::Error::custom(format!(
                    "the key `{key}` appears twice in the map"
                )));
            }
        }
        apply_merge_key(&mut map)?;
        quote_condition_status(&mut map);
        self.count(map)
    }
}

/// A source has been merged by now. serde_yaml's `apply_merge` works from the top down instead, and
/// so leaves `<<` as a key where the source has a merge key of its own.
fn apply_merge_key<E: de::Error>(map: &mut Map<String, Value>) -> Result<(), E> {
    let sources = match map.remove("<<") {
        None => return Ok(()),
        Some(Value::Array(sources)) => sources,
        Some(source) => vec![source],
    };
    for source in sources {
        let Value::Object(source) = source else {
            return Err(E::custom("`<<` takes a map or a list of maps"));
        };
        for (key, value) in source {
            map.entry(key).or_insert(value);
        }
    }
    Ok(())
}

/// YAML reads an unquoted `True` as a boolean, which a condition's status never is.
fn quote_condition_status(map: &mut Map<String, Value>) {
    let conditions = map.get_mut("conditions").and_then(Value::as_array_mut);
    for status in conditions
        .into_iter()
        .flatten()
        .filter_map(|item| item.get_mut("status"))
    {
        if let Some(truth) = status.as_bool() {
            *status = if truth { "True" } else { "False" }.into();
        }
    }
}
