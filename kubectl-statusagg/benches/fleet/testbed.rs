//! A hub and three members with 1,000 routes each.

use std::{process::Command, thread, time::Duration};

use serde_json::{Value, json};
use statusagg_conformance::local::Fleet;
use tokio::runtime::{Builder, Runtime};

use crate::{
    bare::{Routes, side_by_side},
    process::plugin,
};

pub const ROUTES: usize = 1000;
pub const NAMESPACE: &str = "shop";

pub struct Testbed {
    pub hub: Routes,
    pub members: Vec<Routes>,
    pub fleet: Fleet,
    pub runtime: Runtime,
}

pub fn name(index: usize) -> String {
    format!("route-{index:04}")
}

/// With two rules, and every default spelled out.
pub fn route(name: &str) -> Value {
    let rule = |path: &str| {
        json!({
            "matches": [{"path": {"type": "PathPrefix", "value": format!("/{name}/{path}")}}],
            "backendRefs": [{"group": "", "kind": "Service", "name": path, "port": 8080, "weight": 1}],
        })
    };
    json!({
        "apiVersion": "gateway.networking.k8s.io/v1",
        "kind": "HTTPRoute",
        "metadata": {"name": name},
        "spec": {"parentRefs": [parent()], "rules": [rule("api"), rule("web")]},
    })
}

fn parent() -> Value {
    json!({"group": "gateway.networking.k8s.io", "kind": "Gateway", "name": "public"})
}

/// A controller's status: fine, or failing with these words.
pub fn status(failure: Option<&str>) -> Value {
    let condition = |type_: &str, status: &str, reason: &str, message: &str| {
        json!({
            "type": type_, "status": status, "reason": reason, "message": message,
            "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z",
        })
    };
    let resolved = match failure {
        Some(words) => condition("ResolvedRefs", "False", "BackendNotFound", words),
        None => condition("ResolvedRefs", "True", "ResolvedRefs", "3/3 clusters"),
    };
    let conditions = [
        condition("Accepted", "True", "Accepted", "3/3 clusters"),
        resolved,
    ];
    json!({"parents": [{"parentRef": parent(), "controllerName": "example.com/edge", "conditions": conditions}]})
}

impl Testbed {
    pub fn start() -> Self {
        let fleet = Fleet::start(&["hub", "edge-1", "edge-2", "edge-3"]).unwrap();
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let mut clusters = Self::populate(&fleet, &runtime, NAMESPACE, ROUTES);
        Self {
            hub: clusters.remove(0),
            members: clusters,
            fleet,
            runtime,
        }
    }

    /// Makes a namespace with routes everywhere, which the members accept.
    pub fn populate(
        fleet: &Fleet,
        runtime: &Runtime,
        namespace: &str,
        count: usize,
    ) -> Vec<Routes> {
        let populated = fleet.clusters().iter().map(|cluster| {
            cluster.client().create_namespace(namespace).unwrap();
            let routes = runtime.block_on(Routes::connect(cluster.kubeconfig(), namespace));
            let creations = (0..count).map(name).map(async |name| {
                routes.create(&route(&name)).await;
                if cluster.name() != "hub" {
                    routes.patch_status(&name, &status(None)).await;
                }
            });
            runtime.block_on(side_by_side(16, creations));
            routes
        });
        populated.collect()
    }

    pub fn aggregate(&self, more: &str) -> Command {
        let mut command = plugin(&format!(
            "aggregate httproutes -n {NAMESPACE} --members edge-* {more}"
        ));
        command.env("KUBECONFIG", self.fleet.kubeconfig());
        command
    }

    /// By the hub's own counter.
    pub fn hub_writes(&self) -> u64 {
        let metrics = self.fleet.clusters()[0]
            .client()
            .get_text("/metrics")
            .unwrap();
        let writes = metrics.lines().filter(|line| {
            line.starts_with("apiserver_request_total{")
                && line.contains(r#"resource="httproutes""#)
                && line.contains(r#"subresource="status""#)
        });
        writes
            .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
            .sum()
    }

    /// The same, once a second has passed without one.
    pub fn hub_writes_at_rest(&self) -> u64 {
        loop {
            let before = self.hub_writes();
            thread::sleep(Duration::from_secs(1));
            if self.hub_writes() == before {
                return before;
            }
        }
    }
}
