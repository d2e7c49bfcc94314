//! An Antrea ClusterSet as a list of members.

use futures::{StreamExt, TryStreamExt, stream};
use kube::config::{self, AuthInfo};
use serde_json::Value;

use super::{
    Member, SECRETS_AT_ONCE,
    inventory::{stand_in, untrusted},
};
use crate::{
    api::{GroupKind, Key, Object, Resource, json},
    client::{self, Cluster, ClusterConfig, Contexts},
    fleet::discovery::{Error, Hub},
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
            let object =
                object.ok_or_else(|| Error::not_found(&kind, key.clone(), "on the hub"))?;
            if found.is_none() || !json::items(&object.spec()["members"]).is_empty() {
                let resource = resource.clone();
                found = Some(Self { resource, object });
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
        let secret = Key::new(self.object.namespace(), json::given(&member["secret"])?);
        Some((json::given(&member["server"])?, secret))
    }

    /// Each is reached by its `server` and `secret`, or else by the context of its name.
    pub(super) async fn members(
        &self,
        hub: &Cluster,
        contexts: &Contexts,
    ) -> Result<Vec<Member>, client::Error> {
        let mut listed = json::items(&self.object.spec()["members"]).to_vec();
        if listed.is_empty() {
            listed = json::items(&self.object.status()["clusterStatuses"]).to_vec();
            // Antrea writes them in a new order each time.
            listed.sort_by_key(|member| json::text(&member["clusterID"]).to_owned());
        }
        listed.retain(|member| !json::text(&member["clusterID"]).is_empty());
        let members = stream::iter(&listed).map(async |member| {
            let name = json::text(&member["clusterID"]);
            let config = match self.login_of(member) {
                Some((server, secret)) => (hub.secret(&secret).await?)
                    .and_then(|secret| login(name, server, &secret))
                    .unwrap_or_else(|why| ClusterConfig::unusable(name, why)),
                None => {
                    let server = json::given(&member["server"]).map(str::to_owned);
                    stand_in(contexts.member(name), server.as_slice())
                }
            };
            Ok(Member::live("clusterset", config))
        });
        members.buffered(SECRETS_AT_ONCE).try_collect().await
    }
}

fn login(name: &str, server: &str, secret: &Object) -> Result<ClusterConfig, String> {
    let token = untrusted::text(secret, "token")?;
    let token = token.ok_or_else(|| format!("the Secret {} has no token", secret.key()))?;
    let cluster = config::Cluster {
        server: Some(server.to_owned()),
        certificate_authority_data: secret.field("data")["ca.crt"].as_str().map(str::to_owned),
        ..Default::default()
    };
    let user = AuthInfo {
        token: Some(token.trim().into()),
        ..Default::default()
    };
    Ok(ClusterConfig::new(name, cluster, user))
}
