//! One start of the plugin or of a script, and what is expected of it.

use std::fs::File;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use serde_json::json;

use super::outcome::StepError;
use crate::deadline::Deadline;
use crate::matcher::Pattern;
use crate::process::{Process, read_log};

pub struct Invocation {
    /// What messages call it, such as "the plugin".
    subject: &'static str,
    command_line: String,
    pub process: Process,
    /// The files with its standard output and standard error.
    pub outputs: [PathBuf; 2],
}

impl Invocation {
    /// The three streams are files whose names start with `stem`.
    pub fn start(
        subject: &'static str,
        command_line: String,
        command: &mut Command,
        input: &str,
        stem: &Path,
    ) -> io::Result<Self> {
        let [stdin, stdout, stderr] =
            ["stdin", "stdout", "stderr"].map(|stream| stem.with_extension(stream));
        std::fs::write(&stdin, input)?;
        command
            .stdin(File::open(stdin)?)
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?);
        Ok(Self {
            subject,
            command_line,
            process: Process::spawn(command)?,
            outputs: [stdout, stderr],
        })
    }

    /// Standard output and standard error so far.
    pub fn output(&self) -> [String; 2] {
        self.outputs.each_ref().map(|file| read_log(file))
    }

    /// The command and its output, for the log of the step at `index`.
    pub fn transcript(&self, index: usize) -> String {
        let output = self.output();
        let lines = output.iter().flat_map(|stream| stream.lines());
        let head = format!("$ {}  # step {}\n", self.command_line, index + 1);
        lines.fold(head, |log, line| log + line + "\n")
    }

    /// Waits for the end, and returns the exit code.
    pub fn wait(&mut self, timeout: Duration) -> Result<i32, StepError> {
        let status = self.process.wait(Deadline::after(timeout))?;
        status.map(exit_code).ok_or_else(|| {
            let time = humantime::format_duration(timeout);
            StepError::mismatch(format!("{} did not end within {time}", self.subject))
        })
    }

    pub fn check_end(&mut self, expected: u8, timeout: Duration) -> Result<(), StepError> {
        match self.wait(timeout)? {
            found if found == i32::from(expected) => Ok(()),
            found => Err(StepError::mismatch(format!(
                "expected exit code {expected}, found {found}"
            ))),
        }
    }

    /// `expected` has the patterns for standard output and standard error.
    pub fn check_output(&self, expected: [Option<&Pattern>; 2]) -> Result<(), StepError> {
        let [stdout, stderr] = self.output();
        let output = json!({"stdout": stdout.trim_end_matches('\n'), "stderr": stderr.trim_end_matches('\n')});
        let streams = ["stdout", "stderr"]
            .into_iter()
            .zip(expected)
            .filter_map(|(name, pattern)| Some((name, pattern?)));
        let checked = Pattern::of_fields(streams).check(Some(&output));
        checked.map_err(|difference| {
            StepError::Mismatch(
                format!("{}'s output is not as expected", self.subject),
                difference,
            )
        })
    }
}

/// As a shell reports it.
pub fn exit_code(status: ExitStatus) -> i32 {
    status
        .code()
        .unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}
