//! Who the members are.

use std::collections::BTreeSet;

use super::{Error, Hub, clusterset::ClusterSet, dumps::Dump, karmada};
use crate::{
    cluster::{Access, Contexts},
    model::Key,
};

/// Where one member's objects come from.
#[derive(Clone, Debug)]
pub enum MemberSource {
    Live(Access),
    File(Dump),
    /// A Karmada cluster with no proxy, known only by what its agent puts in the bindings.
    Reported {
        name: String,
        ready: bool,
    },
}

impl MemberSource {
    pub fn name(&self) -> &str {
        match self {
            Self::Live(access) => &access.name,
            Self::File(dump) => &dump.name,
            Self::Reported { name, .. } => name,
        }
    }

    /// What, if it changes, calls for reading the member anew.
    pub(super) fn identity(&self) -> (&str, bool) {
        (self.name(), matches!(self, Self::Live(_)))
    }
}

/// The members that the user named, and the lists on the hub that name more.
#[derive(Clone, Debug, Default)]
pub struct Roster {
    pub named: Vec<MemberSource>,
    /// With the contexts for those of its members that have no Secret.
    pub clusterset: Option<(Key, Contexts)>,
    pub karmada: bool,
}

impl Roster {
    pub fn needs_hub(&self) -> bool {
        self.clusterset.is_some() || self.karmada
    }

    /// The members as of now. One that is both named and listed is reached as it was named.
    pub async fn members(&self, hub: Option<&Hub>) -> Result<Vec<MemberSource>, Error> {
        let mut names = BTreeSet::new();
        if let Some(repeated) = self
            .named
            .iter()
            .find(|m| !names.insert(m.name().to_owned()))
        {
            return Err(Error::SameName(repeated.name().to_owned()));
        }
        let hub = || {
            hub.ok_or(Error::Usage(
                "--clusterset and --karmada need a hub, and --local has none",
            ))
        };
        let mut members = self.named.clone();
        let mut add = |list: String, listed: Vec<MemberSource>| {
            members.extend(
                listed
                    .into_iter()
                    .filter(|m| names.insert(m.name().to_owned())),
            );
            if members.is_empty() {
                Err(Error::NoMembers(list))
            } else {
                Ok(())
            }
        };
        if let Some((key, contexts)) = &self.clusterset {
            let set = ClusterSet::read(hub()?, key).await?;
            add(
                format!("the ClusterSet {key}"),
                set.members(&hub()?.cluster, contexts),
            )?;
        }
        if self.karmada {
            add("Karmada".to_owned(), karmada::members(hub()?).await?)?;
        }
        Ok(members)
    }
}
