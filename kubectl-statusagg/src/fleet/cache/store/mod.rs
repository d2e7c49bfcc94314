//! What is known of the fleet. It is pure: events go in, and out come the objects that may have a
//! new result, and commands that say which lists to read.

mod causes;
mod expired;
mod gateways;
mod kind;
mod lists;
mod members;
mod query;
mod selection;
#[cfg(test)]
mod tests;
mod unlabeled;

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use indexmap::IndexMap;

pub use self::lists::{Command, List, ListId, Reading, Subject};
use self::{causes::Followed, gateways::Gateways, kind::KindStore, lists::Lists};
use crate::{
    api::{GroupKind, Object, ObjectId, Packed, Resource},
    client::{self, Query},
    fleet::{
        Origin,
        manifests::Manifests,
        members::{Member, Placements},
    },
    status::CopyChange,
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
    Lost(client::Error),
}

/// Why an object may have a new result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trigger {
    /// Only that someone else wrote its status on the hub.
    HubStatus,
    /// Its spec, a copy, or a member's reach.
    Input,
}

/// What the store is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// One look at the hub's objects and their copies.
    #[default]
    Snapshot,
    /// The same, kept current.
    Watch,
    /// As a watch, but an object that has once been selected stays so when it is gone.
    Deletion,
    /// Each change on a member, whatever the hub has.
    Events,
}

#[derive(Default)]
pub struct Store {
    purpose: Purpose,
    /// A member's copy is enough for its object to exist, and a kind that the hub forbids is no outage.
    pub is_for_status: bool,
    forbidden: BTreeMap<ListId, client::Error>,
    origin: Rc<Origin>,
    pub manifests: Rc<Manifests>,
    /// By the provider's index, the lists of members that cannot be read.
    unread_lists: BTreeMap<usize, String>,
    kinds: IndexMap<GroupKind, KindStore>,
    members: IndexMap<Arc<str>, Member>,
    lists: Lists,
    placements: Option<Placements>,
    gateways: Gateways,
    followed: Followed,
    /// Objects of kinds that are no longer selected.
    dropped: Vec<ObjectId>,
    copy_changes: Vec<CopyChange>,
}

impl Store {
    pub fn new(
        purpose: Purpose,
        origin: Rc<Origin>,
        manifests: Rc<Manifests>,
        placements: Option<Placements>,
    ) -> Self {
        Self {
            purpose,
            origin,
            manifests,
            placements,
            ..Self::default()
        }
    }

    fn stop(&mut self, cluster: Option<&Arc<str>>, which: impl Fn(&List) -> bool) {
        for id in self.lists.stop(cluster, which) {
            self.stop_awaiting(id);
        }
    }

    fn stop_awaiting(&mut self, id: ListId) {
        for kind in self.kinds.values_mut() {
            kind.awaited.remove(&id);
        }
    }

    pub fn apply(&mut self, id: ListId, event: WatchEvent) {
        let Some(list) = self.lists.get(id).cloned() else {
            return;
        };
        self.forbidden.remove(&id);
        let event = match event {
            WatchEvent::Lost(error)
                if self.is_for_status && list.subject == Subject::Hub && error.is_forbidden() =>
            {
                self.forbidden.insert(id, error);
                WatchEvent::NotServed
            }
            event => event,
        };
        match list.subject {
            Subject::Gateways(_) => return self.apply_gateways(id, &list, event),
            Subject::Causes(_, beside) => return self.apply_causes(id, &list, beside, event),
            Subject::Hub => self.follow_parents(&list, &event),
            Subject::Copies(_) if !matches!(*self.origin, Origin::Hub) => {
                self.follow_parents(&list, &event)
            }
            _ => {}
        }
        let (subject, resource, query) = (list.subject, list.resource, list.query);
        let has_listed = self.lists.has_listed(id);
        self.lists.record(id, &event);
        // An unreachable member counts as synced, and shows as Unknown. An unreachable hub blocks the sync.
        let is_heard = match event {
            WatchEvent::Listed(_) | WatchEvent::NotServed => true,
            WatchEvent::Lost(_) => subject.member().is_some(),
            WatchEvent::Changed(_) | WatchEvent::Deleted(_) => false,
        };
        match (&subject, self.kinds.get_mut(&resource.kind)) {
            (Subject::Placements, _) => self.apply_placements(&resource, &query, event),
            (_, None) | (Subject::Gateways(_) | Subject::Causes(..), _) => {}
            (Subject::Hub, Some(kind)) => kind.apply_to_hub(&query, event),
            (Subject::Unlabeled(member), Some(kind)) => kind.apply_look_up(member, event),
            (Subject::Copies(member), Some(kind)) => {
                if self.purpose == Purpose::Events && has_listed {
                    let changes = kind.copy_changes(member, &query, &event);
                    self.copy_changes.extend(changes);
                }
                // When it is read again, the hub may have gained objects whose copies come first.
                let keeps_all = self.purpose != Purpose::Snapshot || has_listed;
                kind.apply_to_member(member, &query, event, keeps_all);
            }
        }
        if is_heard {
            self.stop_awaiting(id);
        }
        match subject.member() {
            Some(member) if is_heard => self.update_reach(member, &resource),
            Some(_) => {}
            None => self.follow_kinds(),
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
                let changed = match exists {
                    true => placements.insert(&record),
                    false => placements.remove(&record),
                };
                kind.touch(changed.then_some(key));
            }
        };
        match event {
            WatchEvent::Listed(records) => {
                placements.clear(resource, query);
                for record in records {
                    update(placements, record.unpack(), true);
                }
                self.touch_all();
            }
            WatchEvent::Changed(record) => update(placements, record, true),
            WatchEvent::Deleted(record) => update(placements, record, false),
            WatchEvent::NotServed | WatchEvent::Lost(_) => {}
        }
    }

    /// See [`Lists::reread`].
    pub fn reread(&mut self, even_if_down: bool) {
        self.lists.reread(even_if_down);
        self.look_for_unlabeled(even_if_down);
    }

    /// Says by what name a provider's list of members cannot be read, or with `None` that it can.
    pub fn set_unread(&mut self, provider: usize, name: Option<String>) {
        if self.unread_lists.remove(&provider) != name {
            self.touch_all();
        }
        self.unread_lists.extend(name.map(|name| (provider, name)));
    }

    /// Periodic resync: looks up unlabeled copies, and reruns scripts that read the clock.
    pub fn tick(&mut self) {
        self.look_for_unlabeled(true);
        self.stop_causes(None);
        for kind in self.kinds.values_mut() {
            kind.has_all_changed |= kind.target.kind.is_timed();
        }
    }

    /// Takes in the result of our own write.
    pub fn wrote(&mut self, id: &ObjectId, object: Object) {
        if let Some(kind) = self.kinds.get_mut(&id.kind) {
            kind.wrote(object);
        }
    }

    pub fn touch_all(&mut self) {
        for kind in self.kinds.values_mut() {
            kind.has_all_changed = true;
        }
    }

    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.lists.commands)
    }

    /// The objects that may have a new result since the last call, deleted ones included.
    pub fn take_changed(&mut self) -> Vec<(ObjectId, Trigger)> {
        let mut changed = Vec::from_iter(self.dropped.drain(..).map(|id| (id, Trigger::Input)));
        for kind in self.kinds.values_mut().filter(|it| it.awaited.is_empty()) {
            let keys = kind.take_changed().into_iter();
            changed.extend(keys.map(|(key, trigger)| (kind.id(key), trigger)));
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
