//! What is known of the fleet. It is pure: events go in, and out come the objects that may have a
//! new result, and commands that say which lists to read.

mod expired;
mod gateways;
mod kind;
mod lists;
mod query;
#[cfg(test)]
mod tests;
mod union;
mod unlabeled;

use std::sync::Arc;

use indexmap::IndexMap;

pub use self::lists::{Command, List, ListId, Subject};
use self::{gateways::Gateways, kind::KindStore, lists::Lists};
use crate::{
    cluster::{self, Query},
    discovery::{self, Target},
    engine::{MemberStore, Reach},
    members::{Member, MemberEvent, Placements, Source},
    model::{GroupKind, Object, ObjectId, Packed, Resource},
};

/// What a list has to tell.
#[derive(Debug)]
pub enum WatchEvent {
    /// Everything that there is now. Whatever else was known is gone.
    Listed(Vec<Packed>),
    Changed(Object),
    /// Or no longer selected.
    Deleted(Object),
    NotServed,
    /// It has not answered for too long. The outage ends with `Listed` or `NotServed`.
    Lost(cluster::Error),
}

/// Why an object may have a new result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trigger {
    /// Only that someone else wrote its status on the hub.
    HubStatus,
    /// Its spec, a copy, or a member's reach.
    Input,
}

/// A copy before and after an event; `None` where there is none.
#[derive(Debug)]
pub struct CopyChange {
    pub member: Arc<str>,
    pub resource: Arc<Resource>,
    pub before: Option<Object>,
    pub after: Option<Object>,
}

/// What the store is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// One look at the hub's objects and their copies.
    Snapshot,
    /// The same, kept current.
    Watch,
    /// Each change on a member, whatever the hub has.
    Events,
}

pub struct Store {
    purpose: Purpose,
    /// The objects are the union of the members', and not a hub's or some files'.
    pub is_union: bool,
    kinds: IndexMap<GroupKind, KindStore>,
    members: IndexMap<Arc<str>, Member>,
    lists: Lists,
    placements: Option<Placements>,
    gateways: Gateways,
    /// Objects of kinds that are no longer selected.
    dropped: Vec<ObjectId>,
    copy_changes: Vec<CopyChange>,
}

impl Store {
    pub fn new(purpose: Purpose, placements: Option<Placements>) -> Self {
        Self {
            purpose,
            is_union: false,
            kinds: IndexMap::new(),
            members: IndexMap::new(),
            lists: Lists::default(),
            placements,
            gateways: Gateways::default(),
            dropped: Vec::new(),
            copy_changes: Vec::new(),
        }
    }

    /// Follows these kinds from now on, and returns those that are new. The rest is not read again.
    pub fn select(&mut self, targets: &[Target]) -> Result<Vec<GroupKind>, discovery::Error> {
        let placements = self.placements.as_ref().map(|it| it.lists(targets.iter()));
        let placements = placements.transpose()?.unwrap_or_default();
        let mut before = std::mem::take(&mut self.kinds);
        let mut added = Vec::new();
        for target in targets {
            let is_same = |known: &KindStore| *known.resource == target.kind.resource;
            let name = target.group_kind();
            let kept = before
                .get(name)
                .is_some_and(is_same)
                .then(|| before.swap_remove(name));
            let mut kind = kept.flatten().unwrap_or_else(|| {
                added.push(name.clone());
                KindStore::new(target.clone(), self.is_union)
            });
            if kind.target.kind.schema != target.kind.schema {
                (kind.target, kind.inventory.kind) = (target.clone(), target.kind.clone());
                kind.has_all_changed = true;
            }
            self.kinds.insert(name.clone(), kind);
        }
        before.into_values().for_each(|kind| self.drop_kind(kind));
        added.iter().for_each(|name| self.start_kind(name));
        if !added.is_empty() {
            self.start_placements(placements, &added);
        }
        self.follow_kinds();
        Ok(added)
    }

    fn drop_kind(&mut self, kind: KindStore) {
        let name = &kind.resource.kind;
        for cluster in self.members.keys().map(Some).chain([None]) {
            self.lists.stop(cluster, |list| list.is_of(name));
        }
        let keys = kind
            .inventory
            .hub
            .into_keys()
            .chain(kind.changed.into_keys());
        self.dropped.extend(keys.map(|key| ObjectId {
            kind: name.clone(),
            key,
        }));
    }

