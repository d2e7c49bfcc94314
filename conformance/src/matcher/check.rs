//! Judges a value by a pattern's tests.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::result::{Context, MatchResult, NoMatch, brief, plain, reason_and_message};
use super::{Mismatch, Pattern, Test, freshness, lists, parse::MATCHERS};
use crate::input;

impl Pattern {
    pub(super) fn judge(&self, actual: Option<&Value>, context: Context) -> MatchResult {
        let actual = actual.filter(|value| !value.is_null());
        let misses: Vec<_> = self
            .tests
            .iter()
            .filter_map(|test| Some((test, test.judge(actual, context).err()?)))
            .collect();
        let Some((_, first)) = misses.first() else {
            return Ok(());
        };
        // What was found goes under the matcher that it failed, so that a diff lines the two up.
        let lined_up = misses
            .iter()
            .try_fold(self.source.clone(), |mut seen, (test, miss)| {
                *seen.get_mut(test.looks_inside(actual?)?)? = miss.seen.clone()?;
                Some(seen)
            });
        let seen = lined_up.or_else(|| first.seen.clone());
        Err(NoMatch {
            mismatches: misses
                .into_iter()
                .flat_map(|(_, miss)| miss.mismatches)
                .collect(),
            seen,
        })
    }

    /// Whether the pattern says `$absent: true`.
    pub(super) fn forbids(&self) -> bool {
        self.tests.iter().any(Test::forbids)
    }

    /// Whether `item` is what a pattern that [`Self::forbids`] describes.
    pub(super) fn describes(&self, item: &Value, context: Context) -> bool {
        self.tests
            .iter()
            .all(|test| test.forbids() || test.judge(Some(item), context.negated()).is_ok())
    }
}

impl Test {
    /// The matcher's name, if what it judges is a part or a measure of `actual`.
    fn looks_inside(&self, actual: &Value) -> Option<&'static str> {
        match (self, actual) {
            (Self::Contains(_), Value::Array(_)) => Some("$contains"),
            (Self::Json(_), _) => Some("$json"),
            (Self::JsonLines(_), _) => Some("$jsonLines"),
            (Self::Len(_), _) => Some("$len"),
            _ => None,
        }
    }

    fn forbids(&self) -> bool {
        matches!(self, Self::Absent(true))
    }

    fn judge(&self, actual: Option<&Value>, context: Context) -> MatchResult {
        let require = |holds: bool| {
            if holds {
                return Ok(());
            }
            let problem = match (self, actual) {
                (Self::Equals(_), Some(_)) if context.place.hides() => {
                    "it has another value, which is hidden".to_owned()
                }
                _ => format!(
                    "expected {}, found {}",
                    self.expectation(context),
                    context.show(actual)
                ),
            };
            Err(NoMatch::of(problem, actual))
        };
        let number = actual.and_then(Value::as_f64);
        match (self, actual) {
            (Self::Absent(absent), _) => require(actual.is_none() == *absent),
            (Self::Not(pattern), _) => require(pattern.judge(actual, context.negated()).is_err()),
            (Self::AnyOf(choices), _) => require(
                choices
                    .iter()
                    .any(|choice| choice.judge(actual, context).is_ok()),
            ),
            (Self::Min(least), _) => require(number.is_some_and(|number| number >= *least)),
            (Self::Max(most), _) => require(number.is_some_and(|number| number <= *most)),
            (Self::Equals(expected), Some(value)) => require(equal(expected, value)),
            (Self::Generation, Some(value)) => require(
                context
                    .generation
                    .is_some_and(|generation| *value == generation),
            ),
            (Self::Current | Self::Observed | Self::Written, Some(value)) => match self {
                Self::Current => freshness::check(value, context.generation),
                Self::Observed => freshness::check_observed(value, context.generation),
                _ => Ok(()),
            }
            .and_then(|()| freshness::check_written(value, context.root))
            .map_err(|problem| NoMatch::of(problem, actual)),
            (Self::Ready(ready), Some(object)) => of_status(ready.unmet(object), object),
            (Self::NotReady(ready), Some(object)) => of_status(ready.claim(object), object),
            (Self::Field(reference), Some(value)) => require(
                context
                    .field(reference)
                    .is_some_and(|other| equal(other, value)),
            ),
            (Self::Fields(fields), Some(map @ Value::Object(_))) => {
                judge_fields(fields, map, context.entering(map))
            }
            (Self::Items(items) | Self::Contains(items), Some(Value::Array(found))) => {
                lists::judge_items(items, found, context)
            }
            (Self::Each(pattern), Some(Value::Array(found))) => {
                lists::judge_each(pattern, found, context)
            }
            (Self::Contains(parts), Some(Value::String(text))) => {
                require(parts.iter().all(|part| text.contains(&plain(&part.source))))
            }
            (Self::Matches(regex), Some(Value::String(text))) => require(regex.is_match(text)),
            (Self::Len(pattern), Some(value)) => match len(value) {
                Some(len) => pattern.judge(Some(&len.into()), context).map_err(|_| {
                    NoMatch::of(
                        format!("expected {}, found {len}", self.expectation(context)),
                        Some(&len.into()),
                    )
                }),
                None => require(false),
            },
            (Self::Json(pattern), Some(Value::String(text))) => {
                match input::documents(text).as_deref() {
                    Ok([document]) => pattern.judge(Some(document), context),
                    _ => require(false),
                }
            }
            (Self::JsonLines(pattern), Some(Value::String(text))) => {
                match text.lines().map(serde_json::from_str::<Value>).collect() {
                    Ok(lines) => pattern.judge(Some(&lines), context),
                    Err(_) => require(false),
                }
            }
            _ => require(false),
        }
    }

    fn expectation(&self, context: Context) -> String {
        let sources = |patterns: &[Pattern], joint| {
            patterns
                .iter()
                .map(|pattern| context.show(Some(&pattern.source)))
                .collect::<Vec<_>>()
                .join(joint)
        };
        match self {
            Self::Equals(value) => context.show(Some(value)),
            Self::Fields(fields) => {
                let mut names = MATCHERS.iter().map(|(name, _)| *name);
                match names.find(|name| fields.contains_key(&name[1..])) {
                    Some(matcher) => format!("a map (the matcher is spelt `{matcher}`)"),
                    None => "a map".to_owned(),
                }
            }
            Self::Items(_) | Self::Each(_) => "a list".to_owned(),
            Self::Absent(true) => "nothing".to_owned(),
            Self::Absent(false) => "a value".to_owned(),
            Self::Current | Self::Observed => "a current status".to_owned(),
            Self::Written => "a status".to_owned(),
            Self::Ready(_) | Self::NotReady(_) => "an object".to_owned(),
            Self::Field(reference) => {
                let object = reference.object_in(context.root, context.related);
                let shown = object.and_then(|object| reference.path.find_masked(object));
                format!("{reference}, which is {}", brief(shown.as_ref()))
            }
            Self::Len(len) => format!("a length of {}", len.source),
            Self::Contains(parts) => format!("it to contain {}", sources(parts, " and ")),
            Self::Matches(_) if context.place.hides() => "a match for its pattern".to_owned(),
            Self::Matches(regex) => format!("a match for /{regex}/"),
            Self::Min(least) => format!("at least {least}"),
            Self::Max(most) => format!("at most {most}"),
            Self::Generation => format!(
                "the object's generation, {}",
                Value::from(context.generation)
            ),
            Self::Not(pattern) => format!("anything but {}", context.show(Some(&pattern.source))),
            Self::AnyOf(choices) => sources(choices, " or "),
            Self::Json(_) => "one JSON or YAML document".to_owned(),
            Self::JsonLines(_) => "a JSON value on each line".to_owned(),
        }
    }
}

