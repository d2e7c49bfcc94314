//! The tests in a rule's health checks: `status.readyReplicas < spec.replicas and not spec.paused`.

use std::{cmp::Ordering, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{FieldPath, json};

/// Where a path may start. `conditions.Ready` is the item of `status.conditions` of that type.
const ROOTS: [&str; 4] = ["spec", "status", "metadata", "conditions"];

/// The values at a path: none, one, or with `[]` one for each item.
pub type Lookup<'a> = &'a dyn Fn(&FieldPath) -> Vec<&'a Value>;

/// Tests joined by `and`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Predicate {
    text: String,
    tests: Vec<(FieldPath, Test)>,
}

#[derive(Clone, Debug, PartialEq)]
enum Test {
    IsSet,
    IsUnset,
    In(Vec<Value>),
    Compare(Comparison, Operand),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Debug, PartialEq)]
enum Operand {
    Literal(Value),
    Field(FieldPath),
    Difference(Box<[Operand; 2]>),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0:?} is not a test such as `status.ready < spec.replicas` or `not spec.paused`")]
    Test(String),
    #[error("{0:?} is not a path under spec, status, metadata or conditions")]
    Path(String),
    #[error("{0:?} is none of ==, !=, <, <=, >, >= and in")]
    Comparison(String),
}

impl Predicate {
    /// Whether every test holds. One on a path with `[]` holds if it does for any item.
    pub fn holds(&self, lookup: Lookup<'_>) -> bool {
        self.tests.iter().all(|(path, test)| {
            let mut values = lookup(path);
            if values.is_empty() {
                values.push(&Value::Null);
            }
            values.into_iter().any(|value| test.holds(value, lookup))
        })
    }

    /// Whether the answer depends on what a controller has written.
    pub fn reads_status(&self) -> bool {
        self.tests.iter().any(|(path, test)| {
            is_in_status(path) || matches!(test, Test::Compare(_, other) if other.reads_status())
        })
    }
}

fn is_in_status(path: &FieldPath) -> bool {
    path.below("status").or(path.below("conditions")).is_some()
}

impl Test {
    fn holds(&self, value: &Value, lookup: Lookup<'_>) -> bool {
        match self {
            Self::IsSet => !json::is_zero(value),
            Self::IsUnset => json::is_zero(value),
            Self::In(choices) => choices.iter().any(|c| Comparison::Equal.holds(value, c)),
            Self::Compare(comparison, other) => comparison.holds(value, &other.value(lookup)),
        }
    }
}

impl Comparison {
    fn holds(self, left: &Value, right: &Value) -> bool {
        let Some(order) = compare(left, right) else {
            return self == Self::Unequal;
        };
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

/// An absent field is the zero of the other side's type. Values of different types have no order.
fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Null, Value::Number(_)) => compare(&0.into(), right),
        (Value::Null, _) if json::is_zero(right) => Some(Ordering::Equal),
        (Value::Null, _) => Some(Ordering::Less),
        (_, Value::Null) => compare(right, left).map(Ordering::reverse),
        _ => (std::mem::discriminant(left) == std::mem::discriminant(right))
            .then(|| json::order(left, right)),
    }
}

impl Operand {
    fn value(&self, lookup: Lookup<'_>) -> Value {
        match self {
            Self::Literal(value) => value.clone(),
            Self::Field(path) => lookup(path).first().copied().cloned().unwrap_or_default(),
            Self::Difference(terms) => {
                let number = |term: &Self| term.value(lookup).as_f64().unwrap_or_default();
                (number(&terms[0]) - number(&terms[1])).into()
            }
        }
    }

    fn reads_status(&self) -> bool {
        match self {
            Self::Literal(_) => false,
            Self::Field(path) => is_in_status(path),
            Self::Difference(terms) => terms.iter().any(Self::reads_status),
        }
    }

    /// A bare word with a dot in it is taken for a path, so that a mistyped one is an error.
    fn parse(word: &str) -> Result<Self, Error> {
        match literal(word) {
            Value::String(text) if text == word && word.contains('.') => {
                path(word).map(Self::Field)
            }
            value => Ok(Self::Literal(value)),
        }
    }
}

