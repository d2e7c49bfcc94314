//! A server process that can be frozen, killed and started again.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Error;
use crate::api::Client;
use crate::deadline::Deadline;
use crate::process::{Process, find_program, is_executable, log_tail};

/// A few seconds are usual; this allows for a machine that is busy with much else.
const START_TIMEOUT: Duration = Duration::from_secs(300);

pub struct Server {
    program: PathBuf,
    args: Vec<String>,
    folder: PathBuf,
    process: Mutex<Option<Process>>,
}

impl Server {
    /// Paths in `args` are relative to `folder`, which also gets the log.
    pub fn new(program: &'static str, folder: &Path, args: Vec<String>) -> Result<Self, Error> {
        let program = beside_api_server(program)
            .or_else(|| find_program(program))
            .ok_or(Error::NotInstalled(program))?;
        std::fs::create_dir_all(folder)?;
        Ok(Self {
            program,
            args,
            folder: folder.to_owned(),
            process: Mutex::default(),
        })
    }

    /// Starts the server, in place of a running one, and waits until `client` can get `ready_path`.
    pub fn start(&self, client: &Client, ready_path: &str) -> Result<(), Error> {
        self.start_with(&[], client, ready_path)
    }

    pub fn start_with(
        &self,
        flags: &[&str],
        client: &Client,
        ready_path: &str,
    ) -> Result<(), Error> {
        let log = self.folder.join("log");
        let mut slot = self.process();
        *slot = None;
        let mut command = Command::new(&self.program);
        // etcd refuses to start if one of its variables repeats a flag.
        command
            .args(&self.args)
            .args(flags)
            .current_dir(&self.folder)
            .env_clear();
        // Collecting garbage less often saves a good part of the start-up time.
        command.env("GOGC", "300");
        let process = slot.insert(Process::spawn_logged(&mut command, &log)?);
        let deadline = Deadline::after(START_TIMEOUT);
        let cause = loop {
            match (client.get_text(ready_path), process.exit_status()?) {
                (_, Some(status)) => break status.to_string(),
                (Ok(_), None) => return Ok(()),
                (Err(error), None) if !deadline.pause() => break error.to_string(),
                (Err(_), None) => {}
            }
        };
        Err(Error::NotReady {
            server: client.name().to_owned(),
            cause,
            log: log_tail(&log),
        })
    }

    pub fn freeze(&self) -> Result<(), Error> {
        Ok(self.process().as_mut().map_or(Ok(()), Process::freeze)?)
    }

    pub fn thaw(&self) -> Result<(), Error> {
        Ok(self.process().as_mut().map_or(Ok(()), Process::thaw)?)
    }

    /// `None` while the server is killed.
    pub fn process(&self) -> MutexGuard<'_, Option<Process>> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A release of Kubernetes has its servers in one folder, of which a link may put only one on `PATH`.
fn beside_api_server(program: &str) -> Option<PathBuf> {
    let api_server = find_program("kube-apiserver")?.canonicalize().ok()?;
    Some(api_server.with_file_name(program)).filter(|file| is_executable(file))
}
