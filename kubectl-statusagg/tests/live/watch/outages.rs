//! Clusters that go away, and come back.

use super::{HEALTHY, IMPATIENT, PATIENT, UNREACHABLE};
use crate::{
    background::Background,
    props::route,
    relay::Detour,
    stage::{Stage, eventually},
};

#[test]
fn a_frozen_and_a_killed_member_show_and_recover() {
    let stage = Stage::alone();
    stage.healthy_routes(&["rates"]);
    let watch = Background::watching(&mut stage.command(IMPATIENT));
    stage.hub_shows("rates", HEALTHY);

    stage.cluster("edge-1").freeze().unwrap();
    eventually(
        || stage.hub_shows("rates", UNREACHABLE).contains("edge-1"),
        true,
    );
    watch.says("edge-1 is unreachable");
    stage.cluster("edge-1").thaw().unwrap();
    stage.hub_shows("rates", HEALTHY);
    watch.says("edge-1 answers again");

    stage.cluster("edge-2").kill();
    eventually(
        || stage.hub_shows("rates", UNREACHABLE).contains("edge-2"),
        true,
    );
    stage.cluster("edge-2").restart().unwrap();
    stage.hub_shows("rates", HEALTHY);
}

#[test]
fn a_blip_makes_no_write_and_hides_no_deletion() {
    let stage = Stage::new();
    stage.healthy_routes(&["rates", "doomed"]);
    let (detour, edge) = Detour::relayed(&stage, "edge-2");
    let watch = Background::watching(&mut detour.command(&stage, PATIENT));
    stage.hub_shows("rates", HEALTHY);
    stage.hub_shows("doomed", HEALTHY);
    let before = stage.hub_route("rates");

    edge.cut();
    stage.object("edge-2", "httproute/doomed").delete().unwrap();
    eventually(|| edge.refused() >= 4, true);
    stage.hub_shows("doomed", HEALTHY);
    edge.open();

    assert!(
        stage
            .hub_shows("doomed", "Unknown MissingOnCluster")
            .contains("edge-2")
    );
    assert_eq!(
        watch.stop().exits(0).stderr,
        "watching 2 objects on 2 members\n"
    );
    assert_eq!(stage.hub_route("rates"), before);
}

#[test]
fn a_silent_member_delays_no_other() {
    let stage = Stage::new();
    stage.healthy_routes(&["rates"]);
    let (detour, edge) = Detour::relayed(&stage, "edge-2");
    let watch = Background::watching(&mut detour.command(&stage, PATIENT));
    stage.hub_shows("rates", HEALTHY);

    // It is not given up for minutes, which is longer than the test waits.
    edge.silence();
    stage.report("edge-1", "rates", "NotAllowed");
    stage.hub_shows("rates", "False NotAllowed");
    watch.stop().exits(0);
}

#[test]
fn nothing_is_written_until_every_member_has_been_read() {
    let stage = Stage::new();
    stage.healthy_routes(&["rates"]);
    let (detour, edge) = Detour::relayed(&stage, "edge-2");
    edge.silence();
    let watch = Background::start(&mut detour.command(&stage, &format!("{PATIENT} -v 6")));
    // The second probe of edge-1 comes long after it was read.
    eventually(
        || watch.stderr().matches("limit=1 on edge-1").count() >= 2,
        true,
    );
    assert!(stage.hub_route("rates")["status"].is_null());
    edge.open();
    stage.hub_shows("rates", HEALTHY);
    assert_eq!(watch.stop().exits(0).stdout.lines().count(), 1);
}

#[test]
fn a_member_that_is_allowed_to_be_down_is_named_and_does_not_vote() {
    let stage = Stage::new();
    stage.healthy_routes(&["rates"]);
    let (detour, edge) = Detour::relayed(&stage, "edge-2");
    edge.cut();
    let arguments = "aggregate httproutes --members edge-* --watch --member-timeout 5s --allow-unreachable edge-2";
    let _watch = Background::watching(&mut detour.command(&stage, arguments));
    let message = stage.hub_shows("rates", HEALTHY);
    assert!(message.contains("edge-2"), "{message}");
    edge.open();
    eventually(
        || {
            stage
                .hub_shows("rates", HEALTHY)
                .starts_with("2/2 clusters")
        },
        true,
    );
}

#[test]
fn what_changed_while_the_hub_was_away_is_written_on_its_return() {
    let stage = Stage::alone();
    stage.healthy_routes(&["rates"]);
    let watch = Background::watching(&mut stage.command(IMPATIENT));
    stage.hub_shows("rates", HEALTHY);

    stage.cluster("hub").kill();
    watch.says("hub is unreachable");
    stage.report("edge-1", "rates", "NotAllowed");
    stage.cluster("hub").restart().unwrap();
    stage.hub_shows("rates", "False NotAllowed");
    stage.apply(&["hub"], &route("new"));
    stage.hub_shows("new", "Unknown MissingOnCluster");
    watch.stop().exits(0).says("hub answers again");
}

#[test]
fn a_watch_that_has_expired_in_a_compaction_lists_again() {
    let stage = Stage::alone();
    stage.healthy_routes(&["rates"]);
    let mut watch = Background::watching(&mut stage.command(PATIENT));
    stage.hub_shows("rates", HEALTHY);

    // A server's cache outlives a compaction, so it takes a restart too for a version to be lost.
    watch.process.freeze().unwrap();
    stage.cluster("edge-1").restart().unwrap();
    stage.object("edge-1", "httproute/rates").delete().unwrap();
    stage.fleet().compact().unwrap();
    stage.cluster("edge-1").restart().unwrap();
    watch.process.thaw().unwrap();
    assert!(
        stage
            .hub_shows("rates", "Unknown MissingOnCluster")
            .contains("edge-1")
    );
}

#[test]
fn a_hub_that_answers_429_gets_every_write_in_the_end() {
    let stage = Stage::alone();
    let names: Vec<String> = (0..16).map(|n| format!("route-{n}")).collect();
    stage.healthy_routes(&names);
    let namespace = &stage.namespace;
    // With no seats of its own, a level serves one request at a time and rejects the rest.
    let throttle = format!(
        "apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {{name: {namespace}}}
spec:
  type: Limited
  limited: {{nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: {{type: Reject}}}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {{name: {namespace}}}
spec:
  priorityLevelConfiguration: {{name: {namespace}}}
  matchingPrecedence: 500
  rules:
  - subjects: [{{kind: ServiceAccount, serviceAccount: {{name: throttled, namespace: {namespace}}}}}]
    resourceRules: [{{verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*']}}]"
    );
    stage.apply(&["hub"], &throttle);
    let schema = stage.object("hub", &format!("flowschema/{namespace}"));
    let dangling = || schema.get().unwrap()["status"]["conditions"][0]["status"].clone();
    eventually(dangling, "False");
    let (mut detour, token) = (Detour::new(&stage), stage.account("hub", "throttled"));
    detour.change("hub", |access| access.user["token"] = token.into());
    let watch = Background::watching(&mut detour.command(&stage, PATIENT));

    for name in &names {
        stage.hub_shows(name, HEALTHY);
    }
    let rejections =
        format!(r#"apiserver_flowcontrol_rejected_requests_total{{flow_schema="{namespace}""#);
    assert!(
        stage
            .client("hub")
            .get_text("/metrics")
            .unwrap()
            .contains(&rejections)
    );
    watch.stop().exits(0);
}
