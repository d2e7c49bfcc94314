//! Routes, a made-up kind and accounts, for the tests that follow a fleet.

use serde_json::{Value, json};

use crate::{
    common::{condition, yaml},
    test_env::{CONTROLLER, EVERYWHERE, TestEnv, eventually},
};

pub const EDGES: [&str; 2] = ["edge-1", "edge-2"];
pub const AGGREGATOR: &str = "statusagg.io/aggregator";

pub fn route(name: &str) -> String {
    format!(
        "apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {{name: {name}}}
spec: {{parentRefs: [{{name: public}}]}}"
    )
}

/// A route's entry. It is accepted if `reason` is `Accepted`, and else rejected for that reason.
pub fn entry(controller: &str, parent: &str, reason: &str, generation: &Value) -> Value {
    let condition = |type_: &str, reason: &str| {
        json!({
            "type": type_,
            "status": if reason == type_ { "True" } else { "False" },
            "reason": reason,
            "message": "",
            "observedGeneration": generation,
            "lastTransitionTime": "2026-01-01T00:00:00Z",
        })
    };
    json!({
        "controllerName": controller,
        "parentRef": {"name": parent},
        "conditions": [condition("Accepted", reason), condition("ResolvedRefs", "ResolvedRefs")],
    })
}

/// What an edge's controller says of a route.
pub fn route_status(route: &Value, reason: &str) -> Value {
    let generation = &route["metadata"]["generation"];
    json!({"parents": [entry("example.com/edge", "public", reason, generation)]})
}

/// One controller's entry in a route; null if it has none.
pub fn entry_of<'a>(route: &'a Value, controller: &str) -> &'a Value {
    let mut entries = route["status"]["parents"].as_array().into_iter().flatten();
    entries
        .find(|entry| entry["controllerName"] == controller)
        .unwrap_or(&Value::Null)
}

/// Our Accepted condition on a hub's route, as `False NotAllowed`.
pub fn accepted_in(route: &Value) -> String {
    brief(condition(entry_of(route, AGGREGATOR), "Accepted"))
}

/// A condition's status and reason.
pub fn brief(condition: &Value) -> String {
    let text = |field: &str| condition[field].as_str().unwrap_or("-");
    format!("{} {}", text("status"), text("reason"))
}

impl TestEnv {
    /// Puts routes everywhere, and has both edges accept them.
    pub fn healthy_routes(&self, names: &[impl AsRef<str>]) {
        for name in names.iter().map(AsRef::as_ref) {
            self.apply(&EVERYWHERE, &route(name));
            for edge in EDGES {
                self.report(edge, name, "Accepted");
            }
        }
    }

    /// Has an edge's controller accept a route, or reject it for another `reason`.
    pub fn report(&self, edge: &str, name: &str, reason: &str) {
        let route = self.object(edge, &format!("httproute/{name}"));
        route
            .update_status(CONTROLLER, |route| route_status(route, reason))
            .unwrap();
    }

    pub fn hub_route(&self, name: &str) -> Value {
        self.object("hub", &format!("httproute/{name}"))
            .get()
            .unwrap()
    }

    /// Waits until the hub's route has this status and reason for Accepted, and returns the message.
    #[track_caller]
    pub fn hub_shows(&self, name: &str, expected: &str) -> String {
        let mut route = Value::Null;
        let look = || {
            route = self.hub_route(name);
            accepted_in(&route)
        };
        eventually(look, expected);
        let accepted = condition(entry_of(&route, AGGREGATOR), "Accepted");
        accepted["message"].as_str().unwrap().to_owned()
    }

    /// Installs a kind with conditions that only this test knows, and returns its qualified plural.
    /// Its one object, `main`, is in [`Self::widget`].
    pub fn install_widgets(&self, cluster: &str) -> String {
        let schema = yaml(
            "type: object
properties:
  spec: {type: object}
  status:
    type: object
    properties:
      conditions: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}",
        );
        self.install(cluster, "Widget", "widgets", &schema)
    }

    /// Installs a kind in this test's own group, and returns its qualified plural.
    pub fn install(&self, cluster: &str, kind: &str, plural: &str, schema: &Value) -> String {
        let group = format!("{}.example.com", self.namespace);
        let name = format!("{plural}.{group}");
        let crd = json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": name},
            "spec": {
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": [{
                    "name": "v1",
                    "served": true,
                    "storage": true,
                    "subresources": {"status": {}},
                    "schema": {"openAPIV3Schema": schema},
                }],
            },
        });
        let client = self.client(cluster);
        client.apply("", &crd).unwrap();
        statusagg_conformance::crds::await_served(client, [&crd]).unwrap();
        name
    }

    pub fn widget(&self) -> String {
        let group = format!("{}.example.com", self.namespace);
        format!("{{apiVersion: {group}/v1, kind: Widget, metadata: {{name: main}}, spec: {{}}}}")
    }

    /// Asks the authorizer, which learns of a role a moment after it is stored.
    pub fn allows(&self, cluster: &str, account: &str, attributes: &Value) -> bool {
        let user = format!("system:serviceaccount:{}:{account}", self.namespace);
        let review = json!({"spec": {"user": user, "resourceAttributes": attributes}});
        let path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
        let answer = self
            .client(cluster)
            .request(http::Method::POST, path, Some(&review));
        answer.unwrap()["status"]["allowed"] == true
    }

    pub fn allows_all(&self, cluster: &str, account: &str) -> bool {
        let all = json!({"namespace": self.namespace, "group": "*", "resource": "*", "verb": "*"});
        self.allows(cluster, account, &all)
    }

    /// Makes an account with every right in this test's namespace, and returns its token.
    pub fn account(&self, cluster: &str, name: &str) -> String {
        let namespace = &self.namespace;
        let manifests = format!(
            "{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: {name}}}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{name: {name}}}
roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}}
subjects: [{{kind: ServiceAccount, name: {name}, namespace: {namespace}}}]"
        );
        self.apply(&[cluster], &manifests);
        eventually(|| self.allows_all(cluster, name), true);
        self.client(cluster)
            .service_account_token(namespace, name)
            .unwrap()
    }
}
