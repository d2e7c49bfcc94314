//! The step `simulate`, which crashes the pods that an object owns, or lets them recover.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::outcome::StepError;
use super::scenario_run::ScenarioRun;
use crate::api::{self, Client, Object, items, text};
use crate::deadline::Deadline;
use crate::scenario::steps::{PodFault, Simulate};
use crate::workloads::{ANNOTATION, is_ready};

/// An operator makes its pods one after the other, and one that is missed would keep it ready.
const STABLE_FOR: Duration = Duration::from_secs(2);

impl ScenarioRun<'_> {
    pub fn simulate(
        &mut self,
        index: usize,
        step: &Simulate,
        deadline: Deadline,
    ) -> Result<(), StepError> {
        let crashes = step.pods == PodFault::Crash;
        let word = if crashes { "crash" } else { "recovered" };
        for (owner, stored) in self.own_objects(index, step.target(), deadline)? {
            let (mut last, mut since) = (Vec::new(), Instant::now());
            let pods = deadline.retry(|| {
                let pods = servers_of(&owner, &stored["metadata"]["uid"])?;
                let uids = Vec::from_iter(pods.iter().map(|pod| pod["metadata"]["uid"].clone()));
                if uids != last {
                    (last, since) = (uids, Instant::now());
                }
                let is_settled = since.elapsed() >= STABLE_FOR || deadline.remaining().is_zero();
                if crashes && !(is_settled && pods.iter().any(is_ready)) {
                    return Err(StepError::mismatch(format!("{owner} owns no ready pod")));
                }
                Ok(pods)
            })?;
            let pods = pods.iter().map(|pod| owner.client().object_of("", pod));
            let pods = pods.collect::<Result<Vec<_>, _>>()?;
            let patch = json!({"metadata": {"annotations": {ANNOTATION: word}}});
            for pod in &pods {
                match pod.patch(&patch) {
                    Err(error) if error.code() != Some(404) => return Err(error.into()),
                    _ => {}
                }
            }
            for pod in &pods {
                // The operator may have replaced the pod, even under the same name.
                Deadline::after(self.settings.timeout).retry(|| match pod.find()? {
                    Some(now)
                        if now["metadata"]["annotations"][ANNOTATION] == word
                            && is_ready(&now) == crashes =>
                    {
                        Err(StepError::Impossible(format!("{pod} is as it was")))
                    }
                    _ => Ok(()),
                })?;
            }
        }
        Ok(())
    }
}

/// The pods that are meant to keep running, and whose owners lead to `uid`.
fn servers_of(owner: &Object, uid: &Value) -> Result<Vec<Value>, api::Error> {
    let path = match owner.namespace() {
        "" => "/api/v1/pods".to_owned(),
        namespace => format!("/api/v1/namespaces/{namespace}/pods"),
    };
    let mut known = BTreeMap::from([(text(uid).to_owned(), true)]);
    let mut pods = owner.client().list(&path)?;
    pods.retain(|pod| {
        pod["spec"]["restartPolicy"] == "Always"
            && pod["metadata"]["deletionTimestamp"].is_null()
            && is_owned(owner.client(), pod, &mut known)
    });
    Ok(pods)
}

/// `known` has the answer for each owner that has been looked at, by its uid.
fn is_owned(client: &Client, object: &Value, known: &mut BTreeMap<String, bool>) -> bool {
    let metadata = &object["metadata"];
    items(&metadata["ownerReferences"]).iter().any(|reference| {
        let uid = text(&reference["uid"]).to_owned();
        if let Some(answer) = known.get(&uid) {
            return *answer;
        }
        // Owners may form a cycle.
        known.insert(uid.clone(), false);
        let address = json!({"apiVersion": reference["apiVersion"], "kind": reference["kind"], "metadata": {"name": reference["name"]}});
        let owner = client.object_of(text(&metadata["namespace"]), &address);
        let answer = owner
            .and_then(|owner| owner.get())
            .is_ok_and(|owner| is_owned(client, &owner, known));
        known.insert(uid, answer);
        answer
    })
}
