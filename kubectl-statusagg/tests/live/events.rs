//! `events`.

use std::process::Command;

use serde_json::json;
use statusagg_conformance::process::find_program;

use crate::{
    background::Background,
    fixtures::route,
    kubeconfig::KubeconfigOverride,
    relay::Relay,
    test_env::{TestEnv, eventually},
};

/// Each event so far, as `ADDED edge-1 rates`.
fn heard(events: &Background) -> Vec<String> {
    let brief =
        |e: &serde_json::Value| format!("{} {} {}", e["type"], e["cluster"], e["watched"]["name"]);
    events
        .json_lines()
        .iter()
        .map(|event| brief(event).replace('"', ""))
        .collect()
}

#[test]
fn each_change_comes_with_its_cluster_and_owner_and_can_be_selected() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let [all, spec, status, labelled] =
        ["", "--field spec", "--field status", "-l team=shop"].map(|flags| {
            let arguments =
                format!("events httproutes --members edge-* --member-timeout 1m -o json {flags}");
            Background::watching(&mut env.command(&arguments))
        });
    all.says("watching 2 members");

    let rates = env.object("edge-2", "httproute/rates");
    env.report("edge-2", "rates", "NotAllowed");
    rates
        .patch(&json!({"spec": {"hostnames": ["rates.example.com"]}}))
        .unwrap();
    let owned = json!({"labels": {"team": "shop"}, "annotations": {"operator.kyma-project.io/owned-by": "tenants/shop"}});
    rates.patch(&json!({"metadata": owned})).unwrap();
    rates.delete().unwrap();

    let [added, modified, deleted] =
        ["ADDED", "MODIFIED", "DELETED"].map(|type_| format!("{type_} edge-2 rates"));
    let [added, modified, deleted] = [&added, &modified, &deleted].map(String::as_str);
    eventually(|| heard(&all), [modified, modified, modified, deleted]);
    eventually(|| heard(&spec), [modified, deleted]);
    eventually(|| heard(&status), [modified, deleted]);
    eventually(|| heard(&labelled), [added, deleted]);
    let mut expected = json!({
        "type": "MODIFIED",
        "cluster": "edge-2",
        "watched": {"namespace": env.namespace, "name": "rates"},
        "watchedGvk": {"group": "gateway.networking.k8s.io", "version": "v1", "kind": "HTTPRoute"},
    });
    assert_eq!(all.json_lines()[0], expected);
    expected["owner"] = json!({"namespace": "tenants", "name": "shop"});
    assert_eq!(all.json_lines()[2], expected);
    all.stop().exits(0);
}

#[test]
fn what_happened_during_an_outage_is_told_after_it() {
    let env = TestEnv::new();
    env.healthy_routes(&["changed", "deleted", "same"]);
    let (kubeconfig, edge) = KubeconfigOverride::relayed(&env, "edge-1");
    let arguments = "events httproutes --members edge-1 --member-timeout 1m -o json";
    let events = Background::watching(&mut kubeconfig.command(&env, arguments));
    edge.cut();
    env.apply(&["edge-1"], &route("added"));
    env.report("edge-1", "changed", "NotAllowed");
    env.object("edge-1", "httproute/deleted").delete().unwrap();
    edge.open();
    eventually(
        || heard(&events),
        [
            "ADDED edge-1 added",
            "MODIFIED edge-1 changed",
            "DELETED edge-1 deleted",
        ],
    );
}

#[test]
fn a_kind_that_only_a_member_serves_can_be_followed() {
    let env = TestEnv::new();
    let widgets = env.install_widgets("edge-2");
    let events = Background::watching(&mut env.command(&format!(
        "events {widgets} --members edge-* --member-timeout 1m"
    )));
    env.apply(&["edge-2"], &env.widget());
    events.prints(&format!(
        "ADDED    edge-2 widget.{0}.example.com {0}/main",
        env.namespace
    ));
}

#[test]
fn of_a_secret_only_the_metadata_crosses_the_wire() {
    let env = TestEnv::new();
    // The data is `old secret` and `new secret`.
    let (old, new) = ("b2xkIHNlY3JldA==", "bmV3IHNlY3JldA==");
    let secret = |data: &str| {
        format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: login}}, data: {{password: '{data}'}}}}"
        )
    };
    env.apply(&["edge-1"], &secret(old));

    // kubectl takes off the TLS, so that the relay can read along.
    let mut kubectl = Command::new(find_program("kubectl").expect("kubectl is not installed"));
    kubectl
        .args(["proxy", "--port=0", "--kubeconfig"])
        .arg(env.cluster("edge-1").kubeconfig());
    let proxy = Background::start(&mut kubectl);
    proxy.prints("127.0.0.1:");
    let relay = Relay::to(proxy.stdout().split_whitespace().last().unwrap());
    let mut kubeconfig = KubeconfigOverride::new(&env);
    kubeconfig.change("edge-1", |access| {
        access.cluster = json!({"server": relay.url("http"), "disable-compression": true});
        access.user = json!({});
    });

    let arguments = "events secrets --members edge-* --member-timeout 1m -o json";
    let events = Background::watching(&mut kubeconfig.command(&env, arguments));
    env.apply(&["edge-1"], &secret(new));
    eventually(|| heard(&events), ["MODIFIED edge-1 login"]);

    let (traffic, printed) = (relay.traffic(), format!("{:?}", events.stop().exits(0)));
    assert!(
        traffic.matches(r#""name":"login""#).count() >= 2,
        "the list and the watch both passed:\n{traffic}"
    );
    assert!(traffic.contains("as=PartialObjectMetadata"));
    for data in [old, new] {
        assert!(!traffic.contains(data) && !printed.contains(data));
    }
}
