//! Plays scenarios on a fleet.

mod activity;
mod artifacts;
mod baseline;
mod check;
mod expect;
mod features;
mod invocation;
mod ledger;
mod lifecycle;
mod outcome;
mod plugin;
mod runs;
mod scenario_run;
mod script;
mod status;
mod targets;
mod watch;
mod writes;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

use activity::Activity;
use features::ClassFeatures;
pub use outcome::{Failure, Outcome, Verdict};
pub use plugin::Plugin;
use scenario_run::ScenarioRun;

use crate::api;
use crate::deadline::interrupted;
use crate::process::side_by_side;
use crate::provider::{self, Fleet};
use crate::scenario::steps::Action;
use crate::scenario::{HUB, Scenario};

/// The warning for a scenario that could pass whatever the software under test does.
pub const ASSERTS_NOTHING: &str = "the scenario asserts nothing; add a step such as `expect`";

/// How scenarios are run.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Needed only by scenarios that run it.
    pub plugin: Option<Plugin>,
    /// How long an expectation is polled, unless its step says otherwise.
    pub timeout: Duration,
    /// Skips a scenario whose `requires` is unmet, in place of failing it.
    pub allow_skips: bool,
    /// Where to save the objects of a scenario that did not pass.
    pub artifacts: Option<PathBuf>,
    /// Leaves the namespaced objects of a scenario that did not pass.
    pub keep: bool,
    /// The scenarios were bound to one namespace that exists.
    pub shared_namespace: bool,
    /// Gateway API features beside those that the GatewayClass lists.
    pub features: Vec<String>,
    /// Fails a scenario that has a warning.
    pub strict: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let timeout = Duration::from_secs(30);
        Self {
            plugin: None,
            timeout,
            allow_skips: false,
            artifacts: None,
            keep: false,
            shared_namespace: false,
            features: Vec::new(),
            strict: false,
        }
    }
}

/// Runs scenarios from any number of threads, and sees to it that those which must run alone do.
pub struct Runner {
    fleet: Fleet,
    turn: RwLock<()>,
    activity: Activity,
    class_features: ClassFeatures,
}

impl Runner {
    pub fn new(fleet: Fleet) -> Self {
        Self {
            fleet,
            turn: RwLock::default(),
            activity: Activity::new(),
            class_features: ClassFeatures::default(),
        }
    }

    pub fn into_fleet(self) -> Fleet {
        self.fleet
    }

    /// Runs `jobs` scenarios at a time, and tells `report` of each outcome as it comes. The
    /// outcomes are returned in the order of `scenarios`.
    pub fn run_all(
        &self,
        scenarios: &[Scenario],
        settings: &Settings,
        jobs: usize,
        report: impl Fn(&Outcome) + Sync,
    ) -> Vec<Outcome> {
        let (alone, mut together): (Vec<_>, Vec<_>) = scenarios
            .iter()
            .enumerate()
            .partition(|(_, scenario)| self.runs_alone(scenario, settings));
        // A failure after an edit takes the whole timeout, which should pass while the others run.
        together
            .sort_by_key(|(_, scenario)| scenario.steps_on_new_objects() == scenario.steps.len());
        let mut outcomes = Vec::new();
        for (batch, jobs) in [(together, jobs), (alone, 1)] {
            let workers = 0..jobs.min(batch.len());
            let queue = Mutex::new(batch.into_iter());
            let next = || {
                queue
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .next()
                    .filter(|_| !interrupted())
            };
            let work = |_| {
                let done = std::iter::from_fn(next)
                    .map(|(index, scenario)| (index, self.run(scenario, settings)));
                done.filter(|_| !interrupted())
                    .inspect(|(_, outcome)| report(outcome))
                    .collect::<Vec<_>>()
            };
            outcomes.extend(side_by_side(workers, work).into_iter().flatten());
        }
        outcomes.sort_by_key(|(index, _)| *index);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// Runs one scenario, and removes what it created.
    pub fn run(&self, scenario: &Scenario, settings: &Settings) -> Outcome {
        // Asking a cluster about types must not overlap with another scenario's outage of it.
        let shared_turn = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        let _own_turn = if self.runs_alone(scenario, settings) {
            drop(shared_turn);
            Some(self.turn.write().unwrap_or_else(PoisonError::into_inner))
        } else {
            None
        };
        if let Some(verdict) = self.obstacle(scenario, settings) {
            return Outcome::new(scenario.title.clone(), verdict);
        }
        let start = Instant::now();
        let (verdict, warnings, log) =
            ScenarioRun::new(scenario, &self.fleet, settings, &self.activity).run();
        Outcome {
            warnings,
            log,
            duration: start.elapsed(),
            ..Outcome::new(scenario.title.clone(), verdict)
        }
    }

    /// The verdict on a scenario that cannot be played here.
    fn obstacle(&self, scenario: &Scenario, settings: &Settings) -> Option<Verdict> {
        let provider = self.fleet.provider();
        if !scenario.applies_to(provider) {
            return Some(Verdict::Skipped(format!(
                "not applicable on the provider {provider}"
            )));
        }
        match self.lack(scenario, settings) {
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
            let client = match self.fleet.client(cluster) {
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
    fn lack(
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
        let lacks_plugin = scenario.runs_check() && settings.plugin.is_none();
        // Whoever confines a run to one namespace has a controller that may watch no other.
        let lacks_namespace = settings.shared_namespace
            && scenario.parallel
            && scenario
                .applied()
                .any(|object| object["kind"] == "Namespace");
        Ok(features::unmet(needed, &supported)
            .or_else(|| scenario.lacks.clone())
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

    /// Whether the scenario reaches beyond its namespace, so that it could disturb others.
    fn runs_alone(&self, scenario: &Scenario, settings: &Settings) -> bool {
        let Ok(hub) = self.fleet.client(HUB) else {
            return true;
        };
        // A type that is not served yet comes from the scenario's own CRD, which is cluster-scoped.
        let inside = |object: Result<api::Object, api::Error>| {
            object.is_ok_and(|object| object.namespace() == scenario.namespace)
        };
        let stays_inside = |action: &Action| match action {
            Action::Apply(apply) => apply
                .objects
                .iter()
                .all(|manifest| inside(hub.object_of(&scenario.namespace, manifest))),
            Action::Run(run) => !run
                .args
                .iter()
                .any(|arg| matches!(arg.0.as_str(), "-A" | "--all-namespaces")),
            other => other.target().is_none_or(|target| {
                target.object.is_none_or(|object| {
                    let namespace = target.namespace.unwrap_or(&scenario.namespace);
                    match target.selector {
                        Some(_) => inside(hub.object(namespace, &format!("{object}/any"))),
                        None => inside(hub.object(namespace, object)),
                    }
                })
            }),
        };
        settings.shared_namespace
            || scenario.serial
            || scenario.disconnects()
            || !(scenario.parallel || scenario.actions().all(stays_inside))
    }
}
