//! An operator for Widgets, with a switch for each bug that the suite `operator` must catch.

use std::collections::BTreeMap;
use std::path::Path;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use statusagg_conformance::api::{Client, Method};
use statusagg_conformance::crds::{Crds, await_served};

use crate::common::Folder;
use crate::reconcile_during;

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.GROUP}
spec:
  group: GROUP
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
";

/// A command that asks the operator to restart, and ends once it has restarted and reconciled.
pub const RESTART: &str = "touch restart; while [ -e restart ]; do sleep 0.1; done";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operator {
    Sound,
    /// Correct, and says Ready=False and Reconciling=True before it does the work on a generation.
    SoundInTwoSteps,
    NoStatus,
    /// Keeps sending the resourceVersion of its first write.
    ConflictsForEver,
    ListsATypeTwice,
    InvalidReason,
    TimeAlwaysMoves,
    TimeNeverMoves,
    NeverRests,
    RemovesOthersConditions,
    ChangesOthersConditions,
    ConditionsVanish,
    StatusVanishes,
    StaleStatus,
    StaleCondition,
    StaleNestedCondition,
    NeverReady,
    IgnoresALostDependency,
    IgnoresAReturnedDependency,
    StampsEarly,
    NoGeneration,
    ForgetsOnRestart,
    /// Writes a status with no generation, and is dead to the object from then on.
    WritesOnce,
}

/// What the operator's process remembers.
#[derive(Default)]
struct Memory {
    has_restarted: bool,
    first_versions: BTreeMap<String, Value>,
}

impl Operator {
    /// Each has an API group to itself, so that they can share a cluster.
    pub fn group(self) -> String {
        format!("{self:?}.example.com").to_lowercase()
    }

    pub fn widget(self) -> Value {
        json!({"apiVersion": format!("{}/v1", self.group()), "kind": "Widget", "metadata": {"name": "sample"}, "spec": {"size": 1}})
    }

    /// Installs the CRD, and reconciles while `work` runs. [`RESTART`] works in `folder`.
    pub fn during<T: Send>(
        self,
        client: &Client,
        folder: &Path,
        work: impl FnOnce() -> T + Send,
    ) -> T {
        let scratch = Folder::new();
        let crd = scratch.write("crd.yaml", CRD.replace("GROUP", &self.group()));
        let crds = Crds::default().with(&crd).unwrap();
        crds.install(client).unwrap();
        // Another test may have created it a moment ago.
        await_served(client, crds.iter()).unwrap();
        let mut memory = Memory::default();
        reconcile_during(work, || {
            let restarts = folder.join("restart").exists();
            if restarts {
                memory = Memory {
                    has_restarted: true,
                    ..Memory::default()
                };
            }
            // Without a limit, a server answers 429 while its cache of a new kind fills.
            let path = format!("/apis/{}/v1/widgets?limit=500", self.group());
            let list = client.request(Method::GET, &path, None).unwrap();
            for widget in list["items"].as_array().unwrap() {
                self.reconcile(client, widget.clone(), &mut memory);
            }
            if restarts {
                std::fs::remove_file(folder.join("restart")).unwrap();
            }
        })
    }

    fn reconcile(self, client: &Client, mut widget: Value, memory: &mut Memory) {
        let namespace = widget["metadata"]["namespace"].as_str().unwrap().to_owned();
        let has_secret = widget["spec"]["secret"].as_str().is_none_or(|name| {
            let secret = client
                .object(&namespace, &format!("secret/{name}"))
                .unwrap();
            secret.find().unwrap().is_some()
        });
        let path = client.object_of("", &widget).unwrap().path() + "/status";
        for status in self.writes(&widget, has_secret, memory) {
            widget["status"] = status;
            if let Some(version) = memory
                .first_versions
                .get(&namespace)
                .filter(|_| self == Self::ConflictsForEver)
            {
                widget["metadata"]["resourceVersion"] = version.clone();
            }
            // After a conflict the next pass starts over, and the scenario may have deleted the widget.
            let Ok(stored) = client.request(Method::PUT, &path, Some(&widget)) else {
                return;
            };
            let version = stored["metadata"]["resourceVersion"].clone();
            memory
                .first_versions
                .entry(namespace.clone())
                .or_insert(version);
            widget = stored;
        }
    }

