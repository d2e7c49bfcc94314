//! A plugin that goes on running while the test acts.

use std::{
    fs::{self, File},
    process::{Command, Stdio},
};

use serde_json::Value;
use statusagg_conformance::process::Process;
use tempfile::TempDir;

use crate::{
    common::Ran,
    test_env::{PATIENCE, eventually, eventually_within},
};

/// It is killed when this is dropped.
pub struct Background {
    pub process: Process,
    outputs: TempDir,
}

impl Background {
    pub fn start(command: &mut Command) -> Self {
        let outputs = TempDir::new().unwrap();
        let file = |name| File::create(outputs.path().join(name)).unwrap();
        command
            .stdin(Stdio::null())
            .stdout(file("stdout"))
            .stderr(file("stderr"));
        Self {
            process: Process::spawn(command).unwrap(),
            outputs,
        }
    }

    /// Starts it, and waits until it has read the fleet.
    #[track_caller]
    pub fn watching(command: &mut Command) -> Self {
        let running = Self::start(command);
        running.says("watching ");
        running
    }

    pub fn stdout(&self) -> String {
        self.read("stdout")
    }

    pub fn stderr(&self) -> String {
        self.read("stderr")
    }

    /// The whole lines so far.
    fn read(&self, name: &str) -> String {
        let mut bytes = fs::read(self.outputs.path().join(name)).unwrap();
        bytes.truncate(
            bytes
                .iter()
                .rposition(|byte| *byte == b'\n')
                .map_or(0, |at| at + 1),
        );
        String::from_utf8(bytes).unwrap()
    }

    pub fn json_lines(&self) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).unwrap();
        self.stdout().lines().map(parse).collect()
    }

    /// Waits for words on stderr.
    #[track_caller]
    pub fn says(&self, words: &str) {
        eventually(|| self.stderr().contains(words), true);
    }

    /// Waits for words on stdout.
    #[track_caller]
    pub fn prints(&self, words: &str) {
        eventually(|| self.stdout().contains(words), true);
    }

    pub fn is_running(&mut self) -> bool {
        self.process.exit_status().unwrap().is_none()
    }

    /// Waits until it ends by itself.
    #[track_caller]
    pub fn finish(self) -> Ran {
        self.finish_within(PATIENCE)
    }

    #[track_caller]
    pub fn finish_within(mut self, seconds: u64) -> Ran {
        eventually_within(seconds, || self.is_running(), false);
        let status = self.process.exit_status().unwrap().unwrap();
        Ran {
            code: status.code().expect("the plugin was killed"),
            stdout: self.stdout(),
            stderr: self.stderr(),
        }
    }

    /// Sends SIGTERM, and waits for the end.
    #[track_caller]
    pub fn stop(mut self) -> Ran {
        self.process.terminate().unwrap();
        self.finish()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "the plugin's stdout:\n{}its stderr:\n{}",
                self.stdout(),
                self.stderr()
            );
        }
    }
}
