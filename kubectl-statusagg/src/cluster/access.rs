//! From a kubeconfig, or a pod's service account, to a client.

use std::{
    env,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use k8s_openapi::api::core::v1::Secret;
use kube::config::{Config, KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::{Cause, Cluster, Error};
use crate::model::{Key, text};

/// The user's kubeconfig files, merged as kubectl merges them.
#[derive(Clone, Debug, Default)]
pub struct Contexts {
    config: Arc<Kubeconfig>,
    explicit: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read the kubeconfig {}: {why}", path.display())]
    Unreadable { path: PathBuf, why: String },
    #[error("the kubeconfig has no context named {name:?}{hint}")]
    UnknownContext { name: String, hint: String },
    #[error(
        "no hub: the kubeconfig has no current context; pass --context, or another --kubeconfig"
    )]
    NoHub,
}

/// How to reach one cluster. Connecting again picks up renewed credentials.
#[derive(Clone, Debug)]
pub struct Access {
    pub name: String,
    source: Source,
    impersonate: Option<(String, Vec<String>)>,
    /// A path on the same server that proxies another cluster.
    proxy_path: Option<String>,
}

#[derive(Clone, Debug)]
enum Source {
    Context(Contexts, String),
    InCluster,
    /// A server, and a Secret on the hub with its `token` and `ca.crt`.
    Secret {
        hub: Box<Cluster>,
        secret: Key,
        server: String,
    },
    /// There is no way in, for this reason.
    Nowhere(String),
}

