//! Clusters that the user names. Their kubeconfig is only read.

use std::collections::BTreeMap;

use kube::config::Kubeconfig;
use serde_json::json;

use super::kubeconfig::ClusterConfig;
use super::{Error, Provider};
use crate::scenario::steps::Outage;
use crate::suggest;

/// In place of a context: the cluster that this pod runs in.
pub const IN_CLUSTER: &str = "in-cluster";

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub struct Clusters(BTreeMap<String, ClusterConfig>);

impl Clusters {
    pub fn find(names: &[&str], contexts: &BTreeMap<String, String>) -> Result<Self, Error> {
        let find = |name: &&str| {
            let access = match contexts.get(*name).map(String::as_str) {
                None => Err(not_named(name)),
                Some(IN_CLUSTER) => in_cluster(),
                Some(context) => from_kubeconfig(context),
            };
            Ok(((*name).to_owned(), access.map_err(Error::Lacking)?))
        };
        names.iter().map(find).collect::<Result<_, _>>().map(Self)
    }
}

fn not_named(cluster: &str) -> String {
    format!("the cluster {cluster} is needed; name it with --cluster {cluster}=CONTEXT")
}

fn in_cluster() -> Result<ClusterConfig, String> {
    let config = kube::Config::incluster()
        .map_err(|error| format!("`{IN_CLUSTER}` works only inside a pod: {error}"))?;
    Ok(ClusterConfig {
        cluster: json!({"server": config.cluster_url.to_string(), "certificate-authority": format!("{SERVICE_ACCOUNT}/ca.crt")}),
        user: json!({"tokenFile": format!("{SERVICE_ACCOUNT}/token")}),
    })
}

fn from_kubeconfig(context: &str) -> Result<ClusterConfig, String> {
    let config = match Kubeconfig::from_env() {
        Ok(None) => Kubeconfig::read(),
        listed => listed.map(Option::unwrap_or_default),
    };
    let config = config.map_err(|error| format!("cannot load the kubeconfig: {error}"))?;
    ClusterConfig::of_context(&config, context).ok_or_else(|| {
        suggest::unknown(
            "context",
            context,
            config.contexts.iter().map(|known| known.name.as_str()),
        )
    })
}

impl Provider for Clusters {
    fn access(&self, cluster: &str) -> Result<ClusterConfig, Error> {
        self.0
            .get(cluster)
            .cloned()
            .ok_or_else(|| Error::Lacking(not_named(cluster)))
    }

    fn disconnect(&self, _: &str, _: Outage) -> Result<(), Error> {
        Err(Error::NotOurs)
    }

    fn reconnect(&self, _: &str, _: Outage) -> Result<(), Error> {
        Err(Error::NotOurs)
    }

    fn keep(self: Box<Self>) -> Vec<String> {
        Vec::new()
    }
}
