//! Moving from Karmada's scripts, by the commands of docs/guides/leave-karmadas-scripts.md.

use serde_json::{Value, json};

use crate::{
    common::summary,
    test_env::{EVERYWHERE, TestEnv},
};

const KARMADA: &str = "karmada-controller-manager";
const KINDS: &str = "gateway,httproute,securitypolicy,deployment";
const REFERENCES: [&str; 4] = [
    "gateway/shop",
    "httproute/shop",
    "securitypolicy/shop",
    "deployment/shop",
];

const OBJECTS: &str = "
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: shop}
spec: {gatewayClassName: edge, listeners: [{name: http, port: 80, protocol: HTTP}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec: {parentRefs: [{name: shop}]}
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata: {name: shop}
spec: {targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: shop}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: shop}}
  template: {metadata: {labels: {app: shop}}, spec: {containers: [{name: app, image: shop}]}}
";

/// What a member's controllers say of each of `REFERENCES`: all well with `count` of everything.
fn statuses(well: bool, address: &str, count: i64) -> [Value; 4] {
    let conditions = |types: &[&str]| -> Value {
        let (status, reason) = if well {
            ("True", "Fine")
        } else {
            ("False", "Broken")
        };
        let condition = |type_| {
            json!({"type": type_, "status": status, "reason": reason, "message": reason,
                   "lastTransitionTime": "2026-01-01T00:00:00Z"})
        };
        types.iter().map(condition).collect()
    };
    let entry = |field: &str, types: &[&str]| json!([{field: {"name": "shop"}, "controllerName": "example.com/edge", "conditions": conditions(types)}]);
    [
        json!({
            "addresses": [{"value": address}],
            "conditions": conditions(&["Accepted", "Programmed"]),
            "listeners": [{
                "name": "http",
                "attachedRoutes": count,
                "supportedKinds": [{"kind": if well { "HTTPRoute" } else { "GRPCRoute" }}],
                "conditions": conditions(&["Accepted", "Programmed", "ResolvedRefs"]),
            }],
        }),
        json!({"parents": entry("parentRef", &["Accepted", "ResolvedRefs"])}),
        json!({"ancestors": entry("ancestorRef", &["Accepted"])}),
        json!({"observedGeneration": 1, "replicas": 2, "updatedReplicas": 2, "readyReplicas": count,
               "availableReplicas": count, "conditions": conditions(&["Available"])}),
    ]
}

fn report(env: &TestEnv, cluster: &str, manager: &str, statuses: [Value; 4]) {
    for (reference, status) in REFERENCES.into_iter().zip(statuses) {
        let object = env.object(cluster, reference);
        object.write_status(manager, &status).unwrap();
    }
}

#[track_caller]
fn assert_nothing_is_true(env: &TestEnv) {
    for reference in REFERENCES {
        let status = env.status(reference).to_string();
        assert!(
            !status.contains("True") && status.contains("edge-2: Broken"),
            "{status}"
        );
    }
}

#[test]
fn a_takeover_leaves_no_stale_true_and_later_changes_reach_every_field() {
    let env = TestEnv::new();
    env.apply(&EVERYWHERE, OBJECTS);
    report(&env, "edge-1", "edge", statuses(true, "192.0.2.1", 2));
    report(&env, "edge-2", "edge", statuses(false, "192.0.2.1", 2));
    report(&env, "hub", KARMADA, statuses(true, "192.0.2.1", 2));
    let aggregate = |flags: &str| {
        let adopt = "--controller-name example.com/edge";
        env.run(&format!(
            "aggregate {KINDS} --members edge-* {adopt} {flags}"
        ))
    };

    aggregate("--dry-run").exits(3).says("--force-conflicts");
    aggregate("--force-conflicts").exits(0);
    assert_nothing_is_true(&env);

    report(&env, "edge-2", "edge", statuses(true, "192.0.2.1", 2));
    aggregate("").exits(0);
    assert_eq!(
        summary(&env.status("gateway/shop"), "Programmed"),
        "True Fine: 2/2 clusters"
    );

    // The takeover changed none of these fields' values.
    report(&env, "edge-1", "edge", statuses(true, "192.0.2.7", 1));
    report(&env, "edge-2", "edge", statuses(false, "192.0.2.8", 0));
    aggregate("").exits(0);
    assert_nothing_is_true(&env);
    let gateway = env.status("gateway/shop");
    assert_eq!(
        gateway["addresses"],
        json!([{"type": "IPAddress", "value": "192.0.2.7"}, {"type": "IPAddress", "value": "192.0.2.8"}])
    );
    assert_eq!(gateway["listeners"][0]["attachedRoutes"], 1);
    assert_eq!(gateway["listeners"][0]["supportedKinds"], json!([]));
    assert_eq!(env.status("deployment/shop")["readyReplicas"], Value::Null);
    aggregate("--diff").exits(0);
}
