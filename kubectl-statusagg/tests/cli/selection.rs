//! Selecting objects with `--local`.

use std::fs;

use crate::{
    Folder,
    common::{Ran, plugin},
    crd,
};

const HUB: &str = "
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {namespace: shop, name: cart, labels: {tier: web}}, spec: {}}
---
{apiVersion: gateway.networking.k8s.io/v1beta1, kind: HTTPRoute, metadata: {namespace: shop, name: pay}, spec: {}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {namespace: bank, name: loan, labels: {tier: api}}, spec: {}}
---
{apiVersion: gateway.envoyproxy.io/v1alpha1, kind: SecurityPolicy, metadata: {namespace: shop, name: cart}, spec: {}}
---
{apiVersion: example.com/v1, kind: Database, metadata: {namespace: shop, name: orders}, spec: {}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: key}, stringData: {key: hidden}}
";

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Database, plural: databases, shortNames: [db], categories: [storage]}
  versions: [{name: v1, subresources: {status: {}}}]
";

/// `kind/name` for each object that `-o name` printed.
fn names(ran: &Ran) -> String {
    let short = |line: &str| {
        let (kind, name) = line.split_once('/').unwrap();
        format!("{}/{name}", kind.split('.').next().unwrap())
    };
    ran.stdout.lines().map(short).collect::<Vec<_>>().join(" ")
}

#[test]
fn objects_are_selected_as_in_kubectl() {
    let folder = Folder::with(&[("hub.yaml", HUB), ("crd.yaml", CRD)]);
    let routes = "httproute/loan httproute/cart httproute/pay";
    for (selection, expected) in [
        (
            "",
            &format!("{routes} securitypolicy/cart database/orders")[..],
        ),
        ("httproute", routes),
        ("HTTPRoutes -A", routes),
        ("httproutes.gateway.networking.k8s.io", routes),
        ("httproute pay loan", "httproute/loan httproute/pay"),
        ("httproute,sp cart", "httproute/cart securitypolicy/cart"),
        (
            "httproute/pay databases/orders",
            "httproute/pay database/orders",
        ),
        ("db --crds crd.yaml", "database/orders"),
        ("storage --crds crd.yaml", "database/orders"),
        ("-n bank", "httproute/loan"),
        ("httproute -n bank -A", routes),
        ("-l tier=web", "httproute/cart"),
        ("httproute -l !tier", "httproute/pay"),
        ("-l tier,tier!=web", "httproute/loan"),
        ("grpcroute", ""),
    ] {
        for command in ["init", "aggregate --member-file hub.yaml"] {
            let ran = folder.run(&format!(
                "{command} --local -f hub.yaml -o name {selection}"
            ));
            assert_eq!(names(&ran.exits(0)), expected, "{command} {selection}");
        }
    }
}

#[test]
fn a_selection_that_cannot_be_met_is_an_error() {
    let folder = Folder::with(&[("hub.yaml", HUB)]);
    for (selection, words) in [
        ("httproute/gone", "gone not found"),
        ("grpcroute/cart", "cart not found"),
        ("httproute/loan -n shop", "shop/loan not found"),
        ("httproute/cart pay", "give either TYPE"),
        ("httproute/shop/cart", "the namespace with -n"),
        ("httproute cart -A", "by name across all namespaces"),
        ("-l a=b=c", "not a label requirement"),
    ] {
        let ran = folder.run(&format!("init --local -f hub.yaml {selection}"));
        assert_eq!(ran.exits(2).says(words).stdout, "");
    }
}

#[test]
fn an_empty_selection_says_so() {
    let ran = Folder::with(&[("hub.yaml", HUB)]).run("init --local -f hub.yaml -n empty -o json");
    assert_eq!(
        ran.exits(0).says("No objects found").json()["items"],
        serde_json::json!([])
    );
}

#[test]
fn the_hub_may_be_several_files_or_a_folder() {
    let (first, rest) = HUB.split_once("---").unwrap();
    let folder = Folder::with(&[
        ("hub/a.yaml", first),
        ("hub/b.yml", rest),
        ("hub/notes.txt", "{"),
    ]);
    for files in [
        "-f hub",
        "-f hub/a.yaml -f hub/b.yml",
        "-f hub -f hub/a.yaml",
    ] {
        let ran = folder.run(&format!("init httproute -n shop --local {files} -o name"));
        assert_eq!(names(&ran.exits(0)), "httproute/cart httproute/pay");
    }
}

