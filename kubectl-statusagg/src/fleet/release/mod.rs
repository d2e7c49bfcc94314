//! Releases as selections: what Helm, Flux or Argo CD records of an app says which objects each
//! member should run.
//!
//! The record itself becomes one more object, of a kind that no cluster serves, so that a release
//! that failed or lags is judged, shown and waited for like anything else.

mod argocd;
mod flux;
mod helm;
mod record;
mod selection;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use anyhow::bail;
use futures::future;

use self::record::{Record, State};
pub use self::{
    argocd::Destinations,
    record::{Revision, is_record},
    selection::Contents,
};
use crate::{
    api::{Key, text},
    client::{self, Cluster},
    fleet::members::MemberSet,
    printers::names,
};

/// Whose record is read.
#[derive(Clone)]
pub enum Tool {
    Helm,
    Flux,
    ArgoCd(Destinations),
}

/// Each member, with its client unless it is a file.
pub type Clients = Vec<(Arc<str>, Option<Cluster>)>;

pub(super) fn clients(members: &MemberSet, clients: &HashMap<Arc<str>, Cluster>) -> Clients {
    members
        .iter()
        .map(|it| (it.name.clone(), clients.get(&it.name).cloned()))
        .collect()
}

/// One release, and what each member was last seen to have of it.
#[derive(Clone)]
pub struct Release {
    tool: Tool,
    /// With no namespace, it is looked for in all.
    pub key: Key,
    /// `wait --revision`.
    wanted: Option<String>,
    states: BTreeMap<Arc<str>, State>,
}

impl Release {
    pub fn new(tool: Tool, key: Key, wanted: Option<String>) -> Self {
        Self {
            tool,
            key,
            wanted,
            states: BTreeMap::new(),
        }
    }

    /// Reads each member's record, and returns whether any has changed.
    pub(super) async fn read(&mut self, clients: &Clients) -> bool {
        let read = async |(name, client): &(Arc<str>, Option<Cluster>)| {
            let state = match (&self.tool, client) {
                (Tool::ArgoCd(destinations), _) => Ok(destinations.state_of(name)),
                (_, None) => Ok(State::Unread(
                    "is no cluster, so its release cannot be read".to_owned(),
                )),
                (Tool::Helm, Some(client)) => {
                    helm::read(client, &self.key, self.states.get(name)).await
                }
                (Tool::Flux, Some(client)) => flux::read(client, &self.key).await,
            };
            (
                name.clone(),
                state.unwrap_or_else(|error| State::Unread(unread(&error))),
            )
        };
        let states = BTreeMap::from_iter(future::join_all(clients.iter().map(read)).await);
        std::mem::replace(&mut self.states, states) != self.states
    }

    /// Fails if no member that answers has it, and names the releases that they do have.
    pub(super) async fn require(&self, clients: &Clients) -> anyhow::Result<()> {
        if self.records().next().is_some() || !self.states.values().any(|it| *it == State::Absent) {
            return Ok(());
        }
        let answering = clients
            .iter()
            .filter(|(name, _)| self.states[name] == State::Absent);
        let lists = answering
            .filter_map(|(_, client)| client.as_ref())
            .map(async |client| match self.tool {
                Tool::Helm => helm::names(client, &self.key.namespace).await,
                _ => flux::names(client, &self.key.namespace).await,
            });
        let others = future::join_all(lists)
            .await
            .into_iter()
            .flatten()
            .flatten();
        let what = if matches!(self.tool, Tool::Helm) {
            "Helm release"
        } else {
            "Kustomization"
        };
        let place = match self.key.namespace.is_empty() {
            true => "",
            false => "in that namespace ",
        };
        bail!(
            "no member that answers has the {what} {}; {place}{}",
            self.key,
            existing(others)
        )
    }

    fn records(&self) -> impl Iterator<Item = (&Arc<str>, &Record)> {
        self.states
            .iter()
            .filter_map(|(member, state)| match state {
                State::Found(record) => Some((member, &**record)),
                State::Absent | State::Unread(_) => None,
            })
    }

    pub fn revision_of(&self, member: &str) -> Option<&Revision> {
        match self.states.get(member)? {
            State::Found(record) => record.revision.as_ref(),
            State::Absent | State::Unread(_) => None,
        }
    }

    fn by_revision(&self) -> BTreeMap<&Revision, Vec<&str>> {
        let mut members: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for (member, record) in self.records() {
            (record.revision.iter()).for_each(|it| members.entry(it).or_default().push(member));
        }
        members
    }

    /// The one that the others are held to: the highest version, or else the commonest revision.
    pub fn leading(&self) -> Option<&Revision> {
        let all = self.by_revision().into_iter();
        Some(
            all.max_by_key(|(it, members)| (it.versions(), members.len()))?
                .0,
        )
    }

    /// `shop: 2.2.0 on edge-9; 2.3.0 on edge-{1..8}`.
    pub fn revisions(&self) -> String {
        let part = |(revision, mut members): (&Revision, Vec<&str>)| {
            members.sort_by(|a, b| names::order(a, b));
            format!("{revision} on {}", names::list(&members, 8))
        };
        match Vec::from_iter(self.by_revision().into_iter().map(part))
            .join("; ")
            .as_str()
        {
            "" => format!("{}: no member is known to have a revision", self.key.name),
            parts => format!("{}: {parts}", self.key.name),
        }
    }
}

/// Words that stay the same for as long as an outage lasts.
fn unread(error: &client::Error) -> String {
    match error.is_forbidden() {
        true => format!(
            "refuses access: reading the release needs the right to {}",
            error.action
        ),
        false => error.stable_words().to_owned(),
    }
}

/// `there are: a, b`.
fn existing(names: impl Iterator<Item = String>) -> String {
    let names = Vec::from_iter(std::collections::BTreeSet::from_iter(names));
    match names.is_empty() {
        true => "there are none".to_owned(),
        false => format!("there are: {}", text::shorten(&names.join(", "), 2048)),
    }
}

/// Lists in the key's namespace. With none it tries all, and then the context's.
async fn anywhere<T>(
    client: &Cluster,
    namespace: &str,
    list: impl AsyncFn(&str) -> Result<T, client::Error>,
) -> Result<T, client::Error> {
    match list(namespace).await {
        Err(error) if error.is_forbidden() && namespace.is_empty() => {
            list(client.default_namespace()).await
        }
        listed => listed,
    }
}
