//! The folder in which a scenario starts the plugin.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use super::clusters::Clusters;
use super::invocation::Invocation;
use super::outcome::StepError;
use super::plugin::{NAME, Plugin};
use crate::input;
use crate::process::TempDir;
use crate::scenario::Scenario;
use crate::scenario::steps::Run;

/// A scenario's folder for the plugin: its kubeconfig, its files, and the plugin under its own name.
pub struct Workspace<'a> {
    scenario: &'a Scenario,
    plugin: &'a Plugin,
    temp_dir: TempDir,
}

impl<'a> Workspace<'a> {
    pub fn new(clusters: Clusters<'a>, plugin: &'a Plugin) -> Result<Self, StepError> {
        let scenario = clusters.scenario;
        let temp_dir = TempDir::new()?;
        std::os::unix::fs::symlink(plugin.path(), temp_dir.path().join(NAME))?;
        clusters.write_kubeconfig(&temp_dir.path().join("kubeconfig"), &scenario.namespace)?;
        Ok(Self {
            scenario,
            plugin,
            temp_dir,
        })
    }

    /// This process's `PATH`, with the plugin first.
    pub fn path(&self) -> io::Result<OsString> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let own = self.temp_dir.path().to_owned();
        std::env::join_paths([own].into_iter().chain(std::env::split_paths(&path)))
            .map_err(io::Error::other)
    }

    /// Starts the plugin for the step at `index`. `step` has its input and environment, if it has any.
    pub fn start(
        &self,
        index: usize,
        args: &[&str],
        step: Option<&Run>,
    ) -> Result<Invocation, StepError> {
        let root = self.temp_dir.path();
        let mut command = Command::new(&self.plugin.kubectl);
        command
            .arg("statusagg")
            .args(args)
            .current_dir(self.copy_files(args)?)
            .env("KUBECONFIG", root.join("kubeconfig"))
            .env("PATH", self.path()?);
        command.envs(
            step.iter()
                .flat_map(|run| &run.env)
                .map(|(name, value)| (name, &value.0)),
        );
        let line = args
            .iter()
            .fold("kubectl statusagg".to_owned(), |line, arg| {
                format!("{line} {}", quoted(arg))
            });
        let input = step.map_or("", |run| &run.stdin);
        Ok(Invocation::start(
            "the plugin",
            line,
            &mut command,
            input,
            &root.join(index.to_string()),
        )?)
    }

    /// Copies what `args` name beside the scenario, with variables filled in, and returns the
    /// folder from which the same paths lead to the copies.
    fn copy_files(&self, args: &[&str]) -> Result<PathBuf, StepError> {
        let source = &self.scenario.title.source;
        let mirror = self.temp_dir.path().join("files");
        for file in source.files_named_by(args)? {
            let mut bytes = file.bytes()?;
            // Any other file keeps its bytes, since its encoding may be what is under test.
            if input::decode(&bytes).is_ok_and(|text| text.contains("${")) {
                bytes = file.text_with(&self.scenario.variables)?.into_bytes();
            }
            let copy = mirror.join(file.rooted());
            std::fs::create_dir_all(copy.with_file_name(""))?;
            std::fs::write(copy, bytes)?;
        }
        let folder = mirror.join(source.rooted()).with_file_name("");
        std::fs::create_dir_all(&folder)?;
        Ok(folder)
    }
}

/// As a shell would need it, so that the command can be pasted.
fn quoted(arg: &str) -> String {
    let plain = !arg.is_empty()
        && arg
            .chars()
            .all(|letter| letter.is_alphanumeric() || "-_=,./:".contains(letter));
    if plain {
        arg.to_owned()
    } else {
        format!("'{}'", arg.replace('\'', r"'\''"))
    }
}
