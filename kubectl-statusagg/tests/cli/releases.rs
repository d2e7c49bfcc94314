//! Whole apps, members' own manifests and `since`, on files.

use serde_json::{Value, json};

use crate::{Folder, common::yaml};

const FILES: &str = "--local -f hub.yaml --member-file edge.yaml";

/// The one member of the one item, where the hub and the copy have these fields beside a name.
fn member(type_: &str, hub: &str, copy: &str) -> Value {
    let (version, kind) = type_.rsplit_once('/').unwrap();
    let object = |fields| {
        format!(
            "{{apiVersion: {version}, kind: {kind}, metadata: {{name: a, namespace: b}}, {fields}}}"
        )
    };
    let folder = Folder::with(&[("hub.yaml", &object(hub)), ("edge.yaml", &object(copy))]);
    folder.run(&format!("get {FILES} -o json")).exits(0).json()["items"][0]["members"][0].take()
}

#[test]
fn a_kind_with_no_status_differs_in_what_was_written_and_not_in_what_a_cluster_adds() {
    const ROLE: &str = "rbac.authorization.k8s.io/v1/ClusterRole";
    const BINDING: &str = "rbac.authorization.k8s.io/v1/RoleBinding";
    const POLICY: &str = "networking.k8s.io/v1/NetworkPolicy";
    const ACCOUNT: &str = "v1/ServiceAccount";
    for (type_, hub, copy, path) in [
        (
            BINDING,
            "roleRef: {apiGroup: ''}",
            "roleRef: {apiGroup: rbac.authorization.k8s.io}",
            "",
        ),
        (POLICY, "spec: {}", "spec: {ingress: [{}]}", "spec.ingress"),
        (
            POLICY,
            "spec: {ingress: [{from: [{namespaceSelector: {}, podSelector: {}}]}]}",
            "spec: {ingress: [{from: [{podSelector: {}}]}]}",
            "spec.ingress[0].from[0].namespaceSelector",
        ),
        (
            POLICY,
            "spec: {ingress: [{ports: [{port: 80}]}]}",
            "spec: {podSelector: {}, policyTypes: [Ingress], ingress: [{ports: [{port: 80, protocol: TCP}]}]}",
            "",
        ),
        (
            ACCOUNT,
            "automountServiceAccountToken: false",
            "",
            "automountServiceAccountToken",
        ),
        (
            ACCOUNT,
            "imagePullSecrets: [{name: p}]",
            "imagePullSecrets: [{name: p}, {name: a-dockercfg-x}]",
            "",
        ),
        ("v1/ConfigMap", "data: {a: x}", "data: {a: x}", ""),
        ("v1/ConfigMap", "data: {a: x}", "data: {a: z}", "data.a"),
        (
            "v1/ConfigMap",
            "data: {a: x}",
            "data: {a: x, b: x}",
            "data.b",
        ),
        (
            "v1/ConfigMap",
            "data: {a: x, b: ''}",
            "data: {a: x}",
            "data.b",
        ),
        ("v1/ConfigMap", "", "binaryData: {a: eA==}", "binaryData.a"),
        ("v1/Secret", "data: {a: eA==}", "data: {a: eg==}", "data.a"),
        (
            ACCOUNT,
            "",
            "secrets: [{name: t}], imagePullSecrets: [{name: p}]",
            "",
        ),
        (
            ACCOUNT,
            "imagePullSecrets: [{name: p}]",
            "",
            "imagePullSecrets",
        ),
        (
            ROLE,
            "rules: [{verbs: [get]}]",
            "rules: [{verbs: [get], resourceNames: [x]}]",
            "rules[0].resourceNames",
        ),
        (
            ROLE,
            "aggregationRule: {}, rules: []",
            "aggregationRule: {}, rules: [{verbs: [get]}]",
            "",
        ),
        (
            BINDING,
            "subjects: [{name: x, apiGroup: ''}]",
            "subjects: [{name: x}]",
            "",
        ),
        (
            BINDING,
            "subjects: [{name: x}]",
            "subjects: [{name: z}]",
            "subjects[0].name",
        ),
    ] {
        let found = member(type_, hub, copy);
        let verdict = if path.is_empty() {
            "Healthy"
        } else {
            "Unknown"
        };
        let differs = found["difference"]["path"].as_str().unwrap_or_default();
        assert_eq!(
            (found["verdict"].as_str().unwrap(), differs),
            (verdict, path),
            "{hub} / {copy}"
        );
    }
}

