//! With members: the hub against them, and their own copies.

use serde_json::Value;

use super::{Dump, clean, condition, lines};
use crate::{Folder, common::Ran};

const RESOLVED_REFS: &str = "route/status/parents/0/conditions/1";

fn fleet(hub: &Dump, edge_1: &Dump, edge_2: &Dump) -> Folder {
    Folder::with(&[
        ("hub.json", &hub.text()),
        ("members/edge-1.json", &edge_1.text()),
        ("members/edge-2.json", &edge_2.text()),
    ])
}

fn check(folder: &Folder, flags: &str) -> Ran {
    folder.run(&format!(
        "check --local -f hub.json --member-file members -o json {flags}"
    ))
}

fn findings(hub: &Dump, edge_1: &Dump, edge_2: &Dump) -> Vec<String> {
    lines(
        &check(&fleet(hub, edge_1, edge_2), "").json()["findings"],
        &["cluster", "name", "path"],
    )
}

fn failing() -> Dump {
    clean().put(RESOLVED_REFS, condition("{type: ResolvedRefs, status: 'False', reason: BackendNotFound, message: no Service rates}"))
}

#[test]
fn a_hub_that_holds_only_the_first_members_good_news_fails() {
    let report = check(&fleet(&clean(), &clean(), &failing()), "")
        .exits(1)
        .json();
    assert_eq!(
        lines(&report["findings"], &["cluster", "path", "message"]),
        [
            "hub-disagrees local status.parents[0].conditions[1] the hub says ResolvedRefs=True for \
          Gateway shop/public#http, and the members False: 1/2 clusters; edge-2: no Service rates"
        ]
    );
}

#[test]
fn a_hub_that_agrees_or_is_gloomier_passes() {
    check(&fleet(&clean(), &clean(), &clean()), "--strict").exits(0);
    check(&fleet(&failing(), &clean(), &failing()), "--strict").exits(0);
    check(&fleet(&failing(), &clean(), &clean()), "--strict").exits(0);
}

#[test]
fn true_on_the_hub_is_wrong_while_a_member_lacks_the_copy() {
    let (with, without) = (clean(), clean().without("policy"));
    assert_eq!(
        findings(&with, &with, &without),
        ["hub-disagrees local auth status.ancestors[0].conditions[0]"]
    );
    check(&fleet(&with, &with, &without), "--expect present").exits(0);
}

#[test]
fn a_copied_true_is_wrong_once_no_member_says_anything() {
    let silent = clean().without("policy/status");
    assert_eq!(
        findings(&clean(), &silent, &silent),
        [
            "hub-disagrees local auth status.ancestors[0].conditions[0]",
            "status-missing edge-1 auth status",
            "status-missing edge-2 auth status",
        ]
    );
}

#[test]
fn a_failure_under_another_members_own_gateway_may_not_be_left_out() {
    let elsewhere = clean()
        .without("gateway")
        .set("policy/status/ancestors/0/ancestorRef/name", "west");
    let of = |edge_2: &Dump| {
        let ran = check(&fleet(&clean(), &clean(), edge_2), "securitypolicies");
        lines(&ran.json()["findings"], &["cluster", "path"])
    };
    assert_eq!(of(&elsewhere), [""; 0]);
    let rejected = elsewhere.set("policy/status/ancestors/0/conditions/0/status", "'False'");
    assert_eq!(of(&rejected), ["hub-disagrees local status.ancestors"]);
}

#[test]
fn what_a_controller_on_the_hub_reports_of_its_own_is_not_compared() {
    let member = clean().set("route/spec/parentRefs/-", "name: on-the-hub");
    let hub = member
        .clone()
        .copy("route/status/parents/0", "route/status/parents/-")
        .set("route/status/parents/1/parentRef", "name: on-the-hub")
        .set("route/status/parents/1/controllerName", "example.com/hub")
        .put(
            "gateway/status/conditions/-",
            condition("type: example.com/Scheduled"),
        );
    assert_eq!(findings(&hub, &member, &member), [""; 0]);
}

fn database(conditions: &[&str]) -> Dump {
    let conditions: Value = conditions.iter().map(|fields| condition(fields)).collect();
    Dump(serde_json::json!({}))
        .set("it", "{apiVersion: example.com/v1, kind: Database, metadata: {name: db, namespace: shop, generation: 2}, status: {}}")
        .put("it/status/conditions", conditions)
}

#[test]
fn a_hub_may_not_deny_a_members_fault() {
    let (well, degraded) = (
        database(&["{type: Degraded, status: 'False'}"]),
        database(&["type: Degraded"]),
    );
    assert_eq!(
        findings(&well, &well, &degraded),
        ["hub-disagrees local db status.conditions[0]"]
    );
    assert_eq!(findings(&degraded, &well, &degraded), [""; 0]);
}

#[test]
fn a_script_that_copies_the_first_member_has_no_say() {
    let script = "
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata: {name: first}
spec:
  target: {apiVersion: example.com/v1, kind: Database}
  customizations:
    statusAggregation:
      luaScript: |
        function AggregateStatus(desired, items)
          desired.status = items[1].status
          return desired
        end";
    let (ready, broken) = (
        database(&["type: Ready"]),
        database(&["{type: Ready, status: 'False'}"]),
    );
    let folder = fleet(&ready.clone().without("it/status"), &ready, &broken);
    std::fs::write(folder.0.path().join("first.yaml"), script).unwrap();
    let merged = folder
        .run("aggregate --local -f hub.json --member-file members --rules first.yaml -o json")
        .exits(0);
    std::fs::write(folder.0.path().join("hub.json"), merged.stdout).unwrap();
    let report = check(&folder, "--rules first.yaml").exits(1).json();
    assert_eq!(
        lines(&report["findings"], &["path"]),
        ["hub-disagrees status.conditions[0]"]
    );
}

#[test]
fn each_members_copy_is_audited_under_its_name() {
    let kept_old_parent = clean()
        .copy("route/status/parents/0", "route/status/parents/-")
        .set("route/status/parents/1/parentRef", "name: old");
    let repeats_a_type = clean().copy(RESOLVED_REFS, "route/status/parents/0/conditions/-");
    assert_eq!(
        findings(&clean(), &kept_old_parent, &repeats_a_type),
        [
            "GW-7 edge-1 rates status.parents[1]",
            "condition-invalid+GW-10 edge-2 rates status.parents[0].conditions[2]"
        ]
    );
}

#[test]
fn a_members_gateways_are_consulted_although_the_hub_has_none() {
    let hub = clean().without("gateway").without("class");
    let foreign = clean().set("route/status/parents/0/controllerName", "example.com/mesh");
    assert_eq!(
        findings(&hub, &clean(), &foreign),
        ["GW-4 edge-2 rates status.parents[0].controllerName"]
    );
}

#[test]
fn an_object_that_aggregate_ignores_is_not_audited() {
    let hub = clean()
        .without("route/status")
        .set("route/metadata/annotations", "statusagg.io/ignore: 'true'");
    assert_eq!(findings(&hub, &clean(), &clean()), [""; 0]);
}
