//! The plugin under test, run as users run it: through kubectl.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::invocation::Invocation;
use super::outcome::Halt;
use crate::input;
use crate::process::{Scratch, find_program, is_executable};
use crate::provider::Fleet;
use crate::scenario::Scenario;
use crate::scenario::steps::Run;

const NAME: &str = "kubectl-statusagg";

/// The programs behind `kubectl statusagg`.
#[derive(Debug, Clone)]
pub struct Plugin {
    program: PathBuf,
    kubectl: PathBuf,
}

impl Plugin {
    /// Takes `path`, else the plugin beside this program, else the one on `PATH`. The error says what is missing.
    pub fn find(path: Option<&Path>) -> Result<Self, String> {
        let program = match path {
            Some(path) => std::path::absolute(path)
                .ok()
                .filter(|path| is_executable(path))
                .ok_or_else(|| {
                    format!("--plugin: {} is not a file that can be run", path.display())
                })?,
            None => std::env::current_exe()
                .ok()
                .map(|own| own.with_file_name(NAME))
                .filter(|path| is_executable(path))
                .or_else(|| find_program(NAME))
                .ok_or_else(|| {
                    format!("{NAME} is not on PATH; install it, or name it with --plugin")
                })?,
        };
        let kubectl = find_program("kubectl").ok_or(
            "kubectl, which runs the plugin, is neither in KUBEBUILDER_ASSETS nor on PATH",
        )?;
        Ok(Self { program, kubectl })
    }

    pub fn path(&self) -> &Path {
        &self.program
    }
}

/// A scenario's folder for the plugin: its kubeconfig, its files, and the plugin under its own name.
pub struct Workspace<'a> {
    scenario: &'a Scenario,
    plugin: &'a Plugin,
    scratch: Scratch,
}

impl<'a> Workspace<'a> {
    pub fn new(scenario: &'a Scenario, fleet: &Fleet, plugin: &'a Plugin) -> Result<Self, Halt> {
        let scratch = Scratch::new()?;
        std::os::unix::fs::symlink(&plugin.program, scratch.path().join(NAME))?;
        fleet.write_kubeconfig(
            &scratch.path().join("kubeconfig"),
            &scenario.namespace,
            &scenario.clusters,
        )?;
        Ok(Self {
            scenario,
            plugin,
            scratch,
        })
    }

    /// This process's `PATH`, with the plugin first.
    pub fn path(&self) -> io::Result<OsString> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let own = self.scratch.path().to_owned();
        std::env::join_paths([own].into_iter().chain(std::env::split_paths(&path)))
            .map_err(io::Error::other)
    }

    /// Starts the plugin for the step at `index`. `step` has its input and environment, if it has any.
    pub fn start(
        &self,
        index: usize,
        args: &[&str],
        step: Option<&Run>,
    ) -> Result<Invocation, Halt> {
        let root = self.scratch.path();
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
    fn copy_files(&self, args: &[&str]) -> Result<PathBuf, Halt> {
        let source = &self.scenario.title.source;
        let mirror = self.scratch.path().join("files");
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
