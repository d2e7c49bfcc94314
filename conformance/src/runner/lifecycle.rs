//! One scenario from its first step to its clean-up.

use std::time::Duration;

use serde_json::json;

use super::artifacts;
use super::outcome::{Failure, StepError, Verdict};
use super::scenario_run::ScenarioRun;
use crate::deadline::Deadline;
use crate::interrupt::interrupted;
use crate::provider;
use crate::scenario::steps::Action;
use crate::scenario::{Level, Step};

/// For the end of the plugin or a script, which a busy machine may put off for long.
const RUN_TIMEOUT: Duration = Duration::from_secs(120);

impl<'a> ScenarioRun<'a> {
    /// Returns the verdict, the warnings and the log.
    pub fn run(mut self) -> (Verdict, Vec<Failure>, String) {
        let mut verdict = self.steps().err().unwrap_or(Verdict::Pass);
        if self.scenario.asserts_nothing() {
            self.warnings.push(Failure::new(super::ASSERTS_NOTHING));
        }
        if self.settings.strict && matches!(verdict, Verdict::Pass) && !self.warnings.is_empty() {
            verdict = Verdict::Fail(self.warnings.remove(0));
        }
        self.finish(verdict)
    }

    fn steps(&mut self) -> Result<(), Verdict> {
        self.create_namespaces()
            .map_err(|error| error.into_verdict("creating the namespace", None))?;
        for (index, step) in self.scenario.steps.iter().enumerate() {
            let Err(error) = self.step(index, step) else {
                continue;
            };
            if let Some(reason) = step.or_skip.as_ref().filter(|_| error.is_answer()) {
                return Err(Verdict::not_applicable(format!("{reason} ({error})")));
            }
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
        let deadline = Deadline::after(step.timeout.unwrap_or(self.settings.timeout));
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
            Action::ExpectQuiet(expect) => self.expect_quiet(index, expect, deadline)?,
            Action::ExpectHistory(expect) => self.expect_history(index, expect, deadline)?,
            Action::Check(check) => {
                for warning in self.check(index, check, deadline)? {
                    let verdict = self.verdict_at(index, StepError::mismatch(warning));
                    self.warnings.extend(verdict.failure().cloned());
                }
            }
            Action::Script(script) => self.script(index, script, run_time)?,
            Action::Sleep(time) => Deadline::after(*time).wait_out(),
        }
        self.runs.check_daemons()
    }

    fn reconnect(&mut self, cluster: &str) -> Result<(), provider::Error> {
        self.outages
            .remove(cluster)
            .map_or(Ok(()), |outage| self.clusters.reconnect(cluster, outage))
    }

    fn finish(mut self, mut verdict: Verdict) -> (Verdict, Vec<Failure>, String) {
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
        (verdict, self.warnings, log)
    }
}
