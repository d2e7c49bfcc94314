//! From a step's target to objects on clusters.

use serde_json::Value;

use super::baseline::Baseline;
use super::outcome::StepError;
use super::scenario_run::ScenarioRun;
use crate::api::Object;
use crate::matcher::Related;
use crate::scenario::steps::{Action, Target};

impl ScenarioRun<'_> {
    /// The objects that the step at `index` means on `cluster`. Only a selector can mean none.
    pub fn objects(
        &mut self,
        index: usize,
        target: Target,
        cluster: &str,
    ) -> Result<Vec<Object>, StepError> {
        let client = self.clusters.client(cluster)?;
        let namespace = target.namespace.unwrap_or(&self.scenario.namespace);
        let objects = match (target.object, target.selector) {
            (Some(type_name), Some(selector)) => client.select(namespace, type_name, selector)?,
            (Some(reference), None) => vec![client.object(namespace, reference)?],
            (None, _) => vec![client.object_of(namespace, self.last_applied_before(index))?],
        };
        objects.iter().for_each(|object| self.involve(object));
        Ok(objects)
    }

    /// Like [`Self::objects`], but a selector that matches nothing is a mismatch.
    pub fn some_objects(
        &mut self,
        index: usize,
        target: Target,
        cluster: &str,
    ) -> Result<Vec<Object>, StepError> {
        let objects = self.objects(index, target, cluster)?;
        if objects.is_empty() {
            let [kind, labels] = [target.object, target.selector].map(Option::unwrap_or_default);
            return Err(StepError::mismatch(format!(
                "no {kind} on {cluster} has the labels {labels}"
            )));
        }
        Ok(objects)
    }

    /// Reads those of `references` that exist beside `object`.
    pub fn related(&self, object: &Object, references: Vec<String>) -> Result<Related, StepError> {
        let namespace = match object.namespace() {
            "" => &self.scenario.namespace,
            own => own,
        };
        let mut related = Related::new();
        for reference in references {
            if let Some(stored) = object.client().object(namespace, &reference)?.find()? {
                related.insert(reference, stored);
            }
        }
        Ok(related)
    }

    /// Reads the objects of the later steps whose time begins just before the step at `index`.
    pub fn take_baselines(&mut self, index: usize) -> Result<(), StepError> {
        for (later, step) in self.scenario.steps.iter().enumerate() {
            let Some(target) = step
                .action
                .target()
                .filter(|_| step.refers_to == Some(index))
            else {
                continue;
            };
            for cluster in target.clusters {
                if self.outages.contains_key(cluster.as_str()) {
                    return Err(StepError::Impossible(format!(
                        "step {} counts from here, where {cluster} cannot be read",
                        later + 1
                    )));
                }
                for object in self.some_objects(later, target, cluster)? {
                    self.baselines.add(Baseline {
                        step: later,
                        stored: object.find()?,
                        object,
                        follows_own_writes: matches!(step.action, Action::ExpectUnchanged(_)),
                    });
                }
            }
        }
        Ok(())
    }

    fn last_applied_before(&self, index: usize) -> &Value {
        let mut earlier = self.scenario.steps[..index].iter().rev();
        let applied = earlier.find_map(|step| match &step.action {
            Action::Apply(apply) if apply.refused.is_none() => apply.objects.last(),
            _ => None,
        });
        applied.unwrap_or(&Value::Null)
    }
}
