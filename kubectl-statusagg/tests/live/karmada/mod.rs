//! `--karmada`, with the binding CRDs, `Cluster` as a CRD, and a stand-in for the cluster proxy.

mod proxy;

use std::process::{Child, Command, Stdio};

use serde_json::json;
use statusagg_conformance::crds;

use self::proxy::Proxy;
use crate::{
    common::{Ran, summary, yaml},
    test_env::{TestEnv, eventually},
};

const CLUSTER_CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusters.cluster.karmada.io}
spec:
  group: cluster.karmada.io
  scope: Cluster
  names: {kind: Cluster, plural: clusters}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
";

/// A hub with two push members and one that pulls, and the route `shop` on the hub.
struct Karmada {
    proxy: Proxy,
    env: TestEnv,
}

impl Karmada {
    fn new() -> Self {
        let env = TestEnv::alone();
        env.apply(&["hub"], CLUSTER_CRD);
        crds::await_served(env.client("hub"), [&yaml(CLUSTER_CRD)]).unwrap();
        let karmada = Self {
            proxy: Proxy::start(env.fleet()),
            env,
        };
        for (name, mode) in [("edge-1", "Push"), ("edge-2", "Push"), ("far", "Pull")] {
            karmada.register(name, mode, "True");
        }
        karmada.route("hub", "shop.example.com", None);
        karmada
    }

    fn register(&self, name: &str, mode: &str, ready: &str) {
        let cluster = json!({
            "apiVersion": "cluster.karmada.io/v1alpha1",
            "kind": "Cluster",
            "metadata": {"name": name},
            "spec": {"syncMode": mode},
            "status": {"conditions": [{"type": "Ready", "status": ready}]},
        });
        self.env.client("hub").apply("", &cluster).unwrap();
    }

    fn route(&self, cluster: &str, hostname: &str, stamp: Option<&str>) {
        let annotations = stamp.map_or(
            json!({}),
            |s| json!({"resourcetemplate.karmada.io/generation": s}),
        );
        let route = json!({
            "apiVersion": "gateway.networking.k8s.io/v1",
            "kind": "HTTPRoute",
            "metadata": {"name": "shop", "annotations": annotations},
            "spec": {"parentRefs": [{"name": "public"}], "hostnames": [hostname]},
        });
        self.env.apply(&[cluster], &route.to_string());
    }

    /// A copy whose hostname is overridden, and that its controller accepts or not.
    fn propagate(&self, member: &str, accepted: &str) {
        self.route(member, &format!("{member}.example.com"), Some("1"));
        self.env
            .set_status(member, "httproute/shop", &route_status(accepted));
    }

    fn bind(&self, members: &[&str]) {
        let resource = json!({
            "apiVersion": "gateway.networking.k8s.io/v1",
            "kind": "HTTPRoute",
            "namespace": self.env.namespace,
            "name": "shop",
        });
        let clusters: Vec<_> = members.iter().map(|name| json!({"name": name})).collect();
        let binding = json!({
            "apiVersion": "work.karmada.io/v1alpha2",
            "kind": "ResourceBinding",
            "metadata": {"name": "shop-httproute"},
            "spec": {"resource": resource, "clusters": clusters},
        });
        self.env.apply(&["hub"], &binding.to_string());
    }

    /// What the agent of the Pull member does.
    fn report(&self, accepted: &str) {
        let item =
            json!({"clusterName": "far", "applied": true, "status": yaml(&route_status(accepted))});
        let status = json!({"aggregatedStatus": [item]});
        self.env
            .set_status("hub", "resourcebinding/shop-httproute", &status.to_string());
    }

    fn aggregate(&self, more: &str) -> Command {
        let mut command = self
            .env
            .command(&format!("aggregate httproutes --karmada {more}"));
        command.env("KUBECONFIG", self.proxy.kubeconfig());
        command
    }

    fn accepted(&self) -> String {
        summary(&self.env.status("httproute/shop")["parents"][0], "Accepted")
    }
}

fn route_status(accepted: &str) -> String {
    let reason = if accepted == "True" {
        "Accepted"
    } else {
        "NoMatchingParent"
    };
    let rest = "message: '', lastTransitionTime: '2026-01-01T00:00:00Z', observedGeneration: 1";
    format!(
        "parents:
- parentRef: {{name: public}}
  controllerName: example.com/edge
  conditions:
  - {{type: Accepted, status: '{accepted}', reason: {reason}, {rest}}}
  - {{type: ResolvedRefs, status: 'True', reason: ResolvedRefs, {rest}}}"
    )
}

