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
use futures::future::join_all;
use itertools::Itertools;

use self::record::{Record, State, Trouble, doubt, named};
pub use self::{
    argocd::Destinations,
    record::{Revision, is_record},
    selection::Contents,
};
use crate::{
    api::{Key, text},
    client::{self, Cluster, Query},
    fleet::members::{Member, MemberSet},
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
    let with_client = |it: &Member| (it.name.clone(), clients.get(&it.name).cloned());
    members.iter().map(with_client).collect()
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
            let state = state.unwrap_or_else(|error| State::Unread(unread(&error)));
            (name.clone(), state)
        };
        let states = BTreeMap::from_iter(join_all(clients.iter().map(read)).await);
        std::mem::replace(&mut self.states, states) != self.states
    }

    /// Fails if no member that answers has it, and names the releases that they do have.
    pub(super) async fn require(&self, clients: &Clients) -> anyhow::Result<()> {
        if self.records().next().is_some() || !self.states.values().any(|it| *it == State::Absent) {
            return Ok(());
        }
        let key = &self.key;
        let is_helm = matches!(self.tool, Tool::Helm);
        let lists = clients
            .iter()
            .filter(|(name, _)| self.states[name] == State::Absent)
            .filter_map(|(_, client)| client.as_ref())
            .map(async |client| match is_helm {
                true => helm::names(client, &key.namespace).await,
                false => flux::names(client, &key.namespace).await,
            });
        let others = existing(join_all(lists).await.into_iter().flatten().flatten());
        let what = match is_helm {
            true => "Helm release",
            false => "Kustomization",
        };
        let place = match key.namespace.is_empty() {
            true => "",
            false => "in that namespace ",
        };
        bail!("no member that answers has the {what} {key}; {place}{others}")
    }

    fn records(&self) -> impl Iterator<Item = (&Arc<str>, &Record)> {
        let states = self.states.iter();
        states.filter_map(|(member, state)| Some((member, state.record()?)))
    }

    pub fn revision_of(&self, member: &str) -> Option<&Revision> {
        self.states.get(member)?.record()?.revision.as_ref()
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
        let (leading, _) = all.max_by_key(|(it, members)| (it.versions(), members.len()))?;
        Some(leading)
    }

    /// `shop: 2.2.0 on edge-9; 2.3.0 on edge-{1..8}`.
    pub fn revisions(&self) -> String {
        let part = |(revision, mut members): (&Revision, Vec<&str>)| {
            members.sort_by(|a, b| names::order(a, b));
            format!("{revision} on {}", names::list(&members, 8))
        };
        match self.by_revision().into_iter().map(part).join("; ").as_str() {
            "" => format!("{}: no member is known to have a revision", self.key.name),
            parts => format!("{}: {parts}", self.key.name),
        }
    }
}

/// Words that stay the same for as long as an outage lasts.
fn unread(error: &client::Error) -> String {
    let action = &error.action;
    match error.is_forbidden() {
        true => format!("refuses access: reading the release needs the right to {action}"),
        false => error.stable_words().to_owned(),
    }
}

/// `there are: a, b`.
fn existing(names: impl Iterator<Item = String>) -> String {
    let names = names.sorted().dedup().collect_vec();
    match names.is_empty() {
        true => "there are none".to_owned(),
        false => format!("there are: {}", text::shorten(&names.join(", "), 2048)),
    }
}

/// Lists in the query's namespace. With none it tries all, and then the context's.
async fn anywhere<T>(
    client: &Cluster,
    mut query: Query,
    list: impl AsyncFn(&Query) -> Result<T, client::Error>,
) -> Result<T, client::Error> {
    match list(&query).await {
        Err(error) if error.is_forbidden() && query.namespace.is_empty() => {
            query.namespace = client.default_namespace().to_owned();
            list(&query).await
        }
        listed => listed,
    }
}
