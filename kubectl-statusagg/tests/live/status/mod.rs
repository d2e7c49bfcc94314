//! `status`, and releases as selections.

mod releases;

use std::{
    fmt::Debug,
    path::Path,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use kubectl_statusagg::files;
use serde_json::{Value, json};
use statusagg_conformance::{crds::Crds, local::Fleet};

use crate::{
    background::Background,
    common::{Ran, plugin},
    fixtures::route,
    rights::RbacEnv,
    test_env::{EVERYWHERE, TestEnv},
};

fn on(kubeconfig: &Path, arguments: &str) -> Command {
    let mut command = plugin();
    command
        .env("KUBECONFIG", kubeconfig)
        .args(arguments.split(' '));
    command.args(["--member-timeout", "1m"]);
    command
}

/// As `eventually`, but each look reads every kind, so it leaves the controllers time to work.
#[track_caller]
fn settles<T: PartialEq<U> + Debug, U: Debug>(actual: impl Fn() -> T, expected: U) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while Instant::now() < deadline {
        if actual() == expected {
            return;
        }
        thread::sleep(Duration::from_secs(2));
    }
    assert_eq!(actual(), expected);
}

/// Each entry of `-o json` as `members state objects reason`, sorted.
fn entries(overview: &Value) -> Vec<String> {
    let text = |it: &Value| it.as_str().unwrap().to_owned();
    let each = |list: &Value, word: &dyn Fn(&Value) -> String| {
        Vec::from_iter(list.as_array().unwrap().iter().map(word)).join(",")
    };
    let entry = |it: &Value| {
        let objects = each(&it["objects"], &|it| {
            format!("{}/{}", text(&it["kind"]), text(&it["name"]))
        });
        format!(
            "{} {} {objects} {}",
            each(&it["members"], &text),
            text(&it["state"]),
            text(&it["reason"])
        )
    };
    let mut entries = Vec::from_iter(overview["problems"].as_array().unwrap().iter().map(entry));
    entries.sort();
    entries
}

#[test]
fn twelve_faults_and_a_member_that_is_down_are_one_line_each() {
    let edges = ["edge-1", "edge-2", "edge-3", "edge-4"];
    let fleet = Fleet::start_with(&edges, &Crds::default()).unwrap();
    fleet.cluster("edge-4").unwrap().kill();
    fleet.start_workloads(&edges[..3]).unwrap();
    let client = |name: &str| fleet.cluster(name).unwrap().client();
    let run = |arguments: &str| {
        Ran::of(&mut on(
            fleet.kubeconfig(),
            &format!("status --grace 0s {arguments}"),
        ))
    };
    settles(
        || run("--members edge-*,!edge-4 -o json").json()["healthy"].take(),
        true,
    );

    for document in files::parse("faults.yaml", include_str!("faults.yaml")).unwrap() {
        for edge in document.value["metadata"]["annotations"]["on"]
            .as_str()
            .unwrap()
            .split(' ')
        {
            client(edge).apply("default", &document.value).unwrap();
        }
    }
    let not_ready = json!({"conditions": [{"type": "Ready", "status": "False", "reason": "KubeletNotReady", "message": "the container runtime is down"}]});
    client("edge-3")
        .apply_yaml("", "{apiVersion: v1, kind: Node, metadata: {name: node-3}}")
        .unwrap();
    client("edge-3")
        .object("", "node/node-3")
        .unwrap()
        .write_status("kubelet", &not_ready)
        .unwrap();

    let expected = [
        "edge-1 Failing Deployment/crash CrashLoopBackOff",
        "edge-1 Failing Deployment/large Unschedulable",
        "edge-1 Failing Pod/bare CreateContainerConfigError",
        "edge-1,edge-2,edge-3 Failing Deployment/image ImagePullBackOff",
        "edge-2 Failing DaemonSet/probe ProbeFailed",
        "edge-2 Failing Deployment/priority ReplicaFailure",
        "edge-2 Failing Service/balancer NoAddress",
        "edge-2 Failing StatefulSet/memory OOMKilled",
        "edge-3 Failing Deployment/secret CreateContainerConfigError",
        "edge-3 Failing Job/migrate CrashLoopBackOff",
        "edge-3 Failing Node/node-3 KubeletNotReady",
        "edge-3 Unknown PersistentVolumeClaim/disk NotBound",
        "edge-4 Unreachable  ClusterUnreachable",
    ];
    settles(
        || entries(&run("--members edge-* -o json").json()),
        expected,
    );
    let ran = run("--members edge-*")
        .exits(3)
        .prints(r#"secret "db" not found"#);
    assert_eq!(ran.stderr, "");
    assert!(ran.stdout.starts_with("13 problems in "), "{}", ran.stdout);
    assert_eq!(ran.stdout.lines().count(), 14, "{}", ran.stdout);

    // With no members it is the one cluster, and -n leaves out its Nodes.
    let alone = run("--context edge-3 -n default -o json").exits(0).json();
    assert_eq!(entries(&alone).len(), 4, "{alone:#}");
}

#[test]
fn a_missing_object_is_a_fault_only_if_a_hub_has_it() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    env.apply(&["hub", "edge-1"], &route("partial"));
    env.report("edge-1", "partial", "Accepted");
    let status = |flags: &str| {
        env.run(&format!(
            "status --members edge-* --member-timeout 1m {flags}"
        ))
        .exits(0)
    };
    assert_eq!(
        status("").stdout,
        "All is healthy: 2 objects on 2 members\n"
    );

    env.apply(&["edge-2"], &route("local"));
    env.report("edge-2", "local", "NotAllowed");
    assert_eq!(
        entries(&status("--context hub -o json").json()),
        [
            "edge-2 Failing HTTPRoute/local NotAllowed",
            "edge-2 Missing HTTPRoute/partial MissingOnCluster"
        ]
    );
}

#[test]
fn kinds_that_may_not_be_listed_are_one_line_and_nothing_is_called_healthy() {
    let rbac = RbacEnv::new();
    rbac.env.healthy_routes(&["rates"]);
    rbac.grant("httproutes");
    let contexts = EVERYWHERE.map(|cluster| rbac.access(cluster));
    for (flags, place) in [
        ("--members edge-*", "edge-1, edge-2"),
        ("--context edge-1", "edge-1"),
    ] {
        let ran =
            Ran::of(&mut rbac.plugin(&contexts, &format!("status {flags} --member-timeout 1m")))
                .exits(3);
        let [summary, note] = Vec::from_iter(ran.stdout.lines())[..] else {
            panic!("{ran:?}");
        };
        assert!(
            summary.starts_with("No problem found in what could be judged: 1 object"),
            "{summary}"
        );
        assert!(
            note.starts_with("Not allowed to list ") && note.ends_with(&format!(" on {place}.")),
            "{note}"
        );
        assert!(
            note.contains("deployments") && !note.contains("httproutes"),
            "{note}"
        );
    }
}

#[test]
fn a_watch_into_a_file_prints_what_comes_and_goes_with_the_time() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let watch = Background::watching(
        &mut env.command("status httproutes --members edge-* --watch --member-timeout 1m"),
    );
    watch.prints("Z All is healthy: 1 object on 2 members\n");
    env.report("edge-2", "rates", "NotAllowed");
    watch.prints("Z + edge-2  Failing  httproute/rates: NotAllowed");
    env.report("edge-2", "rates", "Accepted");
    watch.prints("Z - edge-2  Failing  httproute/rates: NotAllowed");
    assert_eq!(watch.stop().exits(0).stdout.lines().count(), 5);
}
