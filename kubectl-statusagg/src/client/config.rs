//! Where one cluster is, and who we are there. This is plain data: nothing is read or run.

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use http::Uri;
use kube::config::{self, AuthInfo};
use serde::Serialize;

use super::Kubeconfig;
use crate::api::text;

/// How to reach one cluster. Two are equal if they would make the same requests.
#[derive(Clone, PartialEq)]
pub struct ClusterConfig {
    pub name: String,
    /// The namespace of the context or the pod.
    pub namespace: String,
    /// Or why there is no way in.
    pub(super) context: Result<Arc<Context>, Obstacle>,
    /// A path on the same server that proxies another cluster.
    proxy_path: String,
}

/// What is known to stand in the way, with no need to try.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
pub enum Obstacle {
    #[error("{0}")]
    NoLogin(String),
    #[error("{0}")]
    NotReady(String),
}

/// A kubeconfig's cluster and user.
pub(super) struct Context {
    pub cluster: config::Cluster,
    pub user: AuthInfo,
    pub origin: Option<Origin>,
    cluster_digest: u64,
    user_digest: u64,
}

/// Where in the user's kubeconfig a login is kept.
#[derive(Clone)]
pub(super) struct Origin {
    pub kubeconfig: Kubeconfig,
    pub cluster: String,
    pub user: String,
}

impl ClusterConfig {
    pub fn new(name: &str, cluster: config::Cluster, user: AuthInfo) -> Self {
        Self::with_origin(name, cluster, user, None)
    }

    pub(super) fn with_origin(
        name: &str,
        cluster: config::Cluster,
        user: AuthInfo,
        origin: Option<Origin>,
    ) -> Self {
        let context = Context {
            cluster_digest: digest(&cluster),
            user_digest: digest(&user),
            cluster,
            user,
            origin,
        };
        Self {
            context: Ok(Arc::new(context)),
            ..Self::unusable(name, "")
        }
    }

    /// A cluster that is known of and cannot be reached. It has to show, and must not stop the rest.
    pub fn unusable(name: &str, why: impl ToString) -> Self {
        Self {
            name: text::masked(name).into(),
            namespace: "default".to_owned(),
            context: Err(Obstacle::NoLogin(why.to_string())),
            proxy_path: String::new(),
        }
    }

    /// A cluster whose own list says that it is not ready.
    pub fn not_ready(name: &str, why: String) -> Self {
        Self {
            context: Err(Obstacle::NotReady(why)),
            ..Self::unusable(name, "")
        }
    }

    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self {
            name: text::masked(name).into(),
            ..self
        }
    }

    /// The same for two names of one cluster, unless a proxy tells clusters apart by their logins.
    pub fn address(&self) -> Option<(Uri, Option<&str>)> {
        let cluster = &self.context.as_ref().ok()?.cluster;
        let name = cluster.tls_server_name.as_deref();
        Some((self.base_url().ok()?, name.filter(|name| !name.is_empty())))
    }

    /// The cluster `name`, which this one proxies under `path`, with this one's credentials.
    #[must_use]
    pub fn proxied(&self, name: &str, path: &str) -> Self {
        Self {
            proxy_path: path.to_owned(),
            ..self.clone().named(name)
        }
    }

    /// What every request's path is appended to.
    pub(super) fn base_url(&self) -> Result<Uri, String> {
        let context = self.context.as_ref().map_err(Obstacle::to_string)?;
        let server = (context.cluster.server.as_deref()).filter(|it| !it.is_empty());
        // A login in the URL is not used, and must not be sent as a part of the host's name.
        let server = text::masked(server.ok_or("its cluster has no server")?);
        let url = format!("{}{}", server.trim_end_matches('/'), self.proxy_path);
        (url.parse().ok())
            .filter(|url: &Uri| matches!(url.scheme_str(), Some("http" | "https")))
            .ok_or_else(|| "its server is not a URL that starts with https://".to_owned())
    }

    /// Changes with the address, and with all else that bears on the connection but the user.
    pub(super) fn server_digest(&self) -> u64 {
        let cluster = self.context.as_ref().map(|context| context.cluster_digest);
        digest(&(cluster, &self.proxy_path))
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        (self.cluster_digest, self.user_digest) == (other.cluster_digest, other.user_digest)
    }
}

/// The name alone, since the rest holds secrets.
impl fmt::Debug for ClusterConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// Whether two URLs differ at most in a login, the case of the host, a default port or a last slash.
pub fn is_same_server(url: &Uri, other: &str) -> bool {
    let parts = |url: &Uri| {
        let path = url.path().trim_end_matches('/').to_owned();
        let host = url.host().map(str::to_lowercase);
        (host, url.port_u16().unwrap_or(443), path)
    };
    other.parse().is_ok_and(|other| parts(&other) == parts(url))
}

/// kube's types cannot be compared, and some of them hold maps in no fixed order.
pub(super) fn digest(value: &impl Serialize) -> u64 {
    let mut hasher = DefaultHasher::new();
    serde_json::to_value(value).ok().hash(&mut hasher);
    hasher.finish()
}
