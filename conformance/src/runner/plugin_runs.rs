//! The steps about the plugin: `run`, `await` and `expectOutput`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::time::Duration;

use super::clusters::Clusters;
use super::invocation::{Invocation, exit_code};
use super::outcome::StepError;
use super::plugin::Plugin;
use super::workspace::Workspace;
use crate::deadline::Deadline;
use crate::scenario::steps::{Action, Await, ExpectOutput, Run};

/// For a command that only reads, on a busy machine.
const CAPTURE_TIMEOUT: Duration = Duration::from_secs(120);

/// Every start of the plugin or of a script in one scenario.
pub struct PluginRuns<'a> {
    // Before the workspace, so that processes end before their folder goes.
    started: BTreeMap<usize, (Invocation, &'a Run)>,
    scripts: BTreeMap<usize, (Invocation, bool)>,
    workspace: Option<Workspace<'a>>,
    /// The steps whose runs must not end by themselves.
    daemons: Vec<usize>,
    clusters: Clusters<'a>,
    plugin: Option<&'a Plugin>,
}

impl<'a> PluginRuns<'a> {
    pub fn new(clusters: Clusters<'a>, plugin: Option<&'a Plugin>) -> Self {
        Self {
            started: BTreeMap::new(),
            scripts: BTreeMap::new(),
            workspace: None,
            daemons: Vec::new(),
            clusters,
            plugin,
        }
    }

    fn workspace(&mut self) -> Result<&Workspace<'a>, StepError> {
        let workspace = match (self.workspace.take(), self.plugin) {
            (Some(workspace), _) => workspace,
            (None, Some(plugin)) => Workspace::new(self.clusters, plugin)?,
            (None, None) => {
                return Err(StepError::Impossible(
                    "there is no plugin to run".to_owned(),
                ));
            }
        };
        Ok(self.workspace.insert(workspace))
    }

    /// A `PATH` on which kubectl finds the plugin, if there is one.
    pub fn path(&mut self) -> Result<Option<OsString>, StepError> {
        self.plugin
            .map(|_| Ok(self.workspace()?.path()?))
            .transpose()
    }

    /// Runs the plugin to its end, outside the log, and returns its standard output and standard error.
    pub fn capture(&mut self, index: usize, args: &[&str]) -> Result<[String; 2], StepError> {
        let mut invocation = self.workspace()?.start(index, args, None)?;
        invocation.wait(CAPTURE_TIMEOUT)?;
        Ok(invocation.output())
    }

    /// Takes a script that has ended, for its output and for what it left running.
    pub fn add_script(&mut self, index: usize, invocation: Invocation, keep_running: bool) {
        self.scripts.insert(index, (invocation, keep_running));
    }

    pub fn run(&mut self, index: usize, run: &'a Run, timeout: Duration) -> Result<(), StepError> {
        let args: Vec<_> = run.args.iter().map(|arg| arg.0.as_str()).collect();
        let invocation = self.workspace()?.start(index, &args, Some(run))?;
        self.started.insert(index, (invocation, run));
        if !run.background {
            return self.check_end(index, None, timeout);
        }
        let mut later = self
            .clusters
            .scenario
            .steps
            .iter()
            .filter(|step| step.refers_to == Some(index));
        if !later.any(|step| matches!(step.action, Action::Await(Await { stop: false, .. }))) {
            self.daemons.push(index);
        }
        Ok(())
    }

    pub fn await_end(
        &mut self,
        index: usize,
        step: &Await,
        timeout: Duration,
    ) -> Result<(), StepError> {
        if step.stop {
            self.check_daemons()?;
            self.daemons.retain(|daemon| *daemon != index);
            self.invocation(index)?.0.process.terminate()?;
        }
        self.check_end(index, step.exit_code, timeout)?;
        self.invocation(index)?
            .0
            .check_output([step.stdout.as_ref(), step.stderr.as_ref()])
    }

    pub fn expect_output(
        &mut self,
        index: usize,
        step: &ExpectOutput,
        deadline: Deadline,
    ) -> Result<(), StepError> {
        let (invocation, _) = self.invocation(index)?;
        loop {
            let is_running = invocation.process.exit_status()?.is_none();
            match invocation.check_output([step.stdout.as_ref(), step.stderr.as_ref()]) {
                Err(_) if is_running && deadline.pause() => {}
                result => return result,
            }
        }
    }

    /// Fails if the operator has ended, or a background run that no step expects to.
    pub fn check_daemons(&mut self) -> Result<(), StepError> {
        self.clusters.fleet.check_operator()?;
        for (index, (invocation, _)) in self
            .started
            .iter_mut()
            .filter(|(index, _)| self.daemons.contains(index))
        {
            if let Some(status) = invocation.process.exit_status()? {
                let (step, code) = (index + 1, exit_code(status));
                return Err(StepError::mismatch(format!(
                    "the background run of step {step} ended early, with exit code {code}"
                )));
            }
        }
        Ok(())
    }

    /// Stops what still runs, and returns every command with its output.
    pub fn end(&mut self) -> String {
        let mut log = BTreeMap::new();
        for (index, (invocation, _)) in std::mem::take(&mut self.started) {
            log.insert(index, invocation.transcript(index));
        }
        for (index, (invocation, keep_running)) in std::mem::take(&mut self.scripts) {
            log.insert(index, invocation.transcript(index));
            if keep_running {
                let name = format!("{}-step-{}", self.clusters.scenario.title.name, index + 1);
                self.clusters
                    .fleet
                    .adopt(name, invocation.process, invocation.outputs.into());
            }
        }
        log.into_values().collect()
    }

    fn check_end(
        &mut self,
        index: usize,
        code: Option<u8>,
        timeout: Duration,
    ) -> Result<(), StepError> {
        let (invocation, run) = self.invocation(index)?;
        invocation.check_end(code.or(run.exit_code).unwrap_or(0), timeout)?;
        invocation.check_output([run.stdout.as_ref(), run.stderr.as_ref()])
    }

    fn invocation(&mut self, index: usize) -> Result<&mut (Invocation, &'a Run), StepError> {
        self.started
            .get_mut(&index)
            .ok_or_else(|| StepError::Impossible(format!("step {} ran nothing", index + 1)))
    }
}
