//! Running a credential plugin so that it outlives neither its time nor this process.

use std::{
    collections::BTreeMap,
    io,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::process::Command;

/// Each running plugin, and whether it leads a process group.
static RUNNING: Mutex<BTreeMap<u32, bool>> = Mutex::new(BTreeMap::new());

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("cannot be run: {0}")]
    NotStarted(#[from] io::Error),
    #[error("failed ({0})")]
    Exited(ExitStatus),
    #[error("did not finish within {}", humantime::format_duration(*.0))]
    TimedOut(Duration),
}

/// What a command prints. Only an `interactive` one gets standard input.
pub async fn output(
    mut command: Command,
    interactive: bool,
    timeout: Duration,
) -> Result<Vec<u8>, Failure> {
    command.stdout(Stdio::piped()).kill_on_drop(true);
    // In a group of its own its children can be killed with it, but it could not read the terminal.
    if !interactive {
        command.stdin(Stdio::null());
        #[cfg(unix)]
        command.process_group(0);
    }
    crate::interrupt::before_default_exit(kill_plugins);
    tracing::debug!("running {}", command.as_std().get_program().display());
    let (child, id) = {
        let mut running = RUNNING.lock();
        let child = command.spawn()?;
        let id = child.id().unwrap_or_default();
        running.insert(id, !interactive);
        (child, id)
    };
    let ended = tokio::time::timeout(timeout, child.wait_with_output()).await;
    if RUNNING.lock().remove(&id) == Some(true) && ended.is_err() {
        kill(id, true);
    }
    let output = ended.map_err(|_| Failure::TimedOut(timeout))??;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(Failure::Exited(output.status)),
    }
}

/// Ends every credential plugin that is still running.
pub fn kill_plugins() {
    for (id, is_group) in std::mem::take(&mut *RUNNING.lock()) {
        kill(id, is_group);
    }
}

#[cfg(unix)]
fn kill(id: u32, is_group: bool) {
    use nix::{
        sys::signal::{Signal::SIGKILL, kill, killpg},
        unistd::Pid,
    };
    if let Ok(id @ 1..) = i32::try_from(id) {
        let send = if is_group { killpg } else { kill };
        let _ = send(Pid::from_raw(id), SIGKILL);
    }
}

#[cfg(windows)]
fn kill(id: u32, _is_group: bool) {
    let mut taskkill = std::process::Command::new("taskkill");
    let _ = taskkill
        .args(["/F", "/T", "/PID", &id.to_string()])
        .output();
}
