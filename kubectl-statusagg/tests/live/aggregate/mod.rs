//! `aggregate` and `init`, and the objects that their tests share.

mod init;
mod promises;
pub mod race;
mod reading;
mod writing;

use serde_json::Value;
use statusagg_conformance::crds::await_served;

use crate::{common::yaml, test_env::TestEnv};

const EDGES: &str = "--members edge-1,edge-2";

const ROUTE: &str = "
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: rates}
spec: {parentRefs: [{name: public}]}
";

const POLICY: &str = "
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata: {name: auth}
spec: {targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: public}]}
";

fn said(type_: &str, status: &str, reason: &str, message: &str) -> String {
    format!(
        "{{type: {type_}, status: '{status}', reason: {reason}, message: '{message}', lastTransitionTime: '2026-01-01T00:00:00Z'}}"
    )
}

/// A route's status, in which `controller` serves it on the Gateway `public`.
fn served_by(controller: &str) -> String {
    let [accepted, resolved] =
        ["Accepted", "ResolvedRefs"].map(|type_| said(type_, "True", type_, ""));
    format!(
        "parents: [{{parentRef: {{name: public}}, controllerName: {controller}, conditions: [{accepted}, {resolved}]}}]"
    )
}

/// A policy's status, with this Accepted for one Gateway.
fn judged(gateway: &str, status: &str, reason: &str, message: &str) -> String {
    let accepted = said("Accepted", status, reason, message);
    format!(
        "ancestors: [{{ancestorRef: {{name: {gateway}}}, controllerName: example.com/edge, conditions: [{accepted}]}}]"
    )
}

/// A route that both edges serve.
fn serve_route(env: &TestEnv) {
    env.apply(&crate::test_env::EVERYWHERE, ROUTE);
    for edge in ["edge-1", "edge-2"] {
        env.set_status(edge, "httproute/rates", &served_by("example.com/edge"));
    }
}

/// A kind in the group `aggregate.example.com`. Each test has its own.
struct Custom<'a> {
    kind: &'a str,
    version: &'a str,
    status: &'a str,
    subresources: &'a str,
}

impl<'a> Custom<'a> {
    fn named(kind: &'a str) -> Self {
        let status = "{type: object, x-kubernetes-preserve-unknown-fields: true}";
        Self {
            kind,
            version: "v1",
            status,
            subresources: "{status: {}}",
        }
    }

    /// With a label, as the server records no manager on an object that was created empty.
    fn manifest(&self, name: &str) -> Value {
        let Self { kind, version, .. } = self;
        yaml(&format!(
            "{{apiVersion: aggregate.example.com/{version}, kind: {kind}, metadata: {{name: {name}, labels: {{app: test}}}}}}"
        ))
    }

    /// Installs the CRD, and an object named `one`.
    fn install(&self, env: &TestEnv, clusters: &[&str]) {
        let Self {
            kind,
            version,
            status,
            subresources,
        } = self;
        let plural = format!("{}s", kind.to_lowercase());
        let crd = yaml(&format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
               metadata: {{name: {plural}.aggregate.example.com}},
               spec: {{group: aggregate.example.com, scope: Namespaced, names: {{kind: {kind}, plural: {plural}}},
                 versions: [{{name: {version}, served: true, storage: true, subresources: {subresources},
                   schema: {{openAPIV3Schema: {{type: object, properties: {{status: {status}}}}}}}}}]}}}}"
        ));
        let clients = || clusters.iter().map(|cluster| env.client(cluster));
        clients().for_each(|client| drop(client.create("", &crd).unwrap()));
        for client in clients() {
            await_served(client, [&crd]).unwrap();
            client
                .create(&env.namespace, &self.manifest("one"))
                .unwrap();
        }
    }
}

/// How many requests for a resource, with this label, a server has answered by its own counter.
fn requests(env: &TestEnv, cluster: &str, plural: &str, label: &str) -> u64 {
    let metrics = env.client(cluster).get_text("/metrics").unwrap();
    let resource = format!(r#",resource="{plural}""#);
    let lines = metrics
        .lines()
        .filter(|line| line.starts_with("apiserver_request_total{"));
    lines
        .filter(|line| line.contains(&resource) && line.contains(label))
        .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
        .sum()
}