    fn start_kind(&mut self, name: &GroupKind) {
        let kind = &mut self.kinds[name];
        for member in self.members.values() {
            Self::start_member(&mut self.lists, kind, member);
        }
        let queries = kind.target.hub_queries().into_iter();
        for query in queries.filter(|_| self.purpose != Purpose::Events && !self.is_union) {
            let (subject, resource) = (Subject::Hub, kind.resource.clone());
            kind.awaited.insert(self.lists.start(List {
                subject,
                resource,
                query,
            }));
        }
    }

    /// A new kind's records were not kept, so all are read again. The kinds that have their
    /// records go on with those meanwhile.
    fn start_placements(&mut self, lists: Vec<(Resource, Query)>, added: &[GroupKind]) {
        let is_waiting = |kind: &KindStore| !kind.awaited.is_empty();
        let waiting: Vec<GroupKind> = self
            .kinds
            .iter()
            .filter(|(name, kind)| added.contains(name) || is_waiting(kind))
            .map(|(name, _)| name.clone())
            .collect();
        self.stop(None, |list| list.subject == Subject::Placements);
        for (resource, query) in lists {
            let (subject, resource) = (Subject::Placements, Arc::new(resource));
            let id = self.lists.start(List {
                subject,
                resource,
                query,
            });
            waiting
                .iter()
                .for_each(|name| _ = self.kinds[name].awaited.insert(id));
        }
    }

    /// The members are asked for a kind once the hub has an object of it. If it has none at all, a
    /// watch follows the first kind, so that it still knows which members answer.
    fn follow_kinds(&mut self) {
        let is_idle = |kind: &KindStore| {
            !kind.is_followed && kind.awaited.is_empty() && kind.inventory.hub.is_empty()
        };
        let mut needs_one = self.purpose == Purpose::Watch && self.kinds.values().all(is_idle);
        for kind in self.kinds.values_mut().filter(|kind| !kind.is_followed) {
            let is_for_gateways = |id: &ListId| {
                self.lists
                    .get(*id)
                    .is_some_and(|it| matches!(it.subject, Subject::Gateways(_)))
            };
            let has_objects =
                kind.awaited.iter().all(is_for_gateways) && !kind.inventory.hub.is_empty();
            if has_objects
                || std::mem::take(&mut needs_one)
                || self.purpose == Purpose::Events
                || self.is_union
            {
                kind.is_followed = true;
                let live = self
                    .members
                    .values()
                    .filter(|it| matches!(it.source, Source::Live(_)));
                for member in live {
                    let started = Self::start_member(&mut self.lists, kind, member);
                    // One that is down already would only hold up the first result.
                    match self
                        .lists
                        .error(Some(&member.name))
                        .filter(|error| !error.is_forbidden())
                    {
                        Some(error) => kind.set_reach(
                            &member.name,
                            Reach::Unreachable(error.stable_words().into()),
                        ),
                        None => kind.awaited.extend(started),
                    }
                }
            }
        }
    }

    /// Gives a member its place in a kind, and starts its lists there if the kind is followed.
    fn start_member(lists: &mut Lists, kind: &mut KindStore, member: &Member) -> Vec<ListId> {
        let store = kind.inventory.members.entry(member.name.clone());
        store.or_insert_with(|| {
            let mut store = MemberStore::new(&member.name, kind.target.matcher.clone());
            store.is_read = false;
            store
        });
        match member.source {
            Source::Live(_) if kind.is_followed => {
                let start = |query| {
                    let subject = Subject::Copies(member.name.clone());
                    lists.start(List {
                        subject,
                        resource: kind.resource.clone(),
                        query,
                    })
                };
                let queries = kind.target.member_queries().into_iter();
                let queries = queries.flat_map(|query| member.narrow(&kind.resource, query));
                let started: Vec<ListId> = queries.map(start).collect();
                if started.is_empty() {
                    kind.set_reach(&member.name, Reach::Answered);
                }
                return started;
            }
            Source::Live(_) => {}
            // Until a file's copies are loaded.
            Source::File(_) | Source::Agent => {
                kind.set_reach(
                    &member.name,
                    Reach::Unreachable("cannot be read".to_owned()),
                );
            }
        }
        Vec::new()
    }

    /// Gives a member that is a file its copies of one kind.
    pub fn load(&mut self, name: &GroupKind, store: MemberStore) {
        if let Some(kind) = self.kinds.get_mut(name) {
            store
                .keys()
                .filter(|_| self.is_union)
                .filter_map(|key| store.get(key))
                .for_each(|copy| kind.add_to_union(&copy));
            kind.inventory.members.insert(store.name.clone(), store);
            kind.has_all_changed = true;
        }
    }

