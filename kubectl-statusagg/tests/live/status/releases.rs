//! Real Helm, and the records of Flux and Argo CD. Their controllers do not run: the tests write
//! their status, on the projects' own CRDs where `STATUSAGG_UPSTREAM` is set.

use std::{fs, process::Command, sync::LazyLock};

use kubectl_statusagg::files;
use serde_json::{Value, json};
use statusagg_conformance::{api::Client, crds, local::Fleet};

use super::{entries, on, settles};
use crate::{
    background::Background,
    common::{Ran, upstream},
};

const EDGES: [&str; 2] = ["edge-1", "edge-2"];
const OLD: &str = "1111111aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
const NEW: &str = "2222222bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb";
const STOPPED: &str = "stopped because a member is Failing";

static FLEET: LazyLock<Fleet> = LazyLock::new(|| {
    let fleet = Fleet::start_with(&EDGES, &crds::Crds::default()).unwrap();
    fleet.start_workloads(&EDGES).unwrap();
    fleet
});

fn client(edge: &str) -> &'static Client {
    FLEET.cluster(edge).unwrap().client()
}

fn command(arguments: &str) -> Command {
    on(
        FLEET.kubeconfig(),
        &format!("{arguments} --grace config=0s"),
    )
}

fn run(arguments: &str) -> Ran {
    Ran::of(&mut command(arguments))
}

/// Its pod needs the Secret, if one is named.
fn deployment(tag: &str, secret: Option<&str>) -> Value {
    let sources = Vec::from_iter(secret.map(|name| json!({"secretRef": {"name": name}})));
    let (labels, container) = (
        json!({"app": "shop"}),
        json!({"name": "app", "image": format!("shop:{tag}"), "envFrom": sources}),
    );
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "shop"},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}}},
    })
}

fn add_secret(edge: &str, namespace: &str) {
    client(edge)
        .apply_yaml(
            namespace,
            "{apiVersion: v1, kind: Secret, metadata: {name: db}}",
        )
        .unwrap();
}

/// `wait` has to be still waiting, for this cause.
#[track_caller]
fn is_held_up(wait: &mut Background, cause: &str) {
    wait.says(cause);
    assert!(wait.is_running());
}

