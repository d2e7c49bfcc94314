//! Expected values: a subset match, with `$` matchers where equality is too much.

mod check;
mod currency;
mod lists;
mod parse;

use std::collections::BTreeMap;
use std::fmt;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

pub use parse::MATCHERS;

/// What a value must be like.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Value")]
pub struct Pattern {
    /// As the scenario wrote it.
    source: Value,
    /// All of them must hold.
    tests: Vec<Test>,
}

#[derive(Debug, Clone)]
enum Test {
    Equals(Value),
    Fields(BTreeMap<String, Pattern>),
    Items(Vec<Pattern>),
    Absent(bool),
    Len(Box<Pattern>),
    Contains(Vec<Pattern>),
    Matches(Regex),
    Min(f64),
    Max(f64),
    Generation,
    Current,
    Each(Box<Pattern>),
    Not(Box<Pattern>),
    AnyOf(Vec<Pattern>),
    Json(Box<Pattern>),
    JsonLines(Box<Pattern>),
}

/// One place where a value is not as expected.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mismatch {
    /// Such as `status.parents[public].conditions[Accepted].status`.
    pub path: String,
    pub problem: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.path.as_str() {
            "" => formatter.write_str(&self.problem),
            path => write!(formatter, "{path}: {}", self.problem),
        }
    }
}

/// How a value differs from a pattern.
#[derive(Debug, Clone, Default)]
pub struct Difference {
    /// Sorted by path.
    pub mismatches: Vec<Mismatch>,
    /// A unified diff of the expected and the found, which leaves out what was not asked about.
    pub diff: String,
}

impl Pattern {
    /// Matches `actual`, which is `None` if there is no value.
    pub fn check(&self, actual: Option<&Value>) -> Result<(), Difference> {
        let Err(miss) = self.judge(actual, check::Context::default()) else {
            return Ok(());
        };
        let mut mismatches = miss.mismatches;
        for mismatch in &mut mismatches {
            mismatch.path = mismatch.path.trim_start_matches('.').to_owned();
        }
        mismatches.sort();
        Err(Difference {
            mismatches,
            diff: diff(Some(&self.source), miss.seen.as_ref()),
        })
    }

    /// A pattern for a map, from patterns for some of its fields.
    pub fn of_fields<'a>(fields: impl IntoIterator<Item = (&'a str, &'a Self)>) -> Self {
        let fields: BTreeMap<_, _> = fields
            .into_iter()
            .map(|(name, field)| (name.to_owned(), field.clone()))
            .collect();
        let source = fields
            .iter()
            .map(|(name, field)| (name.clone(), field.source.clone()))
            .collect();
        Self {
            source,
            tests: vec![Test::Fields(fields)],
        }
    }
}

/// A unified diff of two values, as YAML.
pub fn diff(expected: Option<&Value>, found: Option<&Value>) -> String {
    let yaml = |value: Option<&Value>| {
        value
            .and_then(|value| serde_yaml::to_string(value).ok())
            .unwrap_or_default()
    };
    let (expected, found) = (yaml(expected), yaml(found));
    let lines = similar::TextDiff::from_lines(&expected, &found);
    lines
        .unified_diff()
        .context_radius(5)
        .header("expected", "found")
        .to_string()
}
