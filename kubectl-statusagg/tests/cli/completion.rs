//! What `kubectl_complete-statusagg` answers with no hub.

use std::{net::TcpListener, process::Command};

use crate::{Folder, common::Ran};

/// The candidates and the directive. The last word is the one being typed.
fn complete(folder: &Folder, line: &str) -> String {
    let mut completer = Command::new(env!("CARGO_BIN_EXE_kubectl_complete-statusagg"));
    completer
        .env_clear()
        .env("KUBECONFIG", folder.0.path().join("kubeconfig"));
    let ran = Ran::of(completer.args(line.split(' '))).exits(0);
    assert_eq!(ran.stderr, "");
    let words = ran
        .stdout
        .lines()
        .filter_map(|line| line.split('\t').next());
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn commands_flags_and_values_come_from_the_command_line_itself() {
    let folder = Folder::with(&[]);
    for (line, expected) in [
        ("co", "completion :4"),
        ("_", ":4"),
        ("-n shop manifests de", "deploy :4"),
        (
            "aggregate --lea",
            "--leader-elect --lease --lease-duration :4",
        ),
        ("manifests deploy --loc", ":4"),
        ("get --no-", "--no-headers --no-hub :4"),
        ("members --cluster-", "--cluster-api --cluster-profiles :4"),
        ("manifests rbac --arg", "--argocd :4"),
        ("wait --member-kubeconfig ", ":0"),
        ("aggregate --match ", "name owner :4"),
        ("aggregate --match=o", "owner :4"),
        ("version -o=j", "json :4"),
        ("manifests rbac --for ", "hub members readers :4"),
        ("wait --for p", "populated :4"),
        ("check --ignore status-st", "status-stale :4"),
        ("completion f", "fish :4"),
        ("aggregate -Af ", ":0"),
        ("aggregate --member-file ", ":0"),
        ("aggregate -l ", ":4"),
        ("aggregate --member-file=a", ":0"),
        ("aggregate --dry-run=s", "server :4"),
        ("aggregate --dry-run se", "securitypolicies services :4"),
        (
            "aggregate -l app=web gateways,htt",
            "gateways,httproutes :4",
        ),
        ("aggregate --no-such-flag -é grpc", "grpcroutes :4"),
    ] {
        assert_eq!(complete(&folder, line), expected, "{line}");
    }
}

#[test]
fn a_hub_that_never_answers_leaves_the_built_in_types_and_no_names() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let kubeconfig = format!(
        "current-context: hub
clusters: [{{name: hub, cluster: {{server: 'http://{}'}}}}]
contexts: [{{name: hub, context: {{cluster: hub}}}}, {{name: edge-1, context: {{cluster: hub}}}}]",
        silent.local_addr().unwrap()
    );
    let folder = Folder::with(&[("kubeconfig", &kubeconfig)]);
    assert_eq!(
        complete(&folder, "get --request-timeout 0 secu"),
        "securitypolicies :4"
    );
    assert_eq!(complete(&folder, "get httproutes "), ":4");
    assert_eq!(
        complete(&folder, "get --members edge-*,!e"),
        "edge-*,!edge-1 :4"
    );
}
