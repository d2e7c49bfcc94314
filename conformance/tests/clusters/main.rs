//! Tests that start real API servers.
#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;

mod exits;
mod kind;
mod local;
mod operator;
mod reports;
mod steps;
mod traefik;

use std::sync::LazyLock;

use common::{Folder, Ran};
use statusagg_conformance::api::Client;
use statusagg_conformance::local::Fleet;

static FLEET: LazyLock<Fleet> = LazyLock::new(|| Fleet::start(&["shared"]).unwrap());

/// The cluster that most tests share, which the runner gets as an existing one.
fn shared() -> &'static Client {
    FLEET.clusters()[0].client()
}

fn run_on_shared(folder: &Folder, args: &str) -> Ran {
    let kubeconfig = std::fs::read(FLEET.kubeconfig()).unwrap();
    let copy = folder.write("kubeconfig", &kubeconfig);
    let ran = folder.run(&format!(
        "run --provider existing --cluster hub=shared {args}"
    ));
    assert_eq!(
        std::fs::read(copy).unwrap(),
        kubeconfig,
        "the user's kubeconfig was edited"
    );
    ran
}

/// Each scenario's name and state in a TestList.
fn states(ran: &Ran) -> Vec<String> {
    let report = ran.json();
    let results = report["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|test| &test["status"]["results"][0]);
    results
        .map(|result| {
            format!(
                "{} {}",
                result["name"].as_str().unwrap(),
                result["state"].as_str().unwrap()
            )
        })
        .collect()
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
