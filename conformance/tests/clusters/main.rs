//! Tests that start real API servers.
#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;

mod authors;
mod canary;
mod controller;
mod exits;
mod kind;
mod known_failures;
mod local;
mod no_controller;
mod operator;
mod played_controller;
mod played_operator;
mod project;
mod real_software;
mod reports;
mod setup;
mod steps;
mod workloads;

use std::process::Command;
use std::sync::LazyLock;

use common::{Folder, Ran};
use statusagg_conformance::api::Client;
use statusagg_conformance::local::Fleet;

static FLEET: LazyLock<Fleet> = LazyLock::new(|| Fleet::start(&["shared"]).unwrap());

/// The cluster that most tests share, which the runner gets as an existing one.
fn shared() -> &'static Client {
    FLEET.clusters()[0].client()
}

fn command_on_shared(folder: &Folder, args: &str) -> Command {
    folder.write("kubeconfig", std::fs::read(FLEET.kubeconfig()).unwrap());
    folder.command(&format!(
        "run --provider existing --cluster hub=shared {args}"
    ))
}

fn run_on_shared(folder: &Folder, args: &str) -> Ran {
    let ran = Ran::of(&mut command_on_shared(folder, args));
    let original = std::fs::read_to_string(FLEET.kubeconfig()).unwrap();
    assert_eq!(
        folder.read("kubeconfig"),
        original,
        "the user's kubeconfig was edited"
    );
    ran
}

/// What follows `up` to have it call `run` with each of these arguments, and with time for a busy machine.
fn runs_on_up(runs: &[String]) -> [String; 5] {
    let line =
        |args| format!("\"$0\" run --provider existing --cluster hub=hub --timeout 5m {args}\n");
    let script: String = runs.iter().map(line).collect();
    ["--", "sh", "-ec", &script, common::PROGRAM].map(str::to_owned)
}

/// `check` steps run the plugin that is beside the program under test.
fn require_plugin() {
    let plugin = std::path::Path::new(common::PROGRAM).with_file_name("kubectl-statusagg");
    assert!(
        plugin.exists(),
        "build the plugin first: cargo build --workspace"
    );
}

/// Calls `pass` once, and then again and again while `work` runs.
fn reconcile_during<T: Send>(work: impl FnOnce() -> T + Send, mut pass: impl FnMut()) -> T {
    pass();
    std::thread::scope(|scope| {
        let work = scope.spawn(work);
        while !work.is_finished() {
            pass();
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        work.join().unwrap()
    })
}

fn names_in_state(ran: &Ran, state: &str) -> Vec<String> {
    let states = states(ran);
    let names = states.iter().filter_map(|line| line.strip_suffix(state));
    names.map(|name| name.trim_end().to_owned()).collect()
}

/// Each scenario's result in a TestList.
fn results(ran: &Ran) -> Vec<serde_json::Value> {
    let report = ran.json();
    let tests = report["items"].as_array().unwrap().iter();
    tests
        .map(|test| test["status"]["results"][0].clone())
        .collect()
}

/// Each scenario's name and state.
fn states(ran: &Ran) -> Vec<String> {
    let line = |result: &serde_json::Value| {
        format!("{} {}", result["name"], result["state"]).replace('"', "")
    };
    results(ran).iter().map(line).collect()
}

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !holds() {
        assert!(
            start.elapsed().as_secs() < 300,
            "this never happened: {what}"
        );
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}
