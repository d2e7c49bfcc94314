//! The steps that write: `apply`, `setStatus`, `patch` and `delete`.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::outcome::StepError;
use super::scenario_run::ScenarioRun;
use super::status::StatusDefaults;
use crate::api::{self, Object};
use crate::crds;
use crate::deadline::Deadline;
use crate::matcher::{FieldReference, Pattern};
use crate::scenario::steps::{Apply, Patch, SetStatus, Subresource, Target};

/// Who writes status, unless the step says.
const CONTROLLER: &str = "scenario-controller";

impl ScenarioRun<'_> {
    pub fn apply(&mut self, step: &Apply) -> Result<(), StepError> {
        for manifest in &step.objects {
            for cluster in step.clusters.iter() {
                let object = self
                    .clusters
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
                    crds::await_served(&self.clusters.client(cluster)?, [manifest])?;
                }
            }
        }
        Ok(())
    }

    fn apply_one(&mut self, object: &Object, mut manifest: Value) -> Result<(), StepError> {
        let related = self.related(object, FieldReference::objects_in(&manifest))?;
        FieldReference::fill_in(&mut manifest, &related)
            .map_err(|reference| StepError::mismatch(format!("there is no {reference}")))?;
        let stored = self.created.apply(object, &manifest)?;
        self.note_own_write(object, Some(&stored));
        Ok(())
    }

    pub fn set_status(
        &mut self,
        index: usize,
        step: &SetStatus,
        deadline: Deadline,
    ) -> Result<(), StepError> {
        let manager = step.field_manager.as_deref().unwrap_or(CONTROLLER);
        let status = Value::from(step.status.clone());
        for (object, _) in self.own_objects(index, step.target(), deadline)? {
            let stored = write_filled(&object, manager, &status)?;
            self.note_own_write(&object, Some(&stored));
        }
        Ok(())
    }

    pub fn patch(
        &mut self,
        index: usize,
        step: &Patch,
        deadline: Deadline,
    ) -> Result<(), StepError> {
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
            self.created.note_finalizers(&stored, &patch);
            self.note_own_write(&object, Some(&stored));
            let generation = &stored["metadata"]["generation"];
            if step.raises_generation && *generation == before["metadata"]["generation"] {
                return Err(StepError::mismatch(format!(
                    "{object} is still at generation {generation}"
                )));
            }
        }
        Ok(())
    }

    pub fn delete(
        &mut self,
        index: usize,
        target: Target,
        deadline: Deadline,
    ) -> Result<(), StepError> {
        for (object, _) in self.own_objects(index, target, deadline)? {
            object.delete()?;
            self.note_own_write(&object, object.find()?.as_ref());
        }
        Ok(())
    }

    /// The target's objects as they are now. It waits for those that the software under test has yet to create.
    pub fn own_objects(
        &mut self,
        index: usize,
        target: Target,
        deadline: Deadline,
    ) -> Result<Vec<(Object, Value)>, StepError> {
        let mut own = Vec::new();
        for cluster in target.clusters {
            let objects = deadline.retry_if(
                |error| matches!(error, StepError::Mismatch(..)),
                || self.some_objects(index, target, cluster),
            )?;
            for object in objects {
                let may_appear = self.created.as_created(&object).is_none();
                let stored = deadline.retry_if(
                    |error: &api::Error| may_appear && error.code() == Some(404),
                    || object.get(),
                )?;
                self.created.claim(&object, &stored)?;
                own.push((object, stored));
            }
        }
        Ok(own)
    }
}

fn check_refusal(
    object: &Object,
    applied: Result<(), StepError>,
    expected: &Pattern,
) -> Result<(), StepError> {
    match applied {
        Ok(()) => Err(StepError::mismatch(format!("{object} was not refused"))),
        Err(StepError::Request(ref error @ api::Error::Refused { ref message, .. }))
            if error.is_rejection() =>
        {
            expected
                .check(Some(&message.as_str().into()))
                .map_err(|difference| {
                    StepError::Mismatch(
                        format!("{object} was refused for another reason"),
                        difference,
                    )
                })
        }
        Err(error) => Err(error),
    }
}

/// Not every schema has every field that is filled in, and the server's refusal tells which.
fn write_filled(object: &Object, manager: &str, status: &Value) -> Result<Value, api::Error> {
    let mut defaults = StatusDefaults::new(Timestamp::now());
    loop {
        match object.update_status(manager, |stored| {
            defaults.fill(status, &stored["metadata"]["generation"])
        }) {
            Err(api::Error::Refused { message, .. }) if defaults.drop_unknown_fields(&message) => {}
            result => return result,
        }
    }
}
