//! A ClusterServiceVersion (CSV): the APIs that it owns, and its examples.

use std::fmt;

use derive_more::Display;
use serde_json::Value;

use super::{Bundle, TestResult, report::State};
use crate::{
    api::json::{self, items, text},
    files::Document,
};

pub(super) const EXAMPLES: &str = "alm-examples";

#[derive(Clone, Copy)]
pub(super) struct Csv<'a>(pub &'a Document);

/// A group, version and kind.
#[derive(Clone, Copy, Display, PartialEq, Eq, PartialOrd, Ord)]
#[display("{kind} ({group}{}{version})", if group.is_empty() { "" } else { "/" })]
pub(super) struct Api<'a> {
    pub group: &'a str,
    pub version: &'a str,
    pub kind: &'a str,
}

impl<'a> Api<'a> {
    pub fn of_object(object: &'a Value) -> Self {
        let api_version = text(&object["apiVersion"]);
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self {
            group,
            version,
            kind: text(&object["kind"]),
        }
    }

    /// Of an item of `owned`: an API service gives its group, and a CRD its `plural.group` name.
    pub fn of_owned(owned: &'a Value) -> Self {
        let (_, named) = text(&owned["name"]).split_once('.').unwrap_or_default();
        Self {
            group: owned["group"].as_str().unwrap_or(named),
            version: text(&owned["version"]),
            kind: text(&owned["kind"]),
        }
    }
}

impl<'a> Csv<'a> {
    /// The bundle's CSV, which the log then names. With none, the test gets the state `if_broken`.
    pub fn load(bundle: &'a Bundle, if_broken: State, result: &mut TestResult) -> Option<Self> {
        let found = bundle.csv();
        let csv = found.map_err(|it| result.record_all(if_broken, &it)).ok()?;
        result.note(format!("ClusterServiceVersion: {}", csv.name()));
        Some(csv)
    }

    pub fn name(self) -> &'a str {
        text(&self.0.value["metadata"]["name"])
    }

    pub fn annotations(self) -> &'a Value {
        &self.0.value["metadata"]["annotations"]
    }

    pub fn spec(self) -> &'a Value {
        &self.0.value["spec"]
    }

    pub fn owned_crds(self) -> &'a [Value] {
        items(&self.spec()["customresourcedefinitions"]["owned"])
    }

    /// The owned CRD that describes `object`. The scorecard does not compare groups.
    pub fn owner_of(self, object: &Value) -> Result<&'a Value, String> {
        let (api, name) = (Api::of_object(object), label(object));
        let owns = |owned: &&Value| owned["kind"] == api.kind && owned["version"] == api.version;
        let problem = format!("no owned CRD describes {api}, the type of {name}");
        (self.owned_crds().iter().find(owns)).ok_or(self.locate(problem))
    }

    /// Fails each top-level key of the object's `block`, its spec or status, that has no descriptor.
    pub fn require_descriptors(self, object: &Value, block: &str, result: &mut TestResult) {
        let owned = match self.owner_of(object) {
            Ok(owned) => owned,
            Err(problem) => return result.fail(problem),
        };
        let (list, crd) = (format!("{block}Descriptors"), text(&owned["name"]));
        let name = label(object);
        for (key, _) in json::fields(&object[block]) {
            if json::find(&owned[&list], "path", key).is_none() {
                result.fail(format!("{block}.{key} of {name} has no descriptor"));
                result.suggest(format!("add `path: {key}` to the {list} of {crd}"));
            }
        }
    }

    /// Refuses an object that is not of an owned CRD's group, version and kind.
    pub fn require_owned(self, object: &Value) -> Result<(), String> {
        let api = Api::of_object(object);
        let is_owned = self.owned_crds().iter().any(|it| Api::of_owned(it) == api);
        let problem = format!("no owned CRD is {api}, the type of {}", label(object));
        is_owned.then_some(()).ok_or(self.locate(problem))
    }

    /// The custom resources in an annotation; none if it is absent.
    pub fn examples(self, annotation: &str) -> Result<Vec<Value>, String> {
        let not_objects = self.locate(format!("{annotation} is not a JSON array of objects"));
        let invalid = |why: &dyn fmt::Display| format!("{not_objects}: {why}");
        let examples: Vec<Value> = match &self.annotations()[annotation] {
            Value::Null => Vec::new(),
            Value::String(json) if json.is_empty() => Vec::new(),
            Value::String(json) => serde_json::from_str(json).map_err(|error| invalid(&error))?,
            _ => return Err(invalid(&"an annotation must be a string")),
        };
        match examples.iter().position(|it| text(&it["kind"]).is_empty()) {
            Some(index) => Err(invalid(&format!("item {index} has no kind"))),
            None => Ok(examples),
        }
    }

    /// `problem`, after the name of this file.
    pub fn locate(self, problem: impl fmt::Display) -> String {
        format!("{}: {problem}", self.0.origin.file)
    }
}

/// `Kind/name`.
pub(super) fn label(object: &Value) -> String {
    let name = text(&object["metadata"]["name"]);
    format!("{}/{name}", text(&object["kind"]))
}
