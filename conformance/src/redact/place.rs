//! Which fields of an object can hold a secret.

use serde_json::Value;

use super::{HIDDEN, shows_values};

/// Where in an object a value stands, as far as that decides whether it is shown.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Place {
    /// Nothing at or below it is hidden.
    #[default]
    Shown,
    /// The top of a Secret, or of another built-in kind.
    BuiltInRoot,
    CustomRoot,
    /// Shown, but for the fields below it that are known to carry secrets.
    Open,
    /// A list of names and values, such as `env`.
    Pairs,
    /// What a custom kind asks for, of which nothing is known.
    Custom,
    Hidden,
}

impl Place {
    /// The top of `value`, which hides nothing unless it is an object of a cluster.
    pub fn of(value: &Value) -> Self {
        let (Some(version), Some(kind)) = (value["apiVersion"].as_str(), value["kind"].as_str())
        else {
            return Self::Shown;
        };
        let group = version.rsplit_once('/').map_or("", |(group, _)| group);
        let is_built_in =
            !group.contains('.') || (group.ends_with(".k8s.io") && !group.starts_with("gateway."));
        match (kind, is_built_in) {
            ("Secret", true) => Self::BuiltInRoot,
            _ if shows_values() => Self::Shown,
            (_, true) => Self::BuiltInRoot,
            (_, false) => Self::CustomRoot,
        }
    }

    /// The place of a field. The items of a list share the list's.
    pub fn field(self, name: &str) -> Self {
        match (self, name) {
            (Self::Shown | Self::Hidden, _) => self,
            // A pattern's matcher is no field.
            _ if name.starts_with('$') => self,
            (Self::CustomRoot, "apiVersion" | "kind" | "metadata" | "status") => Self::Open,
            (Self::BuiltInRoot, "data" | "stringData" | "binaryData" | "parameters")
            | (Self::Pairs, "value")
            | (_, "annotations" | "command" | "args" | "options" | "volumeAttributes") => {
                Self::Hidden
            }
            (Self::Custom, "name" | "image" | "replicas") => Self::Open,
            (Self::CustomRoot | Self::Custom, _) => Self::Custom,
            (_, "env" | "httpHeaders") => Self::Pairs,
            _ => Self::Open,
        }
    }

    /// Whether a text, a number or a boolean that stands here is hidden.
    pub fn hides(self) -> bool {
        matches!(self, Self::Hidden | Self::Custom)
    }

    /// `value` as it may be shown. Its keys stay.
    pub fn mask(self, value: &Value) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.mask(item)).collect(),
            Value::Object(map) => map
                .iter()
                .map(|(name, field)| (name.clone(), self.field(name).mask(field)))
                .collect(),
            _ if self.hides() && !value.is_null() => HIDDEN.into(),
            _ => value.clone(),
        }
    }

    /// Calls `visit` with each text in `value`, its place, and the name of its field.
    pub(super) fn walk(self, name: &str, value: &Value, visit: &mut impl FnMut(Self, &str, &str)) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.walk(name, item, visit)),
            Value::Object(map) => map
                .iter()
                .for_each(|(name, field)| self.field(name).walk(name, field, visit)),
            Value::String(text) => visit(self, name, text),
            _ => {}
        }
    }
}
