//! What reaches the hub, and what does not, while every cluster answers.

use serde_json::json;

use super::{HEALTHY, PATIENT};
use crate::{
    background::Background,
    common::{condition, yaml},
    fixtures::{AGGREGATOR, EDGES, brief, entry, route},
    test_env::{EVERYWHERE, TestEnv, eventually},
};

#[test]
fn the_hub_follows_a_route_through_its_life() {
    let env = TestEnv::new();
    let watch = Background::watching(&mut env.command(PATIENT));
    watch.says("watching 0 objects on 2 members");

    env.apply(&["hub"], &route("rates"));
    env.hub_shows("rates", "Unknown MissingOnCluster");
    env.healthy_routes(&["rates"]);
    assert!(env.hub_shows("rates", HEALTHY).starts_with("2/2 clusters"));
    env.report("edge-2", "rates", "NotAllowed");
    assert!(
        env.hub_shows("rates", "False NotAllowed")
            .contains("edge-2")
    );

    let edit = json!({"spec": {"hostnames": ["rates.example.com"]}});
    env.object("hub", "httproute/rates").patch(&edit).unwrap();
    env.hub_shows("rates", "Unknown OutOfSync");
    for edge in EDGES {
        env.object(edge, "httproute/rates").patch(&edit).unwrap();
    }
    env.hub_shows("rates", "Unknown Pending");
    env.healthy_routes(&["rates"]);
    env.hub_shows("rates", HEALTHY);

    env.object("hub", "httproute/rates").delete().unwrap();
    env.apply(&["hub"], &route("rates"));
    env.hub_shows("rates", "Unknown OutOfSync");
    let line = format!(
        "httproute.gateway.networking.k8s.io/rates updated (namespace {})",
        env.namespace
    );
    watch.stop().exits(0).prints(&line);
}

#[test]
fn only_a_change_of_result_is_written_and_a_restart_is_none() {
    let env = TestEnv::alone();
    env.healthy_routes(&["rates", "sentinel"]);
    let before = env.status_writes("httproutes");
    let writes = || env.status_writes("httproutes") - before;
    let watch = Background::watching(&mut env.command(PATIENT));
    eventually(writes, 2);

    let time = "/status/parents/0/conditions/0/lastTransitionTime";
    let retimed = json!([{"op": "replace", "path": time, "value": "2026-02-02T00:00:00Z"}]);
    let copy = env.object("edge-1", "httproute/rates");
    copy.patch_status("edge-controller", &retimed).unwrap();
    copy.patch(&json!({"metadata": {"labels": {"statusagg.io/seen": "yes"}}}))
        .unwrap();
    // It comes over the same watch, so the changes before it have been taken in.
    env.report("edge-1", "sentinel", "NotAllowed");
    env.hub_shows("sentinel", "False NotAllowed");
    watch.stop().exits(0);
    eventually(writes, 3);

    let watch = Background::watching(&mut env.command(PATIENT));
    env.report("edge-1", "sentinel", "Accepted");
    env.hub_shows("sentinel", HEALTHY);
    assert_eq!(watch.stop().exits(0).stdout.lines().count(), 1);
    eventually(writes, 4);
}

#[test]
fn a_kind_that_arrives_on_a_member_is_picked_up() {
    let env = TestEnv::new();
    let widgets = env.install_widgets("hub");
    env.apply(&["hub"], &env.widget());
    let main = format!("{widgets}/main");
    let arguments = format!("aggregate {widgets} --members edge-1 --watch --unreachable-after 6s");
    let _watch = Background::watching(&mut env.command(&arguments));
    let ready = || brief(condition(&env.status(&main), "Ready"));
    eventually(ready, "Unknown MissingOnCluster");

    env.install_widgets("edge-1");
    env.apply(&["edge-1"], &env.widget());
    env.set_status(
        "edge-1",
        &main,
        "conditions: [{type: Ready, status: 'True', reason: Up}]",
    );
    eventually(ready, "True Up");
}

