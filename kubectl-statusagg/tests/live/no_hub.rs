//! `--no-hub`: fleets that are delivered to directly.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::{
    background::Background,
    common::Ran,
    fixtures::{EDGES, route},
    rights::RbacEnv,
    test_env::TestEnv,
};

/// A fleet whose hub has no route, and a plugin whose only contexts are the edges, `edge-2` being current.
fn direct() -> RbacEnv {
    let rbac = RbacEnv::new();
    rbac.env.object("hub", "httproute/rates").delete().unwrap();
    for edge in EDGES {
        rbac.env.report(edge, "rates", "Accepted");
    }
    rbac
}

fn command(rbac: &RbacEnv, arguments: &str) -> Command {
    let contexts = ["edge-2", "edge-1"].map(|name| (name, rbac.env.cluster(name).access()));
    rbac.plugin(&contexts, &format!("{arguments} --members edge-*"))
}

fn run(rbac: &RbacEnv, arguments: &str) -> Ran {
    Ran::of(&mut command(rbac, arguments))
}

/// The words of a table's row.
#[track_caller]
fn row(ran: &Ran, name: &str) -> String {
    let line = ran.stdout.lines().find(|line| line.contains(name));
    let words = line.unwrap_or_else(|| panic!("{ran:?}")).split_whitespace();
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_current_context_counts_as_any_other_member() {
    let rbac = direct();
    run(&rbac, "wait httproute/rates --no-hub").exits(0);
    rbac.env.report("edge-2", "rates", "NotAllowed");
    run(&rbac, "wait httproute/rates --no-hub --timeout 0")
        .exits(1)
        .says("edge-2")
        .says("NotAllowed");
    run(&rbac, "describe httproute/rates --no-hub")
        .prints("edge-2")
        .prints("NotAllowed");

    run(&rbac, "wait httproute/rates")
        .exits(2)
        .says("--no-hub")
        .says("'!edge-2'");
    run(&rbac, "wait httproute/rates --members !edge-2").exits(0);
}

#[test]
fn a_current_context_that_is_down_is_named() {
    let rbac = direct();
    let mut contexts = ["edge-2", "edge-1"].map(|name| (name, rbac.env.cluster(name).access()));
    let relay = crate::relay::Relay::to(rbac.env.cluster("edge-2").url());
    relay.cut();
    contexts[0].1.cluster["server"] = relay.url("https").into();
    let wait = "wait httproute/rates --no-hub --members edge-* --timeout 0";
    let ran = Ran::of(&mut rbac.plugin(&contexts, wait)).says("edge-2");
    assert_ne!(ran.code, 0, "{ran:?}");
}

#[test]
fn an_object_is_missing_where_it_is_not_unless_a_controller_owns_it() {
    let rbac = direct();
    let env = &rbac.env;
    env.apply(&["edge-1"], &route("lone"));
    env.report("edge-1", "lone", "Accepted");
    env.apply(&["edge-1"], &route("owned"));
    env.report("edge-1", "owned", "Accepted");
    let owner = json!({"apiVersion": "example.com/v1", "kind": "App", "name": "shop", "uid": "1", "controller": true});
    env.object("edge-1", "httproute/owned")
        .patch(&json!({"metadata": {"ownerReferences": [owner]}}))
        .unwrap();

    let ran = run(&rbac, "get httproutes --no-hub");
    assert!(
        row(&ran, "lone").contains("1/2") && row(&ran, "lone").contains("edge-2: Missing"),
        "{ran:?}"
    );
    assert!(row(&ran, "owned").contains("Healthy 1/1"), "{ran:?}");
    assert!(row(&ran, "rates").contains("Healthy 2/2"), "{ran:?}");
    run(&rbac, "wait httproute/lone --no-hub --timeout 0")
        .exits(1)
        .says("edge-2");
    run(&rbac, "get httproute/nowhere --no-hub")
        .exits(2)
        .says("nowhere");
}

#[test]
fn a_node_is_expected_only_where_it_is() {
    let rbac = direct();
    let name = &rbac.env.namespace;
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}});
    rbac.env.client("edge-1").apply("", &node).unwrap();
    let node = format!("node/{name}");
    rbac.env.set_status(
        "edge-1",
        &node,
        "{conditions: [{type: Ready, status: 'True'}]}",
    );
    let ran = run(&rbac, &format!("get no {name} --no-hub"));
    rbac.env.object("edge-1", &node).delete().unwrap();
    assert!(row(&ran, name).contains("Healthy 1/1"), "{ran:?}");
}

#[test]
fn files_say_what_should_be_there_and_the_servers_defaults_are_no_difference() {
    let rbac = direct();
    let deployment = fs::read_to_string("../scenarios/objects/deployment.yaml").unwrap();
    rbac.env.apply(&EDGES, &deployment);
    let ready = "{observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2, \
        conditions: [{type: Available, status: 'True'}]}";
    for edge in EDGES {
        rbac.env.set_status(edge, "deployment/shop", ready);
    }
    let get = |text: &str, types: &str| {
        fs::write(rbac.path("app.yaml"), text).unwrap();
        run(
            &rbac,
            &format!(
                "get {types} -f {} --no-hub",
                rbac.path("app.yaml").display()
            ),
        )
    };
    let ran = get(
        &format!(
            "{deployment}---\n{}\n---\n{}",
            route("rates"),
            route("planned")
        ),
        "",
    );
    assert!(
        row(&ran, "shop").contains("Healthy 2/2") && row(&ran, "rates").contains("Healthy 2/2"),
        "{ran:?}"
    );
    assert!(row(&ran, "planned").contains("0/2"), "{ran:?}");
    let ran = get(&deployment.replace("shop:1", "shop:2"), "deploy");
    assert!(
        row(&ran, "shop").contains("0/2") && ran.stdout.contains("OutOfSync"),
        "{ran:?}"
    );
}

