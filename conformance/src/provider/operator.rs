//! The software under test as a process of the run, which `--start` gives.

use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::process::Process;

pub struct Operator {
    /// `None` between two runs.
    running: Mutex<(Command, Option<Process>)>,
    pub log: PathBuf,
}

impl Operator {
    pub fn start(command: Command, log: PathBuf) -> io::Result<Self> {
        let running = Mutex::new((command, None));
        let operator = Self { running, log };
        operator.run().map(|()| operator)
    }

    pub fn run(&self) -> io::Result<()> {
        let (command, process) = &mut *self.lock();
        *process = Some(Process::spawn_logged(command, &self.log)?);
        Ok(())
    }

    /// Dropping the process kills it, with all that it started.
    pub fn take(&self) -> Option<Process> {
        self.lock().1.take()
    }

    /// `None` while it runs.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.lock().1.as_mut()?.exit_status().ok()?
    }

    fn lock(&self) -> MutexGuard<'_, (Command, Option<Process>)> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
