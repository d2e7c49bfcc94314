//! Finds, once, the mistakes that only a cluster can show and that would fail every scenario alike.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::Value;

use super::{Runner, Settings};
use crate::deadline::Deadline;
use crate::scenario::{CR, HUB, Scenario};
use crate::{api, input, provider};

/// A controller may create its own class as it starts.
const CLASS_TIMEOUT: Duration = Duration::from_secs(10);

/// Why no scenario can run.
pub enum Obstacle<'a> {
    /// The variable of this scenario has a value that cannot work.
    Variable(&'a Scenario, &'static str, String),
    Setup(provider::Error),
}

impl Runner {
    pub fn preflight<'a>(
        &self,
        scenarios: &'a [Scenario],
        settings: &Settings,
    ) -> Result<(), Obstacle<'a>> {
        let deadline = Deadline::after(settings.start_timeout());
        self.fleet
            .await_webhooks(deadline)
            .map_err(Obstacle::Setup)?;
        let hub = self.fleet.client(HUB).map_err(Obstacle::Setup)?;
        let wants_class = |it: &&Scenario| {
            it.title.suite() == Some("controller") && it.known_variables.contains("gatewayClass")
        };
        if let Some(scenario) = scenarios.iter().find(wants_class)
            && let Some(class) = scenario.variables.get("gatewayClass")
        {
            Deadline::after(settings.timeout.min(CLASS_TIMEOUT))
                .retry(|| missing_class(hub, class).map_or(Ok(()), Err))
                .map_err(|problem| Obstacle::Variable(scenario, "gatewayClass", problem))?;
        }
        let mut tried = BTreeSet::new();
        for scenario in scenarios {
            let Some(resource) = scenario.sample().and_then(<[_]>::last) else {
                continue;
            };
            if !tried.insert(scenario.title.sample()) {
                continue;
            }
            let namespace = match settings.shared_namespace {
                true => &scenario.namespace,
                false => "default",
            };
            let try_out = |variable, manifest: &Value| {
                // A conversion webhook may still be starting.
                let is_early = |error: &api::Error| {
                    error.to_string().contains("conversion webhook") && self.fleet.runs_operator()
                };
                let answer = deadline.retry_if(is_early, || {
                    hub.object_of(namespace, manifest)?.dry_run(manifest)
                });
                match answer {
                    Err(error) if is_invalid(&error, scenario) => {
                        Err(Obstacle::Variable(scenario, variable, error.to_string()))
                    }
                    _ => Ok(()),
                }
            };
            try_out(CR, resource)?;
            let same = scenarios
                .iter()
                .filter(|it| it.title.sample() == scenario.title.sample());
            let edit = same.filter_map(|it| it.variables.get("edit")).next();
            if let Some([edit]) = edit.and_then(|it| input::documents(it).ok()).as_deref() {
                let mut edited = resource.clone();
                json_patch::merge(&mut edited, edit);
                try_out("edit", &edited)?;
            }
        }
        Ok(())
    }
}

/// A user who may not list the classes, or a cluster that has no such type, is told by the scenarios.
fn missing_class(hub: &api::Client, class: &str) -> Option<String> {
    let listed = hub
        .list("/apis/gateway.networking.k8s.io/v1/gatewayclasses")
        .ok()?;
    let mut names = listed.iter().map(|it| api::text(&it["metadata"]["name"]));
    let unknown = crate::suggest::unknown("GatewayClass", class, names.clone());
    names
        .all(|name| name != class)
        .then(|| format!("{unknown} (the set-up has to create it)"))
}

/// A webhook's refusal may be for lack of an object that the scenario will create first, and so may
/// a missing type.
fn is_invalid(error: &api::Error, scenario: &Scenario) -> bool {
    match error {
        api::Error::NotServed { .. } => !scenario.applied().any(crate::crds::is_crd),
        api::Error::Refused { code, message, .. } => {
            matches!(code, 400 | 422)
                && !message.contains("denied the request")
                && !message.contains("denied request")
        }
        _ => false,
    }
}