    /// Only this member's lists start or stop. No object waits for one that joins.
    pub fn apply_member(&mut self, event: MemberEvent) {
        let member = match event {
            MemberEvent::Added(member) | MemberEvent::Changed(member) => member,
            MemberEvent::Removed(name) => {
                self.stop_member(&name);
                self.members.shift_remove(&name);
                for kind in self.kinds.values_mut() {
                    let left = kind.inventory.members.shift_remove(&name);
                    left.iter()
                        .flat_map(MemberStore::keys)
                        .for_each(|key| kind.prune_union(key));
                    kind.has_all_changed = true;
                }
                return self.follow_kinds();
            }
        };
        let old = self.members.insert(member.name.clone(), member.clone());
        if let Some(old) = &old {
            if (old.agent, old.is_placed) != (member.agent, member.is_placed) {
                self.touch_all();
            }
            // Its lists move to another address or other credentials by themselves.
            let is_same_source =
                std::mem::discriminant(&old.source) == std::mem::discriminant(&member.source);
            if is_same_source && old.namespaces == member.namespaces {
                return;
            }
            self.stop_member(&member.name);
            self.touch_all();
        }
        for kind in self.kinds.values_mut() {
            Self::start_member(&mut self.lists, kind, &member);
        }
        self.follow_gateways_of(&member.name);
    }

    fn stop_member(&mut self, name: &Arc<str>) {
        self.stop(Some(name), |_| true);
        self.gateways.forget(&Some(name.clone()));
        self.kinds
            .values_mut()
            .for_each(|kind| _ = kind.unlabeled.remove(name));
    }

    fn stop(&mut self, cluster: Option<&Arc<str>>, which: impl Fn(&List) -> bool) {
        for id in self.lists.stop(cluster, which) {
            self.kinds
                .values_mut()
                .for_each(|kind| _ = kind.awaited.remove(&id));
        }
    }

    /// Has every list read again, and keeps what came from files.
    pub fn restart(&mut self) -> Result<(), discovery::Error> {
        let names: Vec<Arc<str>> = self.members.keys().cloned().collect();
        names.iter().for_each(|name| self.stop_member(name));
        self.stop(None, |_| true);
        self.gateways.forget(&None);
        let targets: Vec<Target> = self
            .kinds
            .values()
            .map(|kind| kind.target.clone())
            .collect();
        let mut before = std::mem::take(&mut self.kinds);
        self.select(&targets)?;
        for (name, kind) in before.drain(..) {
            for (member, store) in kind.inventory.members {
                if matches!(self.members[&member].source, Source::File(_)) {
                    self.load(&name, store);
                }
            }
        }
        Ok(())
    }

    pub fn apply(&mut self, id: ListId, event: WatchEvent) {
        let Some(list) = self.lists.get(id).cloned() else {
            return;
        };
        match list.subject {
            Subject::Gateways(_) => return self.apply_gateways(id, &list, event),
            Subject::Hub => self.follow_parents(&list.resource.kind, &list.query, &event),
            _ => {}
        }
        let List {
            subject,
            resource,
            query,
        } = list;
        let has_listed = self.lists.has_listed(id);
        self.lists.record(id, &event);
        // A lost member is something to act on. Without the hub's objects there is nothing.
        let is_heard = match event {
            WatchEvent::Listed(_) | WatchEvent::NotServed => true,
            WatchEvent::Lost(_) => subject.member().is_some(),
            WatchEvent::Changed(_) | WatchEvent::Deleted(_) => false,
        };
        match (&subject, self.kinds.get_mut(&resource.kind)) {
            (Subject::Placements, _) => self.apply_placements(&resource, &query, event),
            (_, None) | (Subject::Gateways(_), _) => {}
            (Subject::Hub, Some(kind)) => kind.apply_to_hub(&query, event),
            (Subject::Unlabeled(member), Some(kind)) => kind.apply_look_up(member, event),
            (Subject::Copies(member), Some(kind)) => {
                if self.purpose == Purpose::Events && has_listed {
                    self.copy_changes
                        .extend(kind.copy_changes(member, &query, &event));
                }
                kind.apply_to_member(member, &query, event, self.purpose != Purpose::Snapshot);
            }
        }
        if is_heard {
            self.kinds
                .values_mut()
                .for_each(|kind| _ = kind.awaited.remove(&id));
            if let Some(member) = subject.member() {
                self.update_reach(member, &resource);
            }
        }
        if subject.member().is_none() {
            self.follow_kinds();
        }
    }

