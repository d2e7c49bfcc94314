//! Deletions on a member that its copies' status does not tell of.

use serde_json::json;

use crate::{
    background::Background,
    common::condition,
    fixtures::{EDGES, brief},
    test_env::{EVERYWHERE, TestEnv, eventually},
};

pub const GATEWAY: &str = "apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: public}
spec: {gatewayClassName: edge, listeners: [{name: http, port: 80, protocol: HTTP}]}";

const JOB: &str = "apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  managedBy: example.com/tests
  ttlSecondsAfterFinished: 3600
  template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}";

#[test]
fn a_route_whose_gateway_was_deleted_on_a_member_is_not_healthy_there() {
    let env = TestEnv::new();
    env.apply(&EVERYWHERE, GATEWAY);
    env.healthy_routes(&["rates"]);
    let watch = "aggregate httproutes --members edge-* --watch";
    let _watch = Background::watching(&mut env.command(watch));
    env.hub_shows("rates", "True Accepted");
    let check = || env.run("check httproutes --context edge-2");
    check().exits(0);

    env.object("edge-2", "gateway/public").delete().unwrap();
    let message = env.hub_shows("rates", "Unknown Pending");
    assert!(
        message.starts_with("1/2 clusters; edge-2: has no Gateway "),
        "{message}"
    );
    let get = env.run("get httproutes --members edge-*").exits(0);
    get.prints("Unknown   1/2       edge-2: Pending: has no Gateway ");
    env.run("get httproutes --members edge-* --no-hub")
        .prints("edge-2: Pending: has no Gateway ");
    check().exits(1).prints("parent-missing");

    env.apply(&["edge-2"], GATEWAY);
    env.hub_shows("rates", "True Accepted");
}

#[test]
fn a_job_that_expired_on_one_member_still_counts_when_the_other_completes() {
    let env = TestEnv::new();
    env.apply(&EVERYWHERE, JOB);
    let watch = "aggregate jobs --members edge-* --watch";
    let _watch = Background::watching(&mut env.command(watch));
    let mut follower = Background::start(&mut env.command("get jobs --members edge-* --watch"));
    let complete = |edge: &str| {
        let ended = ["SuccessCriteriaMet", "Complete"]
            .map(|it| json!({"type": it, "status": "True", "reason": "Done"}));
        let time = "2026-01-01T00:00:00Z";
        let status =
            json!({"startTime": time, "completionTime": time, "succeeded": 1, "conditions": ended});
        env.set_status(edge, "job/migrate", &status.to_string());
    };
    follower.prints("0/2");

    complete(EDGES[0]);
    follower.prints("1/2");
    env.object(EDGES[0], "job/migrate").delete().unwrap();
    // A `wait` that starts only now has never seen it.
    let late = env.run("wait job/migrate --members edge-* --timeout 0 --member-timeout 1m");
    late.exits(1).says("edge-1");
    complete(EDGES[1]);

    follower.prints("Healthy   2/2");
    assert!(follower.is_running());
    eventually(
        || brief(condition(&env.status("job/migrate"), "Complete")),
        "True Done",
    );
}
