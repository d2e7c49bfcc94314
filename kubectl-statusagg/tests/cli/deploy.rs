//! `manifests rbac` and `manifests deploy` with no hub.

use kubectl_statusagg::files;
use serde_json::{Value, json};

use crate::{Folder, common::Ran, run};

const BY_LABEL: &str = "
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {name: routes}
spec:
  target: {group: gateway.networking.k8s.io, kind: HTTPRoute}
  match: {namespaceLabel: example.com/upstream}";

fn objects(ran: Ran) -> Vec<Value> {
    let documents = files::parse("stdout", &ran.exits(0).stdout).unwrap();
    documents
        .into_iter()
        .map(|document| document.value)
        .collect()
}

/// Each rule as `NAMESPACE: VERBS RESOURCES NAMES`, with `*` for the cluster.
fn rules(ran: Ran) -> Vec<String> {
    let mut lines = Vec::new();
    for role in objects(ran) {
        for rule in role["rules"].as_array().into_iter().flatten() {
            let lists = ["verbs", "resources", "resourceNames"]
                .iter()
                .filter_map(|list| rule[list].as_array());
            let lists = lists.map(|items| {
                items
                    .iter()
                    .filter_map(Value::as_str)
                    .collect::<Vec<_>>()
                    .join(",")
            });
            let namespace = role["metadata"]["namespace"].as_str().unwrap_or("*");
            lines.push(format!(
                "{namespace}: {}",
                lists.collect::<Vec<_>>().join(" ")
            ));
        }
    }
    lines.retain(|line| !line.contains("leases"));
    lines
}

fn pod(ran: Ran) -> Value {
    objects(ran)[1]["spec"]["template"].take()
}

#[test]
fn one_namespace_gets_roles_and_all_namespaces_cluster_roles() {
    assert_eq!(
        rules(run("manifests rbac httproutes,gtw -n shop --for hub")),
        [
            "shop: get,list,watch gateways,httproutes",
            "shop: patch gateways/status,httproutes/status"
        ]
    );
    assert_eq!(
        rules(run("manifests rbac httproutes -A --for members")),
        ["*: list,watch gateways,httproutes"]
    );
    assert_eq!(
        rules(run(
            "manifests rbac installation/default -n shop --for members"
        )),
        ["*: list,watch installations default"]
    );
}

#[test]
fn matching_by_owner_or_label_reads_everywhere_and_still_writes_in_one_namespace() {
    for flag in ["--match owner", "--rules rule.yaml"] {
        assert_eq!(
            rules(
                Folder::with(&[("rule.yaml", BY_LABEL)])
                    .run(&format!("manifests rbac httproutes -n shop {flag}"))
            ),
            [
                "*: list,watch gateways,httproutes",
                "shop: get httproutes",
                "shop: patch httproutes/status",
                "*: list,watch gateways,httproutes"
            ]
        );
    }
}

#[test]
fn policies_may_list_what_their_references_lead_to() {
    assert_eq!(
        rules(run("manifests rbac securitypolicies -n shop --for hub")),
        [
            "*: list gatewayclasses",
            "shop: get,list,watch securitypolicies",
            "shop: patch securitypolicies/status",
            "shop: list gateways,grpcroutes,httproutes,listenersets,tcproutes,tlsroutes,udproutes",
        ]
    );
}

#[test]
fn karmadas_proxy_goes_to_every_service_account_only_when_asked() {
    let line = "manifests rbac httproutes -A --karmada --for hub";
    let warned = run(line).says("--karmada-groups");
    assert!(!warned.stdout.contains("system:serviceaccounts"));
    assert_eq!(
        rules(warned),
        [
            "*: list clusters",
            "*: get,list,watch httproutes",
            "*: list,watch gateways",
            "*: patch httproutes/status",
            "*: list,watch resourcebindings",
            "*: get clusters/proxy"
        ]
    );
    let mut granted = objects(run(&format!("{line} --karmada-groups --name k")));
    granted.retain(|object| object["subjects"][1]["name"] == "system:serviceaccounts");
    assert_eq!(
        granted
            .iter()
            .map(|binding| &binding["roleRef"]["name"])
            .collect::<Vec<_>>(),
        ["k-proxy"]
    );
}

#[test]
fn flags_reach_the_pod_and_rules_its_config_map() {
    let line = "manifests deploy httproutes -l shard=a --members edge-*,!edge-7 --expect present --rules rule.yaml \
        --controller-name example.com/$(x) --unreachable-after 1m --force-conflicts --name a --image example/a:1";
    let deployed = |rule: &str| pod(Folder::with(&[("rule.yaml", rule)]).run(line));
    let template = deployed(BY_LABEL);
    assert_eq!(
        template["spec"]["containers"][0]["args"],
        json!([
            "aggregate",
            "--force-conflicts",
            "--unreachable-after=1m",
            "httproutes",
            "--selector=shard=a",
            "--members=edge-*",
            "--members=!edge-7",
            "--expect=present",
            "--controller-name=example.com/$$(x)",
            "--namespace=default",
            "--rules=/etc/statusagg/config/rules.json",
            "--context=statusagg-hub",
            "--watch",
            "--leader-elect",
            "--lease=statusagg/a",
            "--listen=[::]:8080",
            "--log-format=json",
        ])
    );
    assert_ne!(
        template["metadata"],
        deployed(&BY_LABEL.replace("upstream", "other"))["metadata"]
    );
}

