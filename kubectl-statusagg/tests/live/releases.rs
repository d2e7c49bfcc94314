//! Gating a release that helm or kustomize has rendered, and kubectl has applied.

use std::{fs, path::Path, process::Command};

use serde_json::json;

use crate::{
    common::Ran,
    fixtures::EDGES,
    kubeconfig::KubeconfigOverride,
    test_env::{EVERYWHERE, TestEnv},
};

const PASSWORD: &str = "b3Blbi1zZXNhbWU=";

/// A folder for kubectl's cache.
fn home(env: &TestEnv) -> &Path {
    env.fleet().kubeconfig().parent().unwrap()
}

fn kubectl(env: &TestEnv, cluster: &str, arguments: &[&str]) {
    let mut command = Command::new("kubectl");
    command.env("KUBECONFIG", env.fleet().kubeconfig());
    command.env("HOME", home(env));
    command.args(["--context", cluster, "--namespace", &env.namespace]);
    Ran::of(command.args(arguments)).exits(0);
}

fn helm(folder: &Path, arguments: &str) -> String {
    let mut command = Command::new("helm");
    command
        .env("HOME", folder)
        .env("KUBECONFIG", "/nonexistent");
    Ran::of(command.current_dir(folder).args(arguments.split(' ')))
        .exits(0)
        .stdout
}

/// With kubectl on its PATH, for `kubectl kustomize`.
fn look(env: &TestEnv, arguments: &str) -> Ran {
    let mut command = env.command(&format!("wait {arguments} --timeout 0 --member-timeout 1m"));
    command.env("HOME", home(env));
    Ran::of(command.envs(std::env::var_os("PATH").map(|path| ("PATH", path))))
}

pub fn roll_out(env: &TestEnv, edge: &str, deployment: &str) {
    let status = |it: &serde_json::Value| {
        let (count, generation) = (&it["spec"]["replicas"], &it["metadata"]["generation"]);
        json!({
            "observedGeneration": generation,
            "replicas": count, "updatedReplicas": count, "readyReplicas": count, "availableReplicas": count,
            "conditions": [{"type": "Available", "status": "True"}],
        })
    };
    let deployment = env.object(edge, &format!("deployment/{deployment}"));
    deployment.update_status("controller", status).unwrap();
}

#[test]
fn a_stock_chart_passes_when_it_is_live_and_fails_naming_the_edge_with_an_old_configmap() {
    let (env, folder) = (TestEnv::new(), tempfile::tempdir().unwrap());
    helm(folder.path(), "create shop");
    let chart = helm(folder.path(), "template shop shop");
    let added = format!(
        "---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: {}}}}}
---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: shop}}, data: {{currency: EUR}}}}
---\n{{apiVersion: v1, kind: Secret, metadata: {{name: shop}}, data: {{password: '{PASSWORD}'}}}}\n",
        env.namespace
    );
    let write = |name: &str, chart: &str| {
        let path = folder.path().join(name);
        fs::write(&path, format!("{chart}{added}")).unwrap();
        path.display().to_string()
    };
    let rendered = write("rendered.yaml", &chart);
    let installed = write(
        "installed.yaml",
        &helm(folder.path(), "template shop shop --skip-tests"),
    );
    for cluster in EVERYWHERE {
        kubectl(&env, cluster, &["apply", "-f", &installed]);
    }
    let gates =
        ["", "--no-hub", "--local"].map(|hub| format!("-f {rendered} --members edge-* {hub}"));
    look(&env, &gates[0])
        .exits(1)
        .says("deployment.apps/shop on edge-1, edge-2: Pending");

    EDGES.iter().for_each(|edge| roll_out(&env, edge, "shop"));
    for gate in &gates {
        let passed = look(&env, gate)
            .exits(0)
            .says("Left out pod/shop-test-connection");
        assert_eq!(passed.stdout.matches("condition met").count(), 6);
    }

    for command in ["aggregate --members edge-*", "reset"] {
        env.run(&format!("{command} -f {rendered}"))
            .exits(0)
            .prints("deployment.apps/shop");
    }

    let old = json!({"data": {"currency": "DEM"}});
    env.object("edge-2", "configmap/shop").patch(&old).unwrap();
    for gate in &gates {
        let failed = look(&env, gate).exits(1);
        let lines = failed.stderr.split_once("waiting for:\n").unwrap().1;
        assert!(lines.starts_with("  configmap/shop on edge-2: OutOfSync: data.currency differs"));
        assert_eq!(lines.lines().count(), 1);
    }

    // A hub that lags behind the file agrees with the members that lag too.
    for cluster in ["hub", "edge-1"] {
        env.object(cluster, "configmap/shop").patch(&old).unwrap();
    }
    look(&env, &gates[0])
        .exits(1)
        .says("configmap/shop: the hub (hub) lacks the release: data.currency differs");

    // kubectl has put the whole Secret into an annotation.
    for whose in ["", "--members edge-*"] {
        let shown = env
            .run(&format!("get secret/shop {whose} --show ..* -o json"))
            .exits(0);
        assert!(shown.stdout.contains("resourceVersion") && !shown.stdout.contains(PASSWORD));
    }
}

