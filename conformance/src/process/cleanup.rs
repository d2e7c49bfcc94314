//! Clean-up that runs however this process ends.
//!
//! Destructors do not run for a `static`, nor after SIGKILL. So each clean-up is left to a small
//! shell that waits for the end of a pipe, which the kernel closes in either case.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

/// Runs a shell command when it is dropped, or when this process ends.
#[derive(Debug)]
pub struct CleanupGuard(Child);

impl CleanupGuard {
    /// `script` sees `args` as `$1`, `$2` and so on.
    pub fn new(script: &str, args: &[&OsStr]) -> io::Result<Self> {
        // A group that is orphaned while one of its members is frozen gets SIGHUP.
        let script = format!("trap '' HUP INT; read -r dismissed && exit; {script}");
        Command::new("/bin/sh")
            .args(["-c", &script, "statusagg-cleanup"])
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
        Self::new("kill -KILL 0", &[])
    }

    /// The id of the shell's process group.
    pub fn group(&self) -> i32 {
        self.0.id().cast_signed()
    }

    /// Calls the clean-up off.
    pub fn dismiss(&self) {
        if let Some(mut pipe) = self.0.stdin.as_ref() {
            // A shell that cannot be written to is gone already.
            let _ = pipe.write_all(b"\n");
        }
    }

    /// Cleans up now, and waits for that. Later calls do nothing.
    pub fn finish(&mut self) -> io::Result<ExitStatus> {
        // `wait` closes the pipe first.
        self.0.wait()
    }
}

impl Drop for CleanupGuard {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}
