//! Nothing that a run started outlives it, however it ends.

use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::common::{Folder, Ran, scenario};
use crate::eventually;

/// Leaves a process running, and notes its id and the cluster's name and kubeconfig.
const SETUP: &str = r#"
sleep 3600 &
echo $! >sleeper
echo "$KIND_CLUSTER_NAME" >name
cp "$KUBECONFIG" copy && mv copy seen-kubeconfig"#;

/// A run that has its cluster, and would go on for an hour.
pub struct LongRun {
    pub folder: Folder,
    child: Child,
    address: String,
}

impl LongRun {
    pub fn start(provider: &str) -> Self {
        let folder = Folder::new();
        folder.script("setup", SETUP);
        folder.write(
            "case.yaml",
            scenario("\n  steps: [{disconnect: {cluster: hub}}, {sleep: 1h}]"),
        );
        std::fs::create_dir(folder.path().join("tmp")).unwrap();
        let mut command = folder.command(&format!(
            "run case.yaml --provider {provider} --setup setup --no-builtin-crds"
        ));
        let mut child = command
            .env("TMPDIR", folder.path().join("tmp"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let seen = folder.path().join("seen-kubeconfig");
        eventually("the setup runs", || {
            assert_eq!(
                child.try_wait().unwrap(),
                None,
                "the run ended before its setup"
            );
            seen.exists()
        });
        // Gives the scenario the time to freeze its cluster, which is the harder case.
        std::thread::sleep(std::time::Duration::from_secs(1));
        Self {
            address: address_in(&seen),
            folder,
            child,
        }
    }

    pub fn end_with(&mut self, signal: Signal) -> Option<i32> {
        kill(Pid::from_raw(self.child.id().cast_signed()), signal).unwrap();
        self.child.wait().unwrap().code()
    }

    fn is_cleaned_up(&self) -> bool {
        let sleeper = std::fs::read_to_string(self.folder.path().join("sleeper")).unwrap();
        let state = std::process::Command::new("ps")
            .args(["-o", "stat=", "-p", sleeper.trim()])
            .output()
            .unwrap()
            .stdout;
        matches!(state.trim_ascii(), [] | [b'Z', ..])
            && TcpStream::connect(&self.address).is_err()
            && self
                .folder
                .path()
                .join("tmp")
                .read_dir()
                .unwrap()
                .next()
                .is_none()
    }
}

fn address_in(kubeconfig: &Path) -> String {
    let config: serde_json::Value =
        serde_json::from_slice(&std::fs::read(kubeconfig).unwrap()).unwrap();
    config["clusters"][0]["cluster"]["server"]
        .as_str()
        .unwrap()
        .trim_start_matches("https://")
        .to_owned()
}

#[test]
fn ctrl_c_cleans_up_before_the_run_ends() {
    let mut run = LongRun::start("local");
    assert!(!run.is_cleaned_up());
    assert_eq!(run.end_with(Signal::SIGINT), Some(130));
    assert!(
        run.folder
            .path()
            .join("tmp")
            .read_dir()
            .unwrap()
            .next()
            .is_none()
    );
    eventually("everything is gone", || run.is_cleaned_up());
}

#[test]
fn sigkill_is_cleaned_up_after() {
    let mut run = LongRun::start("local");
    assert_eq!(run.end_with(Signal::SIGKILL), None);
    eventually("everything is gone", || run.is_cleaned_up());
}

#[test]
fn keep_leaves_a_cluster_that_the_printed_commands_remove() {
    let folder = Folder::new();
    let told = folder
        .run("up --provider local --no-builtin-crds --keep")
        .exits(0)
        .stderr;
    let kubeconfig = Path::new(told.split('\'').nth(1).unwrap());
    let address = address_in(kubeconfig);
    let was_up = TcpStream::connect(&address).is_ok();
    let removal = told.split_once("To remove them:").unwrap().1;
    Ran::of(std::process::Command::new("sh").args(["-ec", removal])).exits(0);
    assert!(was_up && !kubeconfig.exists());
    eventually("the server is gone", || {
        TcpStream::connect(&address).is_err()
    });
}
