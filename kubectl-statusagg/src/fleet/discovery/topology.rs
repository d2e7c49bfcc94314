//! Reading the Gateways and routes that references lead to.

use std::collections::BTreeSet;

use super::Hub;
use crate::{
    api::{GATEWAY_API, GroupKind, Resource},
    client::Query,
    rules::Shape,
    status::{Inventory, Topology},
    terminal,
};

impl Hub {
    pub fn gateways(&self) -> Option<&Resource> {
        self.resource(&GroupKind::new(GATEWAY_API, "Gateway"))
    }

    /// The Gateways and classes, and the routes that the inventories' policies target.
    /// It is only ever a refinement, so what may not be read is left out.
    pub async fn topology(&self, wanted: TopologyKinds) -> Topology {
        let mut topology = Topology::default();
        for resource in wanted.kinds.iter().filter_map(|kind| self.resource(kind)) {
            let mut list = async |query: Query| {
                self.cluster
                    .list(resource, &query, |o| topology.insert(&o))
                    .await
                    .err()
            };
            let mut failure = list(Query::default()).await;
            if resource.namespaced && failure.take_if(|error| error.is_forbidden()).is_some() {
                for namespace in &wanted.namespaces {
                    failure = list(Query::in_namespace(namespace)).await.or(failure);
                }
            }
            if let Some(error) = failure {
                terminal::warn(format_args!(
                    "references are followed only in part: {error}"
                ));
            }
        }
        topology
    }
}

/// What has to be read to follow some objects' references.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TopologyKinds {
    kinds: BTreeSet<GroupKind>,
    namespaces: BTreeSet<String>,
}

impl TopologyKinds {
    /// For the objects of the inventories that have one of `shapes`.
    pub fn of<'a>(inventories: impl IntoIterator<Item = &'a Inventory>, shapes: &[Shape]) -> Self {
        let mut wanted = Self::default();
        let inventories = inventories
            .into_iter()
            .filter(|i| shapes.contains(&i.kind.shape()));
        for object in inventories
            .flat_map(|inventory| inventory.hub.values())
            .map(|o| o.unpack())
        {
            wanted.kinds.extend(Topology::kinds_reached_from(&object));
            wanted.namespaces.insert(object.namespace().to_owned());
        }
        if !wanted.namespaces.is_empty() {
            wanted
                .kinds
                .extend(["Gateway", "GatewayClass"].map(|kind| GroupKind::new(GATEWAY_API, kind)));
        }
        wanted
    }
}
