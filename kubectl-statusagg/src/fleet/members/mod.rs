//! Who the members are. Each provider lists some, and nothing outside this module knows its vendor.

pub mod clusterset;
mod contexts;
pub mod dumps;
mod error;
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
use crate::{
    api::Resource,
    client::{self, Cause, ClusterConfig, Query},
    files,
};

pub use contexts::ContextPatterns;
pub use error::Error;
pub use inventory::Inventory;
pub use karmada::{Karmada, Placements};
pub use kubeconfigs::KubeconfigFiles;
pub use provider::{Provider, list};
pub use set::{MemberEvent, MemberSet};

const SECRETS_AT_ONCE: usize = 16;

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
            name: crate::api::text::masked(name).into(),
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
                let names = only.names.iter().cloned();
                names
                    .map(|namespace| Query {
                        namespace,
                        ..query.clone()
                    })
                    .collect()
            }
            _ => Vec::from_iter(self.covers(&query.namespace).then_some(query)),
        }
    }

    /// Why nothing current is known of this member, given the `error` of reading it, if any.
    pub fn outage(&self, error: Option<&client::Error>) -> Option<client::Error> {
        match self
            .agent
            .filter(|_| error.is_some() || self.source == Source::Agent)
        {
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
    let entries = files::entries(folder).map_err(|it| Error::Unreadable(folder.into(), it))?;
    Ok(entries
        .into_iter()
        .filter(|it| !files::is_hidden(it))
        .collect())
}

/// The member that a file or a folder is named after. A name may have dots, so a folder keeps all.
fn name_of(path: &Path) -> String {
    let name = if path.is_dir() {
        path.file_name()
    } else {
        path.file_stem()
    };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// The parts of `[NAME=]PATH`. A path that exists is never split.
fn name_and_path(argument: &str) -> (Option<&str>, &Path) {
    let parts = argument
        .split_once('=')
        .filter(|_| !Path::new(argument).exists());
    match parts.filter(|(name, path)| !name.is_empty() && !path.is_empty()) {
        Some((name, path)) => (Some(name), Path::new(path)),
        None => (None, Path::new(argument)),
    }
}