#[test]
fn each_selection_has_its_own_name_and_both_commands_agree_on_it() {
    let account = |selection: &str| {
        let deployed = pod(run(&format!("manifests deploy {selection} --members e")))["spec"]["serviceAccountName"].take();
        assert_eq!(
            objects(run(&format!("manifests rbac {selection}")))[0]["metadata"]["name"],
            deployed
        );
        deployed
    };
    assert_ne!(account("-A -l shard=a"), account("-A -l shard=b"));
    assert_eq!(account("httproutes"), account("httproutes -n default"));
}

#[test]
fn what_cannot_run_in_a_pod_is_refused() {
    for (arguments, cause) in [
        ("deploy -A", "no members"),
        (
            "deploy --member-file examples/fleet/members",
            "a pod does not have your files",
        ),
        (
            "rbac -f examples/fleet/hub.yaml",
            "a pod does not have your files",
        ),
        ("deploy --karmada", "--hub-context"),
        ("deploy --members e --name Routes", "lower-case"),
        (
            "deploy --members e --rules examples/fleet/hub.yaml",
            "hub.yaml",
        ),
        ("rbac --clusterset a/b", "needs a hub"),
        ("rbac httprutes", "did you mean"),
    ] {
        assert_eq!(
            run(&format!("manifests {arguments}"))
                .exits(2)
                .says(cause)
                .stdout,
            ""
        );
    }
}

/// EKS and GKE cap the life of a token that is asked for at a day or two.
#[test]
fn the_manual_gives_the_members_account_a_token_that_does_not_expire() {
    let manual = include_str!("../../../docs/guides/keep-a-hubs-status.md");
    assert!(!manual.contains("create token statusagg-reader"));
    let (_, secret) = manual
        .split_once("<<'EOF'\n")
        .expect("the manual has no Secret");
    let secret = crate::common::yaml(secret.split_once("EOF\n").unwrap().0);
    assert_eq!(secret["type"], "kubernetes.io/service-account-token");

    let printed = run("manifests rbac httproutes -A --for members")
        .exits(0)
        .stdout;
    let account = &files::parse("stdout", &printed).unwrap()[0].value["metadata"];
    let metadata = &secret["metadata"];
    assert_eq!(
        metadata["annotations"]["kubernetes.io/service-account.name"],
        account["name"]
    );
    assert_eq!(metadata["namespace"], account["namespace"]);
}

#[test]
fn a_list_of_members_gets_the_least_rights() {
    for (flags, expected) in [
        ("--argocd", &["argocd: list,watch secrets"][..]),
        ("--member-secrets fleet", &["fleet: list,watch secrets"]),
        (
            "--cluster-api=fleet",
            &["fleet: get secrets", "fleet: list clusters"],
        ),
        ("--cluster-api", &["*: get secrets", "*: list clusters"]),
        (
            "--cluster-profiles fleet",
            &["fleet: list,watch clusterprofiles"],
        ),
    ] {
        let ran = run(&format!("manifests rbac gtw -n shop --for hub {flags}"));
        assert_eq!(
            ran.stderr.contains("warning"),
            flags == "--cluster-api",
            "{ran:?}"
        );
        let mut rules = rules(ran);
        rules.retain(|rule| !rule.starts_with("shop: "));
        assert_eq!(rules, expected, "{flags}");
    }
}

#[test]
fn a_deployment_gets_the_lists_flags_and_needs_no_secret_of_its_own() {
    let providers = r#"{"providers": [{"name": "a", "execConfig": {"command": "reader"}}]}"#;
    let folder = Folder::with(&[("providers.json", providers)]);
    let flags = "--argocd --cluster-api --cluster-profiles fleet --member-selector env=prod --allow-member-exec";
    let objects = objects(folder.run(&format!(
        "manifests deploy gtw {flags} --clusterprofile-provider-file providers.json"
    )));
    let stored: Value =
        serde_json::from_str(objects[0]["data"]["providers.json"].as_str().unwrap()).unwrap();
    assert_eq!(stored["providers"][0]["execConfig"]["command"], "reader");
    let pod = &objects[1]["spec"]["template"]["spec"];
    for argument in [
        "--argocd=argocd",
        "--cluster-api=",
        "--cluster-profiles=fleet",
        "--member-selector=env=prod",
        "--allow-member-exec",
        "--clusterprofile-provider-file=/etc/statusagg/config/providers.json",
    ] {
        assert!(
            pod["containers"][0]["args"]
                .as_array()
                .unwrap()
                .contains(&json!(argument)),
            "{argument}: {pod}"
        );
    }
    assert_eq!(pod["volumes"][1]["secret"]["optional"], true);
}

#[test]
fn rights_to_pods_and_events_are_printed_for_workloads_and_for_the_flags_that_need_them() {
    let extra = |arguments: &str| {
        let mut rules = rules(run(&format!("manifests rbac {arguments} -n shop")));
        rules.retain(|rule| rule.contains("events") || rule.contains("pods"));
        rules
    };
    assert_eq!(extra("httproutes"), [""; 0]);
    assert_eq!(extra("deployments"), ["shop: list,watch events,pods"]);
    assert_eq!(extra("httproutes --describe"), ["shop: list events"]);
    assert_eq!(
        extra("httproutes,gatewayclasses --record-events"),
        ["default: create,patch events", "shop: create,patch events"]
    );
    run("manifests deploy -A --members edge-* --record-events --max-object-series 50")
        .prints("--record-events")
        .prints("--max-object-series=50");
}
