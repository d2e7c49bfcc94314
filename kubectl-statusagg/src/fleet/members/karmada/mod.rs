//! Karmada's clusters as members, and its bindings as placements.

mod bindings;

pub use bindings::Placements;

use super::{Agent, Error, Member, Request, Source};
use crate::{
    api::{Condition, GroupKind, Object, Selector, Truth, json},
    client::{ClusterConfig, Query},
    fleet::discovery::{Hub, Target},
};

const CLUSTER_GROUP: &str = "cluster.karmada.io";

/// `--karmada`.
#[derive(Clone)]
pub struct Karmada {
    pub selector: Selector,
    /// Then no binding is read, and so no agent's report.
    pub no_hub: bool,
}

impl Karmada {
    /// Reading members through the proxy, where `get` covers their lists and watches.
    pub const PROXY: Request = ("get", CLUSTER_GROUP, "clusters/proxy", String::new());

    /// The requests for the clusters, and for the bindings of the targets' objects.
    pub fn requests(targets: &[Target]) -> Vec<Request> {
        let mut requests = vec![("list", CLUSTER_GROUP, "clusters", String::new())];
        for target in targets {
            let plural = match target.kind.resource.namespaced {
                true => "resourcebindings",
                false => "clusterresourcebindings",
            };
            for query in target.scope.queries() {
                let request = |verb| (verb, bindings::GROUP, plural, query.namespace.clone());
                requests.extend(["list", "watch"].map(request));
            }
        }
        requests
    }

    /// The hub's `Cluster` objects, by name.
    pub(super) async fn members(&self, hub: &Hub) -> Result<Vec<Member>, Error> {
        let kind = GroupKind::new(CLUSTER_GROUP, "Cluster");
        let resource = hub.resource(&kind).ok_or(Error::usage(
            "--karmada: the hub serves no clusters.cluster.karmada.io",
        ))?;
        let query = Query {
            selector: self.selector.clone(),
            ..Query::default()
        };
        let (clusters, _) = hub.cluster.list_whole(resource, &query).await?;
        let member = |cluster: &Object| {
            let (name, spec) = (cluster.name(), cluster.spec());
            let pulls = spec["syncMode"] == "Pull";
            // A Pull cluster has these by default, whether or not Karmada can reach it.
            let lacks_proxy = json::text(&spec["apiEndpoint"]).is_empty()
                || spec["impersonatorSecretRef"].is_null();
            let path = format!("/apis/{}/clusters/{name}/proxy", resource.api_version());
            let source = match pulls && lacks_proxy {
                true if self.no_hub => {
                    Source::Live(ClusterConfig::unusable(name, "Karmada has no proxy to it"))
                }
                true => Source::Agent,
                false => Source::Live(hub.cluster.config().proxied(name, &path)),
            };
            let conditions = Condition::all_in(cluster.status());
            let is_ready = |c: &Condition| c.type_ == "Ready" && c.status == Truth::True;
            let agent = match conditions.iter().any(is_ready) {
                true => Agent::Ready,
                false => Agent::NotReady("is not Ready in Karmada"),
            };
            Member {
                is_placed: true,
                agent: (pulls && !self.no_hub).then_some(agent),
                labels: cluster.labels().clone(),
                ..Member::new(name, "karmada", source)
            }
        };
        Ok(clusters.iter().map(member).collect())
    }
}
