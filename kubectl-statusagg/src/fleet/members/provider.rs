//! The sources of members.

use std::{collections::HashSet, time::Duration};

use super::{
    ContextPatterns, Error, Inventory, KubeconfigFiles, Member, MemberSet, Placements,
    clusterset::ClusterSet, dumps::Dump, karmada::Karmada,
};
use crate::{
    api::Key,
    client::Kubeconfig,
    fleet::{discovery::Hub, release::Destinations},
};

#[derive(Clone)]
pub enum Provider {
    Contexts(ContextPatterns),
    Kubeconfigs(KubeconfigFiles),
    Files(Vec<Dump>),
    /// With the kubeconfig for those of its members that have no Secret.
    ClusterSet(Key, Kubeconfig),
    Karmada(Karmada),
    Inventory(Inventory),
    /// Those of other providers to which Argo CD delivers an app.
    Destinations(Box<Destinations>),
    /// The current context.
    Current(Box<Member>),
}

impl Provider {
    /// Its members as of now; `None` if it can tell that they are as they were at the last call.
    pub async fn list(&mut self, hub: Option<&Hub>) -> Result<Option<Vec<Member>>, Error> {
        let hub = hub.ok_or(Error::usage(
            "a list of members is read from a cluster, and --local contacts none",
        ));
        Ok(Some(match self {
            Self::Contexts(patterns) => return patterns.members(),
            Self::Inventory(inventory) => return inventory.members(hub?).await,
            Self::Kubeconfigs(files) => files.members()?,
            Self::Files(dumps) => dumps.iter().map(Dump::member).collect(),
            Self::ClusterSet(key, kubeconfig) => {
                let hub = hub?;
                let set = ClusterSet::read(hub, key).await?;
                set.members(&hub.cluster, &kubeconfig.contexts()?).await?
            }
            Self::Destinations(destinations) => destinations.members(hub?).await?,
            Self::Current(member) => vec![Member::clone(member)],
            Self::Karmada(karmada) => karmada.members(hub?).await?,
        }))
    }

    /// The hub's record of where each object belongs, if this provider keeps one.
    pub fn placements(&self, hub: &Hub) -> Option<Placements> {
        match self {
            Self::Karmada(karmada) => Some(Placements::new(hub, !karmada.selector.selects_all())),
            _ => None,
        }
    }

    /// Whether a cluster holds its list. The others' members are named by the user.
    pub fn needs_hub(&self) -> bool {
        matches!(
            self,
            Self::ClusterSet(..) | Self::Karmada(_) | Self::Inventory(_) | Self::Destinations(_)
        )
    }

    /// How often a watch asks it again, where the hub is probed every `hub_interval`.
    pub fn poll_interval(&self, hub_interval: Duration) -> Option<Duration> {
        match self {
            Self::Files(_) | Self::Current(_) => None,
            Self::Inventory(inventory) if !inventory.is_watched() => {
                Some(hub_interval.min(Duration::from_secs(5)))
            }
            Self::Contexts(_)
            | Self::Kubeconfigs(_)
            | Self::Inventory(_)
            | Self::Destinations(_) => Some(Duration::from_secs(1)),
            Self::ClusterSet(..) | Self::Karmada(_) => Some(hub_interval),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Contexts(_) => "--members".to_owned(),
            Self::Kubeconfigs(files) => files.path.display().to_string(),
            Self::Files(_) => "--member-file".to_owned(),
            Self::ClusterSet(key, _) => format!("the ClusterSet {key}"),
            Self::Karmada(_) => "Karmada".to_owned(),
            Self::Inventory(inventory) => inventory.describe(),
            Self::Destinations(destinations) => destinations.describe(),
            Self::Current(_) => "--context".to_owned(),
        }
    }
}

/// Asks each provider for the first time. Also returns the error for a list that is empty, which a
/// one-shot command has to raise, and a watch waits out.
pub async fn list(
    providers: &mut [Provider],
    hub: Option<&Hub>,
) -> Result<(MemberSet, Option<Error>), Error> {
    let (mut set, mut empty) = (MemberSet::default(), None);
    for (index, provider) in providers.iter_mut().enumerate() {
        let members = provider.list(hub).await?.unwrap_or_default();
        let mut names: HashSet<&str> = set.iter().map(|it| &*it.name).collect();
        let mut named = members.iter().filter(|_| !provider.needs_hub());
        if let Some(repeated) = named.find(|member| !names.insert(&member.name)) {
            return Err(Error::SameName(repeated.name.to_string()));
        }
        // These two may be given beside contexts before they list anything, as for `members --write`.
        let may_be_empty =
            matches!(provider, Provider::ClusterSet(..) | Provider::Karmada(_)) && !set.is_empty();
        if members.is_empty() && !may_be_empty {
            empty.get_or_insert(Error::NoMembers(provider.describe()));
        }
        set.update(index, members);
    }
    Ok((set, empty))
}
