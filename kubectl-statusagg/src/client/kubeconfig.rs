//! The user's kubeconfig files, merged as kubectl merges them. They are parsed once, and again
//! when one of them changes. A context and kubectl's flags then give the way into one cluster.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use indexmap::IndexMap;
use kube::config::{self, AuthInfo};
use parking_lot::Mutex;

use super::{ClusterConfig, Overrides, config::Origin};
use crate::{api::text, files};

#[derive(Clone, Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot load the kubeconfig {0}")]
    Unreadable(String),
    #[error("the kubeconfig has no {what} named {name:?}{hint}")]
    Unknown {
        what: &'static str,
        name: String,
        hint: String,
    },
    #[error(
        "no hub: the kubeconfig has no current context; pass --context, or another --kubeconfig"
    )]
    NoHub,
    #[error("cannot use the pod's service account: {0}")]
    InCluster(String),
}

/// The files. Clones share what was parsed. It has no `Debug`, since it holds secrets.
#[derive(Clone)]
pub struct Kubeconfig(Arc<Files>);

struct Files {
    explicit: Option<PathBuf>,
    paths: Vec<PathBuf>,
    parsed: Mutex<Option<Parsed>>,
}

struct Parsed {
    stamps: Vec<Stamp>,
    merged: Result<Arc<Merged>, ConfigError>,
}

/// A file's time and size. A pipe has none, so it is read only once.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
struct Merged {
    current: Option<String>,
    contexts: IndexMap<String, config::Context>,
    clusters: IndexMap<String, config::Cluster>,
    users: IndexMap<String, AuthInfo>,
}

/// What the files held at one moment.
#[derive(Clone)]
pub struct Contexts {
    kubeconfig: Kubeconfig,
    merged: Arc<Merged>,
}

impl Kubeconfig {
    /// `explicit`, or else the files in `KUBECONFIG`, or else `~/.kube/config`. Nothing is read yet.
    pub fn new(explicit: Option<&Path>) -> Self {
        let listed = env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
        let paths = match (explicit, listed) {
            (Some(path), _) => vec![path.to_owned()],
            (None, Some(list)) => env::split_paths(&list).collect(),
            (None, None) => Vec::from_iter(env::home_dir().map(|home| home.join(".kube/config"))),
        };
        Self(Arc::new(Files {
            explicit: explicit.map(Path::to_owned),
            paths,
            parsed: Mutex::new(None),
        }))
    }

    /// The path of `--kubeconfig`.
    pub(super) fn explicit(&self) -> Option<&Path> {
        self.0.explicit.as_deref()
    }

    /// What the files hold now.
    pub fn contexts(&self) -> Result<Contexts, ConfigError> {
        let stamps: Vec<Stamp> = self.0.paths.iter().map(|path| stamp(path)).collect();
        let mut parsed = self.0.parsed.lock();
        parsed.take_if(|parsed| parsed.stamps != stamps);
        let parsed = parsed.get_or_insert_with(|| Parsed {
            stamps,
            merged: self.parse().map(Arc::new),
        });
        Ok(Contexts {
            kubeconfig: self.clone(),
            merged: parsed.merged.clone()?,
        })
    }

    /// Of two entries with one name the first counts, and an empty value counts as none.
    fn parse(&self) -> Result<Merged, ConfigError> {
        let mut files = Vec::new();
        let paths = self.0.paths.iter();
        for path in paths.filter(|path| self.0.explicit.is_some() || path.exists()) {
            tracing::debug!("reading the kubeconfig {}", path.display());
            let read = files::kubeconfig::read(path);
            files.extend(read.map_err(|error| ConfigError::Unreadable(error.to_string()))?);
        }
        let mut merged = Merged::default();
        for file in files {
            let current = file.current_context.filter(|name| !name.is_empty());
            merged.current = merged.current.or(current);
            for named in file.contexts {
                let context = named.context.unwrap_or_default();
                merged.contexts.entry(named.name).or_insert(context);
            }
            for named in file.clusters {
                let cluster = named.cluster.unwrap_or_default();
                merged.clusters.entry(named.name).or_insert(cluster);
            }
            for named in file.auth_infos {
                let user = named.auth_info.unwrap_or_default();
                merged.users.entry(named.name).or_insert(user);
            }
        }
        Ok(merged)
    }
}

impl Contexts {
    pub fn names(&self) -> Vec<String> {
        self.merged.contexts.keys().cloned().collect()
    }

    pub fn has(&self, context: &str) -> bool {
        self.merged.contexts.contains_key(context)
    }

    pub fn current(&self) -> Option<&str> {
        self.merged.current.as_deref()
    }

    /// Whether no file has changed between the two.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.merged, &other.merged)
    }

    pub(super) fn user(&self, name: &str) -> Option<&AuthInfo> {
        self.merged.users.get(name)
    }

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
        let merged = &self.merged;
        let context = name.map(|name| find("context", &merged.contexts, name));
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
        let mut cluster = match find("cluster", &merged.clusters, &origin.cluster) {
            Err(_) if overrides.cluster.is_none() && overrides.server.is_some() => {
                Default::default()
            }
            found => found?.clone(),
        };
        let mut user = match find("user", &merged.users, &origin.user) {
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

fn stamp(path: &Path) -> Stamp {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((file.modified().ok()?, file.len()))
}
