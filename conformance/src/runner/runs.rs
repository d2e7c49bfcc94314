//! The steps about the plugin: `run`, `await` and `expectOutput`.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use serde_json::json;

use super::outcome::Halt;
use super::plugin::{Invocation, Plugin, Workspace};
use crate::deadline::Deadline;
use crate::matcher::Pattern;
use crate::provider::Fleet;
use crate::scenario::Scenario;
use crate::scenario::steps::{Action, Await, ExpectOutput, Run};

/// Patterns for standard output and standard error.
type Expected<'a> = [Option<&'a Pattern>; 2];

/// Every start of the plugin in one scenario.
pub struct Runs<'a> {
    // Before the workspace, so that processes end before their folder goes.
    started: BTreeMap<usize, (Invocation, &'a Run)>,
    workspace: Option<Workspace<'a>>,
    /// The steps whose runs must not end by themselves.
    daemons: Vec<usize>,
    scenario: &'a Scenario,
    fleet: &'a Fleet,
    plugin: Option<&'a Plugin>,
}

impl<'a> Runs<'a> {
    pub fn new(scenario: &'a Scenario, fleet: &'a Fleet, plugin: Option<&'a Plugin>) -> Self {
        Self {
            started: BTreeMap::new(),
            workspace: None,
            daemons: Vec::new(),
            scenario,
            fleet,
            plugin,
        }
    }

    pub fn run(&mut self, index: usize, run: &'a Run, timeout: Duration) -> Result<(), Halt> {
        let workspace = match &self.workspace {
            Some(workspace) => workspace,
            None => {
                let plugin = self
                    .plugin
                    .ok_or_else(|| Halt::Impossible("there is no plugin to run".to_owned()))?;
                self.workspace
                    .insert(Workspace::new(self.scenario, self.fleet, plugin)?)
            }
        };
        self.started
            .insert(index, (workspace.start(index, run)?, run));
        if !run.background {
            return self.check_end(index, None, timeout);
        }
        let mut later = self
            .scenario
            .steps
            .iter()
            .filter(|step| step.refers_to == Some(index));
        if !later.any(|step| matches!(step.action, Action::Await(Await { stop: false, .. }))) {
            self.daemons.push(index);
        }
        Ok(())
    }

    pub fn await_end(&mut self, index: usize, step: &Await, timeout: Duration) -> Result<(), Halt> {
        if step.stop {
            self.check_daemons()?;
            self.daemons.retain(|daemon| *daemon != index);
            self.invocation(index)?.0.process.terminate()?;
        }
        self.check_end(index, step.exit_code, timeout)?;
        check_output(
            &self.invocation(index)?.0,
            [step.stdout.as_ref(), step.stderr.as_ref()],
        )
    }

    pub fn expect_output(
        &mut self,
        index: usize,
        step: &ExpectOutput,
        deadline: Deadline,
    ) -> Result<(), Halt> {
        let (invocation, _) = self.invocation(index)?;
        loop {
            let is_running = invocation.process.exit_status()?.is_none();
            match check_output(invocation, [step.stdout.as_ref(), step.stderr.as_ref()]) {
                Err(_) if is_running && deadline.pause() => {}
                result => return result,
            }
        }
    }

    /// Fails if a background run has ended that no step expects to.
    pub fn check_daemons(&mut self) -> Result<(), Halt> {
        for (index, (invocation, _)) in self
            .started
            .iter_mut()
            .filter(|(index, _)| self.daemons.contains(index))
        {
            if let Some(status) = invocation.process.exit_status()? {
                let (step, code) = (index + 1, exit_code(status));
                return Err(Halt::mismatch(format!(
                    "the background run of step {step} ended early, with exit code {code}"
                )));
            }
        }
        Ok(())
    }

    /// Stops what still runs, and returns every command with its output.
    pub fn end(&mut self) -> String {
        let mut log = String::new();
        for (index, (invocation, _)) in std::mem::take(&mut self.started) {
            log.push_str(&format!(
                "$ {}  # step {}\n",
                invocation.command_line,
                index + 1
            ));
            for line in invocation.output().iter().flat_map(|stream| stream.lines()) {
                log.push_str(line);
                log.push('\n');
            }
        }
        log
    }

    fn check_end(&mut self, index: usize, code: Option<u8>, timeout: Duration) -> Result<(), Halt> {
        let (invocation, run) = self.invocation(index)?;
        let Some(status) = invocation.process.wait(Deadline::after(timeout))? else {
            return Err(Halt::mismatch(format!(
                "the plugin did not end within {}",
                humantime::format_duration(timeout)
            )));
        };
        let (expected, found) = (code.or(run.exit_code).unwrap_or(0), exit_code(status));
        if found != i32::from(expected) {
            return Err(Halt::mismatch(format!(
                "expected exit code {expected}, found {found}"
            )));
        }
        check_output(invocation, [run.stdout.as_ref(), run.stderr.as_ref()])
    }

    fn invocation(&mut self, index: usize) -> Result<&mut (Invocation, &'a Run), Halt> {
        self.started
            .get_mut(&index)
            .ok_or_else(|| Halt::Impossible(format!("step {} ran nothing", index + 1)))
    }
}

fn check_output(invocation: &Invocation, expected: Expected) -> Result<(), Halt> {
    let [stdout, stderr] = invocation.output();
    let output =
        json!({"stdout": stdout.trim_end_matches('\n'), "stderr": stderr.trim_end_matches('\n')});
    let streams = ["stdout", "stderr"]
        .into_iter()
        .zip(expected)
        .filter_map(|(name, pattern)| Some((name, pattern?)));
    let checked = Pattern::of_fields(streams).check(Some(&output));
    checked.map_err(|difference| {
        Halt::Mismatch(
            "the plugin's output is not as expected".to_owned(),
            difference,
        )
    })
}

/// As a shell reports it.
fn exit_code(status: ExitStatus) -> i32 {
    status
        .code()
        .unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}