#[test]
fn members_that_are_files_need_no_hub() {
    let config = |metadata: &str, currency: &str| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{{metadata}}}, data: {{currency: {currency}}}}}"
        )
    };
    let folder = Folder::with(&[
        ("app.yaml", &config("name: shop", "EUR")),
        ("m/a.yaml", &config("name: shop, namespace: pay", "EUR")),
        ("m/b.yaml", &config("name: shop, namespace: pay", "USD")),
        ("m/c.yaml", HUB),
    ]);
    let ran = folder.run("status --member-file m -f app.yaml").exits(0);
    ran.prints("2 problems in 1 object; healthy on 1 of 3 members")
        .prints("configmap/shop -n pay: data.currency differs from the file")
        .prints("configmap/shop -n pay: has no copy");

    let wait = |member| {
        folder.run(&format!(
            "wait --no-hub --member-file m/{member}.yaml -f app.yaml"
        ))
    };
    wait("a").exits(0).prints("configmap/shop condition met");
    wait("b").exits(1).says("on b: OutOfSync");
    wait("c").exits(1).says("on c: MissingOnCluster");

    let ran = folder.run("get httproutes --no-hub --member-file m -n shop -o name");
    assert_eq!(names(&ran.exits(0)), "httproute/cart httproute/pay");
    let ran = folder.run("get httproute/gone --no-hub --member-file m");
    ran.exits(2).says("default/gone not found on any member");
    for object in ["httproute/gone", "deployment/gone"] {
        let ran = folder.run(&format!(
            "wait {object} --for delete --no-hub --member-file m"
        ));
        ran.exits(0).prints("/gone condition met");
    }
    let ran = folder.run("wait httproute/cart --for delete --no-hub --member-file m");
    ran.exits(1).says("on c: still exists");
}

/// ConfigMaps, each given as `NAMESPACE/NAME`.
fn configs(keys: &str) -> String {
    let config = |key: &str| {
        let (namespace, name) = key.split_once('/').unwrap();
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{namespace: '{namespace}', name: {name}}}}}\n---\n"
        )
    };
    keys.split(' ').map(config).collect()
}

