//! From a kubeconfig's context and kubectl's flags to the way into one cluster.

use std::env;

use indexmap::IndexMap;
use kube::config::{self, AuthInfo};

use super::{ClusterConfig, ConfigError, Contexts, Overrides, config::Origin, kubeconfig::Merged};
use crate::api::text;

impl Contexts {
    /// A member's context. What is wrong with it makes only that member unreachable.
    pub fn member(&self, context: &str) -> ClusterConfig {
        self.resolve(Some(context), &Overrides::default())
            .unwrap_or_else(|error| ClusterConfig::unusable(context, error))
    }

    /// A context with kubectl's flags laid over it. With none, it is made of the flags alone, or
    /// else it is the cluster that this pod runs in.
    pub fn resolve(
        &self,
        name: Option<&str>,
        overrides: &Overrides,
    ) -> Result<ClusterConfig, ConfigError> {
        let Merged {
            contexts,
            clusters,
            users,
            ..
        } = &*self.merged;
        let context = name.map(|name| find("context", contexts, name));
        let context = context.transpose()?.cloned().unwrap_or_default();
        let named = overrides.cluster.as_deref().or(overrides.server.as_deref());
        let Some(name) = name.or(named) else {
            return in_cluster(overrides);
        };

        let origin = Origin {
            kubeconfig: self.kubeconfig.clone(),
            cluster: overrides.cluster.clone().unwrap_or(context.cluster),
            user: overrides.user.clone().or(context.user).unwrap_or_default(),
        };
        let mut cluster = match find("cluster", clusters, &origin.cluster) {
            Err(_) if overrides.cluster.is_none() && overrides.server.is_some() => {
                Default::default()
            }
            found => found?.clone(),
        };
        let mut user = match find("user", users, &origin.user) {
            Err(_) if overrides.user.is_none() => AuthInfo::default(),
            found => found?.clone(),
        };
        overrides.apply(&mut cluster, &mut user);
        let mut config = ClusterConfig::with_origin(name, cluster, user, Some(origin));
        if let Some(namespace) = context.namespace.filter(|name| !name.is_empty()) {
            config.namespace = namespace;
        }
        Ok(config)
    }
}

fn find<'a, T>(
    what: &'static str,
    entries: &'a IndexMap<String, T>,
    name: &str,
) -> Result<&'a T, ConfigError> {
    entries.get(name).ok_or_else(|| ConfigError::Unknown {
        what,
        name: name.to_owned(),
        hint: text::did_you_mean(name, entries.keys()),
    })
}

fn in_cluster(overrides: &Overrides) -> Result<ClusterConfig, ConfigError> {
    env::var_os("KUBERNETES_SERVICE_HOST").ok_or(ConfigError::NoHub)?;
    let pod = kube::Config::incluster();
    let mut pod = pod.map_err(|error| ConfigError::InCluster(text::with_causes(&error)))?;
    let mut cluster = config::Cluster {
        server: Some(pod.cluster_url.to_string()),
        certificate_authority: pod.root_cert_file.map(|path| path.display().to_string()),
        ..Default::default()
    };
    overrides.apply(&mut cluster, &mut pod.auth_info);
    let mut config = ClusterConfig::new("in-cluster", cluster, pod.auth_info);
    config.namespace = pod.default_namespace;
    Ok(config)
}