#[test]
fn what_no_server_fills_in_or_accepts_is_a_difference() {
    for (type_, hub, copy, path) in [
        (
            "v1/Service",
            "selector: {a: b}",
            "selector: {a: b, track: old}",
            "spec.selector.track",
        ),
        (
            "v1/Service",
            "",
            "externalIPs: [192.0.2.1]",
            "spec.externalIPs",
        ),
        (
            "v1/Service",
            "selector: {a: b}",
            "selector: {a: b, rollouts-pod-template-hash: c}, type: ClusterIP",
            "",
        ),
        (
            "apps/v1/Deployment",
            "replicas: '3'",
            "replicas: 2",
            "spec.replicas",
        ),
    ] {
        let found = member(
            type_,
            &format!("spec: {{{hub}}}"),
            &format!("spec: {{{copy}}}"),
        );
        assert_eq!(
            found["difference"]["path"].as_str().unwrap_or_default(),
            path
        );
    }
}

#[test]
fn a_restart_counts_only_while_the_member_has_not_had_it() {
    let restarted = |day: u8| match day {
        0 => "spec: {template: {}}".to_owned(),
        _ => format!(
            "spec: {{template: {{metadata: {{annotations: {{kubectl.kubernetes.io/restartedAt: '2026-01-0{day}T00:00:00+01:00'}}}}}}}}"
        ),
    };
    let states = [(0, 1), (1, 2), (2, 1), (1, 0)].map(|(hub, copy)| {
        member("apps/v1/Deployment", &restarted(hub), &restarted(copy))["state"].take()
    });
    assert_eq!(states, ["Pending", "Pending", "OutOfSync", "OutOfSync"]);
}

#[test]
fn since_is_when_the_first_condition_turned_bad_or_the_last_turned_good() {
    let status = |ready: &str, degraded: &str| {
        format!(
            "status: {{conditions: [
              {{type: Ready, status: '{ready}', lastTransitionTime: '2026-01-01T00:00:00Z'}},
              {{type: Degraded, status: '{degraded}', lastTransitionTime: '2026-01-02T00:00:00Z'}}]}}"
        )
    };
    for (ready, degraded, day) in [
        ("True", "False", 2),
        ("True", "True", 2),
        ("False", "True", 1),
        ("False", "False", 1),
    ] {
        let found = member("example.com/v1/Queue", "", &status(ready, degraded));
        assert_eq!(
            found["since"],
            format!("2026-01-0{day}T00:00:00Z"),
            "{ready} {degraded}"
        );
    }
    assert_eq!(member("example.com/v1/Queue", "", "")["since"], Value::Null);

    let behind = format!("spec: {{size: 1}}, {}", status("False", "False"));
    let found = member("example.com/v1/Queue", "spec: {size: 2}", &behind);
    let expected = yaml("[Unknown, Failing, '2026-01-01T00:00:00Z', {path: spec.size}]");
    assert_eq!(
        json!([
            found["verdict"],
            found["ownVerdict"],
            found["since"],
            found["difference"]
        ]),
        expected
    );
}

fn overlays() -> Folder {
    let map = |name: &str, region: &str| {
        format!(
            "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{region: {region}}}}}\n"
        )
    };
    let (us, eu) = (map("shop", "us"), map("shop", "eu") + &map("vat", "eu"));
    Folder::with(&[
        ("hub.yaml", &(map("shop", "none") + &map("vat", "none"))),
        ("dumps/edge-1.yaml", &eu),
        ("dumps/edge-2.yaml", &us),
        ("wanted/edge-1/all.yaml", &eu),
        ("wanted/edge-2.yaml", &us),
        ("wanted/README.md", "Not a member."),
        (
            "rules.yaml",
            "{apiVersion: statusagg.io/v1alpha1, kind: StatusRule, metadata: {name: a}, spec: {target: {kind: ConfigMap}, ignoreSpec: [data.region]}}",
        ),
    ])
}

const OVERLAID: &str = "--local -f hub.yaml --member-file dumps";

#[test]
fn an_object_is_not_expected_where_the_manifests_lack_it() {
    let folder = overlays();
    let shown = folder.run(&format!(
        "get {OVERLAID} --member-manifests wanted --show .data.region"
    ));
    assert_eq!(
        shown.exits(0).stdout,
        "NAME   VERDICT   edge-1   edge-2\nshop   Healthy   eu       us\nvat    Healthy   eu       -\n"
    );
    let nowhere =
        "--member-manifests edge-1=wanted/edge-2.yaml --member-manifests wanted/edge-2.yaml";
    let ran = folder.run(&format!("wait cm/vat {OVERLAID} {nowhere}"));
    ran.exits(1)
        .says("configmap/vat: is in no member's manifests");
}

