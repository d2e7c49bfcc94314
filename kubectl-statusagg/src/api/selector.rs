//! Label selectors, in kubectl's syntax and in a manifest's. kube matches and prints them, but has
//! no parser, and does not check what a label may hold.

use std::{collections::BTreeSet, str::FromStr};

use derive_more::Display;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Expression, SelectorExt};
use serde::Deserialize;
use serde_json::{Value, json};
use serde_with::SerializeDisplay;

use super::{json, text};

/// Requirements that all have to hold.
#[derive(Clone, Debug, Default, Display, PartialEq, Eq, SerializeDisplay, Deserialize)]
#[serde(try_from = "Value")]
pub struct Selector(kube::core::Selector);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a label requirement such as app=web, app!=web, app in (a,b), app or !app")]
pub struct Error(String);

impl Selector {
    /// Reads a `metav1.LabelSelector`.
    pub fn read(selector: &Value) -> Result<Self, Error> {
        let read = LabelSelector::deserialize(selector).ok();
        let read = read.and_then(|read| kube::core::Selector::try_from(read).ok());
        read.filter(|read| read.clone().into_iter().all(|it| is_valid(&it)))
            .map(Self)
            .ok_or_else(|| Error(selector.to_string()))
    }

    /// This selector, and one more label with its value.
    #[must_use]
    pub fn and(mut self, (label, value): (&str, &str)) -> Self {
        self.0.extend(Expression::Equal(label.into(), value.into()));
        self
    }

    /// The labels that it looks at.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        use Expression::*;
        (self.0.clone().into_iter()).map(|it| match it {
            In(label, _) | NotIn(label, _) | Equal(label, _) | NotEqual(label, _) => label,
            Exists(label) | DoesNotExist(label) => label,
        })
    }

    pub fn selects_all(&self) -> bool {
        self.0.selects_all()
    }

    /// Whether a `metadata.labels` map is selected.
    pub fn matches(&self, labels: &Value) -> bool {
        let labels = json::fields(labels);
        let labels = labels.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.into())));
        self.selects_all() || self.0.matches(&labels.collect())
    }
}

fn is_valid(requirement: &Expression) -> bool {
    let is_key = |key: &str| !key.is_empty() && text::is_word(key, "-_./");
    let is_value = |value: &String| text::is_word(value, "-_.");
    match requirement {
        Expression::In(key, values) | Expression::NotIn(key, values) => {
            is_key(key) && !values.is_empty() && values.iter().all(is_value)
        }
        Expression::Equal(key, value) | Expression::NotEqual(key, value) => {
            is_key(key) && is_value(value)
        }
        Expression::Exists(key) | Expression::DoesNotExist(key) => is_key(key),
    }
}

fn parse_requirement(text: &str) -> Option<Expression> {
    let word = |text: &str| text.trim().to_owned();
    if let Some((head, list)) = text.split_once('(') {
        let values: BTreeSet<String> = list.strip_suffix(')')?.split(',').map(word).collect();
        match head.split_whitespace().collect::<Vec<_>>()[..] {
            [key, "in"] => Some(Expression::In(word(key), values)),
            [key, "notin"] => Some(Expression::NotIn(word(key), values)),
            _ => None,
        }
    } else if let Some((key, value)) = text.split_once("!=") {
        Some(Expression::NotEqual(word(key), word(value)))
    } else if let Some((key, value)) = text.split_once("==").or_else(|| text.split_once('=')) {
        Some(Expression::Equal(word(key), word(value)))
    } else if let Some(key) = text.strip_prefix('!') {
        Some(Expression::DoesNotExist(word(key)))
    } else {
        Some(Expression::Exists(word(text)))
    }
}

impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_list = false;
        let terms = text.split(|c| {
            in_list = (in_list || c == '(') && c != ')';
            c == ',' && !in_list
        });
        let requirements = terms.map(|term| {
            let requirement = parse_requirement(term.trim()).filter(is_valid);
            requirement.ok_or_else(|| Error(term.to_owned()))
        });
        requirements.collect::<Result<_, _>>().map(Self)
    }
}

impl TryFrom<Value> for Selector {
    type Error = Error;

    /// Takes kubectl's syntax, a `LabelSelector`, or a plain map of labels as a Service has.
    fn try_from(value: Value) -> Result<Self, Error> {
        let is_structured = |name: &String| name == "matchLabels" || name == "matchExpressions";
        match &value {
            Value::String(text) => text.parse(),
            Value::Object(fields) if fields.keys().all(is_structured) => Self::read(&value),
            Value::Object(_) => Self::read(&json!({"matchLabels": value})),
            _ => Err(Error(value.to_string())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_as_kubectl_does() {
        let labels = json!({"app": "web", "tier": "edge"});
        for (text, selected) in [
            ("", true),
            ("app=web", true),
            ("app==web, tier", true),
            ("app!=web", false),
            ("zone!=a", true),
            ("app in (db, web),tier notin (core)", true),
            ("app notin (db,web)", false),
            ("!zone", true),
            ("!app", false),
        ] {
            assert_eq!(
                text.parse::<Selector>().unwrap().matches(&labels),
                selected,
                "{text}"
            );
        }
    }

    #[test]
    fn refuses_malformed_requirements() {
        for text in [
            "=web",
            "app in (a",
            "app is (a)",
            "a b",
            "a,,b",
            "a=b=c",
            "!",
        ] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }

    #[test]
    fn reads_a_manifests_selector() {
        let selector = json!({
            "matchLabels": {"app": "web"},
            "matchExpressions": [{"key": "tier", "operator": "NotIn", "values": ["a", "b"]}],
        });
        assert_eq!(
            Selector::read(&selector).unwrap().to_string(),
            "app=web,tier notin (a,b)"
        );
    }
}
