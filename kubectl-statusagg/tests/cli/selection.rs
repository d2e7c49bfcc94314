//! Selecting objects with `--local`.

use crate::{Folder, common::Ran};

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
