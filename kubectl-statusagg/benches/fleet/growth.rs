//! How the cost grows with ten times the input.

use std::{fs, process::Stdio, thread::sleep, time::Duration};

use serde_json::{Value, json};

use crate::{
    ROUNDS,
    bare::{Routes, side_by_side},
    median,
    process::{Running, plugin},
    report, seconds,
    testbed::{self, Testbed},
};

fn condition(type_: &str) -> Value {
    json!({"type": type_, "status": "True", "reason": "Fine", "message": "", "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z"})
}

fn with_conditions(count: usize) -> Value {
    let conditions = Value::from_iter((0..count).map(|n| condition(&format!("Part{n}Ready"))));
    json!({"apiVersion": "example.com/v1", "kind": "Database", "spec": {}, "status": {"conditions": conditions}})
}

fn with_ancestors(count: usize) -> Value {
    let ancestor = |n| json!({"ancestorRef": {"name": format!("gateway-{n}")}, "controllerName": "example.com/edge", "conditions": [condition("Accepted")]});
    let target = json!({"group": "gateway.networking.k8s.io", "kind": "HTTPRoute", "name": "shop"});
    json!({
        "apiVersion": "gateway.envoyproxy.io/v1alpha1", "kind": "SecurityPolicy", "spec": {"targetRefs": [target]},
        "status": {"ancestors": Value::from_iter((0..count).map(ancestor))},
    })
}

/// `aggregate --local` on one object, on three members.
pub fn one_object() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("members")).unwrap();
    let time = |mut object: Value| {
        object["metadata"] = json!({"namespace": "shop", "name": "main", "generation": 1});
        let write = |name: &str, it: &Value| fs::write(folder.path().join(name), it.to_string());
        (1..=3).for_each(|n| write(&format!("members/edge-{n}.json"), &object).unwrap());
        object["status"].take();
        write("hub.json", &object).unwrap();
        let mut command = plugin("aggregate --local -f hub.json --member-file members");
        command.current_dir(folder.path());
        median((0..ROUNDS).map(|_| seconds(|| assert!(command.status().unwrap().success()))))
    };
    for (what, object) in [
        ("conditions", with_conditions as fn(usize) -> Value),
        ("ancestors", with_ancestors),
    ] {
        let [few, many] = [1000, 10_000].map(|count| time(object(count)));
        let detail = format!("{many:.3} s against {few:.3} s");
        report(&format!("10,000 {what} / 1,000"), many / few, 15.0, &detail);
    }
}

/// `wait --for delete` on one cluster, whose routes are deleted one at a time.
pub fn deletion(testbed: &Testbed) {
    const CHANGES: usize = 300;
    let milliseconds = |count: usize| {
        let (hub, namespace) = (&testbed.fleet.clusters()[0], format!("leaving-{count}"));
        hub.client().create_namespace(&namespace).unwrap();
        let routes = testbed
            .runtime
            .block_on(Routes::connect(hub.kubeconfig(), &namespace));
        let create = async |n| routes.create(&testbed::route(&testbed::name(n))).await;
        testbed
            .runtime
            .block_on(side_by_side(16, (0..count).map(create)));

        let mut command = plugin(&format!(
            "wait httproutes -n {namespace} --for delete --timeout 10m"
        ));
        command
            .env("KUBECONFIG", hub.kubeconfig())
            .stderr(Stdio::null());
        let wait = Running::start(command);
        sleep(Duration::from_secs(6));
        let before = wait.main_thread_seconds();
        for n in 0..CHANGES {
            testbed.runtime.block_on(routes.delete(&testbed::name(n)));
            sleep(Duration::from_millis(10));
        }
        (wait.main_thread_seconds() - before) * 1e3 / CHANGES as f64
    };
    let [few, many] = [500, 5000].map(milliseconds);
    let detail = format!("{many:.3} ms against {few:.3} ms");
    report(
        "one deletion: CPU among 5,000 objects / 500",
        many / few,
        2.0,
        &detail,
    );
}
