//! The steps that write: `apply`, `setStatus`, `patch` and `delete`.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::outcome::Halt;
use super::scenario_run::ScenarioRun;
use super::status::Filler;
use crate::api::{self, Object};
use crate::crds;
use crate::deadline::Deadline;
use crate::matcher::{FieldReference, Pattern};
use crate::scenario::steps::{Apply, Patch, SetStatus, Subresource, Target};

/// Who writes status, unless the step says.
const CONTROLLER: &str = "scenario-controller";

impl ScenarioRun<'_> {
    pub fn apply(&mut self, step: &Apply) -> Result<(), Halt> {
        for manifest in &step.objects {
            for cluster in step.clusters.iter() {
                let object = self
                    .fleet
                    .client(cluster)?
                    .object_of(&self.scenario.namespace, manifest)?;
                self.involve(&object);
                let applied = self.apply_one(&object, manifest.clone());
                match &step.refused {
                    Some(refusal) => check_refusal(&object, applied, &refusal.0)?,
                    None => applied?,
                }
            }
            // Each server takes up to a second to publish a schema, and this way they do it together.
            if crds::is_crd(manifest) && step.refused.is_none() {
                for cluster in step.clusters.iter() {
                    crds::await_served(self.fleet.client(cluster)?, [manifest])?;
                }
            }
        }
        Ok(())
    }

    fn apply_one(&mut self, object: &Object, mut manifest: Value) -> Result<(), Halt> {
        let related = self.related(object, FieldReference::objects_in(&manifest))?;
        FieldReference::fill_in(&mut manifest, &related)
            .map_err(|reference| Halt::mismatch(format!("there is no {reference}")))?;
        let stored = self.ledger.apply(object, &manifest)?;
        self.note_own_write(object, Some(&stored));
        Ok(())
    }

    pub fn set_status(
        &mut self,
        index: usize,
        step: &SetStatus,
        deadline: Deadline,
    ) -> Result<(), Halt> {
        let manager = step.field_manager.as_deref().unwrap_or(CONTROLLER);
        let status = Value::from(step.status.clone());
        for (object, _) in self.own_objects(index, step.target(), deadline)? {
            let stored = write_filled(&object, manager, &status)?;
            self.note_own_write(&object, Some(&stored));
        }
        Ok(())
    }

    pub fn patch(&mut self, index: usize, step: &Patch, deadline: Deadline) -> Result<(), Halt> {
        let patch = step
            .json
            .clone()
            .map_or_else(|| Value::from(step.merge.clone()), Value::from);
        for (object, before) in self.own_objects(index, step.target(), deadline)? {
            let stored = match step.subresource {
                Some(Subresource::Status) => object
                    .patch_status(step.field_manager.as_deref().unwrap_or(CONTROLLER), &patch)?,
                None => object.patch(&patch)?,
            };
            self.ledger.note_finalizers(&stored, &patch);
            self.note_own_write(&object, Some(&stored));
            let generation = &stored["metadata"]["generation"];
            if step.raises_generation && *generation == before["metadata"]["generation"] {
                return Err(Halt::mismatch(format!(
                    "{object} is still at generation {generation}"
                )));
            }
        }
        Ok(())
    }

    pub fn delete(&mut self, index: usize, target: Target, deadline: Deadline) -> Result<(), Halt> {
        for (object, _) in self.own_objects(index, target, deadline)? {
            object.delete()?;
            self.note_own_write(&object, object.find()?.as_ref());
        }
        Ok(())
    }

    /// The target's objects as they are now. It waits for those that the software under test has yet to create.
    fn own_objects(
        &mut self,
        index: usize,
        target: Target,
        deadline: Deadline,
    ) -> Result<Vec<(Object, Value)>, Halt> {
        let mut own = Vec::new();
        for cluster in target.clusters {
            let objects = deadline.retry_if(
                |halt| matches!(halt, Halt::Mismatch(..)),
                || self.some_objects(index, target, cluster),
            )?;
            for object in objects {
                let may_appear = self.ledger.as_created(&object).is_none();
                let stored = deadline.retry_if(
                    |error: &api::Error| may_appear && error.code() == Some(404),
                    || object.get(),
                )?;
                self.ledger.claim(&object, &stored)?;
                own.push((object, stored));
            }
        }
        Ok(own)
    }
}

fn check_refusal(
    object: &Object,
    applied: Result<(), Halt>,
    expected: &Pattern,
) -> Result<(), Halt> {
    match applied {
        Ok(()) => Err(Halt::mismatch(format!("{object} was not refused"))),
        Err(Halt::Request(ref error @ api::Error::Refused { ref message, .. }))
            if error.is_rejection() =>
        {
            expected
                .check(Some(&message.as_str().into()))
                .map_err(|difference| {
                    Halt::Mismatch(
                        format!("{object} was refused for another reason"),
                        difference,
                    )
                })
        }
        Err(halt) => Err(halt),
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
