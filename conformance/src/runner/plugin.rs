//! The plugin under test, run as users run it: through kubectl.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use super::outcome::Halt;
use crate::input;
use crate::process::{Process, Scratch, find_program, is_executable};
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

/// One start of the plugin.
pub struct Invocation {
    pub command_line: String,
    pub process: Process,
    outputs: [PathBuf; 2],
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

    /// Starts the plugin for the step at `index`.
    pub fn start(&self, index: usize, run: &Run) -> Result<Invocation, Halt> {
        let root = self.scratch.path();
        let args: Vec<_> = run.args.iter().map(|arg| arg.0.as_str()).collect();
        let [stdin, stdout, stderr] =
            ["stdin", "stdout", "stderr"].map(|stream| root.join(format!("{index}.{stream}")));
        std::fs::write(&stdin, &run.stdin)?;
        let mut command = Command::new(&self.plugin.kubectl);
        command
            .arg("statusagg")
            .args(&args)
            .current_dir(self.copy_files(&args)?);
        command
            .env("KUBECONFIG", root.join("kubeconfig"))
            .env("PATH", path_starting_with(root)?);
        command.envs(run.env.iter().map(|(name, value)| (name, &value.0)));
        command
            .stdin(File::open(stdin)?)
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?);
        let command_line = args
            .iter()
            .fold("kubectl statusagg".to_owned(), |line, arg| {
                format!("{line} {}", quoted(arg))
            });
        Ok(Invocation {
            command_line,
            process: Process::spawn(&mut command)?,
            outputs: [stdout, stderr],
        })
    }

    /// Copies what `args` name beside the scenario, with variables filled in, and returns the
    /// folder from which the same paths lead to the copies.
    fn copy_files(&self, args: &[&str]) -> Result<PathBuf, Halt> {
        let source = &self.scenario.title.source;
        let mirror = self.scratch.path().join("files");
        // In `--member-file=edge-1=dump.yaml` the path comes last.
        let paths = args
            .iter()
            .filter_map(|arg| arg.rsplit('=').next())
            .map(Path::new);
        let names_a_file = |path: &&Path| {
            path.is_relative()
                && matches!(path.components().next_back(), Some(Component::Normal(_)))
        };
        for found in paths
            .filter(names_a_file)
            .filter_map(|path| source.beside(path))
        {
            for file in found.files()? {
                let mut bytes = file.bytes()?;
                // Any other file keeps its bytes, since its encoding may be what is under test.
                if input::decode(&bytes).is_ok_and(|text| text.contains("${")) {
                    bytes = file.text_with(&self.scenario.variables)?.into_bytes();
                }
                let copy = mirror.join(file.rooted());
                std::fs::create_dir_all(copy.with_file_name(""))?;
                std::fs::write(copy, bytes)?;
            }
        }
        let folder = mirror.join(source.rooted()).with_file_name("");
        std::fs::create_dir_all(&folder)?;
        Ok(folder)
    }
}

impl Invocation {
    /// Standard output and standard error so far.
    pub fn output(&self) -> [String; 2] {
        self.outputs.each_ref().map(|file| {
            String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
        })
    }
}

fn path_starting_with(folder: &Path) -> io::Result<OsString> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::join_paths(
        [folder.to_owned()]
            .into_iter()
            .chain(std::env::split_paths(&path)),
    )
    .map_err(io::Error::other)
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
