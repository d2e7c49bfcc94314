//! One scenario from its first step to its clean-up.

use std::time::{Duration, Instant};

use serde_json::json;

use super::outcome::{Failure, Outcome, StepError, Verdict};
use super::scenario_run::ScenarioRun;
use super::{artifacts, diagnosis};
use crate::deadline::Deadline;
use crate::interrupt::interrupted;
use crate::provider::{self, LogPosition};
use crate::scenario::steps::Action;
use crate::scenario::{CR, HUB, Level, Step};

/// For the end of the plugin or a script, which a busy machine may put off for long.
const RUN_TIMEOUT: Duration = Duration::from_secs(120);

impl<'a> ScenarioRun<'a> {
    pub fn run(mut self) -> Outcome {
        let (start, logs) = (Instant::now(), self.clusters.fleet.log_position());
        self.activity.namespaces_with(&self.scenario.namespace);
        let mut verdict = self.steps().err().unwrap_or(Verdict::Pass);
        if self.scenario.asserts_nothing() {
            self.warnings.push(Failure::new(super::ASSERTS_NOTHING));
        }
        if self.settings.strict && matches!(verdict, Verdict::Pass) && !self.warnings.is_empty() {
            verdict = Verdict::Fail(self.warnings.remove(0));
        }
        // Whatever went wrong here, the operator's end is the one failure to report.
        if let Err(error) = self.clusters.fleet.check_operator() {
            verdict = Verdict::not_run(error);
        }
        let outcome = self.finish(verdict, &logs);
        Outcome {
            duration: start.elapsed(),
            ..outcome
        }
    }

    fn steps(&mut self) -> Result<(), Verdict> {
        self.create_namespaces()
            .map_err(|error| error.into_verdict("creating the namespace", None))?;
        for (index, step) in self.scenario.steps.iter().enumerate() {
            let Err(error) = self.step(index, step) else {
                continue;
            };
            if let Some(reason) = step.or_skip.as_ref().filter(|_| error.is_answer()) {
                return Err(Verdict::not_applicable(match &error {
                    // Its summary says only that the object is not as expected.
                    StepError::Mismatch(_, found) if !found.mismatches.is_empty() => reason.clone(),
                    _ => format!("{reason} ({error})"),
                }));
            }
            self.aborts = step.or_abort.clone().filter(|_| error.is_answer());
            match self.verdict_at(index, error) {
                Verdict::Fail(failure) if step.level == Level::Should => {
                    self.warnings.push(failure)
                }
                verdict => return Err(verdict),
            }
        }
        Ok(())
    }

    fn verdict_at(&self, index: usize, error: StepError) -> Verdict {
        let step = &self.scenario.steps[index];
        let name = step.name.as_ref().map(|name| format!(" `{name}`"));
        let place = format!(
            "step {} ({}{})",
            index + 1,
            step.action.verb(),
            name.unwrap_or_default()
        );
        error.into_verdict(&place, self.scenario.line_of(step))
    }

