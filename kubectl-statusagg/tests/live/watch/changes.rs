//! What reaches the hub, and what does not, while every cluster answers.

use serde_json::json;

use super::{HEALTHY, PATIENT};
use crate::{
    background::Background,
    common::{condition, yaml},
    props::{AGGREGATOR, EDGES, brief, entry, route},
    stage::{EVERYWHERE, Stage, eventually},
};

#[test]
fn the_hub_follows_a_route_through_its_life() {
    let stage = Stage::new();
    let watch = Background::watching(&mut stage.command(PATIENT));
    watch.says("watching 0 objects on 2 members");

    stage.apply(&["hub"], &route("rates"));
    stage.hub_shows("rates", "Unknown MissingOnCluster");
    stage.healthy_routes(&["rates"]);
    assert!(
        stage
            .hub_shows("rates", HEALTHY)
            .starts_with("2/2 clusters")
    );
    stage.report("edge-2", "rates", "NotAllowed");
    assert!(
        stage
            .hub_shows("rates", "False NotAllowed")
            .contains("edge-2")
    );

    let edit = json!({"spec": {"hostnames": ["rates.example.com"]}});
    stage.object("hub", "httproute/rates").patch(&edit).unwrap();
    stage.hub_shows("rates", "Unknown OutOfSync");
    for edge in EDGES {
        stage.object(edge, "httproute/rates").patch(&edit).unwrap();
    }
    stage.hub_shows("rates", "Unknown Pending");
    stage.healthy_routes(&["rates"]);
    stage.hub_shows("rates", HEALTHY);

    stage.object("hub", "httproute/rates").delete().unwrap();
    stage.apply(&["hub"], &route("rates"));
    stage.hub_shows("rates", "Unknown OutOfSync");
    let line = format!(
        "httproute.gateway.networking.k8s.io/rates updated (namespace {})",
        stage.namespace
    );
    watch.stop().exits(0).prints(&line);
}

#[test]
fn only_a_change_of_result_is_written_and_a_restart_is_none() {
    let stage = Stage::alone();
    stage.healthy_routes(&["rates", "sentinel"]);
    let before = stage.status_writes("httproutes");
    let writes = || stage.status_writes("httproutes") - before;
    let watch = Background::watching(&mut stage.command(PATIENT));
    eventually(writes, 2);

    let time = "/status/parents/0/conditions/0/lastTransitionTime";
    let retimed = json!([{"op": "replace", "path": time, "value": "2026-02-02T00:00:00Z"}]);
    let copy = stage.object("edge-1", "httproute/rates");
    copy.patch_status("edge-controller", &retimed).unwrap();
    copy.patch(&json!({"metadata": {"labels": {"seen": "yes"}}}))
        .unwrap();
    // It comes over the same watch, so the changes before it have been taken in.
    stage.report("edge-1", "sentinel", "NotAllowed");
    stage.hub_shows("sentinel", "False NotAllowed");
    watch.stop().exits(0);
    eventually(writes, 3);

    let watch = Background::watching(&mut stage.command(PATIENT));
    stage.report("edge-1", "sentinel", "Accepted");
    stage.hub_shows("sentinel", HEALTHY);
    assert_eq!(watch.stop().exits(0).stdout.lines().count(), 1);
    eventually(writes, 4);
}

#[test]
fn a_kind_that_arrives_on_a_member_is_picked_up() {
    let stage = Stage::new();
    let widgets = stage.install_widgets("hub");
    stage.apply(&["hub"], &stage.widget());
    let main = format!("{widgets}/main");
    let arguments = format!("aggregate {widgets} --members edge-1 --watch --unreachable-after 6s");
    let _watch = Background::watching(&mut stage.command(&arguments));
    let ready = || brief(condition(&stage.status(&main), "Ready"));
    eventually(ready, "Unknown MissingOnCluster");

    stage.install_widgets("edge-1");
    stage.apply(&["edge-1"], &stage.widget());
    stage.set_status(
        "edge-1",
        &main,
        "conditions: [{type: Ready, status: 'True', reason: Up}]",
    );
    eventually(ready, "True Up");
}

