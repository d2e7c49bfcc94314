//! Paths to a field, such as `status.conditions[Ready].status`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use crate::redact::Place;

/// Keys joined by dots. Brackets hold a key with dots in it, or an item's index, `type` or `name`.
#[derive(Debug, Clone)]
pub struct FieldPath {
    text: String,
    keys: Vec<String>,
}

impl FieldPath {
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// The value at this path, unless it is absent or null.
    pub fn find<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        let child = |value: &'a Value, key: &String| match (value, key.parse::<usize>()) {
            (Value::Array(items), Ok(index)) => items.get(index),
            (Value::Array(items), Err(_)) => items
                .iter()
                .find(|item| item["type"] == *key || item["name"] == *key),
            _ => value.get(key),
        };
        let found = self.keys.iter().try_fold(root, child);
        found.filter(|value| !value.is_null())
    }

    /// Like [`Self::find`], for a message.
    pub fn find_masked(&self, root: &Value) -> Option<Value> {
        let keys = self.keys.iter();
        let place = keys.fold(Place::of(root), |place, key| match (place, key.as_str()) {
            // The key of an item leaves the place as it is, and only a pair's own fields are known.
            (Place::Pairs, key) if !matches!(key, "name" | "value" | "valueFrom") => place,
            _ => place.field(key),
        });
        self.find(root).map(|value| place.mask(value))
    }
}

impl FromStr for FieldPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("`{text}` is not a path to a field, such as spec.size");
        let mut keys = Vec::new();
        let mut rest = text.trim();
        while keys.is_empty() || !rest.is_empty() {
            let (key, after) = match rest.strip_prefix('[') {
                Some(inside) => inside.split_once(']').ok_or_else(invalid)?,
                None => {
                    let plain = rest.strip_prefix('.').unwrap_or(rest);
                    plain.split_at(plain.find(['.', '[']).unwrap_or(plain.len()))
                }
            };
            if key.is_empty() || key.contains([' ', '=', ']']) {
                return Err(invalid());
            }
            keys.push(key.to_owned());
            rest = after;
        }
        let text = text.trim().to_owned();
        Ok(Self { text, keys })
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// The objects that `$field` names, by their `TYPE/NAME`.
pub type Related = BTreeMap<String, Value>;

/// What `$field` takes: a field of the object under test, or of another one.
#[derive(Debug, Clone)]
pub struct FieldReference {
    pub object: Option<String>,
    pub path: FieldPath,
}

impl FieldReference {
    /// Reads `PATH` or `{object: TYPE/NAME, path: PATH}`.
    pub fn parse(operand: &Value) -> Result<Self, String> {
        let size = operand.as_object().map(serde_json::Map::len);
        let (object, path) = match (operand, &operand["object"], &operand["path"]) {
            (Value::String(path), ..) => (None, path),
            (_, Value::String(object), Value::String(path)) if size == Some(2) => {
                (Some(object.clone()), path)
            }
            _ => {
                return Err(format!(
                    "`$field` takes a path, or a map of `object` and `path`, not {operand}"
                ));
            }
        };
        let path = path.parse()?;
        Ok(Self { object, path })
    }

    /// The reference, if `value` is `{$field: ...}`.
    pub fn of(value: &Value) -> Option<Self> {
        Self::parse(value.get("$field")?).ok()
    }

    /// The other objects that `value` refers to, at any depth.
    pub fn objects_in(value: &Value) -> Vec<String> {
        let own = Self::of(value).and_then(|reference| reference.object);
        let below = match value {
            Value::Array(items) => items.iter().flat_map(Self::objects_in).collect(),
            Value::Object(map) => map.values().flat_map(Self::objects_in).collect(),
            _ => Vec::new(),
        };
        own.into_iter().chain(below).collect()
    }

    pub fn find<'a>(&self, own: Option<&'a Value>, related: &'a Related) -> Option<&'a Value> {
        self.path.find(self.object_in(own, Some(related))?)
    }

    pub fn object_in<'a>(
        &self,
        own: Option<&'a Value>,
        related: Option<&'a Related>,
    ) -> Option<&'a Value> {
        self.object.as_ref().map_or(own, |name| related?.get(name))
    }

    /// Replaces each reference to another object with its value. The error is one that has none.
    pub fn fill_in(value: &mut Value, related: &Related) -> Result<(), Self> {
        if let Some(reference) = Self::of(value).filter(|found| found.object.is_some()) {
            *value = reference.find(None, related).cloned().ok_or(reference)?;
            return Ok(());
        }
        let fill = |inner| Self::fill_in(inner, related);
        match value {
            Value::Array(items) => items.iter_mut().try_for_each(fill),
            Value::Object(map) => map.values_mut().try_for_each(fill),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for FieldReference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.object {
            Some(object) => write!(formatter, "{} of {object}", self.path),
            None => self.path.fmt(formatter),
        }
    }
}