fn literal(word: &str) -> Value {
    serde_json::from_str(word).unwrap_or_else(|_| word.into())
}

/// Reads a path that a health check may name.
pub fn path(word: &str) -> Result<FieldPath, Error> {
    let is_rooted = |path: &FieldPath| {
        let mut below = ROOTS.iter().filter_map(|root| path.below(root));
        below.any(|steps| !steps.is_empty())
    };
    (word.parse().ok().filter(is_rooted)).ok_or_else(|| Error::Path(word.to_owned()))
}

fn test(words: &[&str]) -> Result<(FieldPath, Test), Error> {
    Ok(match *words {
        [field] if !field.contains(['=', '<', '>']) => (path(field)?, Test::IsSet),
        ["not", field] => (path(field)?, Test::IsUnset),
        [field, "in", _, ..] => {
            let choices = words[2..].iter().flat_map(|word| word.split(','));
            let choices = choices.map(|choice| choice.trim_matches(['[', ']']));
            let choices = choices.filter(|choice| !choice.is_empty()).map(literal);
            (path(field)?, Test::In(choices.collect()))
        }
        [field, sign, other] => (
            path(field)?,
            Test::Compare(sign.parse()?, Operand::parse(other)?),
        ),
        [field, sign, first, "-", second] => {
            let terms = Box::new([Operand::parse(first)?, Operand::parse(second)?]);
            (
                path(field)?,
                Test::Compare(sign.parse()?, Operand::Difference(terms)),
            )
        }
        _ => return Err(Error::Test(words.join(" "))),
    })
}

impl FromStr for Comparison {
    type Err = Error;

    fn from_str(sign: &str) -> Result<Self, Error> {
        Ok(match sign {
            "==" => Self::Equal,
            "!=" => Self::Unequal,
            "<" => Self::Less,
            "<=" => Self::AtMost,
            ">" => Self::Greater,
            ">=" => Self::AtLeast,
            _ => return Err(Error::Comparison(sign.to_owned())),
        })
    }
}

impl TryFrom<String> for Predicate {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let tests = words.split(|word| *word == "and").map(test);
        Ok(Self {
            tests: tests.collect::<Result<_, _>>()?,
            text: words.join(" "),
        })
    }
}

impl From<Predicate> for String {
    fn from(predicate: Predicate) -> Self {
        predicate.text
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::path::values_at;

    #[test]
    fn tests_read_as_they_are_written() {
        let object = json!({
            "spec": {"replicas": 3, "partition": 1, "paused": false},
            "status": {"ready": 2, "phase": "Up", "version": "1.2", "pods": [{"state": "Up"}, {"state": "Down"}]},
        });
        for (text, expected) in [
            ("status.ready < spec.replicas", true),
            ("status.ready < spec.replicas - spec.partition", false),
            ("status.ready >= 2 and status.phase == Up", true),
            ("status.ready > 2 and status.phase == Up", false),
            ("status.absent == 0 and status.absent < status.phase", true),
            ("status.absent > -1 and status.ready <= 2.5", true),
            ("status.phase < 5", false),
            ("status.phase != 5", true),
            (r#"status.version == "1.2""#, true),
            ("status.phase in Down, Up", true),
            ("status.phase in [Down,Gone]", false),
            ("status.pods[].state == Down", true),
            ("status.absent[].state", false),
            ("not spec.paused and status.pods", true),
        ] {
            let predicate = Predicate::try_from(text.to_owned()).unwrap();
            let holds = predicate.holds(&|path| values_at(&object, path.steps()));
            assert_eq!(holds, expected, "{text}");
        }
    }

    #[test]
    fn a_slip_is_an_error_and_not_a_test_that_never_holds() {
        for (text, error) in [
            ("", Error::Test(String::new())),
            ("status.a <", Error::Test("status.a <".into())),
            ("status.a = 1", Error::Comparison("=".into())),
            ("phase == Up", Error::Path("phase".into())),
            ("status.a < sepc.b", Error::Path("sepc.b".into())),
            ("status.a==1", Error::Test("status.a==1".into())),
        ] {
            assert_eq!(Predicate::try_from(text.to_owned()), Err(error));
        }
    }
}
