//! What `events` prints of a change to a copy.

use std::fmt;

use serde_json::{Value, json};

use crate::{
    api::{Key, Object, Resource},
    status::{self, CopyChange},
};

/// A part of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Field {
    /// Everything but metadata and status; any change to a Secret
    Spec,
    Status,
}

/// One thing that happened on a member.
#[derive(Debug)]
pub struct Event<'a> {
    /// `ADDED`, `MODIFIED` or `DELETED`.
    type_: &'static str,
    cluster: &'a str,
    resource: &'a Resource,
    pub watched: Key,
    owner: Option<Key>,
}

impl<'a> Event<'a> {
    /// `None` for a modification that leaves `field` as it was.
    pub fn of(change: &'a CopyChange, field: Option<Field>) -> Option<Self> {
        let (type_, object) = match (&change.before, &change.after) {
            (Some(before), Some(after)) if is_same(&change.resource, before, after, field) => {
                return None;
            }
            (Some(_), Some(after)) => ("MODIFIED", after),
            (None, after) => ("ADDED", after.as_ref()?),
            (Some(before), None) => ("DELETED", before),
        };
        Some(Self {
            type_,
            cluster: &change.member,
            resource: &change.resource,
            watched: object.key(),
            owner: status::owner_of(object),
        })
    }

    pub fn to_json(&self) -> Value {
        let named = |key: &Key| json!({"namespace": key.namespace, "name": key.name});
        let Resource { kind, version, .. } = self.resource;
        let mut line = json!({
            "type": self.type_,
            "cluster": self.cluster,
            "watched": named(&self.watched),
            "watchedGvk": {"group": kind.group, "version": version, "kind": kind.kind},
        });
        if let Some(owner) = &self.owner {
            line["owner"] = named(owner);
        }
        line
    }
}

fn is_same(resource: &Resource, before: &Object, after: &Object, field: Option<Field>) -> bool {
    // An object that was made anew while we were away is not the one that we knew.
    before.metadata()["uid"] == after.metadata()["uid"]
        && match field {
            Some(Field::Status) => before.status() == after.status(),
            Some(Field::Spec) if !resource.kind.is_secret() => before.has_content_of(after),
            Some(Field::Spec) | None => before.resource_version() == after.resource_version(),
        }
}

impl fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (type_, cluster, kind) = (self.type_, self.cluster, &self.resource.kind);
        write!(f, "{type_:8} {cluster} {kind} {}", self.watched)?;
        if let Some(owner) = &self.owner {
            write!(f, " (owner {owner})")?;
        }
        Ok(())
    }
}
