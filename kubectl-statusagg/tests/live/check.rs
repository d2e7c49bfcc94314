//! `check` on real API servers: what may not be read, what does not answer, and what changes.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::test_env::{EVERYWHERE, TestEnv, eventually};

const ROUTE: &str = "
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: rates}
spec: {parentRefs: [{name: public}]}";

const GATEWAY: &str = "
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: audited}
spec: {controllerName: example.com/edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: public}
spec: {gatewayClassName: audited, listeners: [{name: http, port: 80, protocol: HTTP}]}";

fn all_true(types: &[&str]) -> Value {
    let one = |type_| {
        json!({"type": type_, "status": "True", "reason": type_, "message": "",
               "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z"})
    };
    types.iter().map(one).collect()
}

fn accept(env: &TestEnv, cluster: &str, controller: &str) {
    let entry = json!({"parentRef": {"name": "public"}, "controllerName": controller, "conditions": all_true(&["Accepted", "ResolvedRefs"])});
    env.set_status(
        cluster,
        "httproute/rates",
        &json!({"parents": [entry]}).to_string(),
    );
}

/// How often the hub has been asked to list routes, by its own counter.
fn route_lists(env: &TestEnv) -> u64 {
    let metrics = env.client("hub").get_text("/metrics").unwrap();
    let counters = metrics.lines().filter(|line| {
        line.starts_with("apiserver_request_total{")
            && line.contains(r#"resource="httproutes""#)
            && line.contains(r#"verb="LIST""#)
    });
    counters
        .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
        .sum()
}

/// Each item as `CLUSTER RULE`.
fn rules(items: &Value) -> Vec<String> {
    let line = |item: &Value| {
        format!(
            "{} {}",
            item["cluster"].as_str().unwrap(),
            item["rule"].as_str().unwrap()
        )
    };
    items.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_rule_that_needs_what_the_user_may_not_read_is_not_checked() {
    let env = TestEnv::alone();
    env.apply(&["hub"], &format!("{GATEWAY}\n---{ROUTE}"));
    accept(&env, "hub", "example.com/mesh");
    let report = env.run("check httproutes -o json").exits(1).json();
    assert_eq!(rules(&report["findings"]), ["hub GW-4"]);

    env.apply(
        &["hub"],
        "
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: [gateway.networking.k8s.io], resources: [httproutes, gateways], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: User, name: reader}]",
    );
    eventually(|| env.run("check httproutes --as reader").code, 0);
    let report = env.run("check httproutes --as reader -o json").json();
    assert_eq!(rules(&report["notChecked"]), ["hub GW-4"]);
    assert_eq!(
        report["notChecked"][0]["reason"],
        "cannot list gatewayclasses.gateway.networking.k8s.io: the cluster refuses access"
    );
    env.object("hub", "gatewayclass/audited").delete().unwrap();
}

#[test]
fn on_a_cluster_absence_is_proof() {
    let env = TestEnv::alone();
    env.apply(&["hub"], ROUTE);
    env.set_status("hub", "httproute/rates", "parents: []");
    env.run("check httproutes")
        .exits(0)
        .prints("Checked 1 object: 0 errors, 0 warnings.");

    env.apply(&["hub"], GATEWAY);
    let listener = json!({"name": "http", "attachedRoutes": 3, "supportedKinds": [], "conditions": all_true(&["Accepted", "Programmed", "ResolvedRefs"])});
    let status =
        json!({"conditions": all_true(&["Accepted", "Programmed"]), "listeners": [listener]});
    env.set_status("hub", "gateway/public", &status.to_string());
    let report = env.run("check httproutes,gateways -o json").exits(1).json();
    assert_eq!(
        rules(&report["findings"]),
        ["hub status-missing", "hub GW-27"]
    );
    env.object("hub", "gatewayclass/audited").delete().unwrap();
}

#[test]
fn a_member_that_does_not_answer_is_named_and_belies_the_hubs_true() {
    let env = TestEnv::alone();
    env.apply(&EVERYWHERE, ROUTE);
    env.apply(&["edge-1", "edge-2"], crate::deletions::GATEWAY);
    accept(&env, "edge-1", "example.com/edge");
    accept(&env, "edge-2", "example.com/edge");
    let (aggregate, check) = (
        "aggregate httproutes --members edge-*",
        "check httproutes --members edge-* -o json",
    );
    env.run(aggregate).exits(0);
    env.run(check).exits(0);

    env.cluster("edge-2").kill();
    let report = env.run(check).exits(1).says("edge-2 is unreachable").json();
    assert_eq!(rules(&report["findings"]), ["hub hub-disagrees"; 2]);
    assert_eq!(report["unreachable"][0]["cluster"], "edge-2");
    env.run(&format!("{check} --allow-unreachable edge-2"))
        .exits(0);

    env.run(aggregate).exits(3);
    env.run(&format!("{check} --strict")).exits(3);
}

#[test]
fn a_timeout_polls_until_the_objects_are_clean_and_keeps_a_dumps_copies() {
    let env = TestEnv::alone();
    env.apply(&["hub", "edge-1"], ROUTE);
    env.apply(&["hub"], crate::deletions::GATEWAY);
    accept(&env, "edge-1", "example.com/edge");
    let dump = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &dump,
        env.object("edge-1", "httproute/rates")
            .get()
            .unwrap()
            .to_string(),
    )
    .unwrap();
    let check = format!(
        "check httproutes --member-file edge-1={}",
        dump.path().display()
    );
    env.run(&format!("{check} --timeout 1s"))
        .exits(1)
        .prints("status-missing");

    let lists = || route_lists(&env);
    let before = lists();
    let run = env
        .command(&format!("{check} --timeout 90s"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    eventually(|| lists() >= before + 2, true);
    accept(&env, "hub", "example.com/edge");
    let output = run.wait_with_output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("Checked 2 objects: 0 errors"),
        "{output:?}"
    );
    assert!(output.status.success());
}
