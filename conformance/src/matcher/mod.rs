//! Expected values: a subset match, with `$` matchers where equality is too much.

mod check;
mod freshness;
pub mod history;
mod lists;
mod parse;
mod path;
mod readiness;
mod result;

use std::collections::BTreeMap;
use std::fmt;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::redact::Place;
pub use freshness::is_decided;
pub use parse::MATCHERS;
pub use path::{FieldPath, FieldReference, Related};
pub use readiness::Readiness;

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
    Observed,
    Written,
    Ready(Readiness),
    NotReady(Readiness),
    Field(FieldReference),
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

impl From<Vec<Mismatch>> for Difference {
    fn from(mismatches: Vec<Mismatch>) -> Self {
        let diff = String::new();
        Self { mismatches, diff }
    }
}

impl Pattern {
    /// Matches `actual`, which is `None` if there is no value.
    pub fn check(&self, actual: Option<&Value>) -> Result<(), Difference> {
        self.check_with(actual, &Related::new())
    }

    /// The other objects that the pattern compares with, as `TYPE/NAME`.
    pub fn related_objects(&self) -> Vec<String> {
        FieldReference::objects_in(&self.source)
    }

    /// Like [`Self::check`], with those of [`Self::related_objects`] that exist.
    pub fn check_with(&self, actual: Option<&Value>, related: &Related) -> Result<(), Difference> {
        let place = actual.map(Place::of).unwrap_or_default();
        let context = result::Context {
            root: actual,
            related: Some(related),
            place,
            ..Default::default()
        };
        let Err(miss) = self.judge(actual, context) else {
            return Ok(());
        };
        let mut mismatches = miss.mismatches;
        for mismatch in &mut mismatches {
            mismatch.path = mismatch.path.trim_start_matches('.').to_owned();
        }
        mismatches.sort();
        Err(Difference {
            mismatches,
            diff: diff(
                Some(&place.mask(&self.source)),
                miss.seen.map(|seen| place.mask(&seen)).as_ref(),
            ),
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
