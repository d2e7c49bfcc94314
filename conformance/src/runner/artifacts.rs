//! What is saved of a scenario that did not pass.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::outcome::StepError;
use crate::api::Object;
use crate::redact::{Place, printable};

/// Writes `CLUSTER.yaml` with each cluster's objects as they are now, and `plugin.log`.
pub fn save(folder: &Path, involved: &[Object], log: &str) -> Result<(), StepError> {
    let unique: BTreeMap<_, _> = involved
        .iter()
        .map(|object| ((object.client().name(), object.path()), object))
        .collect();
    let mut files = BTreeMap::from([("plugin.log".to_owned(), log.to_owned())]);
    for ((cluster, _), object) in unique {
        if let Some(stored) = object.find()? {
            let yaml = serde_yaml::to_string(&masked(stored)).map_err(std::io::Error::other)?;
            files
                .entry(format!("{cluster}.yaml"))
                .or_default()
                .push_str(&format!("---\n{yaml}"));
        }
    }
    let written = std::fs::create_dir_all(folder).and_then(|()| {
        files
            .iter()
            .try_for_each(|(name, content)| std::fs::write(folder.join(name), printable(content)))
    });
    written.map_err(|error| {
        StepError::Impossible(format!(
            "cannot save artifacts in {}: {error}",
            folder.display()
        ))
    })
}

/// CI systems publish artifacts.
fn masked(mut stored: Value) -> Value {
    // The fields that a manager owns include the values of lists that are sets.
    let managers = stored.pointer_mut("/metadata/managedFields");
    for entry in managers.and_then(Value::as_array_mut).into_iter().flatten() {
        entry.as_object_mut().map(|entry| entry.remove("fieldsV1"));
    }
    Place::of(&stored).mask(&stored)
}