#[test]
fn wait_says_what_it_did_not_compare() {
    let folder = overlays();
    let wait = |flags: &str| {
        folder
            .run(&format!("wait cm/shop {OVERLAID} {flags}"))
            .exits(0)
    };
    wait("--sync ignore")
        .says("Specs were not compared in full: --sync ignore is set, for configmap/shop.");
    wait("--rules rules.yaml")
        .says("Specs were not compared in full: a rule ignores some fields, for configmap/shop.");
    assert_eq!(wait("--member-manifests wanted").stderr, "");
}

#[test]
fn no_allowance_passes_an_object_that_is_healthy_nowhere() {
    let wait = |dumps: &str| {
        overlays().run(&format!(
            "wait --local -f hub.yaml {dumps} --member-manifests wanted --allow-unhealthy 1"
        ))
    };
    let without_vat = "--member-file edge-1=dumps/edge-2.yaml --member-file dumps/edge-2.yaml";
    wait(without_vat)
        .exits(1)
        .says("configmap/vat on edge-1: MissingOnCluster");
    let old_edge_2 = "--member-file dumps/edge-1.yaml --member-file edge-2=dumps/edge-1.yaml";
    wait(old_edge_2)
        .exits(0)
        .says("lets this pass without edge-2");
}

#[test]
fn a_member_whose_manifests_have_nothing_that_is_selected_is_named() {
    let ran = overlays().run(&format!("wait cm/vat {OVERLAID} --member-manifests wanted"));
    ran.exits(0).says("edge-2 was not judged");
}

#[test]
fn all_kinds_drops_nothing_from_the_files() {
    let ran = overlays().run(&format!("wait --all-kinds {OVERLAID}"));
    ran.exits(1)
        .says("configmap/shop on edge-1, edge-2: OutOfSync");
}

#[test]
fn a_copy_with_no_namespace_is_not_deleted() {
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: b}}";
    let copy = map.replace(", namespace: b", "");
    let folder = Folder::with(&[("hub.yaml", map), ("edge.yaml", &copy)]);
    let ran = folder.run(&format!("wait --for delete {FILES}"));
    ran.exits(1).says("configmap/a on edge: still exists");
}

#[test]
fn a_helm_hook_counts_only_if_an_installed_release_has_it() {
    for (annotations, code) in [
        ("helm.sh/hook: test", 0),
        ("helm.sh/hook: 'pre-delete,post-rollback'", 0),
        (
            "helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded",
            0,
        ),
        ("helm.sh/hook: pre-install", 0),
        (
            "helm.sh/hook: 'pre-install,pre-upgrade', helm.sh/hook-delete-policy: before-hook-creation",
            1,
        ),
    ] {
        let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
        let hook = map.replace(
            "name: a",
            &format!("name: hook, annotations: {{{annotations}}}"),
        );
        let chart = format!("{map}\n---\n{hook}");
        let folder = Folder::with(&[("hub.yaml", &chart), ("edge.yaml", map)]);
        let ran = folder.run(&format!("wait {FILES}"));
        let ran = ran.exits(code);
        assert!(
            (ran.stdout + &ran.stderr).contains("configmap/hook"),
            "{annotations}"
        );
    }
}

#[test]
fn a_token_in_a_secrets_annotation_is_not_shown() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {openshift.io/token-secret.value: sesame}}}";
    let folder = Folder::with(&[("hub.yaml", secret), ("edge.yaml", secret)]);
    let shown = folder
        .run(&format!("get {FILES} --show ..* -o json"))
        .exits(0)
        .stdout;
    assert!(
        shown.contains("Secret") && !shown.contains("sesame"),
        "{shown}"
    );
}

#[test]
fn bad_input_names_its_cause() {
    let folder = overlays();
    for (arguments, cause) in [
        ("get --show .data[", r#"".data[" is not a JSONPath"#),
        ("get --show .data -o wide", "use -o matrix, json or yaml"),
        ("wait --for jsonpath={.data[}=x", "is not a JSONPath"),
        ("wait --for jsonpath={.data.a}=", "a value has to follow"),
        ("wait --allow-unhealthy 120%", "from 0% to 100%"),
        (
            "wait --member-manifests edge1=hub.yaml",
            r#"no member is named "edge1"; did you mean "edge-1"?"#,
        ),
        (
            "wait --member-manifests edge-1=nowhere.yaml",
            "nowhere.yaml",
        ),
        ("wait -k wanted", "the kustomization wanted does not build"),
    ] {
        folder
            .run(&format!("{arguments} {OVERLAID}"))
            .exits(2)
            .says(cause);
    }
}
