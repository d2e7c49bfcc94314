//! From a kubeconfig, or a pod's service account, to a client.

use std::{
    env,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use kube::config::{Config, KubeConfigOptions, Kubeconfig};

use super::{Cause, Cluster, Error};
use crate::model::text;

/// The user's kubeconfig files, merged as kubectl merges them.
#[derive(Clone, Debug, Default)]
pub struct Contexts(Arc<Kubeconfig>);

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read the kubeconfig {}: {why}", path.display())]
    Unreadable { path: PathBuf, why: String },
    #[error("the kubeconfig has no context named {name:?}{hint}")]
    UnknownContext { name: String, hint: String },
    #[error("no hub: set a current context, or pass --context, --kubeconfig or --local")]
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
    Given(Box<Config>),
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
                    .map_err(|error| {
                        // Past its first line, a parse error quotes the file, tokens and all.
                        let why = text::with_causes(&error)
                            .lines()
                            .next()
                            .unwrap_or_default()
                            .to_owned();
                        ConfigError::Unreadable { path, why }
                    })
            })?;
        Ok(Self(Arc::new(merged)))
    }

    pub fn names(&self) -> Vec<String> {
        self.0
            .contexts
            .iter()
            .map(|context| context.name.clone())
            .collect()
    }

    pub fn access(&self, context: &str) -> Result<Access, ConfigError> {
        if self.0.contexts.iter().all(|known| known.name != context) {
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
            .0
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

    pub fn from_config(name: &str, config: Config) -> Self {
        Self::new(name, Source::Given(Box::new(config)))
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
                let config = Config::from_custom_kubeconfig((*contexts.0).clone(), &options).await;
                config.map_err(|error| text::with_causes(&error))?
            }
            Source::InCluster => Config::incluster().map_err(|error| text::with_causes(&error))?,
            Source::Given(config) => (**config).clone(),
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