#[test]
fn a_policy_kind_that_arrives_on_the_hub_is_picked_up() {
    let env = TestEnv::alone();
    env.healthy_routes(&["rates"]);
    let watch =
        Background::watching(&mut env.command(
            "aggregate --members edge-* --watch --unreachable-after 15s --member-timeout 1m",
        ));

    let known = "customresourcedefinitions/backendtlspolicies.gateway.networking.k8s.io";
    let known = env.object("hub", known).get().unwrap();
    let mut schema = yaml(
        "{type: object, properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true}}}",
    );
    let status = known.pointer("/spec/versions/0/schema/openAPIV3Schema/properties/status");
    schema["properties"]["status"] = status.unwrap().clone();
    let [policies, ..] =
        EVERYWHERE.map(|cluster| env.install(cluster, "QuotaPolicy", "quotapolicies", &schema));
    let policy = format!(
        "apiVersion: {}.example.com/v1
kind: QuotaPolicy
metadata: {{name: quota}}
spec: {{targetRefs: [{{group: gateway.networking.k8s.io, kind: Gateway, name: public}}]}}",
        env.namespace
    );
    env.apply(&EVERYWHERE, &policy);

    let ancestor = || env.status(&format!("{policies}/quota"))["ancestors"][0].clone();
    eventually(
        || brief(condition(&ancestor(), "Accepted")),
        "Unknown Pending",
    );
    watch.says("the hub now serves quotapolicy.");
    env.report("edge-1", "rates", "NotAllowed");
    env.hub_shows("rates", "False NotAllowed");
    for cluster in EVERYWHERE {
        let crd = env.object(cluster, &format!("customresourcedefinitions/{policies}"));
        crd.delete().unwrap();
    }
}

#[test]
fn our_status_is_repaired_and_a_fight_names_the_other_manager() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    env.report("edge-2", "rates", "NotAllowed");
    let watch = Background::watching(&mut env.command(PATIENT));
    env.hub_shows("rates", "False NotAllowed");

    let undone = json!({"parents": [entry(AGGREGATOR, "public", "Accepted", &json!(1))]});
    let undo = || {
        env.object("hub", "httproute/rates")
            .write_status("rival", &undone)
            .unwrap()
    };
    undo();
    env.hub_shows("rates", "False NotAllowed");
    assert!(!watch.stderr().contains("backing off"));

    for _ in 0..3 {
        undo();
        env.hub_shows("rates", "False NotAllowed");
    }
    watch.says("rates keeps being changed back by rival; backing off for 1s");
    watch.says("rates keeps being changed back by rival; backing off for 2s");
}

#[test]
fn get_prints_an_item_for_each_change_of_verdict() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let get = |flags: &str| {
        let arguments = PATIENT.replace("aggregate", "get");
        Background::watching(&mut env.command(&format!("{arguments} {flags}")))
    };
    let (json, table) = (get("-o json"), get(""));
    let verdicts = || -> Vec<_> {
        json.json_lines()
            .iter()
            .map(|item| item["verdict"].clone())
            .collect()
    };
    eventually(verdicts, ["Healthy"]);
    table.prints("Healthy");

    let label = json!({"metadata": {"labels": {"statusagg.io/seen": "yes"}}});
    env.object("edge-2", "httproute/rates")
        .patch(&label)
        .unwrap();
    env.report("edge-2", "rates", "NotAllowed");
    eventually(verdicts, ["Healthy", "Failing"]);
    table.prints("NotAllowed");
    env.report("edge-2", "rates", "Accepted");
    eventually(verdicts, ["Healthy", "Failing", "Healthy"]);
    assert_eq!(env.hub_route("rates")["status"], json!(null));

    env.object("hub", "httproute/rates").delete().unwrap();
    table.says("rates is gone from the hub");
    assert_eq!(table.stop().exits(0).stdout.matches("NAME").count(), 1);
}
