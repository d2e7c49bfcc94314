//! What a scenario needs before its first step: a provider, clusters, types, features and variables.

use std::collections::BTreeSet;

use super::outcome::{Failure, Verdict};
use super::{Runner, Settings, features};
use crate::scenario::steps::Action;
use crate::scenario::{HUB, Scenario};
use crate::{api, provider};

impl Runner {
    /// The verdict on a scenario that cannot be played here.
    pub(super) fn unmet_precondition(
        &self,
        scenario: &Scenario,
        settings: &Settings,
    ) -> Option<Verdict> {
        let provider = self.fleet.provider();
        if !scenario.applies_to(provider) {
            let hint = if scenario.workloads {
                "; its workloads need --provider local"
            } else {
                ""
            };
            return Some(Verdict::Skipped(format!(
                "not applicable on the provider {provider}{hint}"
            )));
        }
        match self.not_applicable(scenario, settings) {
            Ok(None) => {}
            Ok(Some(reason)) => return Some(Verdict::not_applicable(reason)),
            Err(error) => return Some(Verdict::Error(Failure::new(error))),
        }
        let unmet = |why: String| {
            if settings.allow_skips {
                Verdict::Skipped(why)
            } else {
                Verdict::Fail(Failure::new(why))
            }
        };
        scenario.clusters.iter().find_map(|cluster| {
            let client = match self.clusters(scenario).client(cluster) {
                Ok(client) => client,
                Err(error) => return Some(unmet(error.to_string())),
            };
            scenario.requires.iter().find_map(|type_name| {
                match client.resource(type_name).err()? {
                    // A controller may have the feature in an older version of the API.
                    error @ api::Error::NotServed { .. }
                        if !features::are_core(&scenario.title.features) =>
                    {
                        Some(Verdict::not_applicable(format!(
                            "{error}; install that CRD"
                        )))
                    }
                    error @ api::Error::NotServed { .. } => {
                        Some(unmet(format!("{error}, which the scenario requires")))
                    }
                    error => Some(Verdict::Error(Failure::new(error))),
                }
            })
        })
    }

    /// What would enable a scenario that lacks a feature, a variable or the plugin.
    fn not_applicable(
        &self,
        scenario: &Scenario,
        settings: &Settings,
    ) -> Result<Option<String>, provider::Error> {
        let needed = &scenario.title.features;
        let mut supported = BTreeSet::from_iter(settings.features.iter().cloned());
        if let Some(class) = scenario
            .variables
            .get("gatewayClass")
            .filter(|_| !features::are_core(needed))
        {
            supported.extend(self.class_features.of(
                self.fleet.client(HUB)?,
                class,
                settings.timeout,
            )?);
        }
        // The hub is shared with scenarios that did not ask, so only the user can give it workloads.
        let lacks_workloads = scenario.workloads
            && scenario.clusters == [HUB]
            && !self.clusters(scenario).has_workloads(HUB);
        let restarts =
            |it: &Action| matches!(it, Action::Restart(step) if step.command.trim().is_empty());
        let lacks_restart = scenario.actions().any(restarts) && !self.fleet.runs_operator();
        let lacks_plugin = scenario.runs_check() && settings.plugin.is_none();
        // Whoever confines a run to one namespace has a controller that may watch no other.
        let lacks_namespace = settings.shared_namespace
            && scenario.parallel
            && scenario
                .applied()
                .any(|object| object["kind"] == "Namespace");
        Ok(features::unmet(needed, &supported)
            .or_else(|| scenario.lacks.clone())
            .or_else(|| lacks_workloads.then(|| "it needs --workloads".to_owned()))
            .or_else(|| {
                lacks_restart
                    .then(|| "it needs --start COMMAND, or --set restart=COMMAND".to_owned())
            })
            .or_else(|| {
                lacks_plugin.then(|| {
                    "it needs kubectl and kubectl-statusagg on PATH, or --plugin".to_owned()
                })
            })
            .or_else(|| {
                lacks_namespace
                    .then(|| "it needs a second namespace; run without --namespace".to_owned())
            }))
    }
}
