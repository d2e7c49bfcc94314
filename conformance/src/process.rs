//! Processes and folders that cannot outlive this process.
//!
//! Destructors do not run for a `static`, nor after SIGKILL. So each clean-up is left to a small
//! shell that waits for the end of a pipe, which the kernel closes however this process ends.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;

use crate::deadline::Deadline;

/// Runs a shell command when it is dropped, or when this process ends.
#[derive(Debug)]
pub struct Janitor(Child);

impl Janitor {
    /// `script` sees `args` as `$1`, `$2` and so on.
    pub fn hire(script: &str, args: &[&OsStr]) -> io::Result<Self> {
        // A group that is orphaned while one of its members is frozen gets SIGHUP.
        let script = format!("trap '' HUP INT; read -r dismissed && exit; {script}");
        Command::new("/bin/sh")
            .args(["-c", &script, "statusagg-janitor"])
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map(Self)
    }

    /// Leads a new process group, and kills all of it.
    pub fn for_group() -> io::Result<Self> {
        Self::hire("kill -KILL 0", &[])
    }

    /// The id of the janitor's process group.
    pub fn group(&self) -> i32 {
        pid(&self.0).as_raw()
    }

    /// Calls the clean-up off.
    pub fn dismiss(&self) {
        if let Some(mut pipe) = self.0.stdin.as_ref() {
            // A janitor that cannot be written to is gone already.
            let _ = pipe.write_all(b"\n");
        }
    }

    /// Cleans up now, and waits for that. Later calls do nothing.
    pub fn finish(&mut self) -> io::Result<ExitStatus> {
        // `wait` closes the pipe first.
        self.0.wait()
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

/// A child process that is killed, with everything that it started, when this is dropped.
#[derive(Debug)]
pub struct Process {
    child: Child,
    /// Leads the child's process group.
    janitor: Janitor,
    frozen: bool,
}

impl Process {
    /// Starts `command` in a process group of its own.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let janitor = Janitor::for_group()?;
        let child = command.process_group(janitor.group()).spawn()?;
        Ok(Self {
            child,
            janitor,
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
        self.janitor.dismiss();
        let group = self.janitor.0.id();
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
        let _ = self.janitor.finish();
        // The child may have left its group.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn pid(child: &Child) -> Pid {
    Pid::from_raw(child.id().cast_signed())
}

/// A private temporary folder.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    janitor: Janitor,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let owner_only = std::fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new()
            .prefix("statusagg-")
            .permissions(owner_only)
            .tempdir()?;
        // Processes that are killed at the same moment may still be writing there.
        let script = r#"rm -rf "$1" || { sleep 2; rm -rf "$1"; }"#;
        let janitor = Janitor::hire(script, &[folder.path().as_os_str()])?;
        Ok(Self {
            path: folder.keep(),
            janitor,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Lets the folder outlive this process.
    pub fn keep(&self) {
        self.janitor.dismiss();
    }
}

/// Finds a program in the folder `KUBEBUILDER_ASSETS`, or else on `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let assets = std::env::var_os("KUBEBUILDER_ASSETS").map(PathBuf::from);
    let path = std::env::var_os("PATH").unwrap_or_default();
    assets
        .into_iter()
        .chain(std::env::split_paths(&path))
        .map(|folder| folder.join(name))
        .find(|file| is_executable(file))
        .and_then(|file| std::path::absolute(file).ok())
}

/// Whether `file` is a file that may be run.
pub fn is_executable(file: &Path) -> bool {
    file.metadata()
        .is_ok_and(|meta| meta.is_file() && meta.permissions().mode() & 0o111 != 0)
}

/// What a process has written to a file so far.
pub fn read_log(log: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned()
}

/// The last lines of a log, for an error message.
pub fn log_tail(log: &Path) -> String {
    last_lines(&read_log(log), 15)
}

pub(crate) fn last_lines(text: &str, count: usize) -> String {
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}

/// Calls `work` on every item, each on its own thread.
pub(crate) fn side_by_side<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items
            .into_iter()
            .map(|item| scope.spawn(|| work(item)))
            .collect();
        threads
            .into_iter()
            .map(|thread| {
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    })
}
