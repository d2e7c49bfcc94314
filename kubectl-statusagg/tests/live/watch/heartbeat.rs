//! With no members, a stored merge counts only while its writer lives.

use std::{fs, time::Instant};

use serde_json::json;

use super::{HEALTHY, PATIENT};
use crate::{
    background::Background,
    common::Ran,
    fixtures::EDGES,
    kubeconfig::KubeconfigOverride,
    rights::RbacEnv,
    test_env::{EVERYWHERE, TestEnv, eventually},
};

const NOT_KEPT: &str = "Unknown: its status is a stored merge that no running aggregate --watch keeps up to date; --members reads the members themselves";

/// Makes the hub's record say that a route's status was written long ago.
fn backdate(env: &TestEnv, name: &str) {
    let mut metadata = env.hub_route(name)["metadata"].take();
    let mut managers = metadata["managedFields"].take();
    for manager in managers.as_array_mut().unwrap() {
        manager["time"] = "2020-01-01T00:00:00Z".into();
    }
    // A server drops a write that changes only those times.
    let change = json!({"statusagg.io/backdated": metadata["resourceVersion"]});
    let patch = json!({"metadata": {"managedFields": managers, "annotations": change}});
    env.object("hub", &format!("httproute/{name}"))
        .patch(&patch)
        .unwrap();
}

fn verdict_in(ran: Ran) -> String {
    let item = &ran.exits(0).json()["items"][0];
    let verdict = item["verdict"].as_str().unwrap();
    match item["members"][0]["message"].as_str() {
        Some(message) if !message.is_empty() => format!("{verdict}: {message}"),
        _ => verdict.to_owned(),
    }
}

fn verdict(env: &TestEnv, arguments: &str) -> String {
    verdict_in(env.run(&format!("get {arguments} -o json")))
}

#[test]
fn a_merge_outlasts_a_rolling_restart_and_not_a_kill_and_neither_writes() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let start = |flags: &str| Background::watching(&mut env.command(&format!("{PATIENT} {flags}")));
    let first = start("");
    env.hub_shows("rates", HEALTHY);
    backdate(&env, "rates");
    let stored = env.hub_route("rates");
    eventually(|| verdict(&env, "httproutes"), "Healthy");
    let reader = Background::watching(&mut env.command("get httproutes --watch"));

    let second = start("--leader-elect");
    first.stop().exits(0);
    second.says("leading, by the Lease");
    let third = start("--leader-elect");
    second.stop().exits(0);
    third.says("leading, by the Lease");
    env.run("wait httproutes --timeout 0").exits(0);
    assert!(!reader.stdout().contains("Unknown"));

    drop(third);
    let killed = Instant::now();
    reader.prints("StoredMerge");
    println!("Unknown {:?} after SIGKILL", killed.elapsed());
    assert_eq!(verdict(&env, "httproutes"), NOT_KEPT);
    for goal in ["healthy", "condition=Accepted"] {
        let wait = format!("wait httproutes --for {goal} --timeout 0");
        env.run(&wait).exits(1).says("is a stored merge");
    }
    env.run("describe httproutes")
        .exits(0)
        .prints("is a stored merge");
    assert_eq!(verdict(&env, "httproutes --members edge-*"), "Healthy");

    let wait = Background::start(&mut env.command("wait httproutes --timeout 5m"));
    wait.says("is a stored merge");
    let _next = start("");
    wait.finish().exits(0);
    assert_eq!(env.hub_route("rates"), stored);
}

