//! What the members are held to: the file, the hub's object, and the replicas that either asks for.

use std::fs;

use http::Method;
use serde_json::json;

use crate::{
    common::Ran,
    fixtures::{EDGES, route},
    releases::roll_out,
    test_env::{EVERYWHERE, TestEnv},
};

fn look(env: &TestEnv, arguments: &str) -> Ran {
    env.run(&format!("wait {arguments} --timeout 0 --member-timeout 1m"))
}

fn deployment(tag: &str, fields: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: shop}}, spec: {{selector: {{matchLabels: {{app: shop}}}},
          template: {{metadata: {{labels: {{app: shop}}}}, spec: {{containers: [{{name: app, image: 'shop:{tag}'}}]}}}}, {fields}}}}}"
    )
}

fn deploy(env: &TestEnv, cluster: &str, tag: &str, fields: &str) {
    env.apply(&[cluster], &deployment(tag, fields));
    if cluster != "hub" {
        roll_out(env, cluster, "shop");
    }
}

/// The file goes when the second is dropped.
fn file(manifests: &str) -> (String, impl Drop + use<>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, manifests).unwrap();
    (file.path().display().to_string(), file.into_temp_path())
}

#[test]
fn a_hub_or_a_single_cluster_that_lags_the_file_does_not_pass() {
    let env = TestEnv::new();
    EVERYWHERE.iter().for_each(|it| deploy(&env, it, "1", ""));
    let (path, _file) = file(&deployment("2", ""));
    let [fleet, single] =
        ["--members edge-*", "--context edge-1"].map(|it| format!("-f {path} {it}"));
    look(&env, &fleet)
        .exits(1)
        .says("the hub (hub) lacks the release")
        .says("expected shop:2, found shop:1");
    env.run(&format!("get {fleet}"))
        .prints("Unknown")
        .prints("lacks the release");
    look(&env, &single).exits(1).says("on edge-1: OutOfSync");

    EVERYWHERE.iter().for_each(|it| deploy(&env, it, "2", ""));
    look(&env, &fleet).exits(0);
    look(&env, &single).exits(0);

    let (on_hub, held) = (
        env.object("hub", "deploy/shop"),
        json!({"metadata": {"finalizers": ["example.com/hold"]}}),
    );
    on_hub.patch(&held).unwrap();
    on_hub.delete().unwrap();
    look(&env, "deploy/shop --members edge-*")
        .exits(1)
        .says("is being deleted on the hub");
}

#[test]
fn replicas_are_divided_only_where_the_hubs_object_says_so() {
    let env = TestEnv::new();
    let gate = |counts: [u8; 3]| {
        for (cluster, count) in EVERYWHERE.into_iter().zip(counts) {
            deploy(&env, cluster, "1", &format!("replicas: {count}"));
        }
        look(&env, "deploy/shop --members edge-*")
    };
    let ran = gate([3, 3, 0])
        .exits(1)
        .says("on edge-2: OutOfSync: spec.replicas");
    assert!(!ran.stderr.contains("edge-1"), "{ran:?}");
    gate([4, 2, 2])
        .exits(1)
        .says("on edge-1, edge-2: OutOfSync: spec.replicas");

    let divided = json!({"metadata": {"annotations": {"statusagg.io/replicas": "divided"}}});
    env.object("hub", "deploy/shop").patch(&divided).unwrap();
    gate([4, 2, 2]).exits(0);
    gate([4, 2, 1]).exits(1);
}

#[test]
fn an_autoscalers_replicas_are_no_difference_and_a_persons_are() {
    const AUTOSCALER: &str = "kube-controller-manager";
    // The server records who scaled only if the manifest gave a count.
    for (fields, manager, replicas, code) in [
        ("replicas: 1", AUTOSCALER, 2, 0),
        ("replicas: 1", "kubectl", 2, 1),
        ("", AUTOSCALER, 2, 0),
        ("", "kubectl", 0, 1),
    ] {
        let env = TestEnv::new();
        EVERYWHERE
            .iter()
            .for_each(|it| deploy(&env, it, "1", fields));
        let path = format!(
            "{}/scale?fieldManager={manager}",
            env.object("edge-2", "deploy/shop").path()
        );
        let scale = json!({"spec": {"replicas": replicas}});
        env.client("edge-2")
            .request(Method::PATCH, &path, Some(&scale))
            .unwrap();
        roll_out(&env, "edge-2", "shop");
        look(&env, "deploy/shop --members edge-*").exits(code);
    }
}

#[test]
fn a_manifest_in_an_older_version_is_compared_in_that_version() {
    let env = TestEnv::new();
    let autoscaler = |percent: u8| {
        format!(
            "{{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {{name: shop}}, spec: {{maxReplicas: 3,
              targetCPUUtilizationPercentage: {percent}, scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: shop}}}}}}"
        )
    };
    env.apply(&EVERYWHERE, &autoscaler(50));
    for (percent, is_different) in [(50, false), (70, true)] {
        let (path, _file) = file(&autoscaler(percent));
        for hub in ["", "--no-hub"] {
            let ran = env
                .run(&format!("get -f {path} --members edge-* {hub}"))
                .exits(0);
            assert_eq!(ran.stdout.contains("differs"), is_different, "{ran:?}");
        }
    }
}

#[test]
fn with_no_hub_a_members_copy_does_not_say_who_is_expected() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    env.report("edge-2", "rates", "NotAllowed");
    let owner = json!({"apiVersion": "example.com/v1", "kind": "App", "name": "shop", "uid": "1", "controller": true});
    let metadata = json!({"metadata": {"annotations": {"statusagg.io/members": "edge-1"}, "ownerReferences": [owner]}});
    env.object("edge-1", "httproute/rates")
        .patch(&metadata)
        .unwrap();
    let gate = || look(&env, "httproute/rates --no-hub --members edge-*").exits(1);
    gate().says("on edge-2: NotAllowed");
    env.object("edge-2", "httproute/rates").delete().unwrap();
    gate().says("on edge-2: Missing");
}

#[test]
fn check_finds_an_object_of_the_files_that_no_member_has() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let (path, _file) = file(&format!("{}\n---\n{}", route("rates"), route("nowhere")));
    let ran = env.run(&format!(
        "check -f {path} --no-hub --members {}",
        EDGES.join(",")
    ));
    ran.exits(1).prints("nowhere");
}

#[test]
fn a_pod_that_failed_in_one_region_is_failing_on_the_hub_of_hubs() {
    let env = TestEnv::new();
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: task}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}";
    env.apply(&EVERYWHERE, pod);
    let ended = |phase: &str, reason: &str| {
        let status = format!(
            "{{phase: {phase}, conditions: [{{type: Ready, status: 'False', reason: {reason}}}]}}"
        );
        env.set_status("edge-1", "pod/task", &status);
    };
    // edge-2 is one region's hub, and a dump stands for the other region's.
    ended("Succeeded", "PodCompleted");
    env.run("aggregate pod/task --members edge-1").exits(0);
    let (finished, _file) = file(&env.object("hub", "pod/task").get().unwrap().to_string());
    env.object("edge-1", "pod/task").delete().unwrap();
    env.apply(&["edge-1"], pod);
    ended("Failed", "PodFailed");
    env.run("aggregate pod/task --context edge-2 --members edge-1")
        .exits(0);
    env.run("reset pod/task").exits(0);

    let regions = format!("pod/task --members edge-2 --member-file west={finished}");
    env.run(&format!("get {regions}")).prints("Failing");
    env.run(&format!("aggregate {regions}")).exits(0);
    env.run("get pod/task").prints("Failing");
}