struct KilledOnDrop(Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn an_object_is_expected_where_its_binding_places_it_whatever_is_overridden() {
    let karmada = Karmada::new();
    karmada.bind(&["edge-1"]);
    karmada.propagate("edge-1", "True");
    Ran::of(&mut karmada.aggregate("")).exits(0);
    assert_eq!(karmada.accepted(), "True Accepted: 1/1 clusters");

    karmada.bind(&["edge-1", "edge-2"]);
    Ran::of(&mut karmada.aggregate("")).exits(0);
    assert_eq!(
        karmada.accepted(),
        "Unknown MissingOnCluster: 1/2 clusters; edge-2: has no copy"
    );

    karmada.bind(&["edge-1"]);
    karmada.route("hub", "store.example.com", None);
    Ran::of(&mut karmada.aggregate("")).exits(0);
    assert_eq!(
        karmada.accepted(),
        "Unknown OutOfSync: 0/1 clusters; edge-1: has generation 1 of the hub's spec, not 2"
    );
}

#[test]
fn a_member_that_another_flag_names_counts_beside_the_bindings() {
    let karmada = Karmada::new();
    karmada.bind(&["edge-1"]);
    karmada.propagate("edge-1", "True");
    karmada.propagate("edge-2", "False");
    let dump = tempfile::NamedTempFile::new().unwrap();
    let copy = karmada
        .env
        .object("edge-2", "httproute/shop")
        .get()
        .unwrap();
    std::fs::write(&dump, copy.to_string()).unwrap();
    Ran::of(&mut karmada.aggregate(&format!("--member-file lab={}", dump.path().display())))
        .exits(0);
    assert_eq!(
        karmada.accepted(),
        "False NoMatchingParent: 1/2 clusters; lab: NoMatchingParent"
    );
}

#[test]
fn a_member_with_no_proxy_is_read_from_the_binding_while_its_cluster_is_ready() {
    let karmada = Karmada::new();
    karmada.bind(&["far"]);
    karmada.report("False");
    Ran::of(&mut karmada.aggregate("")).exits(0);
    assert_eq!(
        karmada.accepted(),
        "False NoMatchingParent: 0/1 clusters; far: NoMatchingParent"
    );

    karmada.report("True");
    karmada.register("far", "Pull", "False");
    Ran::of(&mut karmada.aggregate(""))
        .exits(3)
        .says("far is unreachable");
    assert_eq!(
        karmada.accepted(),
        "Unknown ClusterUnreachable: 0/1 clusters; far: is not Ready in Karmada"
    );
}

#[test]
fn a_watch_follows_bindings_copies_reports_and_outages() {
    let karmada = Karmada::new();
    let becomes = |expected: &str| eventually(|| karmada.accepted(), expected);
    karmada.bind(&["edge-1"]);
    karmada.propagate("edge-1", "True");
    let mut command = karmada.aggregate("--watch --unreachable-after 3s");
    let _watch = KilledOnDrop(command.stdout(Stdio::null()).spawn().unwrap());
    becomes("True Accepted: 1/1 clusters");

    karmada.bind(&["edge-1", "edge-2", "far"]);
    karmada.propagate("edge-2", "False");
    becomes("False NoMatchingParent: 1/3 clusters; edge-2: NoMatchingParent; far: has no copy");
    karmada.propagate("edge-2", "True");
    karmada.report("True");
    becomes("True Accepted: 3/3 clusters");

    karmada.register("far", "Pull", "False");
    becomes("Unknown ClusterUnreachable: 2/3 clusters; far: is not Ready in Karmada");
    karmada.register("far", "Pull", "True");
    karmada.env.cluster("edge-2").freeze().unwrap();
    becomes("Unknown ClusterUnreachable: 2/3 clusters; edge-2: does not answer");
    karmada.env.cluster("edge-2").thaw().unwrap();
    becomes("True Accepted: 3/3 clusters");
}

#[test]
fn a_pull_member_is_read_from_the_binding_when_its_proxy_fails() {
    let karmada = Karmada::new();
    karmada.bind(&["far"]);
    karmada.report("False");
    let as_by_default =
        json!({"apiEndpoint": "https://far.test", "impersonatorSecretRef": {"name": "far"}});
    let far = karmada.env.object("hub", "clusters.cluster.karmada.io/far");
    far.patch(&json!({"spec": as_by_default})).unwrap();
    let ran = Ran::of(&mut karmada.aggregate(""));
    far.delete().unwrap();
    ran.exits(0);
    assert_eq!(
        karmada.accepted(),
        "False NoMatchingParent: 0/1 clusters; far: NoMatchingParent"
    );
}
