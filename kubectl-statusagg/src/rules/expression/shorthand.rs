//! Translates the shorthand that stored rules use into CEL:
//! `status.readyReplicas < spec.replicas and not spec.paused`.
//!
//! In the result, `_N` is the list of the values at the Nth path, or `[null]` if there is none.

use std::cmp::Ordering;

use serde_json::Value;

use crate::api::{FieldPath, json, path::Step};

/// Where a path may start. `conditions.Ready` is the item of `status.conditions` of that type.
const ROOTS: [&str; 4] = ["spec", "status", "metadata", "conditions"];

/// What [`order`] gives for values of different types.
const UNORDERED: i64 = 2;

/// Each comparison, with the results of [`order`] for which it holds.
const COMPARISONS: [(&str, &str); 6] = [
    ("==", "[0]"),
    ("!=", "[-1, 1, 2]"),
    ("<", "[-1]"),
    ("<=", "[-1, 0]"),
    (">", "[1]"),
    (">=", "[0, 1]"),
];

/// The CEL for tests joined by `and`, and the paths that it reads. `None` if this is no shorthand.
pub fn translate(text: &str) -> Option<(String, Vec<FieldPath>)> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let mut paths = Paths(Vec::new());
    let tests = words.split(|word| *word == "and");
    let tests: Vec<String> = tests.map(|test| paths.test(test)).collect::<Option<_>>()?;
    Some((tests.join(" && "), paths.0))
}

/// Reads a path that the shorthand or a message may name.
pub fn path(word: &str) -> Option<FieldPath> {
    let is_rooted = |path: &FieldPath| {
        let mut below = ROOTS.iter().filter_map(|root| path.below(root));
        below.any(|steps: &[Step]| !steps.is_empty())
    };
    word.parse().ok().filter(is_rooted)
}

/// -1, 0 or 1. An absent field is the zero of the other side's type.
pub fn order(left: &Value, right: &Value) -> i64 {
    compare(left, right).map_or(UNORDERED, |order| order as i64)
}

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

struct Paths(Vec<FieldPath>);

impl Paths {
    /// A test on a path with `[]` holds if it does for any item.
    fn test(&mut self, words: &[&str]) -> Option<String> {
        let compared = |sign: &str, other: String| {
            let (_, results) = COMPARISONS.iter().find(|(known, _)| *known == sign)?;
            Some(format!("_order(v, {other}) in {results}"))
        };
        let (field, test) = match *words {
            [field] => (field, "_isSet(v)".to_owned()),
            ["not", field] => (field, "!_isSet(v)".to_owned()),
            [field, "in", _, ..] => {
                let choices = choices(&words[2..])?.join(", ");
                (field, format!("[{choices}].exists(c, _order(v, c) == 0)"))
            }
            [field, sign, other] => (field, compared(sign, self.operand(other)?)?),
            [field, sign, first, "-", second] => {
                let difference = format!("{} - {}", self.number(first)?, self.number(second)?);
                (field, compared(sign, difference)?)
            }
            _ => return None,
        };
        Some(format!("{}.exists(v, {test})", self.variable(field)?))
    }

    fn variable(&mut self, word: &str) -> Option<String> {
        let mut unquoted = word.split('"').step_by(2);
        if unquoted.any(|part| part.contains(|c| "=<>()?'!&|+%".contains(c))) {
            return None;
        }
        self.0.push(path(word)?);
        Some(format!("_{}", self.0.len() - 1))
    }

    /// A bare word with a dot in it is taken for a path, so that a mistyped one is an error.
    fn operand(&mut self, word: &str) -> Option<String> {
        if word.contains('.') && serde_json::from_str::<Value>(word).is_err() {
            return Some(format!("{}[0]", self.variable(word)?));
        }
        literal(word)
    }

    fn number(&mut self, word: &str) -> Option<String> {
        let value = self.operand(word)?;
        Some(format!(
            "(type({value}) == int || type({value}) == double ? double({value}) : 0.0)"
        ))
    }
}

/// The values after `in`. An operator among them, or a path in their place, is not shorthand.
fn choices(words: &[&str]) -> Option<Vec<String>> {
    let is_operator = |word: &&str| {
        ["or", "||", "&&", "?"].contains(word) || COMPARISONS.iter().any(|(sign, _)| sign == word)
    };
    let is_a_list_field = matches!(words, [only] if !only.contains(',') && path(only).is_some());
    if words.iter().any(is_operator) || is_a_list_field {
        return None;
    }
    let choices = words.iter().flat_map(|word| word.split(','));
    let choices = choices.map(|choice| choice.trim_matches(['[', ']']));
    choices.filter(|c| !c.is_empty()).map(literal).collect()
}

/// JSON, or else a bare word. One with a stray quote is a part of a text in CEL.
fn literal(word: &str) -> Option<String> {
    let is_quoted = word.starts_with(['\'', '"']) || word.ends_with(['\'', '"']);
    let value: Value = match serde_json::from_str(word) {
        Ok(value) => value,
        Err(_) if is_quoted => return None,
        Err(_) => word.into(),
    };
    Some(match value {
        // CEL's `int` ends at 2^63.
        Value::Number(number) if !number.is_i64() => format!("{:?}", number.as_f64()?),
        value => value.to_string(),
    })
}
