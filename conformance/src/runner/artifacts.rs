//! What is saved of a scenario that did not pass.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::outcome::StepError;
use crate::api::Object;

/// Writes `CLUSTER.yaml` with each cluster's objects as they are now, and `plugin.log`.
pub fn save(folder: &Path, involved: &[Object], log: &str) -> Result<(), StepError> {
    let unique: BTreeMap<_, _> = involved
        .iter()
        .map(|object| ((object.client().name(), object.path()), object))
        .collect();
    let mut files = BTreeMap::from([("plugin.log".to_owned(), log.to_owned())]);
    for ((cluster, _), object) in unique {
        if let Some(stored) = object.find()? {
            let yaml =
                serde_yaml::to_string(&without_secrets(stored)).map_err(std::io::Error::other)?;
            files
                .entry(format!("{cluster}.yaml"))
                .or_default()
                .push_str(&format!("---\n{yaml}"));
        }
    }
    let written = std::fs::create_dir_all(folder).and_then(|()| {
        files
            .iter()
            .try_for_each(|(name, content)| std::fs::write(folder.join(name), content))
    });
    written.map_err(|error| {
        StepError::Impossible(format!(
            "cannot save artifacts in {}: {error}",
            folder.display()
        ))
    })
}

/// CI systems publish artifacts.
fn without_secrets(mut stored: Value) -> Value {
    if stored["kind"] == "Secret" {
        stored["data"] = "(left out)".into();
        // kubectl's last-applied annotation repeats the data.
        stored["metadata"]["annotations"] = Value::Null;
    }
    stored
}
