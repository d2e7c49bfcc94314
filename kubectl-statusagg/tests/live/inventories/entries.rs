//! What one entry of a list says of its cluster: labels, readiness, namespaces and its name.

use serde_json::{Value, json};

use super::{Inventory, Source};
use crate::{common::Ran, rights::RbacEnv};

/// With `east` and `west` as the two edges.
fn both(rbac: &RbacEnv, source: Source) -> Inventory<'_> {
    let list = Inventory::new(rbac, source);
    list.put("east", &rbac.env.cluster("edge-1").access());
    list.put("west", &rbac.env.cluster("edge-2").access());
    list
}

fn run(list: &Inventory<'_>, arguments: &str) -> Ran {
    list.rbac.env.run(&format!("{arguments} {}", list.flags()))
}

#[test]
fn a_selector_picks_from_every_list_and_members_shows_source_and_labels() {
    for (source, name) in [
        (Source::ArgoCd, "argocd"),
        (Source::ClusterApi, "cluster-api"),
        (Source::ClusterProfiles, "cluster-profiles"),
        (Source::Secrets, "member-secrets"),
    ] {
        let rbac = RbacEnv::new();
        let list = both(&rbac, source);
        let status = run(&list, "members -o json --member-selector region=west")
            .exits(0)
            .json();
        let [west] = status["clusterStatuses"].as_array().unwrap().as_slice() else {
            panic!("{status}")
        };
        assert_eq!(
            [
                &west["clusterID"],
                &west["source"],
                &west["labels"]["region"]
            ],
            ["west", name, "west"]
        );
        run(&list, "members")
            .exits(0)
            .prints(name)
            .prints("region=east");
        run(&list, "members --member-selector region=north")
            .exits(2)
            .says("lists no member")
            .says("region=north");
    }
}

#[test]
fn a_cluster_that_is_not_ready_or_has_no_credentials_is_named_and_never_left_out() {
    let not = |type_: &str| json!({"conditions": [{"type": type_, "status": "False", "reason": "Down", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]});
    let cases: [(Source, Option<Value>, &str); 5] = [
        (
            Source::ClusterApi,
            Some(not("RemoteConnectionProbe")),
            "has RemoteConnectionProbe=False",
        ),
        (
            Source::ClusterApi,
            Some(json!({"initialization": {"controlPlaneInitialized": false}})),
            "has no control plane yet",
        ),
        (Source::ClusterApi, None, "west-kubeconfig"),
        (
            Source::ClusterProfiles,
            Some(not("ControlPlaneHealthy")),
            "ControlPlaneHealthy is False",
        ),
        (
            Source::ClusterProfiles,
            Some(json!({"accessProviders": null})),
            "names no provider",
        ),
    ];
    for (source, status, words) in cases {
        let rbac = RbacEnv::new();
        let list = both(&rbac, source);
        match status {
            Some(status) => list.patch_status("west", &status),
            None => rbac
                .env
                .object("hub", "secret/west-kubeconfig")
                .delete()
                .unwrap(),
        }
        run(&list, "aggregate httproutes").exits(3).says(words);
        let message = rbac.env.hub_shows("rates", "Unknown ClusterUnreachable");
        assert!(message.starts_with("1/2 clusters; west"), "{message}");
    }
}

#[test]
fn an_argo_cd_cluster_is_read_only_in_its_namespaces_and_the_hub_is_no_member() {
    let rbac = RbacEnv::new();
    let (env, list) = (&rbac.env, Inventory::new(&rbac, Source::ArgoCd));
    let edge = env
        .cluster("edge-1")
        .access_with(&env.account("edge-1", "argocd-manager"));
    let config = json!({"BearerToken": edge.user["token"], "tlsClientConfig": {"CAData": edge.cluster["certificate-authority-data"]}});
    let server = format!("{}/", edge.cluster["server"].as_str().unwrap());
    list.argo_secret("east", &json!({"server": server, "config": config.to_string(), "namespaces": format!(" {} ", env.namespace)}));
    list.argo_secret(
        "local",
        &json!({"server": "https://kubernetes.default.svc"}),
    );

    env.report("edge-1", "rates", "Accepted");

    // The account may not list all namespaces.
    let mut all = crate::common::plugin();
    all.env("KUBECONFIG", env.fleet().kubeconfig());
    all.args([
        "get",
        "httproutes",
        "-A",
        "--no-hub",
        &list.flags(),
        "--member-selector",
        "region=east",
    ]);
    let ran = Ran::of(&mut all)
        .exits(0)
        .prints(&env.namespace)
        .prints("Healthy");
    assert_eq!(ran.stdout.lines().count(), 2, "{ran:?}");

    run(&list, "aggregate httproutes").exits(0);
    assert_eq!(env.hub_shows("rates", "True Accepted"), "1/1 clusters");
    run(&list, "members --member-selector region=local").exits(2);
    run(&list, "describe httproute/rates --no-hub").prints("local");
}

#[test]
fn a_cluster_that_is_listed_twice_gets_a_warning_and_a_context_gets_a_short_name() {
    let rbac = RbacEnv::new();
    let list = both(&rbac, Source::Secrets);
    let ran = run(&list, "members --members e1=edge-1")
        .exits(0)
        .prints("e1 ");
    let ran = ran
        .says("one cluster is listed 2 times")
        .says("e1")
        .says("east");
    assert!(!ran.stderr.contains("west"), "{ran:?}");
    run(&list, "members --members e1=edge-1,e2=edge-1")
        .exits(2)
        .says("one context two names");
}

#[test]
fn the_secrets_of_kyma_vcluster_and_kamaji_name_their_members() {
    let rbac = RbacEnv::new();
    let list = Inventory::new(&rbac, Source::Secrets);
    let text = list.kubeconfig("any", &rbac.env.cluster("edge-1").access());
    for (secret, label, name, key) in [
        (
            "kubeconfig-7f3a",
            "operator.kyma-project.io/kyma-name",
            "kyma",
            "config",
        ),
        ("vc-team", "vcluster-name", "team", "config"),
        (
            "tenant-admin-kubeconfig",
            "kamaji.clastix.io/name",
            "tenant",
            "admin.conf",
        ),
    ] {
        list.secret(
            secret,
            "Opaque",
            &json!({label: name, "fleet": "all"}),
            &json!({key: text}),
        );
    }
    run(&list, "members")
        .exits(2)
        .says("multicluster-runtime-kubeconfig");
    let status = run(&list, "members --member-selector fleet -o json")
        .exits(0)
        .json();
    let members = status["clusterStatuses"].as_array().unwrap().iter();
    assert_eq!(
        members.map(|it| &it["clusterID"]).collect::<Vec<_>>(),
        ["kyma", "team", "tenant"]
    );
}
