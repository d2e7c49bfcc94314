//! The lists that the store wants read, and how each of them is doing.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use super::WatchEvent;
use crate::{
    api::{GroupKind, Key, Resource},
    client::{self, Query},
    status::{Reach, health::causes::Beside},
};

/// No number is used twice, so an event from a list that was closed is known as such.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ListId(u64);

#[derive(Clone, Debug, PartialEq, Eq, derive_more::IsVariant)]
pub enum Subject {
    /// The selected objects of a kind.
    Hub,
    /// The hub's records of where objects belong.
    Placements,
    /// A member's copies.
    Copies(Arc<str>),
    /// Those of a member's copies that lack the selected labels.
    Unlabeled(Arc<str>),
    /// The Gateways that routes may name, on a member or with `None` on the hub.
    Gateways(Option<Arc<str>>),
    /// What is beside the copies that are not healthy, on a member or on the one cluster.
    Causes(Option<Arc<str>>, Beside),
}

impl Subject {
    /// `None` for the hub.
    pub fn member(&self) -> Option<&Arc<str>> {
        match self {
            Self::Hub | Self::Placements => None,
            Self::Copies(member) | Self::Unlabeled(member) => Some(member),
            Self::Gateways(cluster) | Self::Causes(cluster, _) => cluster.as_ref(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct List {
    pub subject: Subject,
    pub resource: Arc<Resource>,
    pub query: Query,
}

impl List {
    pub fn new(subject: Subject, resource: &Arc<Resource>, query: Query) -> Self {
        Self {
            subject,
            resource: resource.clone(),
            query,
        }
    }

    /// Whether it reads a selected kind's objects or their copies.
    pub fn is_of(&self, kind: &GroupKind) -> bool {
        self.resource.kind == *kind && !self.subject.is_gateways() && !self.subject.is_causes()
    }
}

/// What the store asks of the cache.
#[derive(Debug)]
pub enum Command {
    Read(ListId, List, Reading),
    Stop(ListId),
    /// A cluster has stopped answering, or there is more to say of why.
    ReportLost(client::Error),
    /// A member, or with `None` the hub, answers again.
    ReportBack(Option<Arc<str>>),
    Warn(String),
}

#[derive(Debug)]
pub enum Reading {
    First,
    /// In place of the reading that is under way.
    Again,
    /// These objects of the list, once.
    Only(BTreeSet<Key>),
}

#[derive(Debug, derive_more::IsVariant)]
enum State {
    Unheard,
    Listed,
    NotServed,
    Lost(client::Error),
}

#[derive(Debug)]
struct Entry {
    list: List,
    state: State,
    has_listed: bool,
}

#[derive(Debug, Default)]
pub struct Lists {
    entries: HashMap<ListId, Entry>,
    /// By member, with `None` for the hub.
    by_cluster: BTreeMap<Option<Arc<str>>, BTreeSet<ListId>>,
    unheard: usize,
    opened: u64,
    pub commands: Vec<Command>,
}

impl Lists {
    pub fn start(&mut self, subject: Subject, resource: &Arc<Resource>, query: Query) -> ListId {
        let list = List::new(subject, resource, query);
        let id = self.add(list.clone(), State::Unheard);
        self.unheard += 1;
        self.commands.push(Command::Read(id, list, Reading::First));
        id
    }

    /// Reads every list again, or only those of the clusters that answer.
    pub fn reread(&mut self, even_if_down: bool) {
        for (cluster, ids) in &self.by_cluster {
            if !even_if_down && self.error(cluster.as_ref()).is_some() {
                continue;
            }
            for id in ids {
                if let Some(Entry { list, state, .. }) = self.entries.get_mut(id)
                    && !list.subject.is_unlabeled()
                    && !std::mem::replace(state, State::Unheard).is_unheard()
                {
                    self.unheard += 1;
                    let command = Command::Read(*id, list.clone(), Reading::Again);
                    self.commands.push(command);
                }
            }
        }
    }

    /// The members with a list that has been neither read nor given up.
    pub fn unheard(&self) -> impl Iterator<Item = &Arc<str>> {
        let is_unheard = |it: &&Arc<str>| self.on(Some(it)).any(|(_, it)| it.state.is_unheard());
        self.by_cluster.keys().flatten().filter(is_unheard)
    }

    /// Starts a look-up, under the same id as the member's last one for this kind.
    pub fn look_up(&mut self, list: List, keys: BTreeSet<Key>) {
        let is_it = |known: &List| known.subject == list.subject && known.resource == list.resource;
        let known = self.matching(list.subject.member(), is_it).pop();
        let id = known.unwrap_or_else(|| self.add(list.clone(), State::Listed));
        self.commands
            .push(Command::Read(id, list, Reading::Only(keys)));
    }

    fn add(&mut self, list: List, state: State) -> ListId {
        self.opened += 1;
        let (id, has_listed) = (ListId(self.opened), false);
        let cluster = list.subject.member().cloned();
        self.by_cluster.entry(cluster).or_default().insert(id);
        let entry = Entry {
            list,
            state,
            has_listed,
        };
        self.entries.insert(id, entry);
        id
    }

    /// Stops some of one cluster's lists, and returns which.
    pub fn stop(
        &mut self,
        member: Option<&Arc<str>>,
        which: impl Fn(&List) -> bool,
    ) -> Vec<ListId> {
        let stopped = self.matching(member, which);
        for id in &stopped {
            let entry = self.entries.remove(id);
            self.unheard -= usize::from(entry.is_some_and(|it| it.state.is_unheard()));
            self.commands.push(Command::Stop(*id));
        }
        if let Some(mut left) = self.by_cluster.remove(&member.cloned()) {
            left.retain(|id| !stopped.contains(id));
            self.by_cluster
                .extend((!left.is_empty()).then(|| (member.cloned(), left)));
        }
        stopped
    }

    pub fn get(&self, id: ListId) -> Option<&List> {
        Some(&self.entries.get(&id)?.list)
    }

    /// Whether the list has ever given its objects.
    pub fn has_listed(&self, id: ListId) -> bool {
        self.entries.get(&id).is_some_and(|entry| entry.has_listed)
    }

    /// Records what an event says of a list's health.
    pub fn record(&mut self, id: ListId, event: &WatchEvent) {
        let new = match event {
            WatchEvent::Listed(_) => State::Listed,
            WatchEvent::NotServed => State::NotServed,
            WatchEvent::Lost(error) => State::Lost(error.clone()),
            WatchEvent::Changed(_) | WatchEvent::Deleted(_) => return,
        };
        let member = self.get(id).and_then(|list| list.subject.member().cloned());
        let was_down = self.error(member.as_ref()).is_some();
        let Some(entry) = self.entries.get_mut(&id) else {
            return;
        };
        entry.has_listed |= !new.is_lost();
        let old = std::mem::replace(&mut entry.state, new);
        self.unheard -= usize::from(old.is_unheard());
        match event {
            // An outage is told once. But each missing right is named, and so is a later lockout.
            WatchEvent::Lost(error) => {
                let is_news = match &old {
                    State::Lost(old) => old.outage() != error.outage() && error.is_lockout(),
                    _ => !was_down || error.is_forbidden(),
                };
                self.commands
                    .extend(is_news.then(|| Command::ReportLost(error.clone())));
            }
            _ if was_down && self.error(member.as_ref()).is_none() => {
                self.commands.push(Command::ReportBack(member));
            }
            _ => {}
        }
    }

    pub fn are_all_heard(&self) -> bool {
        self.unheard == 0
    }

    /// Why the first of a cluster's lists that is lost was given up.
    pub fn error(&self, member: Option<&Arc<str>>) -> Option<&client::Error> {
        self.on(member).find_map(|(_, entry)| match &entry.state {
            State::Lost(error) => Some(error),
            _ => None,
        })
    }

    /// Every list that is lost, with why it was given up.
    pub fn failures(&self) -> impl Iterator<Item = (&Resource, &client::Error)> {
        let entries = self.by_cluster.keys().flat_map(|it| self.on(it.as_ref()));
        entries.filter_map(|(_, entry)| match &entry.state {
            State::Lost(error) => Some((&*entry.list.resource, error)),
            _ => None,
        })
    }

    /// How a member answers for one kind; `None` while that is not known.
    pub fn reach(&self, member: &Arc<str>, resource: &Resource) -> Option<Reach> {
        let is_of_kind = |(_, it): &(_, &Entry)| it.list.is_of(&resource.kind);
        let mut reach = Some(Reach::Answered);
        for (_, entry) in self.on(Some(member)).filter(is_of_kind) {
            match &entry.state {
                State::Lost(error) => return Some(Reach::Unreachable(error.stable_words().into())),
                State::Unheard => reach = None,
                State::NotServed => reach = reach.and(Some(Reach::NotServed)),
                State::Listed => {}
            }
        }
        reach
    }

    fn matching(&self, member: Option<&Arc<str>>, which: impl Fn(&List) -> bool) -> Vec<ListId> {
        let lists = self.on(member).filter(|(_, entry)| which(&entry.list));
        lists.map(|(id, _)| id).collect()
    }

    fn on(&self, member: Option<&Arc<str>>) -> impl Iterator<Item = (ListId, &Entry)> {
        let ids = self.by_cluster.get(&member.cloned()).into_iter().flatten();
        ids.filter_map(|id| Some((*id, self.entries.get(id)?)))
    }
}
