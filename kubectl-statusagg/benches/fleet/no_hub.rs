//! `get --no-hub` against the shell loop that it replaces.

use std::{
    process::{Command, Stdio},
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use statusagg_conformance::{process::find_program, provider::kubeconfig};

use crate::{ROUNDS, median, process::plugin, report, seconds, testbed::Testbed};

const MEMBERS: usize = 100;
const AT_A_TIME: usize = 8;

/// 100 contexts that point at three API servers, with 20 routes.
pub fn run(testbed: &Testbed) {
    Testbed::populate(&testbed.fleet, &testbed.runtime, "direct", 20);
    let (folder, clusters) = (tempfile::tempdir().unwrap(), testbed.fleet.clusters());
    let path = folder.path().join("kubeconfig");
    let member = |n: usize| (format!("edge-{n:03}"), clusters[1 + n % 3].access());
    let contexts: Vec<_> = (0..MEMBERS).map(member).collect();
    kubeconfig::write(&path, &contexts).unwrap();
    let succeeds = |command: &mut Command| {
        let command = command.env("KUBECONFIG", &path).env("HOME", folder.path());
        assert!(
            command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status()
                .unwrap()
                .success()
        );
    };

    let kubectl = find_program("kubectl").expect("kubectl is not installed");
    let in_a_loop = || {
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some((name, _)) = contexts.get(next.fetch_add(1, Ordering::Relaxed)) {
                succeeds(Command::new(&kubectl).args([
                    "get",
                    "httproutes",
                    "-n",
                    "direct",
                    "--context",
                    name,
                ]));
            }
        };
        thread::scope(|scope| (0..AT_A_TIME).for_each(|_| drop(scope.spawn(work))));
    };
    let ours = || {
        succeeds(&mut plugin(
            "get httproutes -n direct --no-hub --members edge-*",
        ))
    };
    // This fills kubectl's discovery cache.
    in_a_loop();
    let rounds: Vec<[f64; 2]> = (0..ROUNDS)
        .map(|_| [seconds(ours), seconds(in_a_loop)])
        .collect();
    let [ours, theirs] = [0, 1].map(|at| median(rounds.iter().map(|round| round[at])));
    let detail = format!(
        "{ours:.2} s against {theirs:.2} s, {:.1} times as fast",
        theirs / ours
    );
    report(
        "get --no-hub, 100 members / kubectl on each",
        ours / theirs,
        0.1,
        &detail,
    );
}
