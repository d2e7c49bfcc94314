//! YAML and JSON text to values, within the limits.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{Fault, MAX_BYTES, MAX_DEPTH, MAX_VALUES};

/// Parses YAML documents or a stream of JSON values. An empty document is `null`.
pub fn documents(text: &str) -> Result<Vec<Value>, Fault> {
    if let Some(values) = json_stream(text) {
        return Ok(values);
    }
    refuse_runaway_brackets(text)?;
    let spent = Spent::default();
    serde_yaml::Deserializer::from_str(text)
        .map(|document| {
            Builder {
                spent: &spent,
                depth: 0,
            }
            .deserialize(document)
        })
        .collect::<Result<_, _>>()
        .map_err(|error| Fault::Syntax(explain(&error, text)))
}

/// YAML parsers take neither several JSON values in a row nor JSON's surrogate pairs.
fn json_stream(text: &str) -> Option<Vec<Value>> {
    let spent = Spent::default();
    let mut parser = serde_json::Deserializer::from_str(text);
    let mut values = Vec::new();
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    while parser.end().is_err() {
        values.push(
            Builder {
                spent: &spent,
                depth: 0,
            }
            .deserialize(&mut parser)
            .ok()?,
        );
    }
    Some(values)
}

/// The parser reads a whole document before [`Builder`] sees any of it, in time that is quadratic
/// in the number of open brackets. This count takes in quoted brackets too, hence the margin.
fn refuse_runaway_brackets(text: &str) -> Result<(), Fault> {
    let mut open = 0_usize;
    for (index, line) in text.lines().enumerate() {
        for byte in line.bytes() {
            match byte {
                b'[' | b'{' => open += 1,
                b']' | b'}' => open = open.saturating_sub(1),
                _ => {}
            }
            if open > 10 * MAX_DEPTH {
                return Err(Fault::Syntax(format!(
                    "{} at line {}",
                    too_deep(),
                    index + 1
                )));
            }
        }
    }
    Ok(())
}

fn too_deep() -> String {
    format!("it is nested more than {MAX_DEPTH} levels deep")
}

/// Adds the likely cause, since the parser speaks of tokens and contexts.
fn explain(error: &serde_yaml::Error, text: &str) -> String {
    let message = error.to_string();
    if message.contains("repetition limit") {
        return "its aliases expand to more than 100 times the size of their document".to_owned();
    }
    // The parser may notice a fault only a line or so after it.
    let read = text
        .lines()
        .take(error.location().map_or(0, |location| location.line()));
    let hint = read.filter_map(|line| match line.trim_start_matches(' ') {
        line if line.starts_with("```") => Some("remove the Markdown fence"),
        line if line.starts_with('\t') => Some("indent with spaces, not tabs"),
        line if line.starts_with("//") => Some("a comment starts with #"),
        line if line.contains('\u{a0}') => Some("replace the no-break spaces with plain ones"),
        _ => None,
    });
    hint.last()
        .map_or(message.clone(), |hint| format!("{message}; {hint}"))
}

#[derive(Default)]
struct Spent {
    values: Cell<usize>,
    bytes: Cell<usize>,
}

/// Builds a value and counts it as it goes, so that an alias costs what it expands to.
#[derive(Clone, Copy)]
struct Builder<'a> {
    spent: &'a Spent,
    depth: usize,
}

impl Builder<'_> {
    fn count<E: de::Error>(self, value: impl Into<Value>) -> Result<Value, E> {
        let value = value.into();
        self.spent.values.update(|values| values + 1);
        self.spent
            .bytes
            .update(|bytes| bytes + value.as_str().map_or(0, str::len));
        if self.spent.values.get() > MAX_VALUES {
            Err(E::custom(format!(
                "it holds more than {MAX_VALUES} values, with aliases expanded"
            )))
        } else if self.spent.bytes.get() > MAX_BYTES {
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
