//! The steps that write: `apply`, `setStatus`, `patch` and `delete`.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::outcome::Halt;
use super::play::Play;
use super::status::Filler;
use crate::api::{self, Object};
use crate::crds;
use crate::scenario::steps::{Apply, Patch, SetStatus, Subresource, Target};

/// Who writes status, unless the step says.
const CONTROLLER: &str = "scenario-controller";

impl Play<'_> {
    pub fn apply(&mut self, step: &Apply) -> Result<(), Halt> {
        for manifest in &step.objects {
            for cluster in step.clusters.iter() {
                let object = self
                    .fleet
                    .client(cluster)?
                    .object_of(&self.scenario.namespace, manifest)?;
                self.involved.push(object.clone());
                let stored = self.ledger.apply(&object, manifest)?;
                self.note_own_write(&object, Some(&stored));
            }
            // Each server takes up to a second to publish a schema, and this way they do it together.
            if crds::is_crd(manifest) {
                for cluster in step.clusters.iter() {
                    crds::await_served(self.fleet.client(cluster)?, [manifest])?;
                }
            }
        }
        Ok(())
    }

    pub fn set_status(&mut self, index: usize, step: &SetStatus) -> Result<(), Halt> {
        let manager = step.field_manager.as_deref().unwrap_or(CONTROLLER);
        let status = Value::from(step.status.clone());
        for object in self.own_objects(index, step.target())? {
            let stored = write_filled(&object, manager, &status)?;
            self.note_own_write(&object, Some(&stored));
        }
        Ok(())
    }

    pub fn patch(&mut self, index: usize, step: &Patch) -> Result<(), Halt> {
        let patch = step
            .json
            .clone()
            .map_or_else(|| Value::from(step.merge.clone()), Value::from);
        for object in self.own_objects(index, step.target())? {
            let stored = match step.subresource {
                Some(Subresource::Status) => object
                    .patch_status(step.field_manager.as_deref().unwrap_or(CONTROLLER), &patch)?,
                None => object.patch(&patch)?,
            };
            self.ledger.note_finalizers(&object, &stored, &patch)?;
            self.note_own_write(&object, Some(&stored));
        }
        Ok(())
    }

    pub fn delete(&mut self, index: usize, target: Target) -> Result<(), Halt> {
        for object in self.own_objects(index, target)? {
            object.delete()?;
            self.note_own_write(&object, object.find()?.as_ref());
        }
        Ok(())
    }

    fn own_objects(&mut self, index: usize, target: Target) -> Result<Vec<Object>, Halt> {
        let own = |cluster: &String| {
            let object = self.object(index, target, cluster)?;
            self.ledger.claim(&object)?;
            Ok(object)
        };
        target.clusters.iter().map(own).collect()
    }
}

/// Not every schema has every field that is filled in, and the server's refusal tells which.
fn write_filled(object: &Object, manager: &str, status: &Value) -> Result<Value, api::Error> {
    let mut filler = Filler::new(Timestamp::now());
    loop {
        match object.update_status(manager, |stored| {
            filler.fill(status, &stored["metadata"]["generation"])
        }) {
            Err(api::Error::Refused { message, .. }) if filler.drop_unknown_fields(&message) => {}
            result => return result,
        }
    }
}