    fn update_reach(&mut self, member: &Arc<str>, resource: &Resource) {
        let kind = self.kinds.get_mut(&resource.kind);
        if let Some((kind, reach)) = kind.zip(self.lists.reach(member, resource)) {
            kind.set_reach(member, reach);
        }
    }

    fn apply_placements(&mut self, resource: &Resource, query: &Query, event: WatchEvent) {
        let Some(placements) = &mut self.placements else {
            return;
        };
        let mut update = |placements: &mut Placements, record: Object, exists: bool| {
            let ObjectId { kind, key } = Placements::subject(&record);
            if let Some(kind) = self.kinds.get_mut(&kind) {
                let changed = if exists {
                    placements.insert(&record)
                } else {
                    placements.remove(&record)
                };
                kind.touch(changed.then_some(key));
            }
        };
        match event {
            WatchEvent::Listed(records) => {
                placements.clear(resource, query);
                records
                    .iter()
                    .for_each(|record| update(placements, record.unpack(), true));
                self.touch_all();
            }
            WatchEvent::Changed(record) => update(placements, record, true),
            WatchEvent::Deleted(record) => update(placements, record, false),
            WatchEvent::NotServed | WatchEvent::Lost(_) => {}
        }
    }

    /// Repeats what no event would call for. It is due once in every probe interval.
    pub fn tick(&mut self) {
        self.look_for_unlabeled(true);
        self.kinds
            .values_mut()
            .for_each(|kind| kind.has_all_changed |= kind.target.kind.is_timed());
    }

    /// Looks up by name the copies that a selector may hide: the new ones, or `all` again.
    pub fn look_for_unlabeled(&mut self, all: bool) {
        let mut finished = Vec::new();
        for kind in self.kinds.values_mut() {
            for (member, unlabeled) in &mut kind.unlabeled {
                let store = kind.inventory.members.get(member);
                let answers = store.is_some_and(|store| store.reach == Reach::Answered);
                if all && unlabeled.is_empty() {
                    finished.push((member.clone(), kind.resource.clone()));
                } else if let Some(mut keys) =
                    (all || answers).then(|| unlabeled.ask(all)).flatten()
                {
                    keys.retain(|key| self.members[member].covers(&key.namespace));
                    let (subject, resource) =
                        (Subject::Unlabeled(member.clone()), kind.resource.clone());
                    self.lists.look_up(
                        List {
                            subject,
                            resource,
                            query: Query::default(),
                        },
                        keys,
                    );
                }
            }
        }
        // A look-up that once failed must not keep its member unreachable when none is needed.
        for (member, resource) in finished {
            let subject = Subject::Unlabeled(member.clone());
            self.stop(Some(&member), |list| {
                list.subject == subject && list.resource == resource
            });
            if let Some(kind) = self.kinds.get_mut(&resource.kind) {
                kind.unlabeled.insert(member.clone(), Default::default());
            }
            self.update_reach(&member, &resource);
        }
    }

    /// Takes in the result of our own write.
    pub fn wrote(&mut self, id: &ObjectId, object: Object) {
        if let Some(kind) = self.kinds.get_mut(&id.kind) {
            kind.wrote(object);
        }
    }

    pub fn touch_all(&mut self) {
        self.kinds
            .values_mut()
            .for_each(|kind| kind.has_all_changed = true);
    }

    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.lists.commands)
    }

    /// The objects that may have a new result since the last call, deleted ones included.
    pub fn take_changed(&mut self) -> Vec<(ObjectId, Trigger)> {
        let mut changed: Vec<_> = self
            .dropped
            .drain(..)
            .map(|id| (id, Trigger::Input))
            .collect();
        for (name, kind) in self
            .kinds
            .iter_mut()
            .filter(|(_, it)| it.awaited.is_empty())
        {
            let keys = kind.take_changed().into_iter();
            changed.extend(keys.map(|(key, trigger)| {
                (
                    ObjectId {
                        kind: name.clone(),
                        key,
                    },
                    trigger,
                )
            }));
        }
        changed
    }

    /// With [`Purpose::Events`], what has happened to copies since each list was first read.
    pub fn take_copy_changes(&mut self) -> Vec<CopyChange> {
        self.kinds
            .values_mut()
            .for_each(|kind| kind.changed.clear());
        std::mem::take(&mut self.copy_changes)
    }
}
