//! `reset` on custom resources. `workloads` has Kubernetes' own kinds.

use serde_json::{Value, json};

use crate::{
    aggregate::race,
    clusterset::Set,
    common::{condition, yaml},
    fixtures::{EDGES, accepted_in, entry, entry_of, route},
    test_env::{EVERYWHERE, TestEnv},
};

const GATEWAY: &str = "
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: public}
spec:
  gatewayClassName: edge
  listeners: [{name: http, port: 80, protocol: HTTP}, {name: admin, port: 81, protocol: HTTP}]";

fn said(type_: &str) -> Value {
    json!({
        "type": type_, "status": "True", "reason": "Fine", "message": "",
        "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z",
    })
}

#[test]
fn a_route_keeps_the_entry_that_a_controller_adds_during_the_reset() {
    let env = TestEnv::alone();
    env.healthy_routes(&["rates"]);
    env.run("aggregate httproutes --members edge-*").exits(0);
    let on_hub = env.object("hub", "httproute/rates");
    let mut theirs = Value::Null;
    let rival = || {
        let add = |route: &Value| {
            let theirs = entry("example.com/tunnel", "public", "NotAllowed", &json!(1));
            json!({"parents": [route["status"]["parents"][0], theirs]})
        };
        theirs = on_hub.update_status("tunnel", add).unwrap()["status"]["parents"][1].take();
    };
    race::run(&env, "reset httproutes", "httproutes", rival).exits(0);
    assert_eq!(env.status("httproute/rates"), json!({"parents": [theirs]}));
    env.run("reset httproutes").exits(0).prints("unchanged");
}

#[test]
fn placeholders_go_and_so_do_entries_under_another_name_and_on_an_ignored_object() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    for name in ["pending", "minimal"] {
        env.apply(&["hub"], &route(name));
    }
    for command in [
        "aggregate httproute/rates --members edge-* --controller-name example.com/fleet",
        "init httproute/pending --controller-name example.com/real",
        "init httproute/minimal --minimal",
    ] {
        env.run(command).exits(0).prints("updated");
    }
    let ignore = json!({"metadata": {"annotations": {"statusagg.io/ignore": "true"}}});
    let rates = env.object("hub", "httproute/rates");
    rates.patch(&ignore).unwrap();

    env.run("reset httproutes")
        .exits(3)
        .says("the entries of example.com/fleet look merged");
    env.run("reset httproutes --controller-name example.com/fleet")
        .exits(0);
    for name in ["rates", "pending", "minimal"] {
        let route = env.hub_route(name);
        assert_eq!(route.get("status"), None);
        assert!(
            !route["metadata"]["managedFields"]
                .to_string()
                .contains(r#""f:status""#),
            "{route}"
        );
    }
    env.run("reset httproutes --diff").exits(0);
}

#[test]
fn a_gateway_gets_its_default_back_and_keeps_a_listener_that_another_writer_has_a_part_in() {
    let env = TestEnv::new();
    env.apply(&EVERYWHERE, GATEWAY);
    let created = env.status("gateway/public");
    let listener = |name: &str| {
        let conditions = ["Accepted", "Programmed", "ResolvedRefs"].map(said);
        json!({"name": name, "attachedRoutes": 2, "supportedKinds": [{"kind": "HTTPRoute"}], "conditions": conditions})
    };
    let status = json!({
        "addresses": [{"value": "192.0.2.1"}],
        "conditions": [said("Accepted"), said("Programmed")],
        "listeners": [listener("http"), listener("admin")],
    });
    for edge in EDGES {
        env.set_status(edge, "gateway/public", &status.to_string());
    }
    let merge = |flags: &str| {
        let arguments = format!("aggregate gateways --members edge-* {flags}");
        env.run(&arguments).exits(0).prints("updated");
    };

    merge("");
    env.run("reset gateways").exits(0);
    assert_eq!(env.status("gateway/public"), created);
    env.run("reset gateways --diff").exits(0);

    merge("");
    let add = |gateway: &Value| {
        let mut status = gateway["status"].clone();
        let conditions = status["listeners"][0]["conditions"].as_array_mut().unwrap();
        conditions.push(said("Scanned"));
        status
    };
    let on_hub = env.object("hub", "gateway/public");
    on_hub.update_status("scanner", add).unwrap();
    env.run("reset gateways").exits(0);
    let mut status = env.status("gateway/public");
    assert_eq!(status["conditions"], created["conditions"]);
    assert_eq!(status["addresses"], Value::Null);
    // Whether this is required, and so empty, depends on the version of the CRD.
    let kinds = status["listeners"][0]
        .as_object_mut()
        .unwrap()
        .remove("supportedKinds");
    assert_eq!(kinds.unwrap_or(json!([])), json!([]));
    assert_eq!(
        status["listeners"],
        json!([{"name": "admin", "attachedRoutes": 0, "conditions": [said("Scanned")]}])
    );
    env.run("reset gateways --diff").exits(0);
}

#[test]
fn a_clusterset_loses_our_members_and_counts() {
    let env = TestEnv::new();
    let set = Set::v1alpha2(&env);
    let write = "members --clusterset fleet --members edge-* --write";
    env.run(write).exits(0);
    assert_eq!(condition(&set.get()["status"], "Ready")["status"], "True");
    env.run("reset clustersets").exits(0).prints("updated");
    assert_eq!(set.get().get("status"), None);
}