#[test]
fn a_helm_release_is_live_once_the_last_upgrade_is_healthy() {
    let [chart, home] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    fs::create_dir(chart.path().join("templates")).unwrap();
    let write = |name: &str, text: String| fs::write(chart.path().join(name), text).unwrap();
    let helm = |edge: &str, version: &str, more: &[&str]| {
        write(
            "Chart.yaml",
            format!("{{apiVersion: v2, name: shop, version: {version}}}"),
        );
        write(
            "templates/shop.yaml",
            files::to_yaml(&deployment(version, (version != "2.2.0").then_some("db"))).unwrap(),
        );
        // Each version has an object that the other lacks.
        write(
            "templates/secret.yaml",
            format!(
                "apiVersion: v1\nkind: Secret\nmetadata: {{name: v{version}}}\nstringData:\n  password: {{{{ .Values.password }}}}"
            ),
        );
        let mut helm = Command::new("helm");
        helm.env("HOME", home.path())
            .env("KUBECONFIG", FLEET.kubeconfig());
        helm.args("upgrade --install shop . -n helm --create-namespace --set password=hunter2 --kube-context".split(' '));
        Ran::of(helm.arg(edge).args(more).current_dir(chart.path()))
    };
    let flags = "--helm-release shop --members edge-*";
    let mut wait = Background::start(&mut command(&format!(
        "wait {flags} --revision 2.3.0 --timeout 10m"
    )));
    for edge in EDGES {
        helm(edge, "2.2.0", &[]).exits(0);
    }
    run(&format!("wait {flags} --timeout 5m"))
        .exits(0)
        .says("shop: 2.2.0 on edge-1, edge-2");
    run("status --helm-release shpo -n helm --members edge-*")
        .exits(2)
        .says("has the Helm release helm/shpo; in that namespace there are: shop");

    add_secret("edge-1", "helm");
    helm("edge-1", "2.3.0", &[]).exits(0);
    let status = || run(&format!("status {flags}")).exits(0).stdout;
    settles(
        status,
        "shop 2.3.0 is live on 1 of 2 members\n  edge-2  Behind  still on 2.2.0\n",
    );
    run(&format!("wait {flags} --timeout 0"))
        .exits(1)
        .says("on edge-2: Behind: still on 2.2.0");
    run(&format!("get {flags}"))
        .exits(0)
        .says("shop: 2.2.0 on edge-2; 2.3.0 on edge-1");
    run("get deploy -n helm --no-hub --members edge-*")
        .prints("images differ: shop:2.3.0 on edge-1; shop:2.2.0 on edge-2");
    is_held_up(&mut wait, "on 2.2.0, not 2.3.0");

    helm("edge-2", "2.3.0", &[]).exits(0);
    let cause = r#"CreateContainerConfigError: container app: secret "db" not found"#;
    settles(
        || {
            status().contains(&format!(
                "1 of 2 members\n  edge-2  Failing  deployment/shop: {cause}, for "
            ))
        },
        true,
    );
    is_held_up(&mut wait, cause);
    add_secret("edge-2", "helm");
    wait.finish().exits(0).says("shop: 2.3.0 on edge-1, edge-2");
    assert_eq!(status(), "shop 2.3.0 is live on 2 of 2 members\n");
    run("status --helm-release shop --context edge-2")
        .exits(0)
        .prints("live on 1 of 1 member\n");

    let secret = client("edge-1").object("helm", "secret/v2.3.0").unwrap();
    secret
        .patch(&json!({"stringData": {"password": "edited"}}))
        .unwrap();
    let shown = run(&format!("describe {flags} -o json --show-values"))
        .exits(0)
        .prints("data.password differs from the release");
    assert!(!shown.stdout.contains("hunter2") && !shown.stdout.contains("aHVudGVyMg"));

    write(
        "templates/invalid.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_A_Name}}".to_owned(),
    );
    helm("edge-1", "2.3.0", &["--no-hooks"]).exits(1);
    let record = client("edge-2")
        .object("helm", "secret/sh.helm.release.v1.shop.v2")
        .unwrap();
    record
        .patch(&json!({"stringData": {"release": "H4sIAAAA"}}))
        .unwrap();
    run(&format!("status {flags}"))
        .prints("shop 2.3.0 is live on 0 of 2 members\n")
        .prints("revision 3, of 2.3.0, has failed")
        .prints("the Secret helm/sh.helm.release.v1.shop.v2 is no record of Helm's, or is corrupt");
}

#[test]
fn fail_fast_stops_while_helm_waits_for_the_pods_and_not_while_a_hook_may_mend_them() {
    let [chart, home] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    fs::create_dir(chart.path().join("templates")).unwrap();
    let write = |name: &str, text: &str| fs::write(chart.path().join(name), text).unwrap();
    write("Chart.yaml", "{apiVersion: v2, name: till, version: 1.0.0}");
    let till = deployment("1", Some("db"));
    write("templates/till.yaml", &files::to_yaml(&till).unwrap());
    // It never ends, since it needs the same Secret.
    let mut pod = till["spec"]["template"]["spec"].clone();
    pod["restartPolicy"] = "Never".into();
    let metadata = json!({"name": "migrate", "annotations": {"helm.sh/hook": "post-install"}});
    let hook = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {"template": {"spec": pod}}});
    write("templates/hook.yaml", &files::to_yaml(&hook).unwrap());
    let install = |namespace: &str, more: &[&str]| {
        let mut helm = Command::new("helm");
        helm.env("HOME", home.path())
            .env("KUBECONFIG", FLEET.kubeconfig());
        helm.args(
            "install till . --create-namespace --kube-context edge-1 --timeout 10m -n".split(' '),
        );
        Background::start(helm.arg(namespace).args(more).current_dir(chart.path()))
    };
    let wait = "wait --helm-release till --members edge-1 --fail-fast --timeout 2m -n";

    let _helm = install("till-wait", &["--wait"]);
    run(&format!("{wait} till-wait"))
        .exits(1)
        .says(STOPPED)
        .says("is pending-install");

    let _helm = install("till-hook", &[]);
    let problems = || entries(&run("status -n till-hook --members edge-1 -o json").json());
    settles(
        problems,
        [
            "edge-1 Failing Deployment/shop CreateContainerConfigError",
            "edge-1 Failing Job/migrate CreateContainerConfigError",
        ],
    );
    let mut held = Background::start(&mut command(&format!("{wait} till-hook")));
    is_held_up(&mut held, "objects are done; waiting for");
}

