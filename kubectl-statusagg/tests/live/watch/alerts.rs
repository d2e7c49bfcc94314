//! What a watch gives to alerts: a series for each unhealthy object, and Events.

use serde_json::Value;

use super::{HEALTHY, PATIENT, service::metric};
use crate::{
    background::Background,
    fixtures::route,
    rights::RbacEnv,
    test_env::{EVERYWHERE, TestEnv, eventually},
};

/// The hub's Events, as sorted lines.
fn events(env: &TestEnv) -> Vec<String> {
    let path = format!("/api/v1/namespaces/{}/events", env.namespace);
    let list = env.client("hub").request(http::Method::GET, &path, None);
    let line = |event: &Value| {
        let about = &event["involvedObject"];
        let name = about["name"].as_str().unwrap();
        assert_eq!(about["uid"], env.hub_route(name)["metadata"]["uid"]);
        let [type_, reason, message] =
            ["type", "reason", "message"].map(|it| event[it].as_str().unwrap());
        format!("{name}: {type_} {reason}: {message}")
    };
    let mut lines: Vec<String> = list.unwrap()["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect();
    lines.sort();
    lines
}

#[test]
fn unhealthy_objects_have_a_series_each_up_to_the_limit_and_failures_come_first() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    env.apply(&EVERYWHERE, &route("new"));
    let arguments = format!("{PATIENT} --listen 0 --max-object-series 1");
    let watch = Background::watching(&mut env.command(&arguments));
    let series = |name: &str, verdict: &str, reason: &str| {
        format!(
            r#"unhealthy_object{{kind="httproute.gateway.networking.k8s.io",namespace="{}",name="{name}",verdict="{verdict}",own_verdict="",reason="{reason}"}}"#,
            env.namespace
        )
    };
    let all = [
        series("new", "Unknown", "Pending"),
        series("rates", "Failing", "NotAllowed"),
        "unhealthy_objects_omitted".to_owned(),
    ];
    let values = || all.each_ref().map(|series| metric(&watch, series));
    eventually(values, ["1", "absent", "0"]);
    env.report("edge-2", "rates", "NotAllowed");
    eventually(values, ["absent", "1", "1"]);
    env.object("hub", "httproute/rates").delete().unwrap();
    eventually(values, ["1", "absent", "0"]);
}

#[test]
fn an_event_is_recorded_for_each_change_of_verdict_and_for_nothing_else() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let start =
        || Background::watching(&mut env.command(&format!("{PATIENT} --record-events --listen 0")));
    let failing = "rates: Warning Failing: 1/2 clusters are healthy; edge-2: NotAllowed";
    let healthy = "rates: Normal Healthy: 2/2 clusters are healthy";

    let watch = start();
    env.hub_shows("rates", HEALTHY);
    env.report("edge-2", "rates", "NotAllowed");
    env.hub_shows("rates", "False NotAllowed");
    env.report("edge-2", "rates", "NoParent");
    env.hub_shows("rates", "False NoParent");
    watch.stop().exits(0);
    assert_eq!(events(&env), [failing]);

    // Neither a restart is a change, nor another reason that came meanwhile.
    let merged = r#"objects{kind="httproute.gateway.networking.k8s.io",verdict="Failing"}"#;
    for reason in ["NoParent", "NotAllowed"] {
        env.report("edge-2", "rates", reason);
        let watch = start();
        eventually(|| metric(&watch, merged), "1");
        watch.stop().exits(0);
        assert_eq!(events(&env), [failing]);
    }

    env.report("edge-2", "rates", "Accepted");
    let _watch = start();
    eventually(|| events(&env), [healthy, failing]);
}

#[test]
fn a_verdict_that_keeps_flipping_makes_one_series_for_each_verdict() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let watch = Background::watching(&mut env.command(&format!("{PATIENT} --record-events")));
    env.hub_shows("rates", HEALTHY);
    for _ in 0..10 {
        for (reason, shown) in [("NotAllowed", "False NotAllowed"), ("Accepted", HEALTHY)] {
            env.report("edge-2", "rates", reason);
            env.hub_shows("rates", shown);
        }
    }
    watch.stop().exits(0);
    let path = format!("/api/v1/namespaces/{}/events", env.namespace);
    let list = env
        .client("hub")
        .request(http::Method::GET, &path, None)
        .unwrap();
    let counts = list["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["count"]);
    assert_eq!(Vec::from_iter(counts), [10, 10]);
}

#[test]
fn a_refused_event_is_said_once_and_fails_no_merge_and_the_flag_prints_the_right() {
    let rbac = RbacEnv::new();
    rbac.grant("httproutes");
    let contexts = EVERYWHERE.map(|cluster| rbac.access(cluster));
    let arguments = format!("{PATIENT} --record-events --listen 0");
    let watch = Background::watching(&mut rbac.plugin(&contexts, &arguments));
    let change_to = |accepted: &str| {
        rbac.report("edge-2", accepted);
        eventually(|| rbac.accepted(), accepted);
    };
    ["True", "False", "True"].into_iter().for_each(change_to);
    watch.says("a change of verdict was not recorded: cannot create events in namespace");
    assert_eq!(metric(&watch, r#"writes_total{result="failed"}"#), "absent");
    let log = watch.stop().exits(0).stderr;
    assert_eq!(log.matches("was not recorded").count(), 1, "{log}");

    rbac.grant("httproutes --record-events");
    let _watch = Background::watching(&mut rbac.plugin(&contexts, &arguments));
    change_to("False");
    // edge-1 reports no ResolvedRefs, so it is Unknown.
    eventually(
        || events(&rbac.env),
        ["rates: Warning Failing: 0/2 clusters are healthy; edge-2: Checked: edge-2"],
    );
}
