//! `status` on 100 members, against its bare requests and against kubectl on each.

use std::{
    collections::BTreeSet,
    path::Path,
    process::{Command, Stdio},
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use futures::io;
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::json;
use statusagg_conformance::{
    api::Client, local::Fleet, process::find_program, provider::kubeconfig,
};

use crate::{
    bare::side_by_side,
    median,
    process::{Running, plugin},
    report, seconds, testbed,
};

const MEMBERS: usize = 100;
const OBJECTS: usize = 500;
const AT_A_TIME: usize = 8;

/// kubectl's rounds are long, so each follows several of the plugin and the bare requests.
const KUBECTL_ROUNDS: usize = 5;
const PAIRS_EACH: usize = 3;

/// A healthy Deployment or route, by turns.
fn add(client: &Client, index: usize) {
    let name = testbed::name(index);
    let (object, status) = if index.is_multiple_of(2) {
        (testbed::route(&name), testbed::status(None))
    } else {
        let pod = json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "app", "image": "shop:1"}]}});
        let spec = json!({"selector": {"matchLabels": {"app": name}}, "template": pod});
        let status = json!({
            "observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1,
            "conditions": [{"type": "Available", "status": "True"}, {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}],
        });
        (
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}),
            status,
        )
    };
    client.create("default", &object).unwrap();
    let created = client.object_of("default", &object).unwrap();
    created.write_status("controller", &status).unwrap();
}

/// The paths that one member is asked for, by the plugin's log.
fn paths(mut status: Command) -> Vec<String> {
    let log = String::from_utf8(status.args(["-v", "6"]).output().unwrap().stderr).unwrap();
    let paths = log
        .lines()
        .filter_map(|line| line.split_once("GET ")?.1.split_once(" on edge-000:"));
    let whole = paths
        .map(|(path, _)| path)
        .filter(|it| !it.contains("continue=") && !it.contains("/openapi/"));
    whole.map(|it| it.replace("limit=500", "")).collect()
}

/// Each member's requests on a connection of its own, with no answer parsed.
fn bare(kubeconfig: &Path, members: &[String], paths: &[String]) {
    let kubeconfig = Kubeconfig::read_from(kubeconfig).unwrap();
    let read = members.iter().map(async |member| {
        let options = KubeConfigOptions {
            context: Some(member.clone()),
            ..KubeConfigOptions::default()
        };
        let config = kube::Config::from_custom_kubeconfig(kubeconfig.clone(), &options);
        let client = kube::Client::try_from(config.await.unwrap()).unwrap();
        for path in paths {
            let body = client.request_stream(http::Request::get(path).body(Vec::new()).unwrap());
            let body = body.await.unwrap_or_else(|error| panic!("{path}: {error}"));
            io::copy_buf(body, &mut io::sink()).await.unwrap();
        }
    });
    tokio::runtime::Runtime::new()
        .unwrap()
        .block_on(side_by_side(MEMBERS, read));
}

/// The contexts point at two API servers.
pub fn run() {
    let fleet = Fleet::start(&["a", "b"]).unwrap();
    let fill = |indexes: std::ops::Range<usize>| {
        thread::scope(|scope| {
            for cluster in fleet.clusters() {
                let indexes = indexes.clone();
                scope.spawn(move || indexes.for_each(|index| add(cluster.client(), index)));
            }
        });
    };
    let folder = tempfile::tempdir().unwrap();
    let (path, members) = (
        folder.path().join("kubeconfig"),
        Vec::from_iter((0..MEMBERS).map(|n| format!("edge-{n:03}"))),
    );
    let contexts = members
        .iter()
        .cloned()
        .zip(fleet.clusters().iter().map(|it| it.access()).cycle());
    kubeconfig::write(&path, &Vec::from_iter(contexts)).unwrap();
    let status = |members: &str| {
        let mut command = plugin(&format!("status --members {members} --member-timeout 10m"));
        command.env("KUBECONFIG", &path);
        command
    };
    let ours = || {
        let (mut command, mut mib) = (status("edge-*"), 0.0);
        command.stderr(Stdio::null());
        [seconds(|| mib = Running::peak_of(command)), mib]
    };

    fill(0..OBJECTS);
    let paths = paths(status("edge-000"));
    let plurals = paths
        .iter()
        .filter_map(|it| it.split_once('?')?.0.rsplit('/').next());
    let plurals = Vec::from_iter(BTreeSet::from_iter(plurals)).join(",");
    assert!(plurals.contains("deployments"), "{paths:?}");
    let kubectl = find_program("kubectl").expect("kubectl is not installed");
    let in_a_loop = || {
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(member) = members.get(next.fetch_add(1, Ordering::Relaxed)) {
                let mut get = Command::new(&kubectl);
                get.env("KUBECONFIG", &path).env("HOME", folder.path());
                assert!(
                    get.args(["get", &plurals, "-A", "--context", member])
                        .output()
                        .unwrap()
                        .status
                        .success()
                );
            }
        };
        thread::scope(|scope| (0..AT_A_TIME).for_each(|_| drop(scope.spawn(work))));
    };
    let baseline = || seconds(|| bare(&path, &members, &paths));
    // Whichever goes first finds the servers' heaps shrunk, so they take turns.
    let pair = |round: usize| {
        let before = round.is_multiple_of(2).then(baseline);
        let [time, mib] = ours();
        [time, mib, before.unwrap_or_else(baseline)]
    };
    // A machine's speed drifts, so all three are spread over the same minutes.
    let mut pairs = Vec::new();
    let kubectl = median((0..KUBECTL_ROUNDS).map(|_| {
        pairs.extend((pairs.len()..).take(PAIRS_EACH).map(pair));
        seconds(in_a_loop)
    }));
    let [time, mib, bare] = [0, 1, 2].map(|at| median(pairs.iter().map(|it| it[at])));
    report(
        "status, 100 members / bare requests",
        time / bare,
        1.3,
        &format!("{time:.2} s against {bare:.2} s"),
    );
    report("status, 100 members: peak MiB", mib, 300.0, "");
    let detail = format!(
        "{time:.2} s against {kubectl:.2} s, {:.1} times as fast",
        kubectl / time
    );
    report(
        "status, 100 members / kubectl on each",
        time / kubectl,
        0.125,
        &detail,
    );

    fill(OBJECTS..OBJECTS * 10);
    let [more_time, more_mib] = ours();
    report(
        "status, ten times the objects: time",
        more_time / time,
        10.0,
        &format!("{more_time:.1} s"),
    );
    report(
        "status, ten times the objects: memory",
        more_mib / mib,
        10.0,
        &format!("{more_mib:.0} MiB"),
    );
}
