//! How a copy differs from what it should be.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::api::text;

/// A value is cut to this many bytes.
const LONGEST_VALUE: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// This goes into the hub's status. It has no values, as each new one would cause a write.
    pub why: String,
    pub field: Option<FieldDifference>,
}

/// The first field that differs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FieldDifference {
    pub path: String,
    #[serde(flatten)]
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub enum Values {
    /// A value is `None` where the field is not set.
    Shown {
        expected: Option<String>,
        actual: Option<String>,
    },
    /// They could be secret.
    Hidden,
    Secret,
}

impl Difference {
    pub fn new(why: impl Into<String>) -> Self {
        Self {
            why: why.into(),
            field: None,
        }
    }

    /// With the values, for any reader but the hub's status.
    pub fn in_full(&self) -> String {
        let values = self.field.as_ref().map(|it| format!(" ({it})"));
        self.why.clone() + &values.unwrap_or_default()
    }

    /// With both values, which have to be harmless. `source` is what the copy was compared with.
    pub fn at(path: &str, expected: &Value, actual: &Value, source: &str) -> Self {
        Self::in_field(path.to_owned(), Values::of(expected, actual), source)
    }

    pub(super) fn in_field(path: String, values: Values, source: &str) -> Self {
        Self {
            why: format!("{path} differs from the {source}"),
            field: Some(FieldDifference { path, values }),
        }
    }
}

impl Values {
    pub(super) fn of(expected: &Value, actual: &Value) -> Self {
        let skipped = match (expected.as_str(), actual.as_str()) {
            (Some(a), Some(b)) if a.len().max(b.len()) > LONGEST_VALUE => common_lines(a, b),
            _ => 0,
        };
        let excerpt = |value: &Value| {
            let text = match value {
                Value::Null => return None,
                Value::String(text) if skipped > 0 => format!("...{}", &text[skipped..]),
                // The port "80" and the port 80 would look alike.
                Value::String(text) if !expected.is_number() && !actual.is_number() => text.clone(),
                other => other.to_string(),
            };
            Some(text::shorten(&text, LONGEST_VALUE).into_owned())
        };
        Self::Shown {
            expected: excerpt(expected),
            actual: excerpt(actual),
        }
    }
}

/// The length of the lines that two texts start with. A ConfigMap's value is often a whole file.
fn common_lines(a: &str, b: &str) -> usize {
    let pairs = a.split_inclusive('\n').zip(b.split_inclusive('\n'));
    pairs.map_while(|(a, b)| (a == b).then_some(a.len())).sum()
}

impl fmt::Display for FieldDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = match &self.values {
            Values::Shown { expected, actual } => [expected, actual],
            Values::Hidden => return f.write_str("--show-values shows the values"),
            Values::Secret => return f.write_str("a Secret's values are never shown"),
        };
        let [expected, actual] = shown.map(|it| match it.as_deref() {
            None => "<none>",
            Some("") => r#""""#,
            Some(text) => text.trim_end_matches('\n'),
        });
        write!(f, "expected {expected}, found {actual}")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(expected: Value, actual: Value) -> String {
        let difference = Difference::at("data.x", &expected, &actual, "hub");
        difference.field.unwrap().to_string()
    }

    #[test]
    fn values_that_differ_never_look_alike() {
        assert_eq!(shown(json!("80"), json!(80)), r#"expected "80", found 80"#);
        assert_eq!(
            shown(json!(""), json!(null)),
            r#"expected "", found <none>"#
        );
    }

    #[test]
    fn a_long_text_is_shown_from_the_first_line_that_differs() {
        let file = |last: &str| json!("same: é\n".repeat(50) + last);
        assert_eq!(
            shown(file("level: info\n"), file("level: debug\n")),
            "expected ...level: info, found ...level: debug"
        );
    }
}
