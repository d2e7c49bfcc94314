//! The pods and Events beside the copies that are not healthy. A healthy fleet lists none.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use indexmap::IndexMap;

use super::{Command, KindStore, List, ListId, Purpose, Store, Subject, WatchEvent};
use crate::{
    api::{GroupKind, Object, ObjectId, Resource, Timestamp},
    client::Query,
    fleet::{
        Origin,
        members::{Member, dumps},
    },
    status::{
        Assessment, Context, MemberCopies, MemberCopy, ObjectCopies, Verdict,
        health::causes::{Beside, Surroundings},
    },
};

/// A member, or with `None` the one cluster, and a namespace there.
type Place = (Option<Arc<str>>, String);

#[derive(Default)]
pub(super) struct Followed {
    places: BTreeMap<Place, Namespace>,
    /// When the passing of time changes an object's verdict.
    due: BTreeMap<ObjectId, Timestamp>,
    /// The time at which each cluster that is a file was saved.
    saved_at: BTreeMap<Option<Arc<str>>, Timestamp>,
    /// Whatever may explain a verdict is read, and not only what bears on it.
    reads_all: bool,
    has_members: bool,
    has_warned: bool,
}

#[derive(Default)]
struct Namespace {
    surroundings: Surroundings,
    /// The objects that have a copy here that is not healthy.
    objects: BTreeSet<ObjectId>,
    /// Each with whether it has answered. A file needs none.
    lists: BTreeMap<Beside, bool>,
}

impl Followed {
    /// Takes in the objects of a cluster that is a file.
    pub fn load(
        &mut self,
        cluster: Option<Arc<str>>,
        objects: impl Iterator<Item = Object>,
        saved_at: Option<Timestamp>,
    ) {
        for (list, object) in objects.filter_map(|it| Some((Beside::holding(&it)?, it))) {
            let place = (cluster.clone(), object.key().event_namespace().to_owned());
            (self.places.entry(place).or_default().surroundings).update(list, &object, true);
        }
        self.saved_at.extend(saved_at.map(|at| (cluster, at)));
    }
}

impl Store {
    /// Whether [`Self::follow`] may have anything to read for this kind.
    pub fn has_causes(&self, kind: &GroupKind) -> bool {
        (self.target(kind))
            .is_some_and(|it| !Beside::of(&it.kind, self.followed.reads_all).is_empty())
    }

    pub fn prepare_causes(&mut self, has_members: bool, reads_all: bool) {
        (self.followed.has_members, self.followed.reads_all) = (has_members, reads_all);
        if let (Origin::Files(objects), false) = (&*self.origin, has_members) {
            let saved_at = objects.iter().filter_map(dumps::newest_time).max();
            self.followed.load(None, objects.iter().cloned(), saved_at);
        }
    }

    /// A copy that is matched by owner or label may be in another namespace than its object.
    fn place_of(&self, id: &ObjectId, member: &Arc<str>, copy: Option<&MemberCopy>) -> Place {
        let target = self.target(&id.kind);
        let is_indirect = target.is_some_and(|it| it.matcher.is_indirect());
        let key = copy.filter(|_| is_indirect).map(|it| it.key());
        let namespace = key.as_ref().unwrap_or(&id.key).event_namespace().to_owned();
        (self.followed.has_members.then(|| member.clone()), namespace)
    }

    /// Reads what is beside the copies that an assessment found unhealthy. The object is reported as
    /// changed when that has been read or changes, and when a grace period ends. Returns whether
    /// the assessment lacks some of it.
    pub fn follow(&mut self, assessment: &Assessment) -> bool {
        let id = assessment.id();
        let live = (assessment.copies()).filter(|it| it.copy.context.saved_at.is_none());
        let times = live.flat_map(|it| [it.judgement.changes_at, it.health.changes_at]);
        match times.flatten().min() {
            Some(at) => self.followed.due.insert(id.clone(), at),
            None => self.followed.due.remove(&id),
        };

        let wanted = Beside::of(&assessment.kind, self.followed.reads_all);
        if wanted.is_empty() || self.purpose == Purpose::Deletion {
            return false;
        }
        for member in &assessment.members {
            let worst = member.copies.first();
            let place = self.place_of(&id, &member.name, worst.map(|it| &it.copy));
            // A claim that no pod uses is Healthy only for as long as its causes say so.
            if !worst
                .is_some_and(|it| it.judgement.verdict != Verdict::Healthy || it.causes().is_some())
            {
                (self.followed.places.get_mut(&place)).map(|it| it.objects.remove(&id));
                continue;
            }
            let is_live = match &place.0 {
                Some(name) => self.members.get(name).and_then(Member::config).is_some(),
                None => matches!(*self.origin, Origin::Hub),
            };
            let namespace = self.followed.places.entry(place.clone()).or_default();
            if namespace.objects.insert(id.clone()) {
                touch(&mut self.kinds, &id);
            }
            for beside in wanted.iter().filter(|_| is_live) {
                namespace.lists.entry(*beside).or_insert_with(|| {
                    let (group, kind, fields) = beside.list();
                    let resource = Resource::usual(group, kind).into();
                    let mut query = Query::in_namespace(&place.1);
                    query.fields = fields;
                    let subject = Subject::Causes(place.0.clone(), *beside);
                    self.lists.start(subject, &resource, query);
                    false
                });
            }
        }
        assessment.lacks_causes()
    }

