//! Plays scenarios on a fleet.

mod activity;
mod artifacts;
mod baseline;
mod check;
mod clusters;
mod created;
mod expect;
mod features;
mod invocation;
mod lifecycle;
mod outcome;
mod plugin;
mod plugin_runs;
mod preconditions;
mod scenario_run;
mod script;
mod settings;
mod status;
mod targets;
mod watch;
mod workspace;
mod writes;

use std::sync::{Mutex, PoisonError, RwLock};
use std::time::Instant;

use activity::Activity;
use clusters::Clusters;
use features::ClassFeatures;
pub use outcome::{Failure, Outcome, Verdict};
pub use plugin::Plugin;
use scenario_run::ScenarioRun;
pub use settings::Settings;

use crate::api;
use crate::interrupt::interrupted;
use crate::parallel::in_parallel;
use crate::provider::Fleet;
use crate::scenario::steps::Action;
use crate::scenario::{HUB, Scenario};

/// The warning for a scenario that could pass whatever the software under test does.
pub const ASSERTS_NOTHING: &str = "the scenario asserts nothing; add a step such as `expect`";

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
            outcomes.extend(in_parallel(workers, work).into_iter().flatten());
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
        if let Some(verdict) = self.unmet_precondition(scenario, settings) {
            return Outcome::new(scenario.title.clone(), verdict);
        }
        let start = Instant::now();
        let (verdict, warnings, log) =
            ScenarioRun::new(self.clusters(scenario), settings, &self.activity).run();
        Outcome {
            warnings,
            log,
            duration: start.elapsed(),
            ..Outcome::new(scenario.title.clone(), verdict)
        }
    }

    fn clusters<'a>(&'a self, scenario: &'a Scenario) -> Clusters<'a> {
        let fleet = &self.fleet;
        Clusters { fleet, scenario }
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
