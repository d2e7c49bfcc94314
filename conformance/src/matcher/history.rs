//! Rules that hold across the successive versions of an object, for `expectHistory`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use k8s_openapi::jiff::Timestamp;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::result::brief;
use super::{FieldPath, Mismatch, Readiness, freshness};

/// By convention these types are present only while they are True, so they may come and go.
const TRANSIENT_TYPES: [&str; 4] = ["Reconciling", "Stalled", "Progressing", "Degraded"];

/// What `metav1.Condition` allows as a reason.
static REASON: LazyLock<Result<Regex, regex::Error>> =
    LazyLock::new(|| Regex::new("^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$"));
const LONGEST_REASON: usize = 1024;

/// One stored version of an object.
#[derive(Debug, Clone)]
pub struct Version {
    pub object: Value,
    /// The scenario wrote it, so the software under test is not to blame for it.
    pub is_own: bool,
}

/// What must hold of every version of the status.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Rule {
    /// No list of conditions has a type twice.
    UniqueTypes,
    /// Each reason is one that metav1.Condition allows.
    ValidReasons,
    /// lastTransitionTime moves when a condition's status flips, and not while status and reason stay.
    TransitionTimes,
    /// No condition disappears and comes back.
    ConditionsStay,
    /// The first version's status keeps its fields and conditions while the spec stays the same.
    NothingLost,
}

impl Rule {
    /// The first break of the rule in `versions`, which are oldest first.
    pub fn check(self, versions: &[Version]) -> Option<Mismatch> {
        let mut lists = versions.iter().flat_map(|version| lists(&version.object));
        match self {
            Self::UniqueTypes => lists.find_map(|(path, list)| repeated_type(&path, list)),
            Self::ValidReasons => lists.find_map(|(path, list)| invalid_reason(&path, list)),
            Self::TransitionTimes => wrong_transition_time(versions),
            Self::ConditionsStay => vanished_condition(versions),
            Self::NothingLost => lost_field(versions),
        }
    }
}

fn mismatch(path: impl Into<String>, problem: impl Into<String>) -> Mismatch {
    let (path, problem) = (path.into(), problem.into());
    Mismatch { path, problem }
}