    /// The statuses to write, one after the other.
    fn writes(self, widget: &Value, has_secret: bool, memory: &Memory) -> Vec<Value> {
        let old = &widget["status"];
        let was_unready = old["conditions"][0]["status"] == "False";
        let is_ready = match self {
            Self::NeverReady => false,
            Self::IgnoresALostDependency => true,
            Self::IgnoresAReturnedDependency => has_secret && !was_unready,
            _ => has_secret,
        };
        let mut status = self.status(widget, is_ready);
        if self == Self::ForgetsOnRestart && memory.has_restarted {
            status.as_object_mut().unwrap().remove("id");
        }
        if self == Self::NoStatus || status == *old {
            return Vec::new();
        }
        let mut interim = status.clone();
        match self {
            _ if old.is_null() => return vec![status],
            Self::WritesOnce => return Vec::new(),
            Self::TimeAlwaysMoves => status["conditions"][0]["lastTransitionTime"] = now(),
            Self::StatusVanishes => return vec![json!({}), status],
            Self::ConditionsVanish => {
                interim["conditions"] = json!([]);
                return vec![interim, status];
            }
            Self::StampsEarly => {
                interim["size"] = old["size"].clone();
                return vec![interim, status];
            }
            Self::SoundInTwoSteps if old["observedGeneration"] != status["observedGeneration"] => {
                status = self.status(widget, false);
                status["size"] = old["size"].clone();
                let at_work =
                    json!({"type": "Reconciling", "status": "True", "reason": "NewGeneration"});
                status["conditions"].as_array_mut().unwrap().push(at_work);
            }
            _ => {}
        }
        vec![status]
    }

    fn status(self, widget: &Value, is_ready: bool) -> Value {
        let generation = |bug| match self {
            Self::NoGeneration | Self::WritesOnce => Value::Null,
            _ if self == bug => json!(1),
            _ => widget["metadata"]["generation"].clone(),
        };
        let old = widget["status"]["conditions"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        let truth = if is_ready { "True" } else { "False" };
        let earlier = old
            .first()
            .filter(|ready| ready["status"] == truth || self == Self::TimeNeverMoves);
        let mut conditions = vec![json!({
            "type": "Ready",
            "status": truth,
            "reason": if self == Self::InvalidReason { "all good" } else { "Reconciled" },
            "message": if self == Self::NeverRests { Timestamp::now().to_string() } else { String::new() },
            "observedGeneration": generation(Self::StaleCondition),
            "lastTransitionTime": earlier.map_or_else(now, |ready| ready["lastTransitionTime"].clone()),
        })];
        if self == Self::ListsATypeTwice {
            conditions.push(conditions[0].clone());
        }
        for mut other in old
            .into_iter()
            .filter(|condition| condition["type"].as_str().unwrap().contains('/'))
        {
            if self == Self::ChangesOthersConditions {
                other["observedGeneration"] = widget["metadata"]["generation"].clone();
            }
            conditions.extend((self != Self::RemovesOthersConditions).then_some(other));
        }
        let part = json!({"type": "Built", "status": "True", "observedGeneration": generation(Self::StaleNestedCondition)});
        json!({
            "id": widget["metadata"]["uid"],
            "size": widget["spec"]["size"],
            "observedGeneration": generation(Self::StaleStatus),
            "conditions": conditions,
            "parts": [{"name": "cog", "conditions": [part]}],
        })
    }
}

fn now() -> Value {
    json!(format!("{:.0}", Timestamp::now()))
}
