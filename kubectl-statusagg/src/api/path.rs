//! Field paths as rules spell them: `status.shards[].lag`, `spec.labels["app.example.com/x"]`.

use std::{fmt, str::FromStr};

use serde_json::Value;
use serde_with::{DeserializeFromStr, SerializeDisplay};

/// One step down into a value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Field(String),
    /// Every item of a list.
    Items,
}

/// A path from the root of an object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, SerializeDisplay, DeserializeFromStr)]
pub struct FieldPath(Vec<Step>);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a field path such as status.shards[].lag or spec.labels[\"a.b/c\"]")]
pub struct Error(String);

/// Far deeper than any schema, and shallow enough to recurse over.
const MAX_STEPS: usize = 64;

impl FieldPath {
    /// The path through these fields, with no list on the way.
    pub fn of_fields(names: &[&str]) -> Self {
        let steps = names.iter().map(|name| Step::Field((*name).to_owned()));
        Self(steps.collect())
    }

    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// The steps below `root`, if the path starts there.
    pub fn below(&self, root: &str) -> Option<&[Step]> {
        match self.0.split_first()? {
            (Step::Field(first), rest) if first == root => Some(rest),
            _ => None,
        }
    }
}

/// Calls `visit` with each map that holds, or could hold, the last field of `steps`.
pub fn for_each_holder(
    value: &mut Value,
    steps: &[Step],
    visit: &mut impl FnMut(&mut serde_json::Map<String, Value>, &str),
) {
    match (steps, value) {
        ([Step::Field(name)] | [Step::Field(name), Step::Items], Value::Object(fields)) => {
            visit(fields, name);
        }
        ([Step::Field(name), rest @ ..], Value::Object(fields)) => {
            if let Some(child) = fields.get_mut(name) {
                for_each_holder(child, rest, visit);
            }
        }
        ([Step::Items, rest @ ..], Value::Array(items)) => {
            for item in items {
                for_each_holder(item, rest, visit);
            }
        }
        _ => {}
    }
}

/// The values at `steps` that are there: at most one, or with `[]` one for each item.
pub fn values_at<'a>(value: &'a Value, steps: &[Step]) -> Vec<&'a Value> {
    match steps {
        _ if value.is_null() => Vec::new(),
        [] => vec![value],
        [Step::Field(name), rest @ ..] => values_at(&value[name], rest),
        [Step::Items, rest @ ..] => (value.as_array().into_iter().flatten())
            .flat_map(|item| values_at(item, rest))
            .collect(),
    }
}

fn is_plain(c: char) -> bool {
    !c.is_whitespace() && !".[]\"*".contains(c)
}

fn plain_field(text: &str) -> Option<(Step, &str)> {
    let (name, rest) = text.split_at(text.find(|c| !is_plain(c)).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (Step::Field(name.to_owned()), rest))
}

fn next_step(text: &str) -> Option<(Step, &str)> {
    if let Some(rest) = text.strip_prefix("[]") {
        Some((Step::Items, rest))
    } else if let Some(quoted) = text.strip_prefix("[\"") {
        let (name, rest) = quoted.split_once("\"]")?;
        Some((Step::Field(name.to_owned()), rest))
    } else {
        plain_field(text.strip_prefix('.')?)
    }
}

impl FromStr for FieldPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = || Error(text.to_owned());
        // JSONPath habits put a dot in front.
        let (first, mut rest) =
            plain_field(text.strip_prefix('.').unwrap_or(text)).ok_or_else(invalid)?;
        let mut steps = vec![first];
        while !rest.is_empty() {
            let next = next_step(rest).filter(|_| steps.len() < MAX_STEPS);
            let (step, after) = next.ok_or_else(invalid)?;
            steps.push(step);
            rest = after;
        }
        Ok(Self(steps))
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0.iter().enumerate()).try_for_each(|(index, step)| match step {
            Step::Items => f.write_str("[]"),
            Step::Field(name) if name.is_empty() || !name.chars().all(is_plain) => {
                write!(f, "[\"{name}\"]")
            }
            Step::Field(name) if index == 0 => f.write_str(name),
            Step::Field(name) => write!(f, ".{name}"),
        })
    }
}

impl schemars::JsonSchema for FieldPath {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "FieldPath".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "examples": ["status.shards[].lag"]})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_fields_items_and_quoted_names() {
        let path: FieldPath = r#".spec.rules[]["a.b/c"].x"#.parse().unwrap();
        let field = |name: &str| Step::Field(name.to_owned());
        assert_eq!(
            path.steps(),
            [
                field("spec"),
                field("rules"),
                Step::Items,
                field("a.b/c"),
                field("x")
            ]
        );
        assert_eq!(path.to_string(), r#"spec.rules[]["a.b/c"].x"#);
    }

    #[test]
    fn refuses_what_is_not_a_path() {
        for text in [
            "",
            "status.",
            "status..a",
            "status[0]",
            "status[*]",
            "a b",
            "[]",
            "a[\"b",
        ] {
            assert!(text.parse::<FieldPath>().is_err(), "{text}");
        }
    }
}