#[test]
fn a_status_that_a_controller_wrote_gets_no_write() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let route = env.object("edge-1", "httproute/rates");
    let before = route.get().unwrap();
    let ran = env.run("reset httproutes --context edge-1").exits(0);
    assert_eq!(ran.prints("rates unchanged").stderr, "");
    assert_eq!(route.get().unwrap(), before);
}

#[test]
fn what_the_release_wrote_is_taken_back() {
    for released in [
        include_str!("../data/released/aggregate.json"),
        include_str!("../data/released/initialized.yaml"),
    ] {
        let env = TestEnv::new();
        for item in yaml(released)["items"].as_array().unwrap() {
            let name = item["metadata"]["name"].as_str().unwrap();
            let manifest = json!({"apiVersion": item["apiVersion"], "kind": item["kind"], "metadata": {"name": name}, "spec": item["spec"]});
            env.apply(&["hub"], &manifest.to_string());
            let reference = format!("{}/{name}", item["kind"].as_str().unwrap().to_lowercase());
            let created = env.status(&reference);
            let on_hub = env.object("hub", &reference);
            on_hub.write_status("statusagg", &item["status"]).unwrap();

            env.run(&format!("reset {reference}")).exits(0);
            assert_eq!(env.status(&reference), created, "{reference}");
        }
    }
}

#[test]
fn entries_that_were_copied_from_the_first_member_go() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let copy = || {
        env.run("aggregate httproutes --members edge-* --strategy first")
            .exits(0)
    };
    copy();
    let copied = env.status("httproute/rates");
    env.run("reset httproutes").exits(0);
    assert_eq!(env.status("httproute/rates"), Value::Null);

    // Earlier releases copied as the field manager of every other write.
    env.object("hub", "httproute/rates")
        .write_status("statusagg", &copied)
        .unwrap();
    env.run("reset httproutes")
        .exits(0)
        .says("pass --controller-name example.com/edge");
    env.run("reset httproutes --controller-name example.com/edge")
        .exits(0);
    assert_eq!(env.status("httproute/rates"), Value::Null);

    copy();
    env.run("aggregate httproutes --members edge-*").exits(0);
    assert_eq!(
        env.status("httproute/rates")["parents"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(accepted_in(&env.hub_route("rates")), "True Accepted");
}

#[test]
fn another_writers_message_may_look_like_ours() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    env.apply(&EVERYWHERE, GATEWAY);
    let mut theirs = said("Replicated");
    theirs["message"] = "2/3 clusters".into();
    let add = |gateway: &Value| {
        let mut status = gateway["status"].clone();
        status["conditions"]
            .as_array_mut()
            .unwrap()
            .push(theirs.clone());
        status
    };
    env.object("hub", "gateway/public")
        .update_status("replicator", add)
        .unwrap();
    let mut fleet = entry("example.com/fleet", "public", "Accepted", &json!(1));
    fleet["conditions"] = json!([theirs]);
    env.set_status(
        "hub",
        "httproute/rates",
        &json!({"parents": [fleet]}).to_string(),
    );
    let entries = env.status("httproute/rates");

    for command in ["reset", "aggregate --members edge-*", "reset"] {
        env.run(&format!("{command} gateways,httproutes")).exits(0);
        assert_eq!(
            *condition(&env.status("gateway/public"), "Replicated"),
            theirs,
            "{command}"
        );
        assert_eq!(
            env.status("httproute/rates")["parents"][0],
            entries["parents"][0],
            "{command}"
        );
    }
    assert_eq!(env.status("httproute/rates"), entries);
    env.run("reset httproutes --controller-name example.com/fleet")
        .exits(0);
    assert_eq!(
        entry_of(&env.hub_route("rates"), "example.com/fleet"),
        &Value::Null
    );
}

#[test]
fn with_no_managed_fields_a_field_that_no_member_has_stays_unless_it_tells_of_health() {
    let env = TestEnv::new();
    let schema = yaml("{type: object, x-kubernetes-preserve-unknown-fields: true}");
    let widgets = EVERYWHERE.map(|cluster| env.install(cluster, "Widget", "widgets", &schema));
    let widget = format!("{}/main", widgets[0]);
    env.apply(&EVERYWHERE, &env.widget());
    for edge in EDGES {
        env.set_status(
            edge,
            &widget,
            &json!({"conditions": [said("Ready")]}).to_string(),
        );
    }
    env.set_status(
        "hub",
        &widget,
        "{externalID: x-17, health: {phase: Running, by: probe}}",
    );
    let on_hub = env.object("hub", &widget);
    on_hub
        .patch(&json!({"metadata": {"managedFields": [{}]}}))
        .unwrap();
    assert_eq!(on_hub.get().unwrap()["metadata"].get("managedFields"), None);

    env.run(&format!("aggregate {widget} --members edge-*"))
        .exits(0)
        .prints("updated");
    let status = env.status(&widget);
    assert_eq!(
        [&status["externalID"], &status["health"]],
        [&json!("x-17"), &json!({"by": "probe"})]
    );
}
