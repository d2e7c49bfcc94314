//! Who the members are. Each provider lists some, and nothing outside this module knows its vendor.

pub mod clusterset;
mod contexts;
pub mod dumps;
mod karmada;
mod set;

use std::{sync::Arc, time::Duration};

pub use contexts::ContextPatterns;
pub use karmada::Placements;
pub use set::{MemberEvent, MemberSet};

use self::dumps::Dump;
use crate::{
    cluster::{self, Cause, ClusterConfig, Kubeconfig},
    discovery::{self, Hub},
    model::{Key, pattern},
};

/// A cluster that runs copies of the hub's objects.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: Arc<str>,
    pub source: Source,
    /// Whether the hub's [`Placements`] say which objects it should hold.
    pub is_placed: bool,
    /// It reports its copies' status to the hub, which has to do while `source` does not answer.
    pub agent: Option<Agent>,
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
    pub fn live(config: ClusterConfig) -> Self {
        Self::new(&config.name.clone(), Source::Live(config))
    }

    pub fn new(name: &str, source: Source) -> Self {
        Self {
            name: name.into(),
            source,
            is_placed: false,
            agent: None,
        }
    }

    /// Why nothing current is known of this member, given the `error` of reading it, if any.
    pub fn outage(&self, error: Option<&cluster::Error>) -> Option<cluster::Error> {
        match self
            .agent
            .filter(|_| error.is_some() || self.source == Source::Agent)
        {
            None => error.cloned(),
            Some(Agent::Ready) => None,
            Some(Agent::NotReady(why)) => Some(cluster::Error {
                cluster: self.name.to_string(),
                action: "rely on the status reported".to_owned(),
                cause: Cause::Transport(format!("its Cluster {why}")),
            }),
        }
    }
}

/// A source of members.
#[derive(Clone)]
pub enum Provider {
    Contexts(ContextPatterns),
    Files(Vec<Dump>),
    /// With the kubeconfig for those of its members that have no Secret.
    ClusterSet(Key, Kubeconfig),
    Karmada,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Usage(&'static str),
    #[error(transparent)]
    Kubeconfig(#[from] cluster::ConfigError),
    #[error(transparent)]
    Hub(#[from] cluster::Error),
    #[error(transparent)]
    Discovery(#[from] discovery::Error),
    #[error("--members")]
    Patterns(#[from] pattern::Error),
    #[error("two members are named {0:?}; name a file with --member-file NAME=PATH")]
    SameName(String),
    #[error("{0} lists no member")]
    NoMembers(String),
}

impl Provider {
    /// Its members as of now; `None` if it can tell that they are as they were at the last call.
    pub async fn list(&mut self, hub: Option<&Hub>) -> Result<Option<Vec<Member>>, Error> {
        let hub = || {
            hub.ok_or(Error::Usage(
                "--clusterset and --karmada need a hub, and --local has none",
            ))
        };
        Ok(Some(match self {
            Self::Contexts(patterns) => return patterns.members(),
            Self::Files(dumps) => dumps.iter().map(Dump::member).collect(),
            Self::ClusterSet(key, kubeconfig) => {
                let set = clusterset::ClusterSet::read(hub()?, key).await?;
                set.members(&hub()?.cluster, &kubeconfig.contexts()?)
                    .await?
            }
            Self::Karmada => karmada::members(hub()?).await?,
        }))
    }

    /// The hub's record of where each object belongs, if this provider keeps one.
    pub fn placements(&self, hub: &Hub) -> Option<Placements> {
        matches!(self, Self::Karmada).then(|| Placements::new(hub))
    }

    /// Whether the hub holds its list. The others' members are named by the user.
    pub fn needs_hub(&self) -> bool {
        matches!(self, Self::ClusterSet(..) | Self::Karmada)
    }

    /// How often a watch asks it again, where the hub is asked every `hub_interval`.
    pub fn poll_interval(&self, hub_interval: Duration) -> Option<Duration> {
        match self {
            Self::Files(_) => None,
            Self::Contexts(_) => Some(Duration::from_secs(1)),
            Self::ClusterSet(..) | Self::Karmada => Some(hub_interval),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Contexts(_) => "--members".to_owned(),
            Self::Files(_) => "--member-file".to_owned(),
            Self::ClusterSet(key, _) => format!("the ClusterSet {key}"),
            Self::Karmada => "Karmada".to_owned(),
        }
    }
}

/// Asks each provider for the first time. From here on, finding no member is no error.
pub async fn list(providers: &mut [Provider], hub: Option<&Hub>) -> Result<MemberSet, Error> {
    let mut set = MemberSet::default();
    for (index, provider) in providers.iter_mut().enumerate() {
        let members = provider.list(hub).await?.unwrap_or_default();
        let mut names: std::collections::HashSet<&str> = set.iter().map(|it| &*it.name).collect();
        let mut named = members.iter().filter(|_| !provider.needs_hub());
        if let Some(repeated) = named.find(|member| !names.insert(&member.name)) {
            return Err(Error::SameName(repeated.name.to_string()));
        }
        set.update(index, members);
    }
    match providers.first() {
        Some(provider) if set.is_empty() => Err(Error::NoMembers(provider.name())),
        _ => Ok(set),
    }
}
