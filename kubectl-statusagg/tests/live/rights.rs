//! `manifests rbac` and `manifests deploy`, applied and run on service accounts' tokens.

mod rbac_env;
mod secrets;

use std::{fs, path::PathBuf};

use serde_json::{Value, json};
use statusagg_conformance::provider::kubeconfig;

pub use self::rbac_env::RbacEnv;
use crate::{
    background::Background,
    clusterset::{OtherCrd, Set},
    common::{Ran, plugin},
    test_env::{EVERYWHERE, TestEnv, eventually},
};

const POLICY: &str = "
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata: {name: auth}
spec: {targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: rates}]}";

#[test]
fn the_deployments_command_keeps_the_hub_true_with_exactly_the_printed_rights() {
    let rbac = RbacEnv::new();
    let (hub, namespace) = (rbac.env.cluster("hub"), &rbac.env.namespace);
    rbac.env.apply(&EVERYWHERE, POLICY);
    let rule = "{apiVersion: statusagg.io/v1alpha1, kind: StatusRule, metadata: {name: r}, \
        spec: {target: {group: gateway.networking.k8s.io, kind: HTTPRoute}, ignoreSpec: [spec.hostnames]}}";
    fs::write(rbac.path("rule.yaml"), rule).unwrap();
    rbac.env
        .object("hub", "httproute/rates")
        .patch(&json!({"spec": {"hostnames": ["only.hub.example"]}}))
        .unwrap();
    let flags = format!(
        "httproutes,securitypolicies --members edge-* --rules {}",
        rbac.path("rule.yaml").display()
    );
    rbac.grant(&flags);
    let [config, deployment] = rbac
        .install("hub", &format!("deploy {flags}"))
        .try_into()
        .unwrap();

    // No pod runs here, but admission judges one.
    let pod = &deployment["spec"]["template"]["spec"];
    let restricted =
        json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
    rbac.env
        .object("hub", &format!("namespace/{namespace}"))
        .patch(&restricted)
        .unwrap();
    hub.client()
        .create(
            namespace,
            &json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "one"}, "spec": pod}),
        )
        .unwrap();

    // The kubelet's part: the volumes, below one folder. The members' kubeconfig has a current context.
    let root = rbac.folder.path().display();
    let rooted = |text: &Value| {
        let text = text
            .as_str()
            .unwrap()
            .replace("https://kubernetes.default.svc", hub.url());
        let text = text
            .replace("/etc/", &format!("{root}/etc/"))
            .replace("/var/", &format!("{root}/var/"));
        text.replace("[::]:8080", "127.0.0.1:0")
    };
    let container = &pod["containers"][0];
    let account = json!("/var/run/secrets/kubernetes.io/serviceaccount");
    let mounts = [
        &container["volumeMounts"][0]["mountPath"],
        &container["volumeMounts"][1]["mountPath"],
        &account,
    ];
    let [files, members, account] = mounts.map(|path| PathBuf::from(rooted(path)));
    for folder in [&files, &members, &account] {
        fs::create_dir_all(folder).unwrap();
    }
    for (name, text) in config["data"].as_object().unwrap() {
        fs::write(files.join(name), rooted(text)).unwrap();
    }
    kubeconfig::write(
        &members.join("kubeconfig"),
        &[rbac.access("edge-1"), rbac.access("edge-2")],
    )
    .unwrap();
    assert_eq!(pod["serviceAccountName"], rbac.account("hub"));
    fs::write(account.join("token"), rbac.token("hub")).unwrap();
    fs::write(account.join("ca.crt"), hub.certificate()).unwrap();

    let arguments = container["args"].as_array().unwrap().iter().map(rooted);
    let running = Background::start(
        plugin()
            .env("KUBECONFIG", rooted(&container["env"][0]["value"]))
            .args(arguments),
    );
    running.says("watching 2 objects on 2 members");
    eventually(|| rbac.accepted(), "True");
    eventually(
        || rbac.env.status("securitypolicy/auth")["ancestors"][0]["ancestorRef"]["name"].clone(),
        "public",
    );
    rbac.report("edge-2", "False");
    eventually(|| rbac.accepted(), "False");
    let lease = || {
        rbac.env
            .object("hub", &format!("lease/{namespace}"))
            .get()
            .unwrap()["spec"]
            .take()
    };
    eventually(|| lease()["renewTime"] != lease()["acquireTime"], true);

    assert_eq!(running.stdout(), "");
    for line in running.stderr().lines() {
        assert_eq!(
            serde_json::from_str::<Value>(line).unwrap()["level"],
            "info",
            "{line}"
        );
        assert!(!line.contains("eyJ"), "a token is in {line}");
    }
}

