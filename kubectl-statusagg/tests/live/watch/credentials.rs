//! Credentials that stop working while a watch runs.

use std::fs;

use serde_json::json;

use super::{HEALTHY, IMPATIENT, UNREACHABLE};
use crate::{
    background::Background,
    kubeconfig::KubeconfigOverride,
    test_env::{TestEnv, eventually},
};

/// Deletes an account. The server forgets its rights at once, and its token some seconds later.
fn revoke(env: &TestEnv, cluster: &str, account: &str) {
    for kind in ["serviceaccounts", "rolebindings"] {
        env.object(cluster, &format!("{kind}/{account}"))
            .delete()
            .unwrap();
    }
}

/// Revokes the account in use on edge-1, and waits until the hub says so.
fn lock_out_of_edge(env: &TestEnv) {
    revoke(env, "edge-1", "old");
    eventually(
        || {
            env.hub_shows("rates", UNREACHABLE)
                .contains("refuses access")
        },
        true,
    );
}

#[test]
fn a_member_that_comes_back_and_refuses_is_no_longer_called_silent() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let (mut kubeconfig, edge) = KubeconfigOverride::relayed(&env, "edge-1");
    let token = env.account("edge-1", "old");
    kubeconfig.change("edge-1", |access| access.user["token"] = token.into());
    let watch = Background::watching(&mut kubeconfig.command(&env, IMPATIENT));
    env.hub_shows("rates", HEALTHY);

    edge.cut();
    let message = || env.hub_shows("rates", UNREACHABLE);
    eventually(message, "1/2 clusters; edge-1: does not answer");
    revoke(&env, "edge-1", "old");
    eventually(|| env.allows_all("edge-1", "old"), false);
    edge.open();
    eventually(message, "1/2 clusters; edge-1: refuses access");
    eventually(
        || watch.stderr().matches("edge-1 is unreachable").count(),
        2,
    );
}

#[test]
fn a_token_that_is_rotated_in_the_kubeconfig_is_picked_up() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let mut kubeconfig = KubeconfigOverride::new(&env);
    let mut tokens = Vec::new();
    let mut log_in = |kubeconfig: &mut KubeconfigOverride, cluster: &str, account: &str| {
        let token = env.account(cluster, account);
        kubeconfig.change(cluster, |access| {
            access.user["token"] = token.as_str().into()
        });
        tokens.push(token);
    };
    log_in(&mut kubeconfig, "hub", "old");
    log_in(&mut kubeconfig, "edge-1", "old");
    let watch = Background::watching(&mut kubeconfig.command(&env, IMPATIENT));
    env.hub_shows("rates", HEALTHY);

    lock_out_of_edge(&env);
    log_in(&mut kubeconfig, "hub", "new");
    revoke(&env, "hub", "old");
    log_in(&mut kubeconfig, "edge-1", "new");
    env.hub_shows("rates", HEALTHY);

    let ran = watch.stop().exits(0);
    assert!(
        tokens
            .iter()
            .all(|token| !format!("{ran:?}").contains(token))
    );
}

#[test]
fn a_credential_plugin_is_run_again_when_its_token_expires() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let mut kubeconfig = KubeconfigOverride::new(&env);
    let credential = kubeconfig.file("credential.json");
    let issue = |account: &str, expires: &str| {
        let status =
            json!({"token": env.account("edge-1", account), "expirationTimestamp": expires});
        let answer = json!({
            "apiVersion": "client.authentication.k8s.io/v1",
            "kind": "ExecCredential",
            "status": status,
        });
        fs::write(credential.with_extension("next"), answer.to_string()).unwrap();
        fs::rename(credential.with_extension("next"), &credential).unwrap();
    };
    let soon = k8s_openapi::jiff::Timestamp::now() + std::time::Duration::from_secs(5);
    issue("old", &format!("{soon:.0}"));
    let exec = json!({
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": "/bin/cat",
        "args": [credential],
        "interactiveMode": "Never",
    });
    kubeconfig.change("edge-1", |access| access.user = json!({"exec": exec}));
    let _watch = Background::watching(&mut kubeconfig.command(&env, IMPATIENT));
    env.hub_shows("rates", HEALTHY);

    lock_out_of_edge(&env);
    issue("new", "2999-01-01T00:00:00Z");
    env.hub_shows("rates", HEALTHY);
}
