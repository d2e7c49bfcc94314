//! Runs the binary in a folder of its own.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_statusagg-conformance");

pub const PROJECTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/projects");

/// A scenario named `case` with this `spec`, which must be indented by two spaces.
pub fn scenario(spec: &str) -> String {
    format!(
        "apiVersion: statusagg.io/v1alpha1\nkind: Scenario\nmetadata: {{name: case}}\nspec:{spec}\n"
    )
}

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(
            tempfile::Builder::new()
                .prefix("mes scénarios ")
                .tempdir()
                .unwrap(),
        )
    }

    /// A copy of a repository in kubebuilder's layout.
    pub fn shop() -> Self {
        let (folder, root) = (Self::new(), Path::new(PROJECTS).join("shop"));
        for file in statusagg_conformance::input::files_under(&root).unwrap() {
            let name = file.strip_prefix(&root).unwrap().to_str().unwrap();
            folder.write(name, std::fs::read(&file).unwrap());
        }
        folder
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "`{old}` is not in:\n{text}");
        self.write(name, text.replace(old, new));
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn script(&self, name: &str, body: &str) {
        // A file that this process has open for writing cannot be run, and a child that another
        // test is just starting would hold it open. So another process makes the one that is run.
        let draft = self.write(&format!("{name}.draft"), format!("#!/bin/sh\n{body}\n"));
        let path = self.path().join(name);
        assert!(
            Command::new("cp")
                .args([&draft, &path])
                .status()
                .unwrap()
                .success()
        );
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// `args` are split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command
            .args(args.split_whitespace())
            .current_dir(self.path());
        command.env("KUBECONFIG", self.path().join("kubeconfig"));
        command
            .env_remove("STATUSAGG_PROVIDER")
            .env_remove("STATUSAGG_CRDS")
            .env_remove("KUBERNETES_SERVICE_HOST");
        command
    }

    pub fn run(&self, args: &str) -> Ran {
        Ran::of(&mut self.command(args))
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            code: output.status.code(),
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{}\n{}", self.stdout, self.stderr);
        assert!(all.contains(text), "`{text}` is not in:\n{all}");
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
