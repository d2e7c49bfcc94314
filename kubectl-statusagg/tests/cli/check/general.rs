//! The rules that hold for any kind, and the kinds that must raise no false alarm.

use serde_json::{Value, json};

use super::{Dump, clean, condition, lines};
use crate::{Folder, common::yaml};

fn object(api_version: &str, kind: &str, status: Value) -> Dump {
    let metadata = json!({"name": "x", "namespace": "shop", "generation": 2});
    Dump(
        json!({"it": {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": {}, "status": status}}),
    )
}

fn database(status: Value) -> Dump {
    object("example.com/v1", "Database", status)
}

#[test]
fn no_status_is_missing_and_any_field_is_a_status() {
    for status in [json!(null), json!({}), json!({"phase": null})] {
        database(status).finds(&["status-missing x status"]);
    }
    database(json!({"phase": "Failed"})).passes();
}

#[test]
fn a_route_with_no_status_fails_and_after_init_has_only_placeholders() {
    let route =
        "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: rates},
                  spec: {parentRefs: [{name: my-hotel, sectionName: http}]}}";
    let folder = Folder::with(&[("route.yaml", route)]);
    let before = folder
        .run("check --local -f route.yaml -o json")
        .exits(1)
        .json();
    assert_eq!(
        lines(&before["findings"], &["path"]),
        ["status-missing status"]
    );

    let initialized = folder.run("init --local -f route.yaml").exits(0).stdout;
    let after = Folder::with(&[("route.yaml", &initialized)])
        .run("check --local -f route.yaml -o json")
        .exits(1)
        .json();
    assert_eq!(
        lines(&after["findings"], &["path"]),
        ["status-placeholder status.parents[0].conditions"]
    );
}

#[test]
fn a_crds_default_is_a_placeholder_and_a_controllers_pending_is_not() {
    let pending = |type_: &str| {
        condition(&format!(
            "{{type: {type_}, status: Unknown, reason: Pending, message: Waiting for controller}}"
        ))
    };
    let looked_at = clean().put(
        "gateway/status",
        json!({"conditions": [pending("Accepted"), pending("Programmed")]}),
    );
    looked_at.passes();
    looked_at
        .without("gateway/status/conditions/0/observedGeneration")
        .without("gateway/status/conditions/1/observedGeneration")
        .finds(&["status-placeholder public status.conditions"]);
}

#[test]
fn a_new_workloads_zeros_are_a_placeholder_and_a_services_are_not() {
    object("apps/v1", "StatefulSet", json!({"replicas": 0}))
        .finds(&["status-placeholder x status"]);
    object(
        "apps/v1",
        "StatefulSet",
        json!({"replicas": 0, "observedGeneration": 2}),
    )
    .passes();
    object("v1", "Service", json!({"loadBalancer": {}})).passes();
}

#[test]
fn a_generation_that_is_not_the_objects_is_stale() {
    database(json!({"observedGeneration": 1})).finds(&["status-stale x status.observedGeneration"]);
    database(json!({"observedGeneration": "2"})).passes();
    let old = database(json!({"conditions": [condition("observedGeneration: 1")]}));
    old.finds(&["status-stale x status.conditions[0].observedGeneration"]);
    old.clone()
        .without("it/status/conditions/0/observedGeneration")
        .passes();
    old.set("it/metadata/deletionTimestamp", "'2026-01-01T00:00:00Z'")
        .leaves_unchecked(&["status-stale x the object is being deleted"]);
}

#[test]
fn a_route_whose_only_entry_is_a_leftover_is_stale_too() {
    clean()
        .without("gateway")
        .set("route/metadata/generation", "3")
        .set("route/spec/parentRefs/0/name", "gone")
        .finds(&[
            "GW-7 rates status.parents[0]",
            "status-stale+GW-11 rates status.parents[0].conditions[0].observedGeneration",
        ]);
}

#[test]
fn each_field_of_a_condition_has_its_limit() {
    for (field, bad, good) in [
        ("type", json!("Disk Full"), json!("example.com/disk.full")),
        ("status", json!("Yes"), json!("Unknown")),
        ("reason", json!("edge-2"), json!("Edge_2")),
        ("reason", json!("R".repeat(1025)), json!("R".repeat(1024))),
        (
            "message",
            json!("é".repeat(32_769)),
            json!("é".repeat(32_768)),
        ),
        (
            "lastTransitionTime",
            json!("yesterday"),
            json!("2026-01-01T02:00:00+02:00"),
        ),
        ("observedGeneration", json!(2.5), json!(2)),
    ] {
        let with = |value| {
            database(json!({"conditions": [condition("{}")]}))
                .put(&format!("it/status/conditions/0/{field}"), value)
        };
        with(bad).finds(&[&format!("condition-invalid x status.conditions[0].{field}")]);
        with(good).passes();
    }
}

#[test]
fn only_a_kind_known_to_use_the_standard_condition_needs_all_its_fields() {
    clean()
        .without("route/status/parents/0/conditions/0/reason")
        .finds(&["condition-invalid+GW-1 rates status.parents[0].conditions[0].reason"]);
    database(yaml("conditions: [{type: Ready, status: 'True'}]")).passes();
    database(yaml(
        "conditions: [{phase: Installing}, {phase: Succeeded}]",
    ))
    .passes();
}

#[test]
fn kinds_with_their_own_conditions_raise_no_false_alarm() {
    let own = "conditions:
        - {type: Available, status: 'True', reason: All objects available, lastUpdateTime: null}
        - {type: Degraded, status: 'False', reason: ''}";
    let deployment = object("apps/v1", "Deployment", yaml(own));
    deployment.passes();
    deployment
        .set("it/status/conditions/1/type", "Available")
        .finds(&["condition-invalid x status.conditions[1]"]);

    object("operator.tigera.io/v1", "TigeraStatus", yaml(own))
        .without("it/metadata/namespace")
        .set("it/status/conditions/0/observedGeneration", "7")
        .passes();
}

#[test]
fn a_malformed_status_is_a_finding() {
    database(json!("fine")).finds(&["condition-invalid x status"]);
    database(json!({"conditions": "fine"})).finds(&["condition-invalid x status.conditions"]);
    let junk = [
        json!("fine"),
        json!(-7),
        json!(true),
        json!([[]]),
        json!([null]),
    ];
    for path in [
        "class/status/supportedFeatures",
        "gateway/status",
        "gateway/status/addresses",
        "gateway/status/listeners/0",
        "gateway/status/listeners/0/supportedKinds",
        "route/status/parents",
        "route/status/parents/0/parentRef",
        "route/status/parents/0/conditions",
        "policy/status/ancestors/0/conditions/0",
    ] {
        for value in &junk {
            clean()
                .put(path, value.clone())
                .folder()
                .run("check --local -f dump.json --ignore status-missing,GW-13,GW-19")
                .exits(1)
                .prints("GW-1");
        }
    }
}