fn install(edge: &str, file: &str, [group, version, kind]: [&str; 3], subresources: Value) {
    let plural = format!("{}s", kind.to_lowercase());
    let crd = match std::env::var_os("STATUSAGG_UPSTREAM") {
        Some(_) => {
            files::read(&upstream(&format!("crds-apps/{file}")))
                .unwrap()
                .remove(0)
                .value
        }
        None => {
            let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
            let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": anything, "status": anything}}});
            let version = json!({"name": version, "served": true, "storage": true, "subresources": subresources, "schema": schema});
            json!({
                "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": format!("{plural}.{group}")},
                "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [version]},
            })
        }
    };
    client(edge).apply("", &crd).unwrap();
    crds::await_served(client(edge), [&crd]).unwrap();
}

/// Takes the edges from [`OLD`] to [`NEW`], where edge-2 at first lacks a Secret. `record` does the
/// tool's bookkeeping for an edge and a commit, with whether it still waits for health.
fn rolls_out(namespace: &str, flags: &str, prefix: &str, record: impl Fn(&str, &str, bool)) {
    let deliver = |edge: &str, commit: &str| {
        client(edge)
            .apply(
                namespace,
                &deployment(commit, (commit == NEW).then_some("db")),
            )
            .unwrap();
        record(edge, commit, false);
    };
    let mut wait = Background::start(&mut command(&format!(
        "wait {flags} --revision 2222222 --timeout 10m"
    )));
    add_secret("edge-1", namespace);
    deliver("edge-2", OLD);
    deliver("edge-1", NEW);
    let status = || run(&format!("status {flags}")).exits(0).stdout;
    let behind = format!(
        "shop {prefix}2222222 is live on 1 of 2 members\n  edge-2  Unknown  on {prefix}1111111, not {prefix}2222222\n"
    );
    settles(status, behind);
    run(&format!("wait {flags} --timeout 0")).exits(1);
    is_held_up(&mut wait, "1111111, not 2222222");

    deliver("edge-2", NEW);
    let problems = || entries(&run(&format!("status {flags} -o json")).json());
    settles(
        problems,
        ["edge-2 Failing Deployment/shop CreateContainerConfigError"],
    );
    is_held_up(&mut wait, r#"secret "db" not found"#);
    record("edge-2", NEW, true);
    run(&format!(
        "wait {flags} --revision 2222222 --fail-fast --timeout 2m"
    ))
    .exits(1)
    .says(STOPPED);
    record("edge-2", NEW, false);
    add_secret("edge-2", namespace);
    wait.finish()
        .exits(0)
        .prints("deployment.apps/shop condition met");

    client("edge-1")
        .object(namespace, "deployment/shop")
        .unwrap()
        .delete()
        .unwrap();
    settles(
        problems,
        ["edge-1 Missing Deployment/shop MissingOnCluster"],
    );
}

#[test]
fn a_flux_kustomization_is_judged_by_its_inventory_on_each_member() {
    for edge in EDGES {
        let kind = ["kustomize.toolkit.fluxcd.io", "v1", "Kustomization"];
        install(
            edge,
            "flux/kustomizations.yaml",
            kind,
            json!({"status": {}}),
        );
        client(edge).create_namespace("flux").unwrap();
    }
    rolls_out(
        "flux",
        "--flux-kustomization flux/shop --members edge-*",
        "main@",
        |edge, commit, is_waiting| {
            let manifest = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: shop},
          spec: {interval: 1m, prune: true, sourceRef: {kind: GitRepository, name: fleet}}}";
            client(edge).apply_yaml("flux", manifest).unwrap();
            let revision = format!("main@sha1:{commit}");
            let condition = |type_| {
                let (status, reason) = match is_waiting {
                    true => ("Unknown", "Progressing"),
                    false => ("True", "ReconciliationSucceeded"),
                };
                json!({"type": type_, "status": status, "reason": reason, "message": "", "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z"})
            };
            let applied = format!("main@sha1:{}", if is_waiting { OLD } else { commit });
            let status = json!({
                "observedGeneration": 1, "lastAppliedRevision": applied, "lastAttemptedRevision": revision,
                "inventory": {"entries": [{"id": "flux_shop_apps_Deployment", "v": "v1"}, {"id": "_flux__Namespace", "v": "v1"}]},
                "conditions": [condition("Ready"), condition("Healthy")],
            });
            let kustomization = client(edge).object("flux", "kustomization/shop").unwrap();
            kustomization
                .write_status("kustomize-controller", &status)
                .unwrap();
        },
    );
    run("get --flux-kustomization shop --members edge-*")
        .exits(0)
        .prints("kustomization/shop");
    run("get --flux-kustomization shpo --members edge-*")
        .exits(2)
        .says("there are: flux/shop");
}

