//! Running the plugin as a user would, and reading what it says.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

/// The plugin, with no kubeconfig and nothing of the user's environment.
pub fn plugin() -> Command {
    // Another build can be named, to see that a new test fails on an old release.
    let other = std::env::var_os("STATUSAGG_TEST_PLUGIN");
    let mut command = Command::new(other.unwrap_or(env!("CARGO_BIN_EXE_kubectl-statusagg").into()));
    command
        .env_clear()
        .env("KUBECONFIG", "/nonexistent")
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

/// A finished run.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().expect("the plugin was killed"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stderr.contains(words),
            "{words:?} is not in stderr:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn prints(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words),
            "{words:?} is not in stdout:\n{}",
            self.stdout
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

/// One YAML document as JSON.
#[track_caller]
pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

/// The condition of a type in a status, an entry or a listener; null if there is none.
pub fn condition<'a>(holder: &'a Value, type_: &str) -> &'a Value {
    let mut conditions = holder["conditions"].as_array().into_iter().flatten();
    conditions
        .find(|condition| condition["type"] == type_)
        .unwrap_or(&Value::Null)
}

/// A condition as `False BackendNotFound: 1/2 clusters; ...`.
pub fn summary(holder: &Value, type_: &str) -> String {
    let text = |field: &str| condition(holder, type_)[field].as_str().unwrap_or("-");
    format!("{} {}: {}", text("status"), text("reason"), text("message"))
}

/// A path in the folder of upstream data that `STATUSAGG_UPSTREAM` names.
pub fn upstream(path: &str) -> PathBuf {
    let folder = std::env::var_os("STATUSAGG_UPSTREAM").expect("STATUSAGG_UPSTREAM is not set");
    Path::new(&folder).join(path)
}
