//! Who the members are. Each provider lists some, and nothing outside this module knows its vendor.

pub mod clusterset;
mod contexts;
pub mod dumps;
pub mod inventory;
mod karmada;
mod kubeconfigs;
pub mod overlays;
mod provider;
mod set;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;

use self::dumps::Dump;
use super::discovery;
use crate::{
    api::{Key, Resource, pattern, text},
    client::{self, Cause, ClusterConfig, Query},
    files,
};

pub use contexts::ContextPatterns;
pub use inventory::Inventory;
pub use karmada::{Karmada, Placements};
pub use kubeconfigs::KubeconfigFiles;
pub use provider::{Provider, list};
pub use set::{MemberEvent, MemberSet};

const SECRETS_AT_ONCE: usize = 16;

/// Why the members cannot be listed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no Application or ApplicationSet is named {0}; {1}")]
    NoApplication(Key, String),
    #[error(transparent)]
    Discovery(discovery::Error),
    #[error("--members")]
    Patterns(#[from] pattern::Error),
    #[error("cannot read {}", .0.display())]
    Unreadable(PathBuf, #[source] std::io::Error),
    #[error(
        "two members are named {0:?}; give one of them another name, as NAME=PATH or NAME=CONTEXT"
    )]
    SameName(String),
    #[error(
        "{} would not be read: a member's file has to end in .yaml, .yml or .json; rename it, or move it out of the folder",
        .0.display()
    )]
    NotADump(PathBuf),
    #[error("{0} lists no member")]
    NoMembers(String),
}

impl Error {
    pub(super) fn usage(problem: &'static str) -> Self {
        discovery::Error::Usage(problem).into()
    }
}

/// The kubeconfig and the hub fail in the same ways here as when the selection is resolved.
impl<E: Into<discovery::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Discovery(error.into())
    }
}

/// A request as RBAC sees it: the verb, the group, the resource and the namespace.
pub type Request = (&'static str, &'static str, &'static str, String);

/// A cluster that runs copies of the hub's objects.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: Arc<str>,
    /// The flag that it comes from, without the dashes.
    pub provider: &'static str,
    /// Those of the object that lists it; null if none does.
    pub labels: Value,
    pub source: Source,
    /// All that may be read there, if that is not the whole cluster.
    pub namespaces: Option<Namespaces>,
    /// Whether the hub's [`Placements`] say which objects it should hold.
    pub is_placed: bool,
    /// It reports its copies' status to the hub, which has to do while `source` does not answer.
    pub agent: Option<Agent>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Namespaces {
    pub names: BTreeSet<String>,
    pub cluster_scoped: bool,
}

/// Where one member's objects come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Live(ClusterConfig),
    File(Dump),
    /// There is no way in, so only what its agent reports is known.
    Agent,
}

/// Whether a member's reports can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Ready,
    /// With words for a status message.
    NotReady(&'static str),
}

impl Member {
    pub fn live(provider: &'static str, config: ClusterConfig) -> Self {
        Self::new(&config.name.clone(), provider, Source::Live(config))
    }

    pub fn new(name: &str, provider: &'static str, source: Source) -> Self {
        Self {
            name: text::masked(name).into(),
            provider,
            labels: Value::Null,
            source,
            namespaces: None,
            is_placed: false,
            agent: None,
        }
    }

    pub fn config(&self) -> Option<&ClusterConfig> {
        match &self.source {
            Source::Live(config) => Some(config),
            Source::File(_) | Source::Agent => None,
        }
    }

    pub fn address(&self) -> Option<(http::Uri, Option<&str>)> {
        self.config()?.address()
    }

    /// Whether it may hold objects in this namespace, which is empty for cluster-scoped ones.
    pub fn covers(&self, namespace: &str) -> bool {
        self.namespaces.as_ref().is_none_or(|only| match namespace {
            "" => only.cluster_scoped,
            name => only.names.contains(name),
        })
    }

    /// The part of a query that may be asked there. A list of all namespaces would be refused.
    pub fn narrow(&self, resource: &Resource, query: Query) -> Vec<Query> {
        match &self.namespaces {
            Some(only) if resource.namespaced && query.namespace.is_empty() => {
                let within = |namespace| Query {
                    namespace,
                    ..query.clone()
                };
                only.names.iter().cloned().map(within).collect()
            }
            _ => Vec::from_iter(self.covers(&query.namespace).then_some(query)),
        }
    }

    /// Why nothing current is known of this member, given the `error` of reading it, if any.
    pub fn outage(&self, error: Option<&client::Error>) -> Option<client::Error> {
        let is_unread = error.is_some() || self.source == Source::Agent;
        match self.agent.filter(|_| is_unread) {
            None => error.cloned(),
            Some(Agent::Ready) => None,
            Some(Agent::NotReady(why)) => Some(client::Error {
                cluster: self.name.to_string(),
                action: "rely on the status reported".to_owned(),
                cause: Cause::Transport(format!("its Cluster {why}")),
            }),
        }
    }
}

/// What a folder holds, sorted and less what is hidden.
fn entries_of(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut entries = files::entries(folder).map_err(|it| Error::Unreadable(folder.into(), it))?;
    entries.retain(|it| !files::is_hidden(it));
    Ok(entries)
}

/// The member that a file or a folder is named after. A name may have dots, so a folder keeps all.
fn name_of(path: &Path) -> String {
    let name = match path.is_dir() {
        true => path.file_name(),
        false => path.file_stem(),
    };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// The parts of `[NAME=]PATH`. A path that exists is never split.
fn name_and_path(argument: &str) -> (Option<&str>, &Path) {
    let whole = Path::new(argument);
    match argument.split_once('=') {
        Some((name, path)) if !name.is_empty() && !path.is_empty() && !whole.exists() => {
            (Some(name), Path::new(path))
        }
        _ => (None, whole),
    }
}