#[test]
fn overlays_alone_gate_a_release_with_no_hub() {
    let env = TestEnv::new();
    let overlays = "../scenarios/objects/shop/overlays";
    for edge in EDGES {
        kubectl(&env, edge, &["apply", "-k", &format!("{overlays}/{edge}")]);
        env.report(edge, "shop", "Accepted");
        kubectl(&env, edge, &["rollout", "restart", "deployment/shop"]);
        roll_out(&env, edge, "shop");
    }
    let gate = format!("--member-manifests {overlays} --members edge-* --no-hub");
    look(&env, &gate).exits(0);

    kubectl(
        &env,
        "edge-1",
        &["scale", "deployment/shop", "--replicas=1"],
    );
    kubectl(
        &env,
        "edge-2",
        &[
            "set",
            "image",
            "deployment/shop",
            "app=us.example.com/shop:1",
        ],
    );
    EDGES.iter().for_each(|edge| roll_out(&env, edge, "shop"));
    look(&env, &gate)
        .exits(1)
        .says("on edge-1: OutOfSync: spec.replicas differs from the file (expected 3, found 1)")
        .says("(expected us.example.com/shop:2, found us.example.com/shop:1); Healthy on its own spec");

    look(
        &env,
        &format!("--member-manifests {overlays}/edge-1 --members edge-* --no-hub"),
    )
    .exits(2)
    .says("edge-2 has no manifests");
    look(&env, "-k src --members edge-*")
        .exits(2)
        .says("the kustomization src does not build: ")
        .says("unable to find one of 'kustomization.yaml'");
}

#[test]
fn a_deletion_is_not_taken_on_trust_from_a_silent_member_or_a_copy_with_no_label() {
    let env = TestEnv::new();
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: shop, labels: {app: shop}}}";
    env.apply(&["hub"], map);
    env.apply(&["edge-2"], &map.replace("app: shop", ""));
    let gone = "configmaps -l app=shop --for delete --members edge-*";
    look(&env, gone)
        .exits(1)
        .says("configmap/shop: still exists on the hub")
        .says("configmap/shop on edge-2: still exists");

    for cluster in ["hub", "edge-2"] {
        kubectl(&env, cluster, &["delete", "configmap/shop"]);
    }
    look(&env, gone)
        .exits(0)
        .says("None of the objects was found in namespace test-");

    let (kubeconfig, edge) = KubeconfigOverride::relayed(&env, "edge-2");
    edge.silence();
    let wait =
        |flags: &str| Ran::of(&mut kubeconfig.command(&env, &format!("wait {gone} {flags}")));
    wait("--timeout 3s")
        .exits(1)
        .says("edge-2: does not answer");
    wait("--timeout 5m --member-timeout 3s --allow-unreachable 50%").exits(0);
}
