//! The steps `script` and `restart`.

use std::process::Command;
use std::time::Duration;

use super::invocation::Invocation;
use super::outcome::StepError;
use super::scenario_run::ScenarioRun;
use crate::deadline::Deadline;
use crate::scenario::steps::{Restart, Script};
use crate::scenario::{HUB, Source};

impl ScenarioRun<'_> {
    pub fn restart(
        &mut self,
        index: usize,
        step: &Restart,
        timeout: Duration,
    ) -> Result<(), StepError> {
        let fleet = self.clusters.fleet;
        if step.command.trim().is_empty() {
            return Ok(fleet.restart_operator(Deadline::after(timeout))?);
        }
        let script = Script {
            command: step.command.clone(),
            keep_running: true,
            ..Script::default()
        };
        self.script(index, &script, timeout)?;
        Ok(fleet.await_webhooks(Deadline::after(timeout))?)
    }

    pub fn script(
        &mut self,
        index: usize,
        step: &Script,
        timeout: Duration,
    ) -> Result<(), StepError> {
        let scenario = self.scenario;
        // The fleet's folder, because what the command starts may outlive the scenario.
        let folder = tempfile::tempdir_in(self.clusters.fleet.folder())?.keep();
        let kubeconfig = folder.join("kubeconfig");
        // Such a process serves later scenarios too, so it gets the namespace that --setup gets.
        let namespace = if step.keep_running {
            "default"
        } else {
            &scenario.namespace
        };
        self.clusters.write_kubeconfig(&kubeconfig, namespace)?;
        let mut command = Command::new("/bin/sh");
        command
            .args(["-ec", &step.command])
            .env("KUBECONFIG", kubeconfig)
            .env("KIND_CLUSTER_NAME", self.clusters.fleet.own_name(HUB))
            .env("STATUSAGG_CLUSTER", HUB)
            .env("STATUSAGG_NAMESPACE", &scenario.namespace)
            .envs(self.clusters.fleet.env());
        if let Source::Disk(file) = &scenario.title.source {
            command.env(
                "STATUSAGG_SCENARIO_DIR",
                std::path::absolute(file)?.with_file_name(""),
            );
        }
        command.envs(self.runs.path()?.map(|path| ("PATH", path)));
        command.envs(step.env.iter().map(|(name, value)| (name, &value.0)));
        let line = step.command.trim().to_owned();
        let mut invocation =
            Invocation::start("the script", line, &mut command, "", &folder.join("script"))?;
        let checked = invocation
            .check_end(step.exit_code, timeout)
            .and_then(|()| invocation.check_output([step.stdout.as_ref(), step.stderr.as_ref()]));
        self.runs.add_script(index, invocation, step.keep_running);
        checked
    }
}