#[test]
fn each_right_is_named_when_it_is_missing() {
    let rbac = RbacEnv::new();
    let namespace = &rbac.env.namespace;
    let grants = rbac.grant("httproutes");
    let contexts = EVERYWHERE.map(|cluster| rbac.access(cluster));
    let watch = format!(
        "aggregate httproutes --members edge-* --watch --leader-elect --lease {namespace}/{namespace} --unreachable-after 3s"
    );

    // Hub: get, list, watch and patch, and three on the Lease. Each member: list and watch.
    // Everywhere: list and watch on Gateways, which members are asked for only if the hub has one.
    assert_eq!(grants.len(), 17);
    rbac.env.apply(&EVERYWHERE, crate::deletions::GATEWAY);
    for grant in grants
        .iter()
        .filter(|grant| !grant.words().starts_with("get httproutes"))
    {
        grant.without(&rbac, || {
            rbac.env
                .set_status("hub", "httproute/rates", "{parents: []}");
            let _ = rbac
                .env
                .object("hub", &format!("lease/{namespace}"))
                .delete();
            let running = Background::start(&mut rbac.plugin(&contexts, &watch));
            running.says(&format!(
                "cannot {} in namespace {namespace} on {}",
                grant.words(),
                grant.cluster
            ));
        });
    }
}

#[test]
fn get_is_named_when_a_conflict_calls_for_it() {
    let rbac = RbacEnv::new();
    let grants = rbac.grant("httproutes");
    let get = grants
        .iter()
        .find(|grant| grant.words().starts_with("get httproutes"))
        .unwrap();

    // The members are read after the hub, so a slow login to one leaves time to edit the route.
    let mut contexts = EVERYWHERE.map(|cluster| rbac.access(cluster));
    let credential = json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": rbac.token("edge-1")}});
    let script = format!(
        "cd '{}'; : >asked; until [ -e edited ]; do /bin/sleep 0.1; done; echo '{credential}'",
        rbac.folder.path().display()
    );
    contexts[1].1.user = secrets::login_by(&script);
    get.without(&rbac, || {
        let running = Background::start(&mut rbac.plugin(
            &contexts,
            "aggregate httproutes --members edge-* --member-timeout 2m",
        ));
        eventually(|| rbac.path("asked").exists(), true);
        rbac.env
            .object("hub", "httproute/rates")
            .patch(&json!({"metadata": {"labels": {"edited": "yes"}}}))
            .unwrap();
        fs::write(rbac.path("edited"), "").unwrap();
        running.says("cannot get httproutes.gateway.networking.k8s.io in namespace");
    });
}

#[test]
fn a_list_that_only_policies_need_is_named_when_it_is_missing() {
    let rbac = RbacEnv::new();
    rbac.env.apply(&EVERYWHERE, POLICY);
    let grants = rbac.grant("securitypolicies");
    let contexts = EVERYWHERE.map(|cluster| rbac.access(cluster));
    for plural in ["gateways", "gatewayclasses", "httproutes"] {
        let words = format!("list {plural}.gateway.networking.k8s.io");
        grants
            .iter()
            .find(|grant| grant.words() == words)
            .unwrap()
            .without(&rbac, || {
                Ran::of(&mut rbac.plugin(
                    &contexts,
                    "aggregate securitypolicies --members edge-* --dry-run",
                ))
                .says(&words)
            });
    }
}

