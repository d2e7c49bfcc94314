//! Karmada's clusters as members, and its bindings as placements.

mod bindings;

pub use bindings::Placements;

use super::{Agent, Error, Member, Source};
use crate::{
    cluster::Query,
    discovery::Hub,
    model::{Condition, GroupKind, Object, Truth, json},
};

/// The hub's `Cluster` objects, by name.
pub async fn members(hub: &Hub) -> Result<Vec<Member>, Error> {
    let kind = GroupKind::new("cluster.karmada.io", "Cluster");
    let resource = hub.resource(&kind).ok_or(Error::Usage(
        "--karmada: the hub serves no clusters.cluster.karmada.io",
    ))?;
    let clusters = hub.cluster.list_all(resource, &Query::default()).await?;
    let member = |cluster: &Object| {
        let (name, spec) = (cluster.name(), cluster.spec());
        let pulls = spec["syncMode"] == "Pull";
        // A Pull cluster has these by default, whether or not Karmada can reach it.
        let lacks_proxy =
            json::text(&spec["apiEndpoint"]).is_empty() || spec["impersonatorSecretRef"].is_null();
        let path = format!("/apis/{}/clusters/{name}/proxy", resource.api_version());
        let source = match pulls && lacks_proxy {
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
            agent: pulls.then_some(agent),
            ..Member::new(name, source)
        }
    };
    Ok(clusters.iter().map(member).collect())
}