#[test]
fn an_application_sets_members_are_its_destinations() {
    // Argo CD runs on edge-1, and reaches edge-2 through a Secret.
    let (argo, remote) = (client("edge-1"), FLEET.cluster("edge-2").unwrap());
    install(
        "edge-1",
        "argo-cd/applications.yaml",
        ["argoproj.io", "v1alpha1", "Application"],
        json!({}),
    );
    argo.create_namespace("argocd").unwrap();
    let config = json!({"bearerToken": remote.token(), "tlsClientConfig": {"caData": remote.access().cluster["certificate-authority-data"]}});
    let clusters = [
        ("edge-1", "https://kubernetes.default.svc"),
        ("edge-2", remote.url()),
        ("unused", ""),
    ];
    for (name, server) in clusters {
        let secret = json!({
            "apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "labels": {"argocd.argoproj.io/secret-type": "cluster"}},
            "stringData": {"name": name, "server": server, "config": config.to_string()},
        });
        argo.apply("argocd", &secret).unwrap();
    }
    let application = |name: &str, destination: Value, commit: &str, health: &str| {
        let source = json!({"repoURL": "https://git.example/shop", "path": "app"});
        let application = json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
            "metadata": {"name": format!("shop-{name}"), "ownerReferences": [{"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "name": "shop", "uid": "1"}]},
            "spec": {"project": "default", "source": source, "destination": destination},
            "status": {
                "health": {"status": health},
                "sync": {"status": "Synced", "revision": commit, "comparedTo": {"source": source, "destination": destination}},
                "resources": [
                    {"group": "apps", "version": "v1", "kind": "Deployment", "namespace": "argo", "name": "shop"},
                    {"group": "batch", "version": "v1", "kind": "Job", "namespace": "argo", "name": "migrate", "hook": true},
                ],
            },
        });
        argo.apply("argocd", &application).unwrap();
    };
    let record = |edge: &str, commit: &str, is_waiting: bool| {
        let health = if is_waiting { "Progressing" } else { "Healthy" };
        let (_, server) = clusters.iter().find(|it| it.0 == edge).unwrap();
        application(edge, json!({"server": server}), commit, health);
    };
    EDGES
        .iter()
        .for_each(|edge| drop(client(edge).create_namespace("argo").unwrap()));
    record("edge-2", OLD, false);
    let flags = "--argocd-app shop --context edge-1";
    rolls_out("argo", flags, "", record);

    run("status --argocd-app shop-edge-2 --context edge-1")
        .exits(0)
        .prints("shop-edge-2 2222222 is live on 1 of 1 member\n");
    run("status --argocd-app shpo --context edge-1")
        .exits(2)
        .says("named argocd/shpo; there are: shop");
    application("lost", json!({"name": "lost"}), NEW, "Healthy");
    run(&format!("status {flags}"))
        .exits(3)
        .prints("live on 1 of 3 members\n  lost    Unreachable");
}
