//! The objects that a scenario created. It may change only these, and what was made for them.

use std::time::Duration;

use serde_json::{Value, json};

use super::clusters::Clusters;
use super::outcome::StepError;
use crate::api::{self, Method, Object};
use crate::deadline::Deadline;

/// Long enough for an operator to run its finalizer, and for a namespace to be emptied.
const REMOVAL_TIMEOUT: Duration = Duration::from_secs(120);

pub struct CreatedObjects<'a> {
    clusters: Clusters<'a>,
    entries: Vec<Entry>,
}

struct Entry {
    object: Object,
    uid: Value,
    created: Value,
    /// The finalizers that the scenario gave it, which no controller will remove.
    finalizers: Vec<Value>,
}

impl<'a> CreatedObjects<'a> {
    pub fn new(clusters: Clusters<'a>) -> Self {
        Self {
            clusters,
            entries: Vec::new(),
        }
    }

    /// Creates the object, or updates it if it is ours.
    pub fn apply(&mut self, object: &Object, manifest: &Value) -> Result<Value, StepError> {
        let stored = match object.find()? {
            Some(found) => {
                self.claim(object, &found)?;
                object.apply(manifest)?
            }
            None => {
                let created = object.apply(manifest)?;
                let uid = created["metadata"]["uid"].clone();
                self.entries.push(Entry {
                    object: object.clone(),
                    uid,
                    created: created.clone(),
                    finalizers: Vec::new(),
                });
                created
            }
        };
        self.note_finalizers(&stored, manifest);
        Ok(stored)
    }

    /// Fails unless the object is the scenario's own, is in a namespace that is, or has an owner that is.
    pub fn claim(&self, object: &Object, stored: &Value) -> Result<(), StepError> {
        let owners = stored["metadata"]["ownerReferences"]
            .as_array()
            .into_iter()
            .flatten();
        let uids: Vec<_> = owners
            .chain([&stored["metadata"]])
            .map(|meta| &meta["uid"])
            .collect();
        let covers = |entry: &Entry| {
            uids.contains(&&entry.uid)
                || (is_namespace(&entry.object)
                    && entry.object.name() == object.namespace()
                    && entry.object.client().name() == object.client().name())
        };
        if self.entries.iter().any(covers) {
            return Ok(());
        }
        Err(StepError::Impossible(format!(
            "the scenario did not create {object}, so it leaves it alone"
        )))
    }

    /// The first version of the latest object that the scenario created at this address.
    pub fn as_created(&self, object: &Object) -> Option<Value> {
        let entry = self.entries.iter().rfind(|entry| entry.object.is(object));
        entry.map(|entry| entry.created.clone())
    }

    /// Remembers those finalizers of `stored` that came from what the scenario has just `sent`.
    pub fn note_finalizers(&mut self, stored: &Value, sent: &Value) {
        let ours = finalizers(stored)
            .filter(|finalizer| sent.to_string().contains(&finalizer.to_string()));
        let uid = &stored["metadata"]["uid"];
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.uid == *uid) {
            entry.finalizers.extend(ours.cloned());
        }
    }

    /// Gives up on the objects of a cluster that did not come back.
    pub fn forget_cluster(&mut self, cluster: &str) {
        self.entries
            .retain(|entry| entry.object.client().name() != cluster);
    }

    /// Deletes the objects, newest first, and returns what went wrong. `keep` spares the
    /// scenario's `namespace` and what is in it.
    pub fn remove_all(&self, namespace: &str, keep: bool) -> Vec<StepError> {
        let is_inside = |object: &Object| {
            object.namespace() == namespace || (is_namespace(object) && object.name() == namespace)
        };
        let to_delete = self
            .entries
            .iter()
            .rev()
            .filter(|entry| !(keep && is_inside(&entry.object)));
        // An operator that has ended removes no finalizer.
        let patience = self
            .clusters
            .fleet
            .check_operator()
            .map(|()| REMOVAL_TIMEOUT);
        let deadline = Deadline::after(patience.unwrap_or_default());
        let remove = |entry: &Entry| {
            match entry.delete(self.clusters) {
                // It is gone, or another object has its name now.
                Err(error) if matches!(error.code(), Some(404 | 409)) => return Ok(()),
                result => result?,
            }
            // Emptying a namespace takes a while, and nobody will want a unique name again.
            let may_linger = is_namespace(&entry.object) && entry.object.name().contains(namespace);
            if may_linger {
                Ok(())
            } else {
                entry.await_gone(deadline)
            }
        };
        to_delete.filter_map(|entry| remove(entry).err()).collect()
    }
}

impl Entry {
    fn delete(&self, clusters: Clusters) -> Result<(), api::Error> {
        self.object.delete_if(&json!({"uid": self.uid}))?;
        if !self.finalizers.is_empty() {
            let stored = self.object.get()?;
            let others: Vec<_> = finalizers(&stored)
                .filter(|finalizer| !self.finalizers.contains(finalizer))
                .collect();
            self.object
                .patch(&json!({"metadata": {"finalizers": others}}))?;
        }
        // It is the controller manager that finishes a namespace off.
        if is_namespace(&self.object)
            && !clusters.has_controller_manager(self.object.client().name())
        {
            let mut namespace = self.object.get()?;
            namespace["spec"] = json!({"finalizers": []});
            self.object.client().request(
                Method::PUT,
                &format!("{}/finalize", self.object.path()),
                Some(&namespace),
            )?;
        }
        Ok(())
    }

    fn await_gone(&self, deadline: Deadline) -> Result<(), StepError> {
        deadline.retry(|| match self.object.find()? {
            Some(found) if found["metadata"]["uid"] == self.uid => {
                Err(StepError::Impossible(format!(
                    "{} is still there, with the finalizers {}",
                    self.object, found["metadata"]["finalizers"]
                )))
            }
            _ => Ok(()),
        })?;
        if self.object.resource().kind == "CustomResourceDefinition" {
            self.object.client().forget_types();
        }
        Ok(())
    }
}

fn is_namespace(object: &Object) -> bool {
    object.resource().kind == "Namespace" && object.resource().group().is_empty()
}

fn finalizers(object: &Value) -> impl Iterator<Item = &Value> {
    object["metadata"]["finalizers"]
        .as_array()
        .into_iter()
        .flatten()
}
