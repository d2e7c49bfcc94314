//! A child process that can be frozen, and that cannot outlive this one.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;

use super::cleanup::CleanupGuard;
use crate::deadline::Deadline;

/// A child process that is killed, with everything that it started, when this is dropped.
#[derive(Debug)]
pub struct Process {
    child: Child,
    /// Leads the child's process group.
    cleanup: CleanupGuard,
    frozen: bool,
}

impl Process {
    /// Starts `command` in a process group of its own.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let cleanup = CleanupGuard::for_group()?;
        let child = command.process_group(cleanup.group()).spawn()?;
        Ok(Self {
            child,
            cleanup,
            frozen: false,
        })
    }

    /// Starts `command` with no input, and both its outputs appended to `log`.
    pub fn spawn_logged(command: &mut Command, log: &Path) -> io::Result<Self> {
        let log = std::fs::File::options()
            .create(true)
            .append(true)
            .open(log)?;
        Self::spawn(
            command
                .stdin(Stdio::null())
                .stdout(log.try_clone()?)
                .stderr(log),
        )
    }

    /// How the process ended, or `None` while it runs.
    pub fn exit_status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    /// How the process ended, or `None` if it still runs at the deadline.
    pub(crate) fn wait(&mut self, deadline: Deadline) -> io::Result<Option<ExitStatus>> {
        while self.exit_status()?.is_none() && deadline.pause() {}
        self.exit_status()
    }

    /// Stops the process where it is, so that its connections stay open and silent.
    pub fn freeze(&mut self) -> io::Result<()> {
        if !self.frozen && self.exit_status()?.is_none() {
            kill(pid(&self.child), Signal::SIGSTOP)?;
            // Until every thread has stopped, one of them may still answer a request.
            waitpid(pid(&self.child), Some(WaitPidFlag::WUNTRACED))?;
            self.frozen = true;
        }
        Ok(())
    }

    /// Undoes [`Self::freeze`].
    pub fn thaw(&mut self) -> io::Result<()> {
        self.frozen = false;
        self.signal(Signal::SIGCONT)
    }

    /// Asks the process to shut down, with SIGTERM.
    pub fn terminate(&mut self) -> io::Result<()> {
        self.signal(Signal::SIGTERM)
    }

    /// Lets the process outlive this one, and returns the id of its process group.
    pub fn leave_running(self) -> u32 {
        self.cleanup.dismiss();
        let group = self.cleanup.group().cast_unsigned();
        std::mem::forget(self);
        group
    }

    fn signal(&mut self, signal: Signal) -> io::Result<()> {
        // The id of a process that has been reaped may be someone else's by now.
        if self.exit_status()?.is_none() {
            kill(pid(&self.child), signal)?;
        }
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.cleanup.finish();
        // The child may have left its group.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn pid(child: &Child) -> Pid {
    Pid::from_raw(child.id().cast_signed())
}
