//! From a scenario's value to a [`Pattern`].

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::{Map, Value};

use super::{FieldReference, Pattern, Test};
use crate::suggest;

/// Every matcher, with what it takes.
pub const MATCHERS: [(&str, &str); 17] = [
    ("$absent", "true or false"),
    ("$anyOf", "a list of patterns"),
    ("$contains", "a text, an item, or a list of them"),
    (
        "$current",
        "true, or `required` to demand an observedGeneration",
    ),
    ("$each", "a pattern for every item"),
    (
        "$field",
        "the path of another field, or a map of `object` and `path`",
    ),
    ("$generation", "true"),
    ("$json", "a pattern for the parsed text"),
    ("$jsonLines", "a pattern for the list of parsed lines"),
    ("$len", "a whole number, or a pattern for one"),
    ("$matches", "a regular expression"),
    ("$max", "a number"),
    ("$min", "a number"),
    ("$not", "a pattern"),
    ("$notReady", "a condition's type, or FIELD=VALUE"),
    ("$ready", "a condition's type, or FIELD=VALUE"),
    ("$written", "true"),
];

impl TryFrom<Value> for Pattern {
    type Error = String;

    fn try_from(source: Value) -> Result<Self, String> {
        pattern(&source)
    }
}

fn pattern(source: &Value) -> Result<Pattern, String> {
    let pattern = item(source)?;
    if pattern.forbids() && pattern.tests.len() > 1 {
        return Err("`$absent: true` stands alone, except in a list, where it names an item that must not be there".to_owned());
    }
    Ok(pattern)
}

fn item(source: &Value) -> Result<Pattern, String> {
    let tests = match source {
        Value::Null => vec![Test::Absent(true)],
        Value::String(text) if text == "$generation" => vec![Test::Generation],
        Value::String(text) if text.starts_with('$') && suggest::is_near(text, "$generation") => {
            return Err(suggest::unknown("matcher", text, ["$generation"]));
        }
        // As a subset, the empty list would match every list.
        Value::Array(items) if !items.is_empty() => vec![Test::Items(each(items, item)?)],
        Value::Object(map) => map_tests(map)?,
        exact => vec![Test::Equals(exact.clone())],
    };
    Ok(Pattern {
        source: source.clone(),
        tests,
    })
}

fn each(
    sources: &[Value],
    parse: fn(&Value) -> Result<Pattern, String>,
) -> Result<Vec<Pattern>, String> {
    sources.iter().map(parse).collect()
}

fn map_tests(map: &Map<String, Value>) -> Result<Vec<Test>, String> {
    let mut tests = Vec::new();
    let mut fields = BTreeMap::new();
    for (key, value) in map {
        if key.starts_with('$') {
            tests.push(matcher(key, value)?);
        } else {
            fields.insert(key.clone(), pattern(value)?);
        }
    }
    if tests.is_empty() || !fields.is_empty() {
        tests.push(Test::Fields(fields));
    }
    Ok(tests)
}

fn matcher(name: &str, operand: &Value) -> Result<Test, String> {
    let Some((_, takes)) = MATCHERS.iter().find(|(known, _)| *known == name) else {
        return Err(suggest::unknown(
            "matcher",
            name,
            MATCHERS.map(|(known, _)| known),
        ));
    };
    let misused = || format!("`{name}` takes {takes}, not {operand}");
    let inner = || pattern(operand).map(Box::new);
    Ok(match (name, operand) {
        // These could never fail, or never pass.
        ("$contains" | "$anyOf", Value::Array(none)) if none.is_empty() => return Err(misused()),
        ("$absent", Value::Bool(absent)) => Test::Absent(*absent),
        ("$anyOf", Value::Array(choices)) => Test::AnyOf(each(choices, pattern)?),
        ("$contains", Value::Array(parts)) => Test::Contains(each(parts, item)?),
        ("$contains", part) => Test::Contains(vec![item(part)?]),
        ("$current", Value::Bool(true)) => Test::Current,
        ("$current", _) if operand == "required" => Test::Observed,
        ("$field", _) => Test::Field(FieldReference::parse(operand)?),
        ("$each", _) => Test::Each(inner()?),
        ("$generation", Value::Bool(true)) => Test::Generation,
        ("$json", _) => Test::Json(inner()?),
        ("$jsonLines", _) => Test::JsonLines(inner()?),
        ("$len", len) if len.is_u64() || len.is_object() => Test::Len(inner()?),
        ("$matches", Value::String(regex)) => {
            Test::Matches(Regex::new(regex).map_err(|error| format!("`$matches`: {error}"))?)
        }
        ("$max", _) => Test::Max(operand.as_f64().ok_or_else(misused)?),
        ("$min", _) => Test::Min(operand.as_f64().ok_or_else(misused)?),
        ("$not", _) => Test::Not(inner()?),
        ("$notReady", Value::String(ready)) => Test::NotReady(ready.parse()?),
        ("$ready", Value::String(ready)) => Test::Ready(ready.parse()?),
        ("$written", Value::Bool(true)) => Test::Written,
        _ => return Err(misused()),
    })
}