#[test]
fn a_policy_kind_that_arrives_on_the_hub_is_picked_up() {
    let stage = Stage::alone();
    stage.healthy_routes(&["rates"]);
    let watch =
        Background::watching(&mut stage.command(
            "aggregate --members edge-* --watch --unreachable-after 15s --member-timeout 1m",
        ));

    let known = "customresourcedefinitions/backendtlspolicies.gateway.networking.k8s.io";
    let known = stage.object("hub", known).get().unwrap();
    let mut schema = yaml(
        "{type: object, properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true}}}",
    );
    let status = known.pointer("/spec/versions/0/schema/openAPIV3Schema/properties/status");
    schema["properties"]["status"] = status.unwrap().clone();
    let [policies, ..] =
        EVERYWHERE.map(|cluster| stage.install(cluster, "QuotaPolicy", "quotapolicies", &schema));
    let policy = format!(
        "apiVersion: {}.example.com/v1
kind: QuotaPolicy
metadata: {{name: quota}}
spec: {{targetRefs: [{{group: gateway.networking.k8s.io, kind: Gateway, name: public}}]}}",
        stage.namespace
    );
    stage.apply(&EVERYWHERE, &policy);

    let ancestor = || stage.status(&format!("{policies}/quota"))["ancestors"][0].clone();
    eventually(
        || brief(condition(&ancestor(), "Accepted")),
        "Unknown Pending",
    );
    watch.says("the hub now serves quotapolicy.");
    stage.report("edge-1", "rates", "NotAllowed");
    stage.hub_shows("rates", "False NotAllowed");
    for cluster in EVERYWHERE {
        let crd = stage.object(cluster, &format!("customresourcedefinitions/{policies}"));
        crd.delete().unwrap();
    }
}

#[test]
fn our_status_is_repaired_and_a_fight_names_the_other_manager() {
    let stage = Stage::new();
    stage.healthy_routes(&["rates"]);
    stage.report("edge-2", "rates", "NotAllowed");
    let watch = Background::watching(&mut stage.command(PATIENT));
    stage.hub_shows("rates", "False NotAllowed");

    let undone = json!({"parents": [entry(AGGREGATOR, "public", "Accepted", &json!(1))]});
    let undo = || {
        stage
            .object("hub", "httproute/rates")
            .write_status("rival", &undone)
            .unwrap()
    };
    undo();
    stage.hub_shows("rates", "False NotAllowed");
    assert!(!watch.stderr().contains("backing off"));

    for _ in 0..3 {
        undo();
        stage.hub_shows("rates", "False NotAllowed");
    }
    watch.says("rates keeps being changed back by rival; backing off for 1s");
    watch.says("rates keeps being changed back by rival; backing off for 2s");
}

#[test]
fn get_prints_an_item_for_each_change_of_verdict() {
    let stage = Stage::new();
    stage.healthy_routes(&["rates"]);
    let get = |flags: &str| {
        let arguments = PATIENT.replace("aggregate", "get");
        Background::watching(&mut stage.command(&format!("{arguments} {flags}")))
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

    let label = json!({"metadata": {"labels": {"seen": "yes"}}});
    stage
        .object("edge-2", "httproute/rates")
        .patch(&label)
        .unwrap();
    stage.report("edge-2", "rates", "NotAllowed");
    eventually(verdicts, ["Healthy", "Failing"]);
    table.prints("NotAllowed");
    stage.report("edge-2", "rates", "Accepted");
    eventually(verdicts, ["Healthy", "Failing", "Healthy"]);
    assert_eq!(stage.hub_route("rates")["status"], json!(null));

    stage.object("hub", "httproute/rates").delete().unwrap();
    table.says("rates is gone from the hub");
    assert_eq!(table.stop().exits(0).stdout.matches("NAME").count(), 1);
}