/// The diff shows the status, and not the whole object.
fn of_status(mismatch: Option<Mismatch>, object: &Value) -> MatchResult {
    let seen = json!({"status": object["status"]});
    NoMatch::unless_empty(Vec::from_iter(mismatch), seen)
}

fn judge_fields(fields: &BTreeMap<String, Pattern>, map: &Value, context: Context) -> MatchResult {
    let mut mismatches = Vec::new();
    let mut seen = Map::new();
    for (name, pattern) in fields {
        let actual = map
            .get(name)
            .map(|value| with_own_namespace(name, value, pattern, context));
        let shown = match pattern.judge(actual.as_deref(), context.inside(name)) {
            Ok(()) => Some(pattern.source.clone()),
            Err(mut miss) => {
                if name == "status" && map["type"].is_string() && !context.place.hides() {
                    for mismatch in &mut miss.mismatches {
                        mismatch.problem += &reason_and_message(map);
                    }
                }
                mismatches.extend(miss.below(&format!(".{name}")));
                miss.seen
            }
        };
        seen.extend(shown.map(|value| (name.clone(), value)));
    }
    // A pattern that names observedGeneration says for itself what it wants.
    if !context.takes_stale
        && !fields.contains_key("observedGeneration")
        && let Some(problem) = freshness::stale_condition(map, context.generation)
    {
        mismatches.push(Mismatch {
            path: String::new(),
            problem,
        });
        seen.insert(
            "observedGeneration".to_owned(),
            map["observedGeneration"].clone(),
        );
    }
    NoMatch::unless_empty(mismatches, seen.into())
}

/// A reference without a namespace means the object's own, and the API server does not fill that in.
fn with_own_namespace<'a>(
    field: &str,
    value: &'a Value,
    pattern: &Pattern,
    context: Context,
) -> Cow<'a, Value> {
    let asks_for_namespace =
        lists::REFERENCES.contains(&field) && pattern.source["namespace"].is_string();
    match value {
        Value::Object(reference) if asks_for_namespace => {
            let mut reference = reference.clone();
            reference
                .entry("namespace")
                .or_insert(context.namespace.into());
            Cow::Owned(reference.into())
        }
        _ => Cow::Borrowed(value),
    }
}

fn equal(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        // The reader quotes a condition's status, but cannot know one under `$not` or `$anyOf`.
        (Value::Bool(truth), Value::String(text)) => text == if *truth { "True" } else { "False" },
        (Value::Number(_), Value::Number(_)) if expected.is_f64() || actual.is_f64() => {
            expected.as_f64() == actual.as_f64()
        }
        _ => expected == actual,
    }
}

fn len(value: &Value) -> Option<usize> {
    match value {
        Value::String(text) => Some(text.len()),
        Value::Array(items) => Some(items.len()),
        Value::Object(map) => Some(map.len()),
        _ => None,
    }
}