    fn create_namespaces(&mut self) -> Result<(), StepError> {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.scenario.namespace}});
        let clusters = self.scenario.clusters.iter();
        for cluster in clusters.filter(|_| !self.settings.shared_namespace) {
            let object = self.clusters.client(cluster)?.object_of("", &namespace)?;
            self.created.apply(&object, &namespace)?;
        }
        Ok(())
    }

    fn step(&mut self, index: usize, step: &'a Step) -> Result<(), StepError> {
        if interrupted() {
            return Err(StepError::Impossible("interrupted".to_owned()));
        }
        self.take_baselines(index)?;
        let usual_time = if step.or_abort.is_some() && self.clusters.fleet.runs_operator() {
            self.settings.start_timeout()
        } else {
            self.settings.timeout
        };
        let deadline = Deadline::after(step.timeout.unwrap_or(usual_time));
        let run_time = step.timeout.unwrap_or(RUN_TIMEOUT);
        // Validation has resolved it for each action that has one.
        let earlier = step.refers_to.unwrap_or(index);
        match &step.action {
            Action::Apply(apply) => self.apply(apply)?,
            Action::SetStatus(set) => self.set_status(index, set, deadline)?,
            Action::Patch(patch) => self.patch(index, patch, deadline)?,
            Action::Delete(delete) => self.delete(index, delete.target(), deadline)?,
            Action::Disconnect(disconnect) => {
                for cluster in disconnect.clusters.iter() {
                    self.outages.insert(cluster, disconnect.mode);
                    self.clusters.disconnect(cluster, disconnect.mode)?;
                }
            }
            Action::Reconnect(reconnect) => reconnect
                .clusters
                .iter()
                .try_for_each(|cluster| self.reconnect(cluster))?,
            Action::Run(run) => self.runs.run(index, run, run_time)?,
            Action::Await(end) => self.runs.await_end(earlier, end, run_time)?,
            Action::ExpectOutput(expect) => self.runs.expect_output(earlier, expect, deadline)?,
            Action::Expect(expect) => self.expect(index, expect, deadline)?,
            Action::ExpectUnchanged(expect) => self.expect_unchanged(index, expect)?,
            Action::ExpectChanged(_) => self.expect_changed(index, deadline)?,
            Action::ExpectQuiet(expect) => self.expect_quiet(index, expect, deadline)?,
            Action::ExpectHistory(expect) => self.expect_history(index, expect, deadline)?,
            Action::Check(check) => {
                for warning in self.check(index, check, deadline)? {
                    let verdict = self.verdict_at(index, StepError::mismatch(warning));
                    self.warnings.extend(verdict.failure().cloned());
                }
            }
            Action::Script(script) => self.script(index, script, run_time)?,
            Action::Restart(restart) => self.restart(index, restart, run_time)?,
            Action::Simulate(simulate) => self.simulate(index, simulate, deadline)?,
            Action::Sleep(time) => Deadline::after(*time).wait_out(),
        }
        self.runs.check_daemons()
    }

    fn reconnect(&mut self, cluster: &str) -> Result<(), provider::Error> {
        self.outages
            .remove(cluster)
            .map_or(Ok(()), |outage| self.clusters.reconnect(cluster, outage))
    }

    fn diagnosis(&self) -> String {
        let namespace = &self.scenario.namespace;
        let names = self.scenario.clusters.iter();
        let clients = names.filter_map(|name| self.clusters.client(name).ok());
        let mut text: String = clients
            .map(|client| diagnosis::of_namespace(&client, namespace))
            .collect();
        // Other scenarios write their workloads' status themselves.
        let is_awaited = |workload: &serde_json::Value| {
            self.scenario.variables.contains_key(CR)
                || workload["metadata"]["ownerReferences"].is_array()
        };
        let hub = self.clusters.client(HUB).ok();
        text.extend(hub.and_then(|hub| diagnosis::lack_of_nodes(&hub, namespace, is_awaited)));
        text
    }

    /// What the operator has printed since `logs`. If that is nothing, it may have ended earlier.
    fn output(&self, logs: &LogPosition) -> String {
        let (fleet, own) = (self.clusters.fleet, &self.scenario.namespace);
        let others = self.activity.namespaces_with(own);
        match diagnosis::log_tails(&fleet.logs_since(logs), own, &others) {
            none if none.is_empty() => diagnosis::log_tails(&fleet.setup_logs(), own, &others),
            meanwhile => meanwhile,
        }
    }

    fn finish(mut self, mut verdict: Verdict, logs: &LogPosition) -> Outcome {
        let mut log = self.runs.end();
        let mut cleanup_errors = Vec::new();
        let cut_off: Vec<_> = self.outages.keys().copied().collect();
        for cluster in cut_off {
            if let Err(error) = self.reconnect(cluster) {
                cleanup_errors.push(StepError::from(error));
                self.created.forget_cluster(cluster);
                self.involved
                    .retain(|object| object.client().name() != cluster);
            }
        }
        let failed = verdict.failure().is_some();
        let diagnosis = match failed && cleanup_errors.is_empty() {
            true => self.diagnosis(),
            false => String::new(),
        };
        let output = failed.then(|| self.output(logs));
        if let Some(folder) = self
            .settings
            .artifacts
            .as_ref()
            .filter(|_| failed || !self.warnings.is_empty())
        {
            cleanup_errors.extend(
                artifacts::save(
                    &folder.join(&self.scenario.title.name),
                    &self.involved,
                    &log,
                )
                .err(),
            );
        }
        let keeps = failed && self.settings.keep;
        if keeps {
            log.push_str(&format!(
                "Its objects are kept in the namespace {}.\n",
                self.scenario.namespace
            ));
        }
        cleanup_errors.extend(self.created.remove_all(&self.scenario.namespace, keeps));
        for error in cleanup_errors {
            match verdict {
                Verdict::Pass => verdict = error.into_verdict("cleaning up", None),
                _ => log.push_str(&format!("While cleaning up: {error}\n")),
            }
        }
        let late_output = || verdict.failure().map(|_| self.output(logs));
        Outcome {
            setup_log: output.or_else(late_output).unwrap_or_default(),
            warnings: self.warnings,
            log,
            diagnosis,
            namespace: self.scenario.namespace.clone(),
            aborts: self.aborts,
            ..Outcome::new(self.scenario.title.clone(), verdict)
        }
    }
}
