//! Whoever writes a Secret must not get a command run or a file read on this machine.

use std::fs;

use serde_json::{Value, json};
use statusagg_conformance::provider::kubeconfig::ClusterConfig;

use super::{Inventory, Source};
use crate::{common::Ran, rights::RbacEnv};

const VALUE: &str = "s3cr3t-v4lu3";

/// A script that leaves the file `ran`, and prints a good token.
fn login_script(rbac: &RbacEnv) -> String {
    let status = json!({"token": rbac.env.cluster("edge-2").token()});
    let credential = json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status});
    format!(": >{}; echo '{credential}'", rbac.path("ran").display())
}

fn exec(rbac: &RbacEnv) -> Value {
    json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "/bin/sh", "args": ["-c", login_script(rbac)], "interactiveMode": "Never"})
}

/// `east` is in order, and must stay so whatever `west` is.
#[track_caller]
fn only_west_fails(list: &Inventory<'_>, flags: &str) -> Ran {
    let env = &list.rbac.env;
    list.put("east", &env.cluster("edge-1").access());
    let ran = env
        .run(&format!(
            "aggregate httproutes -v 9 {} {flags}",
            list.flags()
        ))
        .exits(3);
    let message = env.hub_shows("rates", "Unknown ClusterUnreachable");
    assert!(message.starts_with("1/2 clusters; west"), "{message}");
    assert!(!format!("{ran:?} {message}").contains(VALUE), "{ran:?}");
    ran
}

#[test]
fn a_kubeconfig_in_a_secret_runs_no_command_and_reads_no_file() {
    for source in [Source::Secrets, Source::ClusterApi] {
        let rbac = RbacEnv::new();
        let (list, good) = (
            Inventory::new(&rbac, source),
            rbac.env.cluster("edge-2").access(),
        );
        // Nobody writes to it, so a plugin that opened it would never end.
        let pipe = rbac.path("pipe");
        assert!(
            std::process::Command::new("mkfifo")
                .arg(&pipe)
                .status()
                .unwrap()
                .success()
        );
        let as_user = |user: Value| ClusterConfig {
            user,
            ..good.clone()
        };
        let mut with_authority = good.clone();
        with_authority.cluster =
            json!({"server": good.cluster["server"], "certificate-authority": pipe});
        let command = json!({"cmd-path": "/bin/sh", "cmd-args": format!("-c :>{}", rbac.path("ran").display())});

        for (field, access) in [
            ("exec", as_user(json!({"exec": exec(&rbac)}))),
            (
                "cmd-path",
                as_user(json!({"auth-provider": {"name": "gcp", "config": command}})),
            ),
        ] {
            list.put("west", &access);
            only_west_fails(&list, "")
                .says(&format!("has {field},"))
                .says("--allow-member-exec");
        }
        for (field, access) in [
            ("tokenFile", as_user(json!({"tokenFile": pipe}))),
            (
                "client-certificate",
                as_user(json!({"client-certificate": pipe, "client-key": pipe})),
            ),
            (
                "client-key",
                as_user(json!({"client-certificate-data": VALUE, "client-key": pipe})),
            ),
            ("certificate-authority", with_authority),
        ] {
            list.put("west", &access);
            only_west_fails(&list, "--allow-member-exec").says(&format!("has {field},"));
        }
        assert!(!rbac.path("ran").exists());

        list.put("west", &as_user(json!({"exec": exec(&rbac)})));
        rbac.env
            .run(&format!("members {} --allow-member-exec", list.flags()))
            .exits(0);
        assert!(rbac.path("ran").exists());
    }
}

#[test]
fn argo_cds_exec_needs_the_flag_or_a_context_of_the_members_name() {
    let rbac = RbacEnv::new();
    let (list, edge) = (
        Inventory::new(&rbac, Source::ArgoCd),
        rbac.env.cluster("edge-2").access(),
    );
    let put = |field: &str, login: Value| {
        let config = json!({field: login, "tlsClientConfig": {"caData": edge.cluster["certificate-authority-data"]}});
        list.argo_secret(
            "west",
            &json!({"server": edge.cluster["server"], "config": config.to_string()}),
        );
    };
    put("awsAuthConfig", json!({"clusterName": VALUE}));
    only_west_fails(&list, "")
        .says("config has awsAuthConfig")
        .says("--allow-member-exec");
    put("execProviderConfig", exec(&rbac));
    only_west_fails(&list, "").says("config has execProviderConfig");

    let contexts = [
        ("hub", rbac.env.cluster("hub").access()),
        ("west", edge.clone()),
    ];
    Ran::of(&mut rbac.plugin(&contexts, &format!("members {}", list.flags()))).exits(0);
    assert!(!rbac.path("ran").exists());
    rbac.env
        .run(&format!("members {} --allow-member-exec", list.flags()))
        .exits(0);
    fs::remove_file(rbac.path("ran")).unwrap();
}