#[test]
fn a_namespace_hides_no_manifest_from_the_gate() {
    let folder = Folder::with(&[
        ("app.yaml", &configs("shop/web stage/web")),
        ("a.yaml", &configs("shop/web")),
    ]);
    for command in ["wait", "get", "check", "status", "wait configmaps"] {
        let ran = folder.run(&format!(
            "{command} --no-hub --member-file a.yaml -f app.yaml -n shop"
        ));
        ran.exits(2)
            .says(r#"stage/web is not in the namespace "shop""#);
    }
    let ran = folder.run("wait --no-hub --member-file a.yaml -f app.yaml");
    ran.exits(1)
        .says("configmap/web (namespace stage) on a: MissingOnCluster");
}

#[test]
fn manifests_with_no_namespace_are_all_in_the_one_that_has_most_of_them() {
    for hub in ["--no-hub", "--local"] {
        let wait = |copies: &str, goal: &str| {
            let (app, dump) = (configs("/web /db"), configs(copies));
            Folder::with(&[("app.yaml", &app), ("a.yaml", &dump)]).run(&format!(
                "wait {hub} --member-file a.yaml -f app.yaml --for {goal}"
            ))
        };
        let ran = wait("shop/web shop/db default/web stage/db", "healthy");
        ran.exits(0).says("the namespace is shop");
        let ran = wait("default/web shop/db", "healthy");
        ran.exits(1).says("configmap/db on a: MissingOnCluster");
        for goal in ["healthy", "delete"] {
            for copies in ["shop/web stage/web", "shop/web stage/db"] {
                let ran = wait(copies, goal);
                ran.exits(2).says("in shop, stage; choose with -n");
            }
        }
    }
}

#[test]
fn a_member_whose_file_is_empty_is_not_healthy() {
    let namespace =
        "{apiVersion: v1, kind: Namespace, metadata: {name: shop}, status: {phase: Active}}";
    let folder = Folder::with(&[
        ("m/a.yaml", namespace),
        ("m/b.yaml", "{apiVersion: v1, kind: List, items: []}"),
    ]);
    let answer = folder.run("status --member-file m -o json").exits(0).json();
    assert_eq!(
        serde_json::json!([answer["healthy"], answer["members"], answer["notes"]]),
        serde_json::json!([
            false,
            [{"name": "a", "state": "Healthy"}, {"name": "b", "state": "Unknown"}],
            ["No object of the selected kinds is in the file of b."],
        ])
    );
}

#[test]
fn a_pipe_is_read_once() {
    let piped = |input: &str, arguments: &str| {
        let folder = Folder::with(&[("hub.yaml", HUB), ("input", input)]);
        let stdin = fs::File::open(folder.0.path().join("input")).unwrap();
        let mut command = plugin();
        command.current_dir(folder.0.path()).stdin(stdin);
        Ran::of(command.args(arguments.split(' ')))
    };
    let namespace =
        "{apiVersion: v1, kind: Namespace, metadata: {name: shop}, status: {phase: Active}}";
    let ran = piped(namespace, "status --member-file edge=-");
    ran.exits(0).prints("All is healthy: 1 object on 1 member");
    let ran = piped(
        HUB,
        "get httproutes -n shop --no-hub --member-file - -o name",
    );
    assert_eq!(names(&ran.exits(0)), "httproute/cart httproute/pay");
    let ran = piped(
        &crd("Widget", "{type: object}"),
        "check httproutes -n shop --local -f hub.yaml --crds -",
    );
    ran.exits(1).prints("Checked 2 objects");
}

#[test]
fn a_copy_with_no_namespace_is_found_by_its_name() {
    let folder = Folder::with(&[
        ("m/a.yaml", &configs("/web")),
        ("m/b.yaml", &configs("/web")),
    ]);
    for (selection, namespace) in [
        ("configmaps", "default"),
        ("configmap/web", "default"),
        ("configmaps -n shop", "shop"),
        ("configmap/web -n shop", "shop"),
    ] {
        let ran = folder.run(&format!("get {selection} --no-hub --member-file m -o json"));
        let items = ran.exits(0).json()["items"].take();
        let [item] = &items.as_array().unwrap()[..] else {
            panic!("{items}");
        };
        assert_eq!(
            [&item["namespace"], &item["verdict"]],
            [namespace, "Healthy"]
        );
    }
}

#[test]
fn check_puts_a_manifest_that_nobody_has_on_the_members() {
    let folder = Folder::with(&[("app.yaml", HUB), ("a.yaml", &configs("shop/web"))]);
    let ran = folder.run("check httproutes --no-hub --member-file a.yaml -f app.yaml");
    ran.exits(1).prints("HTTPRoute shop/cart on members\n");
}

#[test]
fn the_other_dumps_tell_a_namespace_that_one_leaves_out_in_any_order() {
    let folder = Folder::with(&[
        ("a.yaml", &configs("/web")),
        ("b.yaml", &configs("shop/web")),
    ]);
    for selection in ["configmaps", "configmap/web"] {
        for [first, second] in [["a", "b"], ["b", "a"]] {
            let members = format!("--member-file {first}.yaml --member-file {second}.yaml");
            let ran = folder.run(&format!("wait {selection} --no-hub {members}"));
            assert_eq!(ran.exits(0).stdout, "configmap/web condition met\n");
        }
    }
}

#[test]
fn nothing_in_a_members_folder_is_left_out() {
    let get = |deep: &str| {
        let files = [
            ("m/a/web.yaml", &*configs("shop/web")),
            (deep, &configs("shop/db")),
        ];
        Folder::with(&files).run("get configmaps --no-hub --member-file m -o name")
    };
    let ran = get("m/a/shop/more/db.yaml");
    assert_eq!(names(&ran.exits(0)), "configmap/db configmap/web");
    get("m/a/shop/db.txt")
        .exits(2)
        .says("db.txt would not be read");
}