#[test]
fn a_single_run_counts_while_it_is_fresh_and_a_file_as_it_stands() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    env.run("aggregate httproutes --members edge-*").exits(0);
    assert_eq!(verdict(&env, "httproutes"), "Healthy");
    backdate(&env, "rates");
    assert_eq!(verdict(&env, "httproutes"), NOT_KEPT);
    assert_eq!(verdict(&env, "httproutes --context edge-1"), "Healthy");

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, env.hub_route("rates").to_string()).unwrap();
    assert_eq!(
        verdict(&env, &format!("--local -f {}", file.path().display())),
        "Healthy"
    );

    // An old failure is no evidence either.
    env.report("edge-1", "rates", "NotAllowed");
    env.run("aggregate httproutes --members edge-*").exits(0);
    assert!(verdict(&env, "httproutes").starts_with("Failing"));
    backdate(&env, "rates");
    assert_eq!(verdict(&env, "httproutes"), NOT_KEPT);
}

#[test]
fn a_heartbeat_does_not_vouch_for_what_is_unselected_ignored_or_refused() {
    let rbac = RbacEnv::new();
    let (env, names) = (&rbac.env, ["rates", "unselected", "ignored", "refused"]);
    env.healthy_routes(&names);
    env.run("aggregate httproutes --members edge-*").exits(0);
    let patch = |name: &str, metadata| {
        let route = env.object("hub", &format!("httproute/{name}"));
        route.patch(&json!({"metadata": metadata})).unwrap();
    };
    patch(
        "ignored",
        json!({"annotations": {"statusagg.io/ignore": "true"}}),
    );
    names.iter().for_each(|name| backdate(env, name));
    env.report("edge-1", "refused", "NotAllowed");

    let selection = "httproutes rates ignored refused";
    let grants = rbac.grant(selection);
    let patch = grants.iter().find(|it| it.words().starts_with("patch"));
    patch.unwrap().without(&rbac, || {
        let contexts = EVERYWHERE.map(|cluster| rbac.access(cluster));
        let arguments = format!(
            "{} --lease {1}/{1}",
            PATIENT.replace("httproutes", selection),
            env.namespace
        );
        let _watch = Background::watching(&mut rbac.plugin(&contexts, &arguments));
        let of = |name: &str| verdict(env, &format!("httproute/{name}"));
        eventually(|| of("rates"), "Healthy");
        assert_eq!(names.map(of)[1..], [NOT_KEPT; 3]);
    });
}

#[test]
fn a_reader_of_one_namespace_needs_the_printed_right_to_the_lease() {
    let rbac = RbacEnv::on(TestEnv::alone());
    let env = &rbac.env;
    env.healthy_routes(&["rates"]);
    env.apply(
        &["hub"],
        "{apiVersion: v1, kind: Namespace, metadata: {name: statusagg}}",
    );
    let _watch =
        Background::watching(&mut env.command(&format!("{PATIENT} --lease statusagg/fleet")));
    env.hub_shows("rates", HEALTHY);
    backdate(env, "rates");
    eventually(|| verdict(env, "httproutes"), "Healthy");

    let mut kubeconfig = KubeconfigOverride::new(env);
    kubeconfig.change("hub", |access| {
        access.user["token"] = env.account("hub", "team").into()
    });
    let as_team = || {
        verdict_in(Ran::of(
            &mut kubeconfig.command(env, "get httproutes -o json"),
        ))
    };
    assert!(
        as_team().contains("manifests rbac --for readers"),
        "{}",
        as_team()
    );
    env.apply(
        &["hub"],
        &env.run("manifests rbac --for readers").exits(0).stdout,
    );
    eventually(as_team, "Healthy");
}

#[test]
fn a_merged_ingress_is_unknown_on_the_hub_however_fresh() {
    let env = TestEnv::new();
    let ingress = "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}";
    env.apply(&EVERYWHERE, ingress);
    for edge in EDGES {
        env.set_status(
            edge,
            "ingresses/web",
            "{loadBalancer: {ingress: [{ip: 192.0.2.1}]}}",
        );
    }
    env.run("aggregate ingresses --members edge-*").exits(0);
    assert_eq!(verdict(&env, "ingresses --members edge-*"), "Healthy");
    assert!(verdict(&env, "ingresses").starts_with(
        "Unknown: its status is a stored merge in which this kind cannot show a silent member"
    ));
}
