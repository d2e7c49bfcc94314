//! An Antrea ClusterSet as a list of members.

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::Secret;
use kube::config::{self, AuthInfo};
use serde_json::{Value, json};

use super::Member;
use crate::{
    cluster::{self, Cluster, ClusterConfig, Contexts},
    discovery::{Error, Hub},
    model::{GroupKind, Key, Object, Resource, json},
};

const SECRETS_AT_ONCE: usize = 16;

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

    /// The Secrets that its members are reached with.
    pub fn secrets(&self) -> impl Iterator<Item = Key> {
        let members = json::items(&self.object.spec()["members"]).iter();
        members.filter_map(|member| Some(self.login_of(member)?.1))
    }

    fn login_of<'a>(&self, member: &'a Value) -> Option<(&'a str, Key)> {
        let field = |name: &str| member[name].as_str().filter(|text| !text.is_empty());
        Some((
            field("server")?,
            Key::new(self.object.namespace(), field("secret")?),
        ))
    }

    /// Each is reached by its `server` and `secret`, or else by the context of its name.
    pub(super) async fn members(
        &self,
        hub: &Cluster,
        contexts: &Contexts,
    ) -> Result<Vec<Member>, cluster::Error> {
        let mut listed = json::items(&self.object.spec()["members"]).to_vec();
        if listed.is_empty() {
            listed = json::items(&self.object.status()["clusterStatuses"]).to_vec();
            // Antrea writes them in a new order each time.
            listed.sort_by_key(|member| json::text(&member["clusterID"]).to_owned());
        }
        listed.retain(|member| !json::text(&member["clusterID"]).is_empty());
        let members = stream::iter(&listed).map(async |member| {
            let name = json::text(&member["clusterID"]);
            Ok(Member::live(match self.login_of(member) {
                Some((server, secret)) => from_secret(hub, name, server, &secret).await?,
                None => contexts.member(name),
            }))
        });
        members.buffered(SECRETS_AT_ONCE).try_collect().await
    }
}

/// A Secret that is missing or forbidden affects only its member. A hub that fails says nothing of any.
async fn from_secret(
    hub: &Cluster,
    name: &str,
    server: &str,
    key: &Key,
) -> Result<ClusterConfig, cluster::Error> {
    let secrets = kube::Api::<Secret>::namespaced(hub.client(), &key.namespace);
    let action = || format!("get secrets in namespace {}", key.namespace);
    let data = match hub.attempt(action, secrets.get(&key.name)).await {
        Ok(secret) => secret.data.unwrap_or_default(),
        Err(error) if error.is_not_found() || error.is_forbidden() => {
            return Ok(ClusterConfig::unusable(name, error));
        }
        Err(error) => return Err(error),
    };
    let Some(token) = data.get("token") else {
        return Ok(ClusterConfig::unusable(
            name,
            format!("the Secret {key} has no token"),
        ));
    };
    let cluster = config::Cluster {
        server: Some(server.to_owned()),
        certificate_authority_data: json!(data.get("ca.crt")).as_str().map(str::to_owned),
        ..Default::default()
    };
    let user = AuthInfo {
        token: Some(String::from_utf8_lossy(&token.0).trim().into()),
        ..Default::default()
    };
    Ok(ClusterConfig::new(name, cluster, user))
}
