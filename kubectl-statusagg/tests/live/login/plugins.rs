//! Credential plugins, and `auth-provider: oidc`.

use std::{
    fs,
    path::Path,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};
use statusagg_conformance::provider::kubeconfig;

use super::User;
use crate::{
    background::Background,
    common::plugin,
    front_end::{FrontEnd, Reply},
    test_env::eventually,
};

fn exec(script: &str) -> Value {
    json!({"exec": {
        "apiVersion": "client.authentication.k8s.io/v1beta1",
        "command": "/bin/sh",
        "args": ["-c", script],
    }})
}

/// Eleven contexts for the hub's server, in which `m-10` logs in by `other` and the rest by `script`.
fn contexts(user: &User, script: &str, other: &str) {
    let context = |number: usize| {
        let mut access = user.env.cluster("hub").access();
        access.user = exec(if number == 10 { other } else { script });
        (format!("m-{number}"), access)
    };
    let contexts: Vec<_> = (0..11).map(context).collect();
    kubeconfig::write(Path::new(&user.path("config")), &contexts).unwrap();
}

#[test]
fn a_plugin_runs_once_for_each_configuration_and_is_told_that_there_is_no_terminal() {
    let user = User::new();
    let credential = json!({
        "apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": user.token()},
    });
    let script = format!(
        "echo $KUBERNETES_EXEC_INFO >>{}; echo '{credential}'",
        user.path("runs")
    );
    contexts(&user, &script, &format!("{script}; true"));
    let runs = || -> Vec<Value> {
        let runs = fs::read_to_string(user.path("runs")).unwrap();
        user.file("runs", "");
        runs.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    };
    let request = json!({
        "apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "spec": {"interactive": false},
    });
    user.kubectl("").exits(0);
    assert_eq!(runs(), std::slice::from_ref(&request));
    user.plugin("--members m-*,!m-0 --member-timeout 1m")
        .exits(0)
        .prints("/10");
    assert_eq!(runs(), [request.clone(), request]);
}

#[test]
fn a_plugin_that_hangs_is_killed_with_its_children_at_the_timeout_and_on_sigterm() {
    let user = User::new();
    let script = format!("sleep 600 & echo $! >{}; wait", user.path("child"));
    contexts(&user, &script, &script);
    for (timeout, is_stopped) in [("3s", false), ("10m", true)] {
        user.file("child", "");
        let arguments = format!("members --members m-*,!m-0 --member-timeout {timeout}");
        let mut running = Background::start(&mut user.command(plugin(), &arguments));
        let child = || fs::read_to_string(user.path("child")).unwrap();
        eventually(|| child().ends_with('\n'), true);
        if is_stopped {
            // Only the plugin's own process gets this, and not its group.
            running.process.terminate().unwrap();
            eventually(|| running.is_running(), false);
        } else {
            running
                .finish()
                .exits(3)
                .prints("/bin/sh did not finish within 3s");
        }
        let state = || fs::read_to_string(format!("/proc/{}/stat", child().trim()));
        eventually(|| state().is_ok_and(|state| !state.contains(") Z ")), false);
    }
}

#[test]
fn an_oidc_login_still_works_for_kubectl_after_its_refresh_token_was_rotated_for_us() {
    let user = User::new();
    let id_token = user.env.account("hub", "person");
    let issuer = FrontEnd::answering(Reply::Hang);
    let (url, round) = (issuer.url(), Arc::new(Mutex::new(0)));
    let counted = round.clone();
    issuer.handle(move |path, body| {
        let mut round = counted.lock().unwrap();
        if path.contains("openid-configuration") {
            Reply::Json(200, json!({"issuer": url, "token_endpoint": format!("{url}/token")}))
        } else if body.contains(&format!("refresh_token=round-{round}")) {
            *round += 1;
            let refresh_token = format!("round-{round}");
            Reply::Json(200, json!({"access_token": "unused", "id_token": id_token, "refresh_token": refresh_token}))
        } else {
            Reply::Json(400, json!({"error": "invalid_grant"}))
        }
    });
    // Its claims are {"exp":1}.
    let expired = "e30.eyJleHAiOjF9.e30";
    let config = json!({
        "idp-issuer-url": issuer.url(), "idp-certificate-authority-data": issuer.authority(),
        "client-id": "kubectl", "id-token": expired, "refresh-token": "round-0",
    });
    user.has(|access| access.user = json!({"auth-provider": {"name": "oidc", "config": config}}));
    user.plugin("").exits(0).prints("rates");
    assert_eq!(*round.lock().unwrap(), 1);

    let saved = fs::read_to_string(user.path("config")).unwrap();
    let (_, current) = saved.split_once("id-token: ").unwrap();
    user.file(
        "config",
        &saved.replace(current.lines().next().unwrap(), expired),
    );
    user.both_succeed("");
    assert_eq!(*round.lock().unwrap(), 2);
}
