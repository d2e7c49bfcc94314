//! Plays scenarios on a fleet.

mod activity;
mod artifacts;
mod baseline;
mod check;
mod clusters;
mod created;
mod diagnosis;
mod expect;
mod features;
mod invocation;
mod lifecycle;
mod outcome;
mod plugin;
mod plugin_runs;
mod pods;
mod preconditions;
mod preflight;
mod scenario_run;
mod script;
mod settings;
mod status;
mod targets;
mod watch;
mod workspace;
mod writes;

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError, RwLock};

use activity::Activity;
use clusters::Clusters;
use features::ClassFeatures;
pub use outcome::{Failure, Outcome, Verdict};
pub use plugin::Plugin;
pub use preflight::Obstacle;
use scenario_run::ScenarioRun;
pub use settings::Settings;

use crate::api;
use crate::interrupt::interrupted;
use crate::parallel::in_parallel;
use crate::provider::{Fleet, SetupLog};
use crate::scenario::steps::Action;
use crate::scenario::{HUB, Scenario};

/// The warning for a scenario that could pass whatever the software under test does.
pub const ASSERTS_NOTHING: &str = "the scenario asserts nothing; add a step such as `expect`";

/// The end of each log, for a failure that is no scenario's.
pub fn log_tails(logs: &[SetupLog]) -> String {
    diagnosis::log_tails(logs, "", &BTreeSet::new())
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

    pub fn fleet(&self) -> &Fleet {
        &self.fleet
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
        let mut order: Vec<_> = scenarios
            .iter()
            .enumerate()
            .map(|(index, it)| ((!it.runs_first(), self.runs_alone(it, settings)), index, it))
            .collect();
        // A failure after an edit takes the whole timeout, which should pass while the others run.
        order.sort_by_key(|(batch @ (_, is_alone), _, it)| {
            (
                *batch,
                !is_alone && it.steps_on_new_objects() == it.steps.len(),
            )
        });
        let outcomes = Mutex::new(Vec::<(usize, Outcome)>::new());
        let so_far = || outcomes.lock().unwrap_or_else(PoisonError::into_inner);
        for batch in order.chunk_by(|one, other| one.0 == other.0) {
            let ((_, is_alone), ..) = batch[0];
            let queue = Mutex::new(batch.iter());
            let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
            in_parallel(0..if is_alone { 1 } else { jobs.min(batch.len()) }, |_| {
                while let Some((_, index, scenario)) = next().filter(|_| !interrupted()) {
                    let reason = self.why_not_run(scenario, settings, &so_far());
                    let outcome = match reason {
                        Some(reason) => {
                            Outcome::new(scenario.title.clone(), Verdict::not_run(reason))
                        }
                        None => self.run(scenario, settings),
                    };
                    if !interrupted() {
                        report(&outcome);
                        so_far().push((*index, outcome));
                    }
                }
            });
        }
        let mut outcomes = std::mem::take(&mut *so_far());
        outcomes.sort_by_key(|(index, _)| *index);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    fn why_not_run(
        &self,
        scenario: &Scenario,
        settings: &Settings,
        earlier: &[(usize, Outcome)],
    ) -> Option<String> {
        let ended = self.fleet.check_operator().err();
        let title = &scenario.title;
        let mut earlier = earlier.iter().map(|(_, outcome)| outcome);
        ended.map(|error| error.to_string()).or_else(|| {
            earlier.find_map(|other| {
                let is_related =
                    (other.title.suite(), other.title.sample()) == (title.suite(), title.sample());
                match &other.aborts {
                    Some(reason) if is_related => {
                        Some(format!("{reason}; see {}", other.title.name))
                    }
                    _ => (settings.fail_fast && other.fails())
                        .then(|| format!("--fail-fast, after {}", other.title.name)),
                }
            })
        })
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
        ScenarioRun::new(self.clusters(scenario), settings, &self.activity).run()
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
