//! Every edit of one field to each of `manifests.yaml`, and what a server makes of a manifest.

use http::Method;
use serde_json::{Value, json};

use super::client;
use crate::common::yaml;

/// What a string is changed to, where the server takes only some.
const OTHER_VALUES: &str = "{Always: Never, Default: ClusterFirst, UDP: TCP, HTTPS: HTTP, Forbid: Replace, Never: OnFailure,
  LoadBalancer: NodePort, NodePort: ClusterIP, Local: Cluster, Prefix: Exact, Exact: Equivalent, Delete: Retain, Ignore: Fail,
  Min: Max, 10%: 25%, 1024Mi: 2Gi, 0.5Gi: 1Gi, 1Gi: 2Gi, '0.5': '0.75', '1.10': '1.1', eA==: eg==, eQ==: eg==, 720h: 24h,
  'shop:2': 'shop:3', 'proxy:latest': 'proxy:1'}";

pub fn manifests() -> Vec<Value> {
    serde_json::from_value(yaml(include_str!("manifests.yaml"))).unwrap()
}

pub fn named(manifest: &Value, name: &str) -> Value {
    serde_json::from_str(&manifest.to_string().replace("NAME", name)).unwrap()
}

/// Each field, label, annotation and item removed, set to zero and changed, with words for the edit.
pub fn edits(manifest: &Value) -> Vec<(String, Value)> {
    let (mut all, others) = (Vec::new(), yaml(OTHER_VALUES));
    let mut holders = vec![String::new()];
    while let Some(holder) = holders.pop() {
        let names = match manifest.pointer(&holder).unwrap() {
            Value::Object(fields) => Vec::from_iter(fields.keys().cloned()),
            Value::Array(items) => Vec::from_iter((0..items.len()).map(|it| it.to_string())),
            _ => continue,
        };
        for name in names {
            let pointer = format!("{holder}/{}", name.replace('/', "~1"));
            if ["/apiVersion", "/kind", "/metadata/name"].contains(&&*pointer) {
                continue;
            }
            holders.push(pointer.clone());
            let old = manifest.pointer(&pointer).unwrap();
            let values = match old {
                _ if pointer == "/metadata" => continue,
                Value::Bool(flag) => vec![json!(!flag)],
                Value::Number(number) => vec![json!(0), json!(number.as_i64().unwrap_or(0) + 1)],
                Value::String(text) => vec![
                    json!(""),
                    others
                        .get(text)
                        .cloned()
                        .unwrap_or(json!(format!("{text}x"))),
                ],
                Value::Array(_) => vec![json!([])],
                _ => vec![json!({})],
            };
            let sets = values
                .iter()
                .filter(|it| *it != old)
                .map(|value| json!({"op": "replace", "path": pointer, "value": value}));
            for patch in sets.chain([json!({"op": "remove", "path": pointer})]) {
                let mut edited = manifest.clone();
                json_patch::patch(
                    &mut edited,
                    &[serde_json::from_value(patch.clone()).unwrap()],
                )
                .unwrap();
                all.push((format!("{} {patch}", manifest["kind"]), edited));
            }
        }
    }
    all
}

/// What the edge would store, if it accepts the manifest.
pub fn dry_run(namespace: &str, manifest: &Value) -> Option<Value> {
    let path = client("edge")
        .object_of(namespace, manifest)
        .unwrap()
        .path();
    let path = format!("{}?dryRun=All", path.rsplit_once('/').unwrap().0);
    client("edge")
        .request(Method::POST, &path, Some(manifest))
        .ok()
}

/// All that a user can ask for in a stored object.
pub fn substance(stored: &Value) -> Value {
    let uid = stored["metadata"]["uid"].as_str().unwrap();
    let mut all: Value = serde_json::from_str(&stored.to_string().replace(uid, "")).unwrap();
    let none = json!({
        "status": null,
        "spec": {"clusterIP": null, "clusterIPs": null, "healthCheckNodePort": null},
        "metadata": {
            "managedFields": null, "generation": null, "resourceVersion": null, "creationTimestamp": null,
            "annotations": {"kubectl.kubernetes.io/last-applied-configuration": null, "deprecated.daemonset.template.generation": null},
        },
    });
    json_patch::merge(&mut all, &none);
    for port in all["spec"]["ports"].as_array_mut().into_iter().flatten() {
        port["nodePort"] = Value::Null;
    }
    all
}
