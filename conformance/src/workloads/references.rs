//! The Secrets and ConfigMaps without which a pod cannot start.

use std::collections::BTreeMap;

use serde_json::Value;

use super::events::Event;
use crate::api::{self, Client, items, text};

/// Each kind, with the field that names it in `envFrom`, in `valueFrom` and in a volume.
const KINDS: [[&str; 4]; 2] = [
    ["Secret", "secretRef", "secretKeyRef", "secret"],
    ["ConfigMap", "configMapRef", "configMapKeyRef", "configMap"],
];

/// What a pod needs, and its namespace lacks.
#[derive(Debug, Default)]
pub struct Missing {
    /// An Event for each volume that cannot be mounted.
    pub volumes: Vec<Event>,
    /// The kubelet's message for each container whose environment cannot be made.
    pub variables: BTreeMap<String, String>,
}

impl Missing {
    pub fn find(client: &Client, pod: &Value) -> Result<Self, api::Error> {
        let (spec, namespace) = (&pod["spec"], text(&pod["metadata"]["namespace"]));
        let mut missing = Self::default();
        for [kind, whole, key, mounted] in KINDS {
            let lacks = |reference| lacking(client, namespace, kind, reference);
            for volume in items(&spec["volumes"]) {
                for source in items(&volume["projected"]["sources"])
                    .iter()
                    .chain([volume])
                {
                    missing
                        .volumes
                        .extend(lacks(&source[mounted])?.map(|cause| Event {
                            level: "Warning",
                            reason: "FailedMount",
                            message: format!(
                                "MountVolume.SetUp failed for volume {} : {cause}",
                                volume["name"]
                            ),
                            field_path: String::new(),
                        }));
                }
            }
            for container in items(&spec["initContainers"])
                .iter()
                .chain(items(&spec["containers"]))
            {
                let wholes = items(&container["envFrom"])
                    .iter()
                    .map(|source| &source[whole]);
                let keys = items(&container["env"])
                    .iter()
                    .map(|variable| &variable["valueFrom"][key]);
                for reference in wholes.chain(keys) {
                    let name = text(&container["name"]).to_owned();
                    missing
                        .variables
                        .extend(lacks(reference)?.map(|cause| (name, cause)));
                }
            }
        }
        Ok(missing)
    }
}

fn lacking(
    client: &Client,
    namespace: &str,
    kind: &str,
    reference: &Value,
) -> Result<Option<String>, api::Error> {
    let name = reference["name"]
        .as_str()
        .or(reference["secretName"].as_str());
    let Some(name) = name.filter(|_| reference["optional"] != true) else {
        return Ok(None);
    };
    let Some(stored) = client
        .object(namespace, &format!("{kind}/{name}"))?
        .find()?
    else {
        return Ok(Some(format!("{} {name:?} not found", kind.to_lowercase())));
    };
    let key = reference["key"]
        .as_str()
        .filter(|key| stored["data"][key].is_null());
    Ok(key.map(|key| format!("couldn't find key {key} in {kind} {namespace}/{name}")))
}