#[test]
fn rights_on_one_named_object_are_enough_for_it_and_no_other() {
    let rbac = RbacEnv::new();
    rbac.grant("httproute/rates");
    let contexts = EVERYWHERE.map(|cluster| rbac.access(cluster));
    let running = Background::start(&mut rbac.plugin(
        &contexts,
        "aggregate httproute/rates --members edge-* --watch",
    ));
    eventually(|| rbac.accepted(), "True");
    drop(running);
    Ran::of(&mut rbac.plugin(&contexts, "aggregate httproutes --members edge-*"))
        .exits(2)
        .says("cannot list httproutes");
}

#[test]
fn a_clusterset_and_its_secrets_can_be_read_and_no_other_secret() {
    let rbac = RbacEnv::on(TestEnv::alone());
    let _crd = OtherCrd::v1alpha1(&rbac.env);
    let (edge, namespace) = (rbac.env.cluster("edge-1"), &rbac.env.namespace);
    let members = json!([{"clusterID": "edge-1", "server": edge.url(), "secret": "edge-1"}]);
    Set::v1alpha1(&rbac.env, &members);
    let flags = format!("httproutes --clusterset {namespace}/fleet");
    let grants = rbac.grant(&flags);
    let on_secrets = grants
        .iter()
        .filter(|grant| grant.rule["resources"][0] == "secrets");
    let on_secrets: Vec<&Value> = on_secrets.map(|grant| &grant.rule).collect();
    assert_eq!(
        on_secrets,
        [
            &json!({"apiGroups": [""], "resources": ["secrets"], "resourceNames": ["edge-1"], "verbs": ["get"]})
        ]
    );

    let data = json!({"token": rbac.token("edge-1"), "ca.crt": edge.certificate()});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "edge-1"}, "stringData": data});
    rbac.env.apply(&["hub"], &secret.to_string());
    let ran =
        Ran::of(&mut rbac.plugin(&[rbac.access("hub")], &format!("aggregate {flags} -o json")))
            .exits(0);
    assert_eq!(rbac.accepted(), "True");
    assert!(!format!("{ran:?}").contains("eyJ"), "{ran:?}");
}

#[test]
fn the_rights_and_the_arguments_that_commit_698a312_printed_still_do() {
    let rbac = RbacEnv::new();
    let namespace = &rbac.env.namespace;
    let released = |name: &str| {
        let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/data/released");
        fs::read_to_string(folder.join(name))
            .unwrap()
            .replace("released", namespace)
    };
    rbac.grant_printed(|side| released(&format!("rbac-{side}.yaml")));
    let [(_, hub), edge_1, edge_2] = EVERYWHERE.map(|cluster| rbac.access(cluster));
    kubeconfig::write(
        &rbac.path("kubeconfig"),
        &[("statusagg-hub", hub), edge_1, edge_2],
    )
    .unwrap();
    let arguments = released("deployment-args.txt").replace("0.0.0.0:8080", "127.0.0.1:0");
    let mut command = plugin();
    command
        .env("KUBECONFIG", rbac.path("kubeconfig"))
        .args(arguments.lines())
        .arg("-v=6");

    let running = Background::watching(&mut command);
    eventually(|| rbac.accepted(), "True");
    eventually(
        || running.stderr().matches("limit=1 on edge-2: 200").count() >= 2,
        true,
    );
    rbac.report("edge-2", "False");
    eventually(|| rbac.accepted(), "False");
    running.says(&format!("leading, by the Lease {namespace}/{namespace}"));
    // Those rights have none on Gateways, which costs one warning and nothing else.
    let log = running.stderr();
    let mut refusals = log.lines().filter(|line| line.contains("403 Forbidden"));
    assert!(refusals.all(|line| line.contains("/gateways")) && !log.contains("eyJ"));
    assert_eq!(log.matches("a route whose Gateway was deleted").count(), 1);
}
