//! From a feed's news to what `events` reports, also for changes that were missed while away.

use std::{
    collections::BTreeMap,
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::{Value, json};

use super::News;
use crate::{
    engine,
    model::{Key, Object, Packed, Resource},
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
pub struct Change<'a> {
    /// `ADDED`, `MODIFIED` or `DELETED`.
    type_: &'static str,
    cluster: &'a str,
    resource: &'a Resource,
    pub watched: Key,
    owner: Option<Key>,
}

/// Remembers just enough of one list's objects to tell what changed.
pub struct Tracker<'a> {
    cluster: &'a str,
    resource: &'a Resource,
    field: Option<Field>,
    /// `None` until the first list, whose objects are no news.
    known: Option<BTreeMap<Key, Seen>>,
}

struct Seen {
    digest: u64,
    owner: Option<Key>,
}

impl<'a> Tracker<'a> {
    pub fn new(cluster: &'a str, resource: &'a Resource, field: Option<Field>) -> Self {
        Self {
            cluster,
            resource,
            field,
            known: None,
        }
    }

    pub fn hear(&mut self, news: News) -> Vec<Change<'a>> {
        match news {
            News::Listed(objects) => self.relist(&objects),
            News::NotServed => self.relist(&[]),
            News::Changed(object) => {
                let before = self
                    .known
                    .as_mut()
                    .and_then(|known| known.remove(&object.key()));
                self.see(&object, before).into_iter().collect()
            }
            News::Gone(object) => {
                self.known
                    .as_mut()
                    .and_then(|known| known.remove(&object.key()));
                vec![self.change("DELETED", object.key(), engine::owner_of(&object))]
            }
            News::Lost(_) => Vec::new(),
        }
    }

    fn relist(&mut self, objects: &[Packed]) -> Vec<Change<'a>> {
        let before = self.known.replace(BTreeMap::new());
        let (is_first, mut before) = (before.is_none(), before.unwrap_or_default());
        let objects = objects.iter().map(Packed::unpack);
        let mut changes: Vec<Change<'a>> = objects
            .filter_map(|object| self.see(&object, before.remove(&object.key())))
            .collect();
        changes.extend(
            before
                .into_iter()
                .map(|(key, seen)| self.change("DELETED", key, seen.owner)),
        );
        if is_first { Vec::new() } else { changes }
    }

    fn see(&mut self, object: &Object, before: Option<Seen>) -> Option<Change<'a>> {
        let (digest, owner) = (self.digest(object), engine::owner_of(object));
        self.known.get_or_insert_default().insert(
            object.key(),
            Seen {
                digest,
                owner: owner.clone(),
            },
        );
        match before {
            None => Some(self.change("ADDED", object.key(), owner)),
            Some(before) => {
                (before.digest != digest).then(|| self.change("MODIFIED", object.key(), owner))
            }
        }
    }

    /// Of the part whose changes are wanted.
    fn digest(&self, object: &Object) -> u64 {
        let mut hasher = DefaultHasher::new();
        // An object that was made anew while we were away is not the one that we knew.
        object.metadata()["uid"].hash(&mut hasher);
        match self.field {
            Some(Field::Status) => object.status().hash(&mut hasher),
            Some(Field::Spec) if !self.resource.kind.is_secret() => {
                let whole = object.to_json();
                let fields = whole.as_object().into_iter().flatten();
                let is_spec = |(name, _): &(&String, &Value)| {
                    !["metadata", "status"].contains(&name.as_str())
                };
                fields
                    .filter(is_spec)
                    .for_each(|field| field.hash(&mut hasher));
            }
            Some(Field::Spec) | None => object.resource_version().hash(&mut hasher),
        }
        hasher.finish()
    }

    fn change(&self, type_: &'static str, watched: Key, owner: Option<Key>) -> Change<'a> {
        Change {
            type_,
            cluster: self.cluster,
            resource: self.resource,
            watched,
            owner,
        }
    }
}

impl Change<'_> {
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

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:8} {} {} {}",
            self.type_, self.cluster, self.resource.kind, self.watched
        )?;
        self.owner
            .as_ref()
            .map_or(Ok(()), |owner| write!(f, " (owner {owner})"))
    }
}