#[test]
fn a_context_stands_in_only_for_a_member_at_its_own_server() {
    for source in [
        Source::ArgoCd,
        Source::ClusterApi,
        Source::ClusterProfiles,
        Source::Secrets,
    ] {
        let rbac = RbacEnv::new();
        let list = Inventory::new(&rbac, source);
        list.put("west", &rbac.env.cluster("edge-2").access());
        for (cluster, code) in [("edge-2", 0), ("edge-1", 3)] {
            let contexts = [("hub", "hub"), ("west", cluster)]
                .map(|(name, it)| (name, rbac.env.cluster(it).access()));
            let ran =
                Ran::of(&mut rbac.plugin(&contexts, &format!("get httproutes {}", list.flags())))
                    .exits(code);
            assert_eq!(
                ran.stderr.contains("the context of its name is for"),
                code != 0,
                "{ran:?}"
            );
        }
    }
}

#[test]
fn a_login_in_a_servers_url_is_in_no_name_or_message() {
    let rbac = RbacEnv::new();
    let list = Inventory::new(&rbac, Source::ArgoCd);
    let url = rbac.env.cluster("edge-2").url();
    let server = url.replace("://", &format!("://admin:{VALUE}@"));
    let labels = json!({"argocd.argoproj.io/secret-type": "cluster"});
    list.secret("unnamed", "Opaque", &labels, &json!({"server": server}));
    let ran = rbac
        .env
        .run(&format!("aggregate httproutes -v 9 {}", list.flags()))
        .exits(3);
    let message = rbac.env.hub_shows("rates", "Unknown ClusterUnreachable");
    assert!(
        message.starts_with(&format!("0/1 clusters; {url}: ")),
        "{message}"
    );
    assert!(!format!("{ran:?}").contains(VALUE), "{ran:?}");
}

#[test]
fn a_malformed_secret_is_named_with_its_field_and_never_its_value() {
    let rbac = RbacEnv::new();
    let list = Inventory::new(&rbac, Source::ArgoCd);
    let server = rbac.env.cluster("edge-2").url();
    for (config, words) in [
        (
            format!(r#"{{"bearerToken": "{VALUE}"#),
            "config is not JSON",
        ),
        (
            json!({"bearerToken": [VALUE]}).to_string(),
            "config.bearerToken is malformed",
        ),
        (
            json!({"tlsClientConfig": {"insecure": VALUE}}).to_string(),
            "config.tlsClientConfig.insecure is malformed",
        ),
    ] {
        list.argo_secret("west", &json!({"server": server, "config": config}));
        only_west_fails(&list, "").says(&format!("cluster-west-3521, {words}"));
    }
    for config in [
        json!({"tlsClientConfig": {"caData": VALUE}}),
        json!({"proxyUrl": format!("ftp://a:{VALUE}@127.0.0.1:1")}),
    ] {
        list.argo_secret(
            "west",
            &json!({"server": server, "config": config.to_string()}),
        );
        only_west_fails(&list, "");
    }

    let list = Inventory::new(&rbac, Source::Secrets);
    let labels = json!({"sigs.k8s.io/multicluster-runtime-kubeconfig": "true"});
    for (text, words) in [
        (format!("users: '{VALUE}"), "kubeconfig is not YAML"),
        (
            format!("users: [{{name: a, user: {VALUE}}}]"),
            "kubeconfig.users[0].user is malformed",
        ),
        (
            format!("current-context: {VALUE}"),
            "kubeconfig.current-context names no context",
        ),
    ] {
        list.secret("west", "Opaque", &labels, &json!({"kubeconfig": text}));
        only_west_fails(&list, "").says(&format!("/west, {words}"));
    }
}
