//! Each kind that the API server serves, and that a manifest can hold, can become Healthy.

use std::{collections::BTreeSet, fs};

use base64::prelude::*;
use rcgen::{CertificateParams, KeyPair};
use serde_json::{Value, json};

use crate::{
    common::yaml,
    test_env::{CONTROLLER, TestEnv},
};

/// `GROUP/KIND` of each of Kubernetes' own kinds that can be created and then listed.
fn served(env: &TestEnv) -> BTreeSet<String> {
    let client = env.client("hub");
    let get = |path: &str| serde_json::from_str::<Value>(&client.get_text(path).unwrap()).unwrap();
    let crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
    let crds = client.list(crds).unwrap();
    let mut paths = vec![(String::new(), "/api/v1".to_owned())];
    for group in get("/apis")["groups"].as_array().unwrap() {
        if crds.iter().all(|crd| crd["spec"]["group"] != group["name"]) {
            let [name, version] = [&group["name"], &group["preferredVersion"]["groupVersion"]]
                .map(|it| it.as_str().unwrap());
            paths.push((name.to_owned(), format!("/apis/{version}")));
        }
    }
    let mut kinds = BTreeSet::new();
    for (group, path) in paths {
        for resource in get(&path)["resources"].as_array().unwrap() {
            let verbs = resource["verbs"].as_array().unwrap();
            if verbs.contains(&json!("create")) && verbs.contains(&json!("list")) {
                kinds.insert(format!("{group}/{}", resource["kind"].as_str().unwrap()));
            }
        }
    }
    kinds
}

#[test]
fn every_kind_that_kubernetes_serves_can_become_healthy() {
    let env = TestEnv::alone();
    let (key, params) = (KeyPair::generate().unwrap(), CertificateParams::default());
    let request = params.serialize_request(&key).unwrap().pem().unwrap();
    let certificate = params.self_signed(&key).unwrap().pem();
    let mut samples = yaml(
        &include_str!("every_kind.yaml")
            .replace("$NAMESPACE", &env.namespace)
            .replace("$REQUEST", &BASE64_STANDARD.encode(request))
            .replace("$CERTIFICATE", &BASE64_STANDARD.encode(certificate)),
    );
    let (mut manifests, mut objects) = (Vec::new(), Vec::new());
    for kind in served(&env) {
        let mut manifest = samples[&kind].take();
        assert!(manifest.is_object(), "every_kind.yaml lacks {kind}");
        let fields = manifest.as_object_mut().unwrap();
        let (status, version) = (fields.remove("status"), fields.remove("version"));
        let version = version.as_ref().and_then(Value::as_str).unwrap_or("v1");
        let (group, kind) = kind.split_once('/').unwrap();
        manifest["apiVersion"] = format!("{group}/{version}").trim_start_matches('/').into();
        manifest["kind"] = kind.into();
        if manifest["metadata"]["name"].is_null() {
            manifest["metadata"]["name"] = format!("every-{}", kind.to_lowercase()).into();
        }
        for cluster in ["hub", "edge-1"] {
            let client = env.client(cluster);
            client.create(&env.namespace, &manifest).unwrap();
            let object = client.object_of(&env.namespace, &manifest).unwrap();
            if let Some(status) = status.as_ref().filter(|_| cluster != "hub") {
                let patch = json!({"status": status});
                object.patch_status(CONTROLLER, &patch).unwrap();
            }
            objects.push(object);
        }
        manifests.push(manifest);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, json!(manifests).to_string()).unwrap();
    let path = file.path().display();
    let ran = env.run(&format!("wait -f {path} --members edge-1 --timeout 30s"));
    objects.iter().for_each(|object| object.delete().unwrap());
    ran.exits(0);
    assert!(manifests.len() > 50, "{}", manifests.len());
}
