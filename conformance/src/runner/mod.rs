//! Plays scenarios on a fleet.

mod artifacts;
mod expect;
mod ledger;
mod outcome;
mod play;
mod plugin;
mod runs;
mod status;
mod writes;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

pub use outcome::{Failure, Outcome, Verdict};
pub use plugin::Plugin;

use crate::api;
use crate::deadline::interrupted;
use crate::process::side_by_side;
use crate::provider::Fleet;
use crate::scenario::steps::Action;
use crate::scenario::{HUB, Scenario};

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
        }
    }
}

/// Runs scenarios from any number of threads, and sees to it that those which must run alone do.
pub struct Runner {
    fleet: Fleet,
    turn: RwLock<()>,
}

impl Runner {
    pub fn new(fleet: Fleet) -> Self {
        Self {
            fleet,
            turn: RwLock::default(),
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
        let (alone, together): (Vec<_>, Vec<_>) = scenarios
            .iter()
            .enumerate()
            .partition(|(_, scenario)| self.runs_alone(scenario, settings));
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
        let start = Instant::now();
        let (verdict, log) = match self.obstacle(scenario, settings) {
            Some(verdict) => (verdict, String::new()),
            None => play::play(scenario, &self.fleet, settings),
        };
        Outcome {
            title: scenario.title.clone(),
            verdict,
            log,
            duration: start.elapsed(),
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
                    error @ api::Error::NotServed { .. } => {
                        Some(unmet(format!("{error}, which the scenario requires")))
                    }
                    error => Some(Verdict::Error(Failure::new(error))),
                }
            })
        })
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
                    inside(hub.object(target.namespace.unwrap_or(&scenario.namespace), object))
                })
            }),
        };
        settings.shared_namespace
            || scenario.serial
            || scenario.disconnects()
            || !scenario.actions().all(stays_inside)
    }
}
