//! One-shot `aggregate` on real API servers.

use std::process::Stdio;

use futures::future;
use serde_json::Value;
use statusagg_conformance::provider::kubeconfig;

use crate::{
    ROUNDS,
    bare::{Routes, side_by_side},
    median, percentile,
    process::plugin,
    report, seconds,
    testbed::{self, ROUTES, Testbed},
};

/// A round is short, so it takes more of them.
const COLD_ROUNDS: usize = 20;

/// Of each way to write. With one, noise picks the baseline.
const TRIES: usize = 3;

/// The ways to write a status, of which the baseline takes the fastest.
#[derive(Clone, Copy, Debug)]
enum Verb {
    Put,
    MergePatch,
    JsonPatch,
}

pub fn run(testbed: &Testbed) {
    let cold = |work: &dyn Fn()| {
        let clear = (0..ROUTES).map(async |n| {
            testbed
                .hub
                .patch_status(&testbed::name(n), &Value::Null)
                .await
        });
        testbed.runtime.block_on(side_by_side(16, clear));
        // A collection that falls into a round can add half to it, so each starts just after one.
        let servers = testbed.members.iter().chain([&testbed.hub]);
        let collections = servers.map(Routes::collect_garbage);
        testbed.runtime.block_on(future::join_all(collections));
        seconds(work)
    };
    let ways = [Verb::Put, Verb::MergePatch, Verb::JsonPatch]
        .into_iter()
        .flat_map(|verb| [4, 16, 64].map(|width| (verb, width)));
    let tried = ways.map(|(verb, width)| {
        let tries = (0..TRIES).map(|_| cold(&|| bare(testbed, verb, width)));
        (median(tries), verb, width)
    });
    let (_, verb, width) = tried.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();

    let ours = || {
        assert!(testbed.aggregate("").status().unwrap().success());
    };
    let baseline = || bare(testbed, verb, width);
    // They take turns to go first, so that a server's periodic work cannot keep hitting the same one.
    let pair = |round: usize| {
        if round.is_multiple_of(2) {
            (cold(&baseline), cold(&ours))
        } else {
            let ours = cold(&ours);
            (cold(&baseline), ours)
        }
    };
    let rounds: Vec<(f64, f64)> = (0..COLD_ROUNDS).map(pair).collect();
    let (bare, ours) = (
        median(rounds.iter().map(|r| r.0)),
        median(rounds.iter().map(|r| r.1)),
    );
    let ratios: Vec<f64> = rounds.iter().map(|(bare, ours)| ours / bare).collect();
    let [low, ratio, high] = [25, 50, 75].map(|percent| percentile(ratios.clone(), percent));
    let detail = format!(
        "quartiles {low:.2} and {high:.2}; {ours:.2} s against {bare:.2} s, by {verb:?} with {width} in flight"
    );
    report("cold aggregate / bare requests", ratio, 1.15, &detail);
}

/// A list from each cluster, and then a status write for each route.
fn bare(testbed: &Testbed, verb: Verb, width: usize) {
    testbed.runtime.block_on(async {
        let members = future::join_all(testbed.members.iter().map(|member| member.list()));
        let (hub, _) = future::join(testbed.hub.list(), members).await;
        let status = testbed::status(None);
        let names = (0..ROUTES).map(testbed::name);
        match verb {
            Verb::MergePatch => {
                let writes = names.map(async |name| testbed.hub.patch_status(&name, &status).await);
                side_by_side(width, writes).await;
            }
            Verb::JsonPatch => {
                let writes =
                    names.map(async |name| testbed.hub.json_patch_status(&name, &status).await);
                side_by_side(width, writes).await;
            }
            Verb::Put => {
                let mut list: Value = serde_json::from_str(&hub).unwrap();
                let routes = list["items"].as_array_mut().unwrap().iter_mut();
                let writes = routes.map(async |route| {
                    route["status"] = status.clone();
                    let metadata = route["metadata"].as_object_mut().unwrap();
                    metadata.remove("managedFields");
                    testbed.hub.put_status(route).await;
                });
                side_by_side(width, writes).await;
            }
        }
    });
}

/// 200 contexts that point at two API servers, but for ten that point at a frozen one.
pub fn hanging(testbed: &Testbed) {
    const TIMEOUT: f64 = 5.0;
    Testbed::populate(&testbed.fleet, &testbed.runtime, "few", 20);
    let (folder, clusters) = (tempfile::tempdir().unwrap(), testbed.fleet.clusters());
    let time = |hanging: usize, code: i32| {
        let member = |n: usize| {
            (
                format!("edge-{n:03}"),
                clusters[if n < hanging { 3 } else { 1 + n % 2 }].access(),
            )
        };
        let contexts: Vec<_> = [("hub".to_owned(), clusters[0].access())]
            .into_iter()
            .chain((0..200).map(member))
            .collect();
        let path = folder.path().join(hanging.to_string());
        kubeconfig::write(&path, &contexts).unwrap();
        let mut command = plugin(&format!(
            "aggregate httproutes -n few --members edge-* --dry-run --member-timeout {TIMEOUT}"
        ));
        command.env("KUBECONFIG", path).stderr(Stdio::null());
        median(
            (0..ROUNDS)
                .map(|_| seconds(|| assert_eq!(command.status().unwrap().code(), Some(code)))),
        )
    };
    clusters[3].freeze().unwrap();
    let (none, ten) = (time(0, 0), time(10, 3));
    clusters[3].thaw().unwrap();
    let detail = format!("{ten:.2} s against {none:.2} s, with a timeout of {TIMEOUT} s");
    report(
        "10 of 200 hanging: extra time / timeout",
        (ten - none) / TIMEOUT,
        1.0,
        &detail,
    );
}
