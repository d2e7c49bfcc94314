//! Running in a cluster: probes, metrics, logs and leader election.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::Value;

use super::{HEALTHY, IMPATIENT, PATIENT};
use crate::{
    background::Background,
    kubeconfig::KubeconfigOverride,
    rights::RbacEnv,
    test_env::{EVERYWHERE, TestEnv, eventually},
};

/// The whole answer, from a watch that was given `--listen 0`.
pub fn get(watch: &Background, path: &str) -> String {
    watch.says("listening on 127.0.0.1:");
    let log = watch.stderr();
    let address = log.split("listening on ").nth(1).unwrap();
    let mut stream = TcpStream::connect(address.split(['"', '\n']).next().unwrap()).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

pub fn code(watch: &Background, path: &str) -> String {
    get(watch, path).split(' ').nth(1).unwrap().to_owned()
}

pub fn metric(watch: &Background, series: &str) -> String {
    let (page, start) = (get(watch, "/metrics"), format!("statusagg_{series} "));
    let value = page.lines().find_map(|line| line.strip_prefix(&start));
    value.unwrap_or("absent").to_owned()
}

#[test]
fn probes_metrics_and_a_json_log_tell_what_goes_on() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let (kubeconfig, edge) = KubeconfigOverride::relayed(&env, "edge-2");
    edge.silence();
    let arguments = format!("{IMPATIENT} --listen 0 --log-format json");
    let watch = Background::start(&mut kubeconfig.command(&env, &arguments));
    assert_eq!(
        ["/healthz", "/readyz", "/"].map(|path| code(&watch, path)),
        ["200", "503", "404"]
    );
    edge.open();
    eventually(|| code(&watch, "/readyz"), "200");

    let objects = |verdict: &str| {
        let labels = format!(r#"kind="httproute.gateway.networking.k8s.io",verdict="{verdict}""#);
        metric(&watch, &format!("objects{{{labels}}}"))
    };
    eventually(|| objects("Healthy"), "1");
    env.report("edge-1", "rates", "NotAllowed");
    eventually(|| [objects("Healthy"), objects("Failing")], ["0", "1"]);
    eventually(
        || metric(&watch, r#"member_failing_objects{member="edge-1"}"#),
        "1",
    );
    assert!(
        metric(&watch, r#"writes_total{result="updated"}"#)
            .parse::<u32>()
            .unwrap()
            >= 2
    );
    eventually(|| metric(&watch, r#"member_up{member="edge-2"}"#), "1");
    edge.cut();
    eventually(|| metric(&watch, r#"member_up{member="edge-2"}"#), "0");
    env.object("hub", "httproute/rates").delete().unwrap();
    eventually(|| objects("Failing"), "0");

    let ran = watch.stop().exits(0);
    assert_eq!(ran.stdout, "");
    let log: Vec<Value> = ran
        .stderr
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let has = |level: &str, words: &str| {
        log.iter()
            .any(|line| line["level"] == level && line["message"].as_str().unwrap().contains(words))
    };
    assert!(
        has("info", "rates updated") && has("warning", "edge-2 is unreachable"),
        "{log:#?}"
    );
    let failing = log
        .iter()
        .find(|line| line["verdict"] == "Failing")
        .unwrap();
    assert_eq!(
        [&failing["member"], &failing["reason"]],
        ["edge-1", "NotAllowed"]
    );
}

#[test]
fn only_the_leader_writes_and_it_hands_over_on_sigterm() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    // The follower asks for the Lease often, and the leader's does not expire within the test.
    let candidate = |duration: &str| {
        let election = format!(
            "--leader-elect --lease {}/fleet --lease-duration {duration}",
            env.namespace
        );
        Background::watching(&mut env.command(&format!("{PATIENT} {election} --listen 0")))
    };
    let (leader, follower) = (candidate("10m"), candidate("15s"));
    env.hub_shows("rates", HEALTHY);
    env.report("edge-1", "rates", "NotAllowed");
    env.hub_shows("rates", "False NotAllowed");
    eventually(
        || [&leader, &follower].map(|watch| metric(watch, "leader")),
        ["1", "0"],
    );
    assert_eq!(code(&follower, "/readyz"), "200");
    assert_eq!(follower.stdout(), "");

    assert_eq!(leader.stop().exits(0).stdout.lines().count(), 2);
    env.report("edge-1", "rates", "Accepted");
    env.hub_shows("rates", HEALTHY);
    follower.says("leading, by the Lease");
    assert_eq!(
        env.object("hub", "leases/fleet").get().unwrap()["spec"]["leaseTransitions"],
        1
    );
}

#[test]
fn a_leader_that_is_cut_off_gives_way_and_is_not_ready() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let (kubeconfig, hub) = KubeconfigOverride::relayed(&env, "hub");
    let election = format!(
        "--leader-elect --lease {}/fleet --lease-duration 8s",
        env.namespace
    );
    let arguments = format!("{IMPATIENT} {election} --listen 0");
    let cut_off = Background::watching(&mut kubeconfig.command(&env, &arguments));
    env.hub_shows("rates", HEALTHY);

    hub.cut();
    let successor = Background::watching(&mut env.command(&arguments));
    env.report("edge-1", "rates", "NotAllowed");
    env.hub_shows("rates", "False NotAllowed");
    successor.says("leading, by the Lease");
    cut_off.says("no longer holding the Lease");
    eventually(|| code(&cut_off, "/readyz"), "503");
    assert_eq!(code(&cut_off, "/healthz"), "200");
    cut_off.stop().exits(0);
}

#[test]
fn of_two_processes_with_one_lease_and_other_members_the_follower_says_so() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let start = |members: &str, duration: &str| {
        let arguments = PATIENT.replace("edge-*", members);
        Background::watching(&mut env.command(&format!(
            "{arguments} --leader-elect --lease-duration {duration}"
        )))
    };
    let _leader = start("edge-1", "1m");
    let (same, other) = (start("edge-1", "3s"), start("edge-*", "3s"));
    other.says("merges the members [edge-1], and this process has [edge-1, edge-2]");
    assert!(!same.stderr().contains("merges the members"));
}

#[test]
fn with_no_right_to_a_lease_a_watch_works_and_says_what_follows() {
    let rbac = RbacEnv::new();
    rbac.grant("httproutes");
    let contexts = EVERYWHERE.map(|cluster| rbac.access(cluster));
    let watch = Background::watching(
        &mut rbac.plugin(&contexts, &format!("{PATIENT} --lease default/other")),
    );
    watch.says("get, describe and wait on the hub call it Unknown");
    rbac.report("edge-2", "False");
    eventually(|| rbac.accepted(), "False");
    watch.stop().exits(0);
}

#[test]
fn a_members_name_is_escaped_once_in_a_metric() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let mut kubeconfig = KubeconfigOverride::new(&env);
    kubeconfig.add(r#"edge-"3""#, env.cluster("edge-1").access());
    let watch =
        Background::watching(&mut kubeconfig.command(&env, &format!("{PATIENT} --listen 0")));
    eventually(|| metric(&watch, r#"member_up{member="edge-\"3\""}"#), "1");
}

#[test]
fn the_address_that_a_deployment_listens_on_serves_both_families() {
    let env = TestEnv::new();
    // The second is what earlier Deployments say.
    for address in ["[::]:0", "0.0.0.0:0"] {
        let watch =
            Background::watching(&mut env.command(&format!("{PATIENT} --listen {address}")));
        let log = watch.stderr();
        let line = log
            .lines()
            .find(|line| line.starts_with("listening on"))
            .unwrap();
        let port: u16 = line.rsplit(':').next().unwrap().parse().unwrap();
        for loopback in ["127.0.0.1", "::1"] {
            TcpStream::connect((loopback, port)).expect(loopback);
        }
    }
}

#[test]
fn every_spelling_of_a_selection_has_the_same_lease() {
    let env = TestEnv::new();
    let arguments =
        |types: &str| PATIENT.replace("httproutes", types) + " --leader-elect --lease-duration 10m";
    let instances = [
        "httproute,gtw",
        "Gateways.gateway.networking.k8s.io,httproutes",
    ]
    .map(|types| Background::watching(&mut env.command(&arguments(types))));
    let logs = instances.each_ref().map(Background::stderr);
    assert_eq!(
        logs.map(|log| log.contains("leading, by the Lease")),
        [true, false]
    );
}
