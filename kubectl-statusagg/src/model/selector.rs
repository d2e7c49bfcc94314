//! Label selectors, in kubectl's syntax and in a manifest's.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json;

/// Requirements that all have to hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "String")]
pub struct Selector(Vec<Requirement>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Requirement {
    label: String,
    /// `None` asks only whether the label exists.
    values: Option<Vec<String>>,
    negated: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a label requirement such as app=web, app!=web, app in (a,b), app or !app")]
pub struct Error(String);

impl Selector {
    /// Reads a `metav1.LabelSelector`.
    pub fn read(selector: &Value) -> Result<Self, Error> {
        // Read as absent, a malformed part would select everything.
        if json::present(&selector["matchLabels"]).is_some_and(|labels| !labels.is_object())
            || json::present(&selector["matchExpressions"]).is_some_and(|list| !list.is_array())
        {
            return Err(Error(selector.to_string()));
        }
        let labels = selector["matchLabels"].as_object().into_iter().flatten();
        let labels = labels.map(|(label, value)| {
            let requirement = value
                .as_str()
                .and_then(|value| Requirement::new(label, Some(&[value]), false));
            requirement.ok_or_else(|| Error(format!("{label}: {value}")))
        });
        let expressions = json::items(&selector["matchExpressions"])
            .iter()
            .map(|expression| {
                let label = json::text(&expression["key"]);
                let values = json::items(&expression["values"]).iter().map(Value::as_str);
                let values = values.collect::<Option<Vec<&str>>>().unwrap_or_default();
                let requirement = match json::text(&expression["operator"]) {
                    "In" => Requirement::new(label, Some(&values), false),
                    "NotIn" => Requirement::new(label, Some(&values), true),
                    "Exists" => Requirement::new(label, None, false),
                    "DoesNotExist" => Requirement::new(label, None, true),
                    _ => None,
                };
                requirement.ok_or_else(|| Error(expression.to_string()))
            });
        labels
            .chain(expressions)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// This selector, and one more label with its value.
    #[must_use]
    pub fn and(mut self, (label, value): (&str, &str)) -> Self {
        self.0
            .extend(Requirement::new(label, Some(&[value]), false));
        self
    }

    pub fn selects_all(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a `metadata.labels` map is selected.
    pub fn matches(&self, labels: &Value) -> bool {
        self.0.iter().all(
            |Requirement {
                 label,
                 values,
                 negated,
             }| {
                let holds = labels[label].as_str().is_some_and(|value| {
                    values
                        .as_ref()
                        .is_none_or(|values| values.iter().any(|wanted| wanted == value))
                });
                holds != *negated
            },
        )
    }
}

impl Requirement {
    fn new(label: &str, values: Option<&[&str]>, negated: bool) -> Option<Self> {
        let is_word = |text: &str, more: &str| {
            text.chars()
                .all(|c| c.is_ascii_alphanumeric() || more.contains(c))
        };
        let label = label.trim();
        let values: Option<Vec<String>> =
            values.map(|values| values.iter().map(|value| value.trim().to_owned()).collect());
        let valid = !label.is_empty()
            && is_word(label, "-_./")
            && values.as_ref().is_none_or(|values| !values.is_empty())
            && values.iter().flatten().all(|value| is_word(value, "-_."));
        valid.then(|| Self {
            label: label.to_owned(),
            values,
            negated,
        })
    }

    fn parse(text: &str) -> Option<Self> {
        if let Some((head, list)) = text.split_once('(') {
            let values: Vec<&str> = list.strip_suffix(')')?.split(',').collect();
            return match head.split_whitespace().collect::<Vec<_>>()[..] {
                [label, "in"] => Self::new(label, Some(&values), false),
                [label, "notin"] => Self::new(label, Some(&values), true),
                _ => None,
            };
        }
        for (operator, negated) in [("!=", true), ("==", false), ("=", false)] {
            if let Some((label, value)) = text.split_once(operator) {
                return Self::new(label, Some(&[value]), negated);
            }
        }
        match text.strip_prefix('!') {
            Some(label) => Self::new(label, None, true),
            None => Self::new(text, None, false),
        }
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
        terms
            .map(|term| Requirement::parse(term.trim()).ok_or_else(|| Error(term.to_owned())))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = self.0.iter().map(
            |Requirement {
                 label,
                 values,
                 negated,
             }| {
                match (values.as_deref(), negated) {
                    (None, false) => label.clone(),
                    (None, true) => format!("!{label}"),
                    (Some([value]), false) => format!("{label}={value}"),
                    (Some([value]), true) => format!("{label}!={value}"),
                    (Some(values), false) => format!("{label} in ({})", values.join(",")),
                    (Some(values), true) => format!("{label} notin ({})", values.join(",")),
                }
            },
        );
        f.write_str(&terms.collect::<Vec<_>>().join(","))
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

impl From<Selector> for String {
    fn from(selector: Selector) -> Self {
        selector.to_string()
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
