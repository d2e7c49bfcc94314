//! An Antrea ClusterSet as a list of members.

use super::{Error, Hub, MemberSource};
use crate::{
    cluster::{Access, Cluster, Contexts},
    model::{GroupKind, Key, Object, Resource, json},
};

/// A ClusterSet, in the version that says the most about its members.
pub struct ClusterSet {
    pub resource: Resource,
    pub object: Object,
}

impl ClusterSet {
    pub async fn read(hub: &Hub, key: &Key) -> Result<Self, Error> {
        let kind = GroupKind::new("multicluster.crd.antrea.io", "ClusterSet");
        let mut found: Option<Self> = None;
        // Only v1alpha1 has spec.members, and a hub that serves both prefers v1alpha2.
        for resource in hub.served.iter().filter(|resource| resource.kind == kind) {
            let object = hub.cluster.get(resource, key).await?;
            let object = object.ok_or_else(|| Error::NotFound {
                kind: kind.clone(),
                key: key.clone(),
            })?;
            if found.is_none() || !json::items(&object.spec()["members"]).is_empty() {
                found = Some(Self {
                    resource: resource.clone(),
                    object,
                });
            }
        }
        found.ok_or(Error::NotServed(kind))
    }

    /// Each is reached by its `server` and `secret`, or else by the context of its name.
    pub fn members(&self, hub: &Cluster, contexts: &Contexts) -> Vec<MemberSource> {
        let mut listed = json::items(&self.object.spec()["members"]).to_vec();
        if listed.is_empty() {
            listed = json::items(&self.object.status()["clusterStatuses"]).to_vec();
            // Antrea writes them in a new order each time, which a watch would take for a change.
            listed.sort_by_key(|member| json::text(&member["clusterID"]).to_owned());
        }
        let accesses = listed.iter().filter_map(|member| {
            let field = |name: &str| member[name].as_str().filter(|text| !text.is_empty());
            let name = field("clusterID")?;
            Some(match field("server").zip(field("secret")) {
                Some((server, secret)) => {
                    Access::by_secret(name, server, hub, Key::new(self.object.namespace(), secret))
                }
                None => contexts
                    .access(name)
                    .unwrap_or_else(|error| Access::nowhere(name, error.to_string())),
            })
        });
        accesses.map(MemberSource::Live).collect()
    }
}
