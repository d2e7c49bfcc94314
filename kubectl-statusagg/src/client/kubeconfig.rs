//! The user's kubeconfig files, merged as kubectl merges them. They are parsed once, and again
//! when one of them changes.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use indexmap::IndexMap;
use kube::config::{self, AuthInfo};
use parking_lot::Mutex;

use crate::files;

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

/// The files. Clones share what was parsed.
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
pub(super) struct Merged {
    current: Option<String>,
    pub contexts: IndexMap<String, config::Context>,
    pub clusters: IndexMap<String, config::Cluster>,
    pub users: IndexMap<String, AuthInfo>,
}

/// What the files held at one moment.
#[derive(Clone)]
pub struct Contexts {
    pub(super) kubeconfig: Kubeconfig,
    pub(super) merged: Arc<Merged>,
}

/// Nothing is shown, since it holds secrets.
impl std::fmt::Debug for Kubeconfig {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Kubeconfig").finish_non_exhaustive()
    }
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
}

fn stamp(path: &Path) -> Stamp {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((file.modified().ok()?, file.len()))
}
