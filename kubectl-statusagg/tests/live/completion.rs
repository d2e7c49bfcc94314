//! Completion through a real kubectl and a real bash.

use std::{
    env,
    ffi::OsString,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{common::Ran, test_env::TestEnv};

const ROUTES: &str = "
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: rates}, spec: {}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: reviews}, spec: {}}";

/// A program on the fleet, with `first` ahead of the plugin and kubectl on its PATH.
fn program(env: &TestEnv, name: &str, first: Option<&Path>) -> Command {
    let built = Path::new(env!("CARGO_BIN_EXE_kubectl_complete-statusagg")).parent();
    let assets = env::var_os("KUBEBUILDER_ASSETS").map(PathBuf::from);
    let ours = first
        .into_iter()
        .chain(built)
        .map(Path::to_owned)
        .chain(assets);
    let path: OsString =
        env::join_paths(ours.chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut command = Command::new(name);
    command
        .env_clear()
        .env("PATH", path)
        // Without one, kubectl keeps its cache in the working folder.
        .env("HOME", env.fleet().kubeconfig().with_file_name("home"))
        .env("KUBECONFIG", env.fleet().kubeconfig());
    command
}

/// The hub has two seconds, which a busy machine can miss.
#[track_caller]
fn assert_offers(command: &mut Command, expected: &str) {
    let offered = || {
        let stdout = Ran::of(command).exits(0).stdout;
        stdout
            .lines()
            .filter_map(|line| line.split('\t').next())
            .collect::<Vec<_>>()
            .join(" ")
    };
    crate::test_env::eventually(offered, expected);
}

#[test]
fn kubectl_completes_commands_contexts_namespaces_types_and_names() {
    let env = TestEnv::new();
    env.apply(&["hub"], ROUTES);
    for (line, expected) in [
        ("agg", "aggregate :4"),
        ("get --members edge-1,", "edge-1,hub edge-1,edge-2 :4"),
        ("get --context=e", "edge-1 edge-2 :4"),
        ("get -n kube-s", "kube-system :4"),
        ("get deploym", "deployments :4"),
        ("get -n NS httproutes ", "rates reviews :4"),
        ("get -n NS httproutes rates ", "reviews :4"),
        ("describe --namespace=NS httproute/ra", "httproute/rates :4"),
        ("get --context edge-1 -n NS httproutes ", ":4"),
    ] {
        let line = line.replace("NS", &env.namespace);
        assert_offers(
            program(&env, "kubectl", None)
                .args(["__complete", "statusagg"])
                .args(line.split(' ')),
            expected,
        );
    }
}

#[test]
fn the_printed_completer_serves_kubectl_too() {
    let (env, folder) = (TestEnv::new(), tempfile::tempdir().unwrap());
    let completer = folder.path().join("kubectl_complete-statusagg");
    fs::write(&completer, env.run("completion kubectl").exits(0).stdout).unwrap();
    fs::set_permissions(&completer, fs::Permissions::from_mode(0o755)).unwrap();
    let mut kubectl = program(&env, "kubectl", Some(folder.path()));
    assert_offers(
        kubectl.args(["__complete", "statusagg", "get", "--expect", ""]),
        "all present :4",
    );
}

#[test]
fn bash_is_given_the_part_of_the_word_that_it_replaces() {
    let env = TestEnv::new();
    env.apply(&["hub"], ROUTES);
    let script = r#"
        source <(kubectl-statusagg completion bash)
        read -r _ _ handler _ < <(complete -p kubectl-statusagg)
        COMP_LINE="kubectl-statusagg $1" && COMP_POINT=${#COMP_LINE}
        "$handler" kubectl-statusagg "$2" && printf '%s\n' "${COMPREPLY[@]}""#;
    for (line, word, expected) in [
        ("manifests rb", "rb", "rbac"),
        ("get --context=edge", "edge", "edge-1 edge-2"),
        ("wait --for condition=A", "A", "Accepted"),
        ("get -n 'NS' httproutes ", "", "rates reviews"),
    ] {
        let line = line.replace("NS", &env.namespace);
        assert_offers(
            program(&env, "bash", None).args(["-c", script, "bash", &line, word]),
            expected,
        );
    }
}