    /// Adds the causes that have been read, and the time of the copies that are from files.
    pub(super) fn add_causes(&self, copies: &mut ObjectCopies) {
        let (places, saved_at) = (&self.followed.places, &self.followed.saved_at);
        if places.is_empty() && saved_at.is_empty() {
            return;
        }
        let wanted = Beside::of(&copies.kind, self.followed.reads_all);
        let id = copies.id();
        let context = |member: &Arc<str>, copy: &MemberCopy| {
            let place = self.place_of(&id, member, Some(copy));
            let is_read = |it: &&Namespace| {
                it.objects.contains(&id)
                    && wanted.iter().all(|list| it.lists.get(list) != Some(&false))
            };
            let namespace = places.get(&place).filter(is_read);
            Context {
                causes: namespace.map(|it| it.surroundings.causes_of(&copy.clone()).into()),
                saved_at: saved_at.get(&place.0).copied(),
            }
        };
        if let Some(hub) = copies.hub.as_ref().filter(|_| !self.followed.has_members) {
            copies.hub_context = context(&"".into(), &hub.clone().into());
        }
        for MemberCopies { member, copies, .. } in &mut copies.members {
            for copy in copies {
                copy.context = context(member, copy);
            }
        }
    }

    pub(super) fn apply_causes(
        &mut self,
        id: ListId,
        list: &List,
        beside: Beside,
        event: WatchEvent,
    ) {
        let place = (list.subject.member().cloned(), list.query.namespace.clone());
        let Some(namespace) = self.followed.places.get_mut(&place) else {
            return;
        };
        let surroundings = &mut namespace.surroundings;
        let has_changed = match event {
            WatchEvent::Changed(it) => surroundings.update(beside, &it, true),
            WatchEvent::Deleted(it) => surroundings.update(beside, &it, false),
            answer => {
                surroundings.clear(beside);
                if let WatchEvent::Listed(all) = &answer {
                    all.iter()
                        .for_each(|it| _ = surroundings.update(beside, &it.unpack(), true));
                } else if let WatchEvent::Lost(error) = answer {
                    let why = match error.is_forbidden() {
                        true => format!(
                            "no right to {} on {}, so a cause may be missing; `manifests rbac` prints it",
                            error.action, error.cluster
                        ),
                        false => format!("a cause may be missing: {error}"),
                    };
                    let is_first = !std::mem::replace(&mut self.followed.has_warned, true);
                    (self.lists.commands).extend(is_first.then(|| Command::Warn(why.clone())));
                    surroundings.unread.insert(beside, why);
                }
                // What cannot be read here is no outage.
                self.lists.record(id, &WatchEvent::NotServed);
                namespace.lists.insert(beside, true);
                true
            }
        };
        for id in namespace.objects.iter().filter(|_| has_changed) {
            touch(&mut self.kinds, id);
        }
    }

    /// Stops reading the namespaces in which all is well again, or all of a member that has gone.
    pub(super) fn stop_causes(&mut self, gone: Option<&Arc<str>>) {
        let exists = |id: &ObjectId| {
            (self.kinds.get(&id.kind)).is_some_and(|it| it.inventory.objects.contains_key(&id.key))
        };
        self.followed.places.retain(|(cluster, name), namespace| {
            namespace.objects.retain(exists);
            let is_done =
                namespace.objects.is_empty() || (gone.is_some() && cluster.as_ref() == gone);
            let stops = is_done && !namespace.lists.is_empty();
            if stops {
                let is_here = |it: &List| it.subject.is_causes() && it.query.namespace == *name;
                self.lists.stop(cluster.as_ref(), is_here);
            }
            !stops
        });
    }

    pub fn next_due(&self) -> Option<Timestamp> {
        self.followed.due.values().min().copied()
    }

    /// Reports the objects as changed whose time has come.
    pub fn pass_time(&mut self, now: Timestamp) {
        for (id, _) in self.followed.due.extract_if(.., |_, at| *at <= now) {
            touch(&mut self.kinds, &id);
        }
    }
}

fn touch(kinds: &mut IndexMap<GroupKind, KindStore>, id: &ObjectId) {
    if let Some(kind) = kinds.get_mut(&id.kind) {
        kind.touch([id.key.clone()]);
    }
}