impl Contexts {
    /// Reads `explicit`, or else the files in `KUBECONFIG`, or else `~/.kube/config`.
    pub fn load(explicit: Option<&Path>) -> Result<Self, ConfigError> {
        let paths: Vec<PathBuf> = match (
            explicit,
            env::var_os("KUBECONFIG").filter(|v| !v.is_empty()),
        ) {
            (Some(path), _) => vec![path.to_owned()],
            (None, Some(list)) => env::split_paths(&list)
                .filter(|path| path.exists())
                .collect(),
            (None, None) => {
                let default = env::home_dir().map(|home| home.join(".kube").join("config"));
                default.into_iter().filter(|path| path.exists()).collect()
            }
        };
        let merged = paths
            .into_iter()
            .try_fold(Kubeconfig::default(), |merged, path| {
                Kubeconfig::read_from(&path)
                    .and_then(|next| merged.merge(next))
                    .map_err(|error| ConfigError::Unreadable {
                        path,
                        why: without_quotes(&error),
                    })
            })?;
        Ok(Self {
            config: Arc::new(merged),
            explicit: explicit.map(Path::to_owned),
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.config
            .contexts
            .iter()
            .map(|context| context.name.clone())
            .collect()
    }

    pub fn access(&self, context: &str) -> Result<Access, ConfigError> {
        if self
            .config
            .contexts
            .iter()
            .all(|known| known.name != context)
        {
            let hint = text::did_you_mean(context, self.names());
            return Err(ConfigError::UnknownContext {
                name: context.to_owned(),
                hint,
            });
        }
        Ok(Access::new(
            context,
            Source::Context(self.clone(), context.to_owned()),
        ))
    }

    /// The named context, or else the current one, or else the cluster that this pod runs in.
    pub fn hub(&self, context: Option<&str>) -> Result<Access, ConfigError> {
        let current = self
            .config
            .current_context
            .as_deref()
            .filter(|name| !name.is_empty());
        match context.or(current) {
            Some(context) => self.access(context),
            None if env::var_os("KUBERNETES_SERVICE_HOST").is_some() => {
                Ok(Access::new("in-cluster", Source::InCluster))
            }
            None => Err(ConfigError::NoHub),
        }
    }
}

impl Access {
    fn new(name: &str, source: Source) -> Self {
        Self {
            name: name.to_owned(),
            source,
            impersonate: None,
            proxy_path: None,
        }
    }

    pub fn by_secret(name: &str, server: &str, hub: &Cluster, secret: Key) -> Self {
        Self::new(
            name,
            Source::Secret {
                hub: Box::new(hub.clone()),
                secret,
                server: server.to_owned(),
            },
        )
    }

    /// A member that is known of and cannot be reached. It has to show, and must not stop the rest.
    pub fn nowhere(name: &str, why: String) -> Self {
        Self::new(name, Source::Nowhere(why))
    }

    /// With the kubeconfig read again, in case its credentials were renewed.
    #[must_use]
    pub fn reloaded(mut self) -> Self {
        if let Source::Context(contexts, _) = &mut self.source
            && let Ok(fresh) = Contexts::load(contexts.explicit.as_deref())
        {
            *contexts = fresh;
        }
        self
    }

    #[must_use]
    pub fn impersonating(self, user: Option<&str>, groups: &[String]) -> Self {
        Self {
            impersonate: user.map(|user| (user.to_owned(), groups.to_vec())),
            ..self
        }
    }

    /// The cluster `name`, which this one proxies under `path`, with this one's credentials.
    #[must_use]
    pub fn proxied(&self, name: &str, path: &str) -> Self {
        Self {
            name: name.to_owned(),
            proxy_path: Some(path.to_owned()),
            ..self.clone()
        }
    }

    pub fn is_proxied(&self) -> bool {
        self.proxy_path.is_some()
    }

    /// Makes a client whose requests each get `timeout`. Nothing is sent yet.
    pub async fn connect(&self, timeout: Duration) -> Result<Cluster, Error> {
        let client = async {
            let config = self.config().await.map_err(Cause::Configuration)?;
            // This runs credential plugins, which block.
            let built = tokio::task::spawn_blocking(|| kube::Client::try_from(config)).await;
            built.map_err(|_| Cause::Credentials)?.map_err(Cause::from)
        };
        match tokio::time::timeout(timeout, client)
            .await
            .unwrap_or(Err(Cause::Timeout(timeout)))
        {
            Ok(client) => Ok(Cluster {
                access: self.clone(),
                client,
                timeout,
            }),
            Err(cause) => Err(Error {
                cluster: self.name.clone(),
                action: "log in".into(),
                cause,
            }),
        }
    }

    async fn config(&self) -> Result<Config, String> {
        let mut config = match &self.source {
            Source::Context(contexts, name) => {
                let options = KubeConfigOptions {
                    context: Some(name.clone()),
                    ..Default::default()
                };
                let config =
                    Config::from_custom_kubeconfig((*contexts.config).clone(), &options).await;
                config.map_err(|error| text::with_causes(&error))?
            }
            Source::InCluster => Config::incluster().map_err(|error| text::with_causes(&error))?,
            Source::Secret {
                hub,
                secret,
                server,
            } => from_secret(hub, secret, server).await?,
            Source::Nowhere(why) => return Err(why.clone()),
        };
        if let Some((user, groups)) = &self.impersonate {
            config.auth_info.impersonate = Some(user.clone());
            config.auth_info.impersonate_groups = Some(groups.clone());
        }
        if let Some(path) = &self.proxy_path {
            let url = format!(
                "{}{path}",
                config.cluster_url.to_string().trim_end_matches('/')
            );
            config.cluster_url = url.parse().map_err(|_| format!("{url} is not a URL"))?;
        }
        let agent = concat!("kubectl-statusagg/", env!("CARGO_PKG_VERSION"));
        config.headers.push((
            http::header::USER_AGENT,
            http::HeaderValue::from_static(agent),
        ));
        Ok(config)
    }
}

/// A parse error goes on to quote the file, tokens and all.
fn without_quotes(error: &KubeconfigError) -> String {
    if let KubeconfigError::ReadConfig(cause, _) = error {
        return cause.to_string();
    }
    let whole = text::with_causes(error);
    let start = whole.split(['\n', '`', '"']).next();
    start.unwrap_or_default().trim().to_owned()
}

async fn from_secret(hub: &Cluster, key: &Key, server: &str) -> Result<Config, String> {
    let secrets = kube::Api::<Secret>::namespaced(hub.client.clone(), &key.namespace);
    let action = || format!("get secrets in namespace {}", key.namespace);
    let secret = hub
        .attempt(action, secrets.get(&key.name))
        .await
        .map_err(|e| e.to_string())?;
    let data = secret.data.unwrap_or_default();
    let token = data
        .get("token")
        .ok_or_else(|| format!("the Secret {key} has no token"))?;
    let cluster =
        serde_json::json!({"server": server, "certificate-authority-data": data.get("ca.crt")});
    let kubeconfig = serde_json::json!({
        "current-context": "member",
        "contexts": [{"name": "member", "context": {"cluster": "member", "user": "member"}}],
        "clusters": [{"name": "member", "cluster": cluster}],
        "users": [{"name": "member", "user": {"token": String::from_utf8_lossy(&token.0).trim()}}],
    });
    let kubeconfig =
        serde_json::from_value(kubeconfig).map_err(|_| format!("the Secret {key} is malformed"))?;
    let config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await;
    config.map_err(|error| text::with_causes(&error))
}
