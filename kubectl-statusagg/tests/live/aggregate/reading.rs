//! Finding objects on the hub, and their copies on members.

use std::{fs, thread};

use super::{Custom, EDGES, POLICY, ROUTE, judged, said, serve_route};
use crate::{
    common::summary,
    test_env::{EVERYWHERE, TestEnv},
};

#[test]
fn objects_are_selected_as_in_kubectl() {
    let env = TestEnv::new();
    let (here, elsewhere) = (&env.namespace, format!("{}-b", env.namespace));
    let labelled = |name: &str| {
        ROUTE.replace(
            "name: rates",
            &format!("name: {name}, labels: {{test: {here}}}"),
        )
    };
    env.apply(
        &["hub"],
        &format!("{ROUTE}---{POLICY}---{}", labelled("near")),
    );
    env.client("hub").create_namespace(&elsewhere).unwrap();
    env.client("hub")
        .apply_yaml(&elsewhere, &labelled("far"))
        .unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{POLICY}---{ROUTE}")).unwrap();

    for (selection, expected) in [
        ("HTTPRoutes", &["near", "rates"][..]),
        (
            "httproutes.v1beta1.gateway.networking.k8s.io rates",
            &["rates"],
        ),
        ("sp,httproute", &["auth", "near", "rates"]),
        ("httproute/near sp/auth", &["near", "auth"]),
        ("envoy-gateway", &["auth"]),
        (&format!("httproute -l test={here}"), &["near"]),
        (&format!("-A -l test={here}"), &["near", "far"]),
        (&format!("-f {}", file.path().display()), &["auth", "rates"]),
    ] {
        let ran = env
            .run(&format!("init {selection} --dry-run -o name"))
            .exits(0);
        let names: Vec<_> = ran
            .stdout
            .lines()
            .map(|line| line.split_once('/').unwrap().1)
            .collect();
        assert_eq!(names, expected, "{selection}");
    }
    for (selection, words) in [
        ("httproute rates gone", "gone not found on the hub"),
        (
            "httproute,securitypolcy",
            r#"did you mean "securitypolicy"?"#,
        ),
    ] {
        env.run(&format!("init {selection}")).exits(2).says(words);
    }
    assert!(env.status("httproute/rates").is_null());
}

#[test]
fn a_copy_that_lacks_the_selecting_label_is_found_and_out_of_sync() {
    let env = TestEnv::new();
    serve_route(&env);
    env.apply(
        &["hub", "edge-1"],
        &ROUTE.replace("name: rates", "name: rates, labels: {tier: web}"),
    );
    env.run(&format!("aggregate httproute -l tier=web {EDGES}"))
        .exits(0);
    assert_eq!(
        summary(&env.status("httproute/rates")["parents"][0], "Accepted"),
        "Unknown OutOfSync: 1/2 clusters; edge-2: metadata.labels.tier differs from the hub"
    );
}

#[test]
fn the_default_selection_finds_a_policy_by_its_schema() {
    let env = TestEnv::new();
    let open = "{type: object, x-kubernetes-preserve-unknown-fields: true}";
    let status = format!(
        "{{type: object, properties: {{ancestors: {{type: array, items: {{type: object, properties: {{
           ancestorRef: {open}, controllerName: {{type: string}}, conditions: {{type: array, items: {open}}}}}}}}}}}}}"
    );
    Custom {
        status: &status,
        ..Custom::named("Throttle")
    }
    .install(&env, &["hub", "edge-1"]);
    Custom::named("Bystander").install(&env, &["hub"]);
    env.set_status(
        "edge-1",
        "throttle/one",
        &judged("public", "False", "Invalid", "too low"),
    );

    // A dry run, as the default selection has other tests' cluster-scoped objects too.
    let list = env
        .run("aggregate --members edge-1 --dry-run -o json")
        .json();
    let mut items = list["items"].as_array().unwrap().clone();
    items.retain(|item| item["metadata"]["namespace"] == env.namespace);
    assert_eq!(
        items.iter().map(|item| &item["kind"]).collect::<Vec<_>>(),
        ["Throttle"]
    );
    assert_eq!(
        summary(&items[0]["status"]["ancestors"][0], "Accepted"),
        "False Invalid: 0/1 clusters; edge-1: too low"
    );
}

#[test]
fn a_member_may_serve_another_version_and_one_that_lacks_the_kind_is_missing() {
    let env = TestEnv::new();
    Custom::named("Cache").install(&env, &["hub"]);
    Custom {
        version: "v1alpha1",
        ..Custom::named("Cache")
    }
    .install(&env, &["edge-1"]);
    env.set_status(
        "edge-1",
        "cache/one",
        &format!("conditions: [{}]", said("Ready", "True", "Up", "")),
    );
    env.run(&format!("aggregate caches {EDGES}")).exits(0);
    assert_eq!(
        summary(&env.status("cache/one"), "Ready"),
        "Unknown MissingOnCluster: 1/2 clusters; edge-2: does not serve this kind"
    );
}

#[test]
fn lists_are_followed_past_their_first_page() {
    let env = TestEnv::new();
    let kind = Custom::named("Page");
    kind.install(&env, &EVERYWHERE[..2]);
    thread::scope(|scope| {
        for client in ["hub", "edge-1"].map(|name| env.client(name)) {
            let (kind, namespace) = (&kind, &env.namespace);
            // These sort before `one`, which so is alone on the second page.
            scope.spawn(move || {
                (0..500).for_each(|n| {
                    drop(
                        client
                            .create(namespace, &kind.manifest(&format!("n{n}")))
                            .unwrap(),
                    )
                })
            });
        }
    });
    env.set_status("edge-1", "page/one", "phase: Last");
    let list = env
        .run("aggregate pages --members edge-1 --dry-run -o json")
        .exits(0)
        .json();
    assert_eq!(list["items"].as_array().unwrap().len(), 501);
    assert_eq!(list["items"][500]["status"]["phase"], "Last");
}
