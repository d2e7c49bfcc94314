//! A ClusterServiceVersion (CSV): the APIs that it owns, and its examples.

use std::fmt;

use serde_json::Value;

use crate::{
    api::json::{items, text},
    files::Document,
};

pub(super) const EXAMPLES: &str = "alm-examples";

#[derive(Clone, Copy)]
pub(super) struct Csv<'a>(pub &'a Document);

/// A group, version and kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
        let named = text(&owned["name"])
            .split_once('.')
            .map_or("", |(_, group)| group);
        let group = owned["group"].as_str().unwrap_or(named);
        Self {
            group,
            version: text(&owned["version"]),
            kind: text(&owned["kind"]),
        }
    }
}

impl fmt::Display for Api<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.group.is_empty() { "" } else { "/" };
        write!(f, "{} ({}{slash}{})", self.kind, self.group, self.version)
    }
}

impl<'a> Csv<'a> {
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
        let api = Api::of_object(object);
        let owns = |owned: &&Value| owned["kind"] == api.kind && owned["version"] == api.version;
        let owner = self.owned_crds().iter().find(owns);
        owner.ok_or_else(|| {
            self.locate(format!(
                "no owned CRD describes {api}, the type of {}",
                label(object)
            ))
        })
    }

    /// Refuses an object that is not of an owned CRD's group, version and kind.
    pub fn require_owned(self, object: &Value) -> Result<(), String> {
        let api = Api::of_object(object);
        let owned = self
            .owned_crds()
            .iter()
            .any(|owned| Api::of_owned(owned) == api);
        owned.then_some(()).ok_or_else(|| {
            self.locate(format!(
                "no owned CRD is {api}, the type of {}",
                label(object)
            ))
        })
    }

    /// The custom resources in an annotation; none if it is absent.
    pub fn examples(self, annotation: &str) -> Result<Vec<Value>, String> {
        let invalid = |why: &dyn fmt::Display| {
            self.locate(format!(
                "{annotation} is not a JSON array of objects: {why}"
            ))
        };
        let examples: Vec<Value> = match &self.annotations()[annotation] {
            Value::Null => Vec::new(),
            Value::String(json) if json.is_empty() => Vec::new(),
            Value::String(json) => serde_json::from_str(json).map_err(|error| invalid(&error))?,
            _ => return Err(invalid(&"an annotation must be a string")),
        };
        match examples
            .iter()
            .position(|example| text(&example["kind"]).is_empty())
        {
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
    format!(
        "{}/{}",
        text(&object["kind"]),
        text(&object["metadata"]["name"])
    )
}

/// The top-level keys of a spec or status.
pub(super) fn keys(block: &Value) -> impl Iterator<Item = &String> {
    block
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.keys())
}

/// The top-level keys of `block` that are the `path` of none of `descriptors`.
pub(super) fn undescribed<'a>(
    block: &'a Value,
    descriptors: &'a Value,
) -> impl Iterator<Item = &'a String> {
    keys(block).filter(|key| {
        !items(descriptors)
            .iter()
            .any(|descriptor| descriptor["path"] == **key)
    })
}
