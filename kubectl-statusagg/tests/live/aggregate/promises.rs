//! Never falsely healthy, never destructive, always valid, and quiet.

use std::fs;

use serde_json::Value;

use super::{EDGES, POLICY, ROUTE, judged, race, requests, said, serve_route, served_by};
use crate::{
    common::{condition, summary, yaml},
    test_env::{EVERYWHERE, TestEnv},
};

#[test]
fn a_policy_that_one_edge_rejects_is_not_accepted_in_either_order() {
    let env = TestEnv::new();
    env.apply(&EVERYWHERE, POLICY);
    env.set_status(
        "edge-1",
        "sp/auth",
        &judged("public", "True", "Accepted", ""),
    );
    env.set_status(
        "edge-2",
        "sp/auth",
        &judged("public", "False", "Invalid", "no secret"),
    );
    for members in ["edge-1,edge-2", "edge-2,edge-1"] {
        env.set_status("hub", "sp/auth", "ancestors: []");
        let ran = env
            .run(&format!("aggregate sp --members {members}"))
            .exits(0);
        assert_eq!(
            ran.stdout,
            "securitypolicy.gateway.envoyproxy.io/auth updated\n"
        );
        assert_eq!(
            summary(&env.status("sp/auth")["ancestors"][0], "Accepted"),
            "False Invalid: 1/2 clusters; edge-2: no secret"
        );
    }
}

#[test]
fn a_second_run_makes_no_write_and_members_get_none() {
    let env = TestEnv::alone();
    serve_route(&env);
    env.apply(&EVERYWHERE, POLICY);
    env.apply(
        &EVERYWHERE,
        "{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: public},
          spec: {gatewayClassName: edge, listeners: [{name: http, port: 80, protocol: HTTP}]}}",
    );
    let programmed = said("Programmed", "True", "Programmed", "");
    let listener = format!(
        "{{name: http, attachedRoutes: 1, supportedKinds: [{{kind: HTTPRoute}}], conditions: [{programmed}]}}"
    );
    let status = format!(
        "{{addresses: [{{value: 192.0.2.1}}], conditions: [{programmed}], listeners: [{listener}]}}"
    );
    env.set_status("edge-1", "gateway/public", &status);

    let writes =
        || ["httproutes", "securitypolicies", "gateways"].map(|plural| env.status_writes(plural));
    let on_member = || requests(&env, "edge-1", "httproutes", r#"subresource="status""#);
    let (expected, on_member_before) = (writes().map(|count| count + 1), on_member());
    for (members, change) in [
        ("edge-1,edge-2", " updated\n"),
        ("edge-2,edge-1", " unchanged\n"),
    ] {
        let ran = env
            .run(&format!(
                "aggregate httproute,sp,gateway --members {members}"
            ))
            .exits(0);
        assert_eq!(
            (ran.stdout.matches(change).count(), writes()),
            (3, expected)
        );
    }
    assert_eq!(on_member(), on_member_before);
}

fn controllers(status: &Value) -> Vec<&str> {
    let entries = status["parents"].as_array().unwrap().iter();
    entries
        .map(|entry| entry["controllerName"].as_str().unwrap())
        .collect()
}

#[test]
fn another_controllers_entry_survives() {
    let env = TestEnv::new();
    serve_route(&env);
    env.set_status("hub", "httproute/rates", &served_by("example.com/hub"));
    let before = env.status("httproute/rates");
    env.run(&format!("aggregate httproute {EDGES} --force-conflicts"))
        .exits(0);
    let after = env.status("httproute/rates");
    assert_eq!(
        controllers(&after),
        ["example.com/hub", "statusagg.io/aggregator"]
    );
    assert_eq!(after["parents"][0], before["parents"][0]);
}

#[test]
fn an_entry_that_is_written_between_our_read_and_our_write_survives() {
    let env = TestEnv::alone();
    serve_route(&env);
    let rival = || env.set_status("hub", "httproute/rates", &served_by("example.com/hub"));
    race::run(
        &env,
        &format!("aggregate httproute {EDGES}"),
        "httproutes",
        rival,
    )
    .exits(0);
    let after = env.status("httproute/rates");
    assert_eq!(
        controllers(&after),
        ["example.com/hub", "statusagg.io/aggregator"]
    );
    assert_eq!(
        summary(&after["parents"][1], "Accepted"),
        "True Accepted: 2/2 clusters"
    );
}

#[test]
fn a_frozen_member_gives_unknown_its_name_and_exit_3_unless_it_may_be_down() {
    let env = TestEnv::alone();
    serve_route(&env);
    let aggregate = |flags: &str| env.run(&format!("aggregate httproute {EDGES} {flags}"));
    let accepted = || summary(&env.status("httproute/rates")["parents"][0], "Accepted");
    aggregate("").exits(0);
    env.cluster("edge-2").freeze().unwrap();

    aggregate("--member-timeout 6s")
        .exits(3)
        .says("edge-2 is unreachable");
    assert_eq!(
        accepted(),
        "Unknown ClusterUnreachable: 1/2 clusters; edge-2: does not answer"
    );
    aggregate("--member-timeout 6s --allow-unreachable edge-2").exits(0);
    assert_eq!(
        accepted(),
        "True Accepted: 1/2 clusters; edge-2: does not answer (allowed)"
    );
}

/// Reported as rancher/fleet#3482.
#[test]
fn the_status_of_200_failing_members_is_bounded_and_accepted() {
    let env = TestEnv::new();
    env.apply(&["hub"], &format!("{ROUTE}---{POLICY}"));
    let [mut route, mut policy] =
        ["httproute/rates", "sp/auth"].map(|name| env.object("hub", name).get().unwrap());
    let dumps = tempfile::tempdir().unwrap();
    for n in 0..200 {
        let words = format!("fault {n} {}", "é".repeat(1000));
        policy["status"] = yaml(&judged(&format!("gw-{n}"), "False", "Invalid", &words));
        route["status"] = yaml(&served_by("example.com/edge"));
        route["status"]["parents"][0]["conditions"][0] =
            yaml(&said("Accepted", "False", "Denied", &words));
        fs::write(
            dumps.path().join(format!("edge-{n:03}.json")),
            format!("[{route},{policy}]"),
        )
        .unwrap();
    }
    env.run(&format!(
        "aggregate httproute,sp --member-file {}",
        dumps.path().display()
    ))
    .exits(0);

    let status = env.status("httproute/rates");
    let message = condition(&status["parents"][0], "Accepted")["message"]
        .as_str()
        .unwrap();
    assert!(
        message.starts_with("0/200 clusters; edge-000: fault 0 é"),
        "{message}"
    );
    assert!(
        message.len() < 1024 && message.ends_with(" more"),
        "{message}"
    );
    let status = env.status("sp/auth");
    assert_eq!(status["ancestors"].as_array().unwrap().len(), 16);
    assert!(status.to_string().contains("184 more left out"));
}
