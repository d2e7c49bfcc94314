//! The Gateway API features that the controller under test supports.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::api::{self, Client};
use crate::deadline::Deadline;
use crate::matcher::is_decided;

/// Every controller that routes HTTP has these, whether or not its class says so.
const CORE: [&str; 3] = ["Gateway", "HTTPRoute", "ReferenceGrant"];

/// The `status.supportedFeatures` of each GatewayClass, read once for a run.
#[derive(Default)]
pub struct ClassFeatures(Mutex<BTreeMap<String, BTreeSet<String>>>);

impl ClassFeatures {
    /// Waits up to `timeout` for a controller to judge the class. One that does not exist has no features.
    pub fn of(
        &self,
        hub: &Client,
        class: &str,
        timeout: Duration,
    ) -> Result<BTreeSet<String>, api::Error> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(features) = known.get(class) {
            return Ok(features.clone());
        }
        let reference = format!("gatewayclasses.gateway.networking.k8s.io/{class}");
        let deadline = Deadline::after(timeout);
        let stored = loop {
            match hub.object("", &reference).and_then(|class| class.find()) {
                Ok(Some(stored)) if !is_decided(&stored) && deadline.pause() => {}
                Ok(stored) => break stored.unwrap_or_default(),
                // A user who may not read the class can still name features with --features.
                Err(error)
                    if matches!(error, api::Error::NotServed { .. })
                        || error.code() == Some(403) =>
                {
                    break serde_json::Value::Null;
                }
                Err(error) => return Err(error),
            }
        };
        let listed = stored["status"]["supportedFeatures"]
            .as_array()
            .into_iter()
            .flatten();
        // Before Gateway API v1.2 the items were the names themselves.
        let names = listed.filter_map(|item| item["name"].as_str().or(item.as_str()));
        let features: BTreeSet<_> = names.map(str::to_owned).collect();
        known.insert(class.to_owned(), features.clone());
        Ok(features)
    }
}

/// Whether a scenario with these features runs for every controller.
pub fn are_core(needed: &[String]) -> bool {
    needed.iter().all(|name| CORE.contains(&name.as_str()))
}

/// Why a scenario that has the features `needed` is not applicable, if it is not.
pub fn unmet(needed: &[String], supported: &BTreeSet<String>) -> Option<String> {
    let has = |name: &str| CORE.contains(&name) || supported.contains(name);
    let lacking: Vec<_> = needed
        .iter()
        .map(String::as_str)
        .filter(|name| !name.starts_with('!') && !has(name))
        .collect();
    if !lacking.is_empty() {
        let names = lacking.join(",");
        return Some(format!(
            "it needs {names} in the class's status.supportedFeatures, or --features {names}"
        ));
    }
    let mut excluded = needed.iter().filter_map(|name| name.strip_prefix('!'));
    let name = excluded.find(|name| has(name))?;
    Some(format!("it is for controllers that lack {name}"))
}
