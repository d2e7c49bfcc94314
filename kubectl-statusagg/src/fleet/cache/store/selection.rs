//! Which kinds the store follows, and the lists that each starts.

use super::{Purpose, Store, Subject, kind::KindStore};
use crate::{
    api::{GroupKind, Resource},
    client::Query,
    fleet::{
        Origin,
        discovery::{self, Target},
        release::is_record,
    },
    status::Reach,
};

impl Store {
    /// Follows these kinds from now on, and returns those that are new. The rest is not read again.
    pub fn select(&mut self, targets: &[Target]) -> Result<Vec<GroupKind>, discovery::Error> {
        let placements = self.placements.as_ref().map(|it| it.lists(targets.iter()));
        let placements = placements.transpose()?.unwrap_or_default();
        let mut before = std::mem::take(&mut self.kinds);
        let mut added = Vec::new();
        for target in targets {
            let is_same = |known: &KindStore| *known.resource == target.kind.resource;
            let name = target.group_kind();
            let is_kept = before.get(name).is_some_and(is_same);
            let kept = is_kept.then(|| before.swap_remove(name));
            let mut kind = kept.flatten().unwrap_or_else(|| {
                added.push(name.clone());
                let mut kind = KindStore::new(target.clone(), self.purpose, &self.origin);
                kind.finds_objects |= self.is_for_status && self.origin.has_hub();
                kind
            });
            if kind.target.kind.schema != target.kind.schema {
                (kind.target.kind, kind.inventory.kind) =
                    (target.kind.clone(), target.kind.clone());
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

    /// Forgets all objects, and follows these instead.
    pub fn select_anew(&mut self, origin: std::rc::Rc<Origin>, targets: &[Target]) {
        for kind in std::mem::take(&mut self.kinds).into_values() {
            self.drop_kind(kind);
        }
        self.origin = origin;
        // Only Karmada's placements can fail, and a release has none.
        let _ = self.select(targets);
    }

    fn drop_kind(&mut self, kind: KindStore) {
        let name = &kind.resource.kind;
        for cluster in self.members.keys().map(Some).chain([None]) {
            self.lists.stop(cluster, |list| list.is_of(name));
        }
        let keys = kind.inventory.objects.keys().chain(kind.changed.keys());
        self.dropped.extend(keys.map(|key| kind.id(key.clone())));
    }

    fn start_kind(&mut self, name: &GroupKind) {
        let kind = &mut self.kinds[name];
        for member in self.members.values() {
            Self::start_member(&mut self.lists, kind, member);
        }
        // To see a deletion through on the members, the files only name the objects.
        let are_on_hub = matches!(*self.origin, Origin::Files(_))
            && (self.purpose != Purpose::Deletion || self.members.is_empty());
        for object in (self.origin.objects().iter()).filter(|it| it.group_kind() == *name) {
            if are_on_hub {
                kind.insert_on_hub(object.clone());
            } else if kind.scope.selects(object) {
                kind.add(object.key());
            }
        }
        if kind.scope.selector.selects_all() {
            (kind.scope.optional.clone().into_keys()).for_each(|key| kind.add(key));
        }
        if self.purpose == Purpose::Deletion && kind.scope.selector.selects_all() {
            (kind.scope.keys.clone().into_iter()).for_each(|key| kind.add(key));
        }
        if matches!(*self.origin, Origin::Hub) && self.purpose != Purpose::Events {
            for query in kind.target.hub_queries() {
                let id = self.lists.start(Subject::Hub, &kind.resource, query);
                kind.awaited.insert(id);
            }
        }
    }

    /// A new kind's records were not kept, so all are read again. The kinds that have their
    /// records go on with those meanwhile.
    fn start_placements(&mut self, lists: Vec<(Resource, Query)>, added: &[GroupKind]) {
        let is_waiting = |name, kind: &KindStore| added.contains(name) || !kind.awaited.is_empty();
        let waiting = Vec::from_iter(self.kinds.iter().map(|(name, kind)| is_waiting(name, kind)));
        self.stop(None, |list| list.subject == Subject::Placements);
        for (resource, query) in lists {
            let id = (self.lists).start(Subject::Placements, &resource.into(), query);
            for (kind, is_waiting) in self.kinds.values_mut().zip(&waiting) {
                kind.awaited.extend(is_waiting.then_some(id));
            }
        }
    }

    /// The members are asked for a kind once the hub has an object of it. If it has none at all, a
    /// watch follows the first kind, so that it still knows which members answer.
    pub(super) fn follow_kinds(&mut self) {
        let is_idle = |kind: &KindStore| {
            !kind.is_followed && kind.awaited.is_empty() && kind.inventory.objects.is_empty()
        };
        let mut needs_one = self.purpose == Purpose::Watch && self.kinds.values().all(is_idle);
        for kind in self.kinds.values_mut() {
            if kind.is_followed || is_record(&kind.resource.kind) {
                continue;
            }
            let mut awaited = kind.awaited.iter().map(|id| self.lists.get(*id));
            let is_listed = awaited.all(|it| it.is_some_and(|it| it.subject.is_gateways()));
            kind.is_followed = (is_listed && !kind.inventory.objects.is_empty())
                || std::mem::take(&mut needs_one)
                || matches!(self.purpose, Purpose::Events | Purpose::Deletion)
                || kind.finds_objects;
            if !kind.is_followed {
                continue;
            }
            for member in self.members.values().filter(|it| it.config().is_some()) {
                let started = Self::start_member(&mut self.lists, kind, member);
                // One that is down already would only hold up the first result.
                match self.lists.error(Some(&member.name)) {
                    Some(error) if !error.is_forbidden() => {
                        let reach = Reach::Unreachable(error.stable_words().into());
                        kind.set_reach(&member.name, reach);
                    }
                    _ => kind.awaited.extend(started),
                }
            }
        }
    }
}