#[test]
fn a_type_that_one_member_serves_is_found_and_the_hub_says_what_it_lacks() {
    let rbac = direct();
    let env: &TestEnv = &rbac.env;
    let widgets = env.install_widgets("edge-1");
    env.apply(&["edge-1"], &env.widget());
    let ran = run(&rbac, &format!("get {widgets} --no-hub"));
    assert!(row(&ran, "main").contains("edge-2"), "{ran:?}");

    env.run(&format!("get {widgets} --members edge-*"))
        .exits(2)
        .says("--no-hub");
    env.run("get httproutes --members edge-*")
        .says("that the hub lacks")
        .says("--no-hub");
    let dump = tempfile::NamedTempFile::new().unwrap();
    let copy = env.object("edge-1", "httproute/rates").get().unwrap();
    std::fs::write(&dump, copy.to_string()).unwrap();
    let from_file = format!("get httproutes --member-file lab={}", dump.path().display());
    env.run(&from_file).says("Members such as lab have objects");
    env.run("aggregate httproutes --members edge-* --no-hub")
        .exits(2);
}

#[test]
fn a_watch_sees_objects_come_and_fail_and_check_audits_each_member() {
    let rbac = direct();
    let watch = Background::start(&mut command(
        &rbac,
        "get httproutes --no-hub --watch -o json --member-timeout 5m",
    ));
    let waiter = Background::start(&mut command(
        &rbac,
        "wait httproute/late --no-hub --timeout 5m",
    ));
    watch.prints("rates");
    rbac.env.report("edge-2", "rates", "NotAllowed");
    watch.prints("NotAllowed");
    for edge in EDGES {
        rbac.env.apply(&[edge], &route("late"));
        rbac.env.report(edge, "late", "Accepted");
    }
    watch.prints("late");
    waiter.finish().exits(0);

    let spec: Value = json!({"spec": {"hostnames": ["rates.example"]}});
    rbac.env
        .object("edge-2", "httproute/rates")
        .patch(&spec)
        .unwrap();
    run(&rbac, "check httproute/rates --no-hub")
        .exits(1)
        .prints("edge-2");
}

/// With most of the fields that a server fills in left out.
const FULL_DEPLOYMENT: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      serviceAccountName: shop
      hostNetwork: true
      nodeSelector: {disk: ssd}
      terminationGracePeriodSeconds: 120
      initContainers: [{name: init, image: init}]
      containers:
      - name: app
        image: shop:1
        command: [serve]
        ports: [{containerPort: 80}]
        readinessProbe: {httpGet: {port: 80}}
        livenessProbe: {grpc: {port: 81}}
        lifecycle: {preStop: {httpGet: {port: 80}}}
        resources: {limits: {cpu: 0.5}}
        env:
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
      volumes:
      - {name: bare}
      - {name: config, configMap: {name: shop}}
      - {name: host, hostPath: {path: /var/log}}
      - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
      - {name: scratch, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
";

#[test]
fn each_member_is_to_run_the_whole_of_a_manifest_and_nothing_that_was_taken_out_of_it() {
    let rbac = direct();
    rbac.env.apply(&EDGES, FULL_DEPLOYMENT);
    let difference = |from: &str, to: &str| {
        fs::write(rbac.path("app.yaml"), FULL_DEPLOYMENT.replace(from, to)).unwrap();
        let ran = run(
            &rbac,
            &format!(
                "get -f {} --no-hub -o json",
                rbac.path("app.yaml").display()
            ),
        );
        let found = regex::Regex::new(r"(spec\S*) differs from the file")
            .unwrap()
            .captures(&ran.stdout);
        assert_eq!(found.is_some(), ran.stdout.contains("OutOfSync"), "{ran:?}");
        assert!(ran.stdout.contains("edge-2"), "{ran:?}");
        found.map_or(String::new(), |found| {
            found[1].replace("spec.template.spec", "POD")
        })
    };
    assert_eq!(difference("shop:1", "shop:1"), "");
    assert_eq!(difference("  replicas: 2\n", ""), "");
    // Two copies of 2 are no division of 4.
    assert_eq!(difference("replicas: 2", "replicas: 4"), "spec.replicas");
    for (line, expected) in [
        ("nodeSelector: {disk: ssd}", "POD.nodeSelector.disk"),
        (
            "terminationGracePeriodSeconds: 120",
            "POD.terminationGracePeriodSeconds",
        ),
        ("serviceAccountName: shop", "POD.serviceAccountName"),
        ("command: [serve]", "POD.containers[0].command"),
        (
            "resources: {limits: {cpu: 0.5}}",
            "POD.containers[0].resources.limits.cpu",
        ),
    ] {
        assert_eq!(difference(line, ""), expected);
    }
}
