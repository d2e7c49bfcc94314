//! Credentials that do not work must not be shown in the account of why.

use std::fs;

use serde_json::{Value, json};

use super::RbacEnv;
use crate::{background::Background, common::Ran, test_env::eventually};

const TOKEN: &str = "s3cr3t-t0k3n";

/// A user whose credentials a shell script prints.
pub fn login_by(script: &str) -> Value {
    json!({"exec": {
        "apiVersion": "client.authentication.k8s.io/v1",
        "interactiveMode": "Never",
        "command": "/bin/sh",
        "args": ["-c", script],
        "env": [{"name": "CLIENT_SECRET", "value": TOKEN}],
    }})
}

#[track_caller]
fn assert_hidden(output: &str) {
    assert!(!output.contains(TOKEN), "{output}");
}

#[test]
fn a_member_whose_login_fails_is_named_and_its_token_is_not() {
    let rbac = RbacEnv::new();
    let users = [
        login_by(&format!("echo {TOKEN}; echo {TOKEN} >&2; exit 1")),
        login_by(&format!(r#"echo '"{TOKEN}"'"#)),
        json!({"token": TOKEN}),
        json!({"token": format!("{TOKEN}\nsecond line")}),
        json!({"client-certificate-data": TOKEN, "client-key-data": TOKEN}),
    ];
    for user in users {
        let mut contexts = ["hub", "edge-1"].map(|name| (name, rbac.env.cluster(name).access()));
        contexts[1].1.user = user;
        for command in [
            "aggregate httproutes -o yaml",
            "describe httproutes",
            "members -o json",
        ] {
            let ran = Ran::of(&mut rbac.plugin(&contexts, &format!("{command} --members edge-1")));
            assert_hidden(&format!("{:?}", ran.exits(3).prints("edge-1")));
        }

        rbac.env
            .set_status("hub", "httproute/rates", "{parents: []}");
        let watch =
            "aggregate httproutes --members edge-1 --member-timeout 1s --watch --log-format json";
        let running = Background::start(&mut rbac.plugin(&contexts, watch));
        running.says("edge-1 is unreachable");
        eventually(|| rbac.accepted(), "Unknown");
        assert_hidden(&(running.stdout() + &running.stderr()));
        assert_hidden(&rbac.env.status("httproute/rates").to_string());
    }
}

#[test]
fn a_malformed_kubeconfig_is_named_and_not_quoted() {
    let rbac = RbacEnv::new();
    for users in [
        "[{name: a, user: {token: 'TOKEN}}]",
        "[{name: a, user: {token: [TOKEN]}}]",
        "[{name: a, user: {token: *TOKEN}}]",
        "[{name: a, user: TOKEN}]",
        "[{name: a, user: {exec: {interactiveMode: TOKEN}}}]",
        "[{name: a, user: {token: TOKEN, token: TOKEN2}}]",
        "TOKEN",
    ] {
        fs::write(
            rbac.path("broken"),
            format!("users: {}\n", users.replace("TOKEN", TOKEN)),
        )
        .unwrap();
        let ran = Ran::of(
            rbac.env
                .command("aggregate --members edge-*")
                .env("KUBECONFIG", rbac.path("broken")),
        );
        assert_hidden(&format!(
            "{:?}",
            ran.exits(2).says("cannot load the kubeconfig")
        ));
    }
}
