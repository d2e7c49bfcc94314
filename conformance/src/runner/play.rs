//! One scenario from its first step to its clean-up.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::expect::Baseline;
use super::ledger::Ledger;
use super::outcome::{Halt, Verdict};
use super::runs::Runs;
use super::{Settings, artifacts};
use crate::api::Object;
use crate::deadline::{Deadline, interrupted};
use crate::provider::{self, Fleet};
use crate::scenario::steps::{Action, Outage, Target};
use crate::scenario::{Scenario, Step};

/// For the plugin's end, which a busy machine may put off for long.
const RUN_TIMEOUT: Duration = Duration::from_secs(120);

/// The state of a scenario under way.
pub struct Play<'a> {
    pub scenario: &'a Scenario,
    pub fleet: &'a Fleet,
    pub ledger: Ledger,
    pub baselines: Vec<Baseline>,
    /// What steps have looked at or written, for the artifacts.
    pub involved: Vec<Object>,
    settings: &'a Settings,
    runs: Runs<'a>,
    outages: BTreeMap<&'a str, Outage>,
}

/// Returns the verdict and the log.
pub fn play(scenario: &Scenario, fleet: &Fleet, settings: &Settings) -> (Verdict, String) {
    let mut play = Play {
        scenario,
        fleet,
        settings,
        ledger: Ledger::new(fleet.provider()),
        runs: Runs::new(scenario, fleet, settings.plugin.as_ref()),
        baselines: Vec::new(),
        involved: Vec::new(),
        outages: BTreeMap::new(),
    };
    let verdict = play.steps().err().unwrap_or(Verdict::Pass);
    play.finish(verdict)
}

impl<'a> Play<'a> {
    fn steps(&mut self) -> Result<(), Verdict> {
        self.create_namespaces()
            .map_err(|halt| halt.into_verdict("creating the namespace"))?;
        for (index, step) in self.scenario.steps.iter().enumerate() {
            self.step(index, step).map_err(|halt| {
                let name = step
                    .name
                    .as_ref()
                    .map(|name| format!(" `{name}`"))
                    .unwrap_or_default();
                halt.into_verdict(&format!(
                    "step {} ({}{name})",
                    index + 1,
                    step.action.verb()
                ))
            })?;
        }
        Ok(())
    }

    fn create_namespaces(&mut self) -> Result<(), Halt> {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.scenario.namespace}});
        for cluster in self
            .scenario
            .clusters
            .iter()
            .filter(|_| !self.settings.shared_namespace)
        {
            let object = self.fleet.client(cluster)?.object_of("", &namespace)?;
            self.ledger.apply(&object, &namespace)?;
        }
        Ok(())
    }

    fn step(&mut self, index: usize, step: &'a Step) -> Result<(), Halt> {
        if interrupted() {
            return Err(Halt::Impossible("interrupted".to_owned()));
        }
        self.take_baselines(index)?;
        let patience = Deadline::after(step.timeout.unwrap_or(self.settings.timeout));
        let run_time = step.timeout.unwrap_or(RUN_TIMEOUT);
        // Validation has resolved it for each action that has one.
        let earlier = step.refers_to.unwrap_or(index);
        match &step.action {
            Action::Apply(apply) => self.apply(apply)?,
            Action::SetStatus(set) => self.set_status(index, set)?,
            Action::Patch(patch) => self.patch(index, patch)?,
            Action::Delete(delete) => self.delete(index, delete.target())?,
            Action::Disconnect(disconnect) => {
                for cluster in disconnect.clusters.iter() {
                    self.outages.insert(cluster, disconnect.mode);
                    self.fleet.disconnect(cluster, disconnect.mode)?;
                }
            }
            Action::Reconnect(reconnect) => reconnect
                .clusters
                .iter()
                .try_for_each(|cluster| self.reconnect(cluster))?,
            Action::Run(run) => self.runs.run(index, run, run_time)?,
            Action::Await(end) => self.runs.await_end(earlier, end, run_time)?,
            Action::ExpectOutput(expect) => self.runs.expect_output(earlier, expect, patience)?,
            Action::Expect(expect) => self.expect(index, expect, patience)?,
            Action::ExpectUnchanged(expect) => self.expect_unchanged(index, expect)?,
            Action::Sleep(time) => Deadline::after(*time).wait_out(),
        }
        self.check_daemons()
    }

    fn reconnect(&mut self, cluster: &str) -> Result<(), provider::Error> {
        self.outages
            .remove(cluster)
            .map_or(Ok(()), |outage| self.fleet.reconnect(cluster, outage))
    }

    pub fn is_connected(&self, cluster: &str) -> bool {
        !self.outages.contains_key(cluster)
    }

    pub fn check_daemons(&mut self) -> Result<(), Halt> {
        self.runs.check_daemons()
    }

    /// The object that the step at `index` means on `cluster`.
    pub fn object(&mut self, index: usize, target: Target, cluster: &str) -> Result<Object, Halt> {
        let client = self.fleet.client(cluster)?;
        let namespace = target.namespace.unwrap_or(&self.scenario.namespace);
        let object = match target.object {
            Some(reference) => client.object(namespace, reference)?,
            None => client.object_of(namespace, self.last_applied_before(index))?,
        };
        self.involved.push(object.clone());
        Ok(object)
    }

    fn last_applied_before(&self, index: usize) -> &'a Value {
        let applied =
            self.scenario.steps[..index]
                .iter()
                .rev()
                .find_map(|step| match &step.action {
                    Action::Apply(apply) => apply.objects.last(),
                    _ => None,
                });
        applied.unwrap_or(&Value::Null)
    }

    fn finish(mut self, mut verdict: Verdict) -> (Verdict, String) {
        let mut log = self.runs.end();
        let mut troubles = Vec::new();
        let cut_off: Vec<_> = self.outages.keys().copied().collect();
        for cluster in cut_off {
            if let Err(error) = self.reconnect(cluster) {
                troubles.push(Halt::from(error));
                self.ledger.forget_cluster(cluster);
                self.involved
                    .retain(|object| object.client().name() != cluster);
            }
        }
        let failed = verdict.failure().is_some();
        if let Some(folder) = self.settings.artifacts.as_ref().filter(|_| failed) {
            troubles.extend(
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
        troubles.extend(self.ledger.remove_all(&self.scenario.namespace, keeps));
        for trouble in troubles {
            match verdict {
                Verdict::Pass => verdict = trouble.into_verdict("cleaning up"),
                _ => log.push_str(&format!("While cleaning up: {trouble}\n")),
            }
        }
        (verdict, log)
    }
}