/// Every list of conditions in the status, at any depth, with its path.
fn lists(object: &Value) -> Vec<(String, &[Value])> {
    fn below<'a>(path: String, value: &'a Value, found: &mut Vec<(String, &'a [Value])>) {
        match value {
            Value::Array(items) if path.ends_with(".conditions") => found.push((path, items)),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    let label = super::lists::label(item).unwrap_or_else(|| index.to_string());
                    below(format!("{path}[{label}]"), item, found);
                }
            }
            Value::Object(map) => {
                for (key, field) in map {
                    below(format!("{path}.{key}"), field, found);
                }
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    below("status".to_owned(), &object["status"], &mut found);
    found
}

/// Every condition in the status, by its path.
fn conditions(object: &Value) -> BTreeMap<String, &Value> {
    let mut found = BTreeMap::new();
    for (path, list) in lists(object) {
        for condition in list {
            if let Some(name) = condition["type"].as_str() {
                found.insert(format!("{path}[{name}]"), condition);
            }
        }
    }
    found
}

/// The paths of the conditions that are meant to be there always.
fn lasting_conditions(object: &Value) -> BTreeSet<String> {
    let mut found = conditions(object);
    found.retain(|_, condition| {
        !freshness::is_default(condition)
            && !TRANSIENT_TYPES
                .iter()
                .any(|name| condition["type"] == *name)
    });
    found.into_keys().collect()
}

fn repeated_type(path: &str, list: &[Value]) -> Option<Mismatch> {
    let mut seen = BTreeSet::new();
    let mut types = list.iter().filter_map(|item| item["type"].as_str());
    let name = types.find(|name| !seen.insert(*name))?;
    Some(mismatch(path, format!("the type {name:?} is listed twice")))
}

fn invalid_reason(path: &str, list: &[Value]) -> Option<Mismatch> {
    let allowed = REASON.as_ref().ok()?;
    list.iter().find_map(|condition| {
        // Older condition types make the reason optional.
        let reason = condition["reason"]
            .as_str()
            .filter(|text| !text.is_empty())?;
        (!allowed.is_match(reason) || reason.len() > LONGEST_REASON).then(|| {
            mismatch(
                format!(
                    "{path}[{}].reason",
                    condition["type"].as_str().unwrap_or("")
                ),
                format!(
                    "{} is not a valid reason; write one word in CamelCase",
                    brief(condition.get("reason"))
                ),
            )
        })
    })
}

fn seconds(time: &Value) -> Option<i64> {
    Some(time.as_str()?.parse::<Timestamp>().ok()?.as_second())
}

/// When the version was stored, by the API server's clock.
fn written_at(object: &Value) -> Option<i64> {
    let managers = object["metadata"]["managedFields"].as_array()?;
    managers
        .iter()
        .filter_map(|entry| seconds(&entry["time"]))
        .max()
}

fn wrong_transition_time(versions: &[Version]) -> Option<Mismatch> {
    // Each condition as it was last seen, and when its time was first stored.
    let mut known: BTreeMap<String, (&Value, Option<i64>)> = BTreeMap::new();
    for version in versions {
        let now = written_at(&version.object);
        let mut next = BTreeMap::new();
        for (path, new) in conditions(&version.object) {
            let time = &new["lastTransitionTime"];
            let old = known
                .get(&path)
                .filter(|(old, _)| !freshness::is_default(old));
            let stored_at = match old {
                Some((old, stored_at)) if old["lastTransitionTime"] == *time => *stored_at,
                _ => now,
            };
            // Times have whole seconds, so two flips in quick succession may rightly share one.
            let is_overdue = now
                .zip(stored_at)
                .is_some_and(|(now, then)| now - then >= 2)
                || now
                    .zip(seconds(time))
                    .is_some_and(|(now, then)| now - then > 3600);
            if let Some((old, _)) = old.filter(|_| !version.is_own)
                && let Some(problem) = transition_problem(old, new, is_overdue)
            {
                return Some(mismatch(format!("{path}.lastTransitionTime"), problem));
            }
            next.insert(path, (new, stored_at));
        }
        known = next;
    }
    None
}

fn transition_problem(old: &Value, new: &Value, is_overdue: bool) -> Option<String> {
    let [before, after] = [old, new].map(|condition| &condition["lastTransitionTime"]);
    let (was, is) = (&old["status"], &new["status"]);
    if before.is_null() || after.is_null() {
        None
    } else if was != is && before == after && is_overdue {
        Some(format!(
            "it stayed {after} while the status went from {was} to {is}"
        ))
    } else if was == is && old["reason"] == new["reason"] && before != after {
        Some(format!(
            "it moved from {before} to {after} while the status stayed {is}"
        ))
    } else {
        None
    }
}

fn vanished_condition(versions: &[Version]) -> Option<Mismatch> {
    let present: Vec<_> = versions
        .iter()
        .map(|version| lasting_conditions(&version.object))
        .collect();
    let has_a_gap = |path: &&String| {
        let mut since_first = present.iter().skip_while(|paths| !paths.contains(*path));
        since_first.any(|paths| !paths.contains(*path))
    };
    let path = present.last()?.iter().find(has_a_gap)?;
    Some(mismatch(path, "it disappeared, and came back"))
}

fn lost_field(versions: &[Version]) -> Option<Mismatch> {
    let paths = |object: &Value| {
        let fields = object["status"].as_object().into_iter().flatten();
        let fields = fields.map(|(key, _)| format!("status.{key}"));
        fields.chain(lasting_conditions(object)).collect::<Vec<_>>()
    };
    let first = &versions.first()?.object;
    let had = paths(first);
    versions.iter().find_map(|Version { object, .. }| {
        let has = paths(object);
        // A new spec may rightly have a status with other fields, but never an empty one.
        let is_comparable =
            has.is_empty() || object["metadata"]["generation"] == first["metadata"]["generation"];
        let lost = had
            .iter()
            .find(|path| is_comparable && !has.contains(path))?;
        Some(mismatch(lost, "it was lost"))
    })
}

/// `status.size=spec.size`: two fields that are equal once the work on a generation is done.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String")]
pub struct FieldPair(FieldPath, FieldPath);

impl TryFrom<String> for FieldPair {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (result, source) = text
            .split_once('=')
            .ok_or_else(|| format!("`{text}` is not two paths, such as status.size=spec.size"))?;
        Ok(Self(result.parse()?, source.parse()?))
    }
}

impl FieldPair {
    pub fn paths(&self) -> Vec<FieldPath> {
        vec![self.0.clone(), self.1.clone()]
    }

    /// How the two fields differ. Two absent fields do, or a misspelt pair would always pass.
    pub fn difference(&self, object: &Value) -> Option<Mismatch> {
        let (result, source) = (self.0.find(object), self.1.find(object));
        (source.is_none() || result != source).then(|| {
            let problem = format!(
                "it is {}, and {} is {}",
                brief(self.0.find_masked(object).as_ref()),
                self.1,
                brief(self.1.find_masked(object).as_ref())
            );
            mismatch(self.0.to_string(), problem)
        })
    }

    /// The first version that claims to be done with its generation while the fields differ. One
    /// that is not `ready`, or that says it is at work, makes no such claim.
    pub fn check(&self, versions: &[Version], ready: &str) -> Option<Mismatch> {
        let ready = ready.parse::<Readiness>();
        versions.iter().find_map(|Version { object, .. }| {
            let (status, generation) = (&object["status"], &object["metadata"]["generation"]);
            let is_at_work = ready.as_ref().is_ok_and(|ready| ready.is_denied(object))
                || conditions(object).values().any(|condition| {
                    let name = &condition["type"];
                    condition["status"] == "True"
                        && (*name == "Reconciling" || *name == "Progressing")
                });
            let claims = !is_at_work
                && self.1.find(object).is_some()
                && freshness::check_observed(status, generation.as_i64()).is_ok();
            let mut found = self.difference(object).filter(|_| claims)?;
            found.problem +=
                &format!(", but the status said that generation {generation} was done");
            Some(found)
        })
    }
}
