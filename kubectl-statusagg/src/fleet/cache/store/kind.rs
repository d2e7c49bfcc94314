//! One kind's inventory, kept current from the events of its lists.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    ListId, Purpose, Trigger, WatchEvent, expired::ExpiredCopies, unlabeled::UnlabeledCopies,
};
use crate::{
    api::{Key, Object, ObjectId, Packed, Resource},
    client::Query,
    fleet::{
        Origin,
        discovery::{LeftOut, Scope, Target},
    },
    status::{CopyChange, Inventory, Reach},
};

/// One kind, with what is needed beside its inventory to keep that current.
pub struct KindStore {
    pub target: Target,
    pub resource: Arc<Resource>,
    pub inventory: Inventory,
    /// What is selected. The target's own scope says what is listed, which may be more.
    pub scope: Scope,
    /// A member's selected copy is enough for its object to exist.
    pub finds_objects: bool,
    /// An object stays selected when it is gone, as its deletion is being waited for.
    keeps_objects: bool,
    pub excluded: LeftOut,
    /// Whether the members are asked for this kind.
    pub is_followed: bool,
    /// Its objects have no result until these have been heard.
    pub awaited: BTreeSet<ListId>,
    /// Under a selector, for each member that has listed its copies.
    pub unlabeled: BTreeMap<Arc<str>, UnlabeledCopies>,
    pub expired: ExpiredCopies,
    /// The versions of our own writes, until the hub's watch has caught up with them.
    written: BTreeMap<Key, u64>,
    /// The objects that may have a new result.
    pub changed: BTreeMap<Key, Trigger>,
    /// Stands for every key in `changed`, so that many members can be lost at little cost.
    pub has_all_changed: bool,
}

fn version(object: &Object) -> Option<u64> {
    object.resource_version().parse().ok()
}

impl KindStore {
    pub fn new(mut target: Target, purpose: Purpose, origin: &Origin) -> Self {
        let (scope, keeps_objects) = (target.scope.clone(), purpose == Purpose::Deletion);
        // A copy that lacks the selected labels has to go too.
        if keeps_objects {
            target.scope.selector = Default::default();
        }
        Self {
            resource: Arc::new(target.kind.resource.clone()),
            inventory: Inventory::new(target.kind.clone()),
            scope,
            finds_objects: matches!(origin, Origin::Members)
                || (keeps_objects && matches!(origin, Origin::Hub)),
            keeps_objects,
            excluded: LeftOut::new(),
            is_followed: false,
            awaited: BTreeSet::new(),
            unlabeled: BTreeMap::new(),
            expired: ExpiredCopies::default(),
            written: BTreeMap::new(),
            changed: BTreeMap::new(),
            has_all_changed: false,
            target,
        }
    }

    /// Whether every member has had its say on this object, or its time.
    pub fn is_settled(&self, key: &Key) -> bool {
        let is_open = |(member, copies): (&Arc<str>, &UnlabeledCopies)| {
            copies.is_open(key) && self.answers(member)
        };
        self.awaited.is_empty() && !self.unlabeled.iter().any(is_open)
    }

    pub fn answers(&self, member: &str) -> bool {
        (self.inventory.members.get(member)).is_some_and(|store| store.reach == Reach::Answered)
    }

    pub fn id(&self, key: Key) -> ObjectId {
        let kind = self.resource.kind.clone();
        ObjectId { kind, key }
    }

    pub fn touch(&mut self, keys: impl IntoIterator<Item = Key>) {
        let triggers = keys.into_iter().map(|key| (key, Trigger::Input));
        self.changed.extend(triggers);
    }

    pub fn take_changed(&mut self) -> BTreeMap<Key, Trigger> {
        if std::mem::take(&mut self.has_all_changed) {
            self.touch(self.inventory.objects.keys().cloned().collect::<Vec<Key>>());
        }
        std::mem::take(&mut self.changed)
    }

    /// Takes in the result of our own write, so that the next one does not start from before it.
    pub fn wrote(&mut self, object: Object) {
        let key = object.key();
        let known = self.on_hub(&key);
        let known = known.filter(|known| known.uid_digest() == object.uid_digest());
        if let Some((known, new)) = known.as_ref().and_then(version).zip(version(&object))
            && known < new
        {
            self.written.insert(key, new);
            self.keep(object);
        }
    }

    pub fn apply_to_hub(&mut self, query: &Query, event: WatchEvent) {
        match event {
            WatchEvent::Listed(objects) => self.relist_hub(query, &objects),
            WatchEvent::NotServed => self.relist_hub(query, &[]),
            WatchEvent::Changed(object) => {
                let key = object.key();
                if let Some((ours, this)) = self.written.get(&key).copied().zip(version(&object)) {
                    if this >= ours {
                        self.written.remove(&key);
                    }
                    if this <= ours {
                        return;
                    }
                }
                self.insert_on_hub(object);
            }
            WatchEvent::Deleted(object) => self.remove_from_hub(&object.key()),
            WatchEvent::Lost(_) => {}
        }
    }

    fn relist_hub(&mut self, query: &Query, objects: &[Packed]) {
        let (selected, others) = (self.inventory.objects.keys(), &self.inventory.unselected);
        let known = selected.chain(others);
        let mut gone: BTreeSet<Key> = known.filter(|key| query.covers(key)).cloned().collect();
        for object in objects.iter().map(Packed::unpack) {
            gone.remove(&object.key());
            self.written.remove(&object.key());
            self.insert_on_hub(object);
        }
        gone.iter().for_each(|key| self.remove_from_hub(key));
        // Writes that failed while the hub was away need not wait for their retry.
        self.has_all_changed = true;
    }

    pub(super) fn insert_on_hub(&mut self, object: Object) {
        let key = object.key();
        let old = self.on_hub(&key);
        let is_new = old.is_none() && !self.inventory.unselected.contains(&key);
        if (old.as_ref()).is_some_and(|old| old.uid_digest() != object.uid_digest()) {
            self.expired.forget(&mut self.inventory, &key);
        }
        let only_status = old.is_some_and(|old| {
            let same = |field: &str| old.metadata()[field] == object.metadata()[field];
            let fields = ["generation", "labels", "annotations", "deletionTimestamp"];
            same("uid") && fields.into_iter().all(same) && old.has_content_of(&object)
        });
        self.keep(object);
        if is_new {
            self.requeue_name_matches(&key);
        }
        self.expect_copies(&key);
        match only_status {
            true => _ = self.changed.entry(key).or_insert(Trigger::HubStatus),
            false => self.touch([key]),
        }
    }

    fn on_hub(&self, key: &Key) -> Option<Object> {
        Some(self.inventory.objects.get(key)?.as_ref()?.unpack())
    }

    /// Puts a hub object where it belongs in the inventory, in place of what was known of it.
    fn keep(&mut self, object: Object) {
        self.note_if_excluded(object.name());
        let (objects, unselected) = (&mut self.inventory.objects, &mut self.inventory.unselected);
        let key = object.key();
        if self.scope.selects(&object) || (self.keeps_objects && objects.contains_key(&key)) {
            unselected.remove(&key);
            objects.insert(key, Some(object.with_status_managers_only().pack()));
        } else {
            objects.remove(&key);
            unselected.extend(self.target.matcher.is_indirect().then_some(key));
        }
    }

    /// Selects an object that no hub has listed.
    pub(super) fn add(&mut self, key: Key) {
        if !self.inventory.objects.contains_key(&key) {
            self.inventory.objects.insert(key.clone(), None);
            self.expect_copies(&key);
            self.touch([key]);
        }
    }

    pub(super) fn note_if_excluded(&mut self, name: &str) {
        let by = self.scope.excluded.get(name).cloned();
        (self.excluded).extend(by.map(|by| (by, format!("{}/{name}", self.resource.kind))));
    }

    pub(super) fn add_object_of(&mut self, copy: &Object) {
        self.note_if_excluded(copy.name());
        let claim = self.target.matcher.claim(copy);
        let key = claim.unwrap_or_else(|| copy.key());
        if !self.inventory.objects.contains_key(&key) && self.scope.selects_as(&key, copy) {
            self.add(key);
        }
    }

    /// Drops an object whose last selected copy has gone. The last copies of a member that is down
    /// count, so that their objects stay and show as Unknown.
    pub(super) fn prune(&mut self, key: &Key) {
        let may_go = self.finds_objects
            && !self.keeps_objects
            && self.inventory.objects.get(key) == Some(&None);
        if may_go && !self.is_found(key) {
            self.remove_from_hub(key);
        }
    }

    fn is_found(&self, key: &Key) -> bool {
        let mut copies = (self.inventory.members.values()).filter_map(|store| store.get(key));
        self.finds_objects && copies.any(|copy| self.scope.selects(&copy))
    }

    /// Has the members whose lists do not show a selected object asked for it by name.
    fn expect_copies(&mut self, key: &Key) {
        for (member, unlabeled) in &mut self.unlabeled {
            let store = self.inventory.members.get(member);
            if self.inventory.objects.contains_key(key) && store.is_some_and(|it| !it.holds(key)) {
                unlabeled.add(key);
            }
        }
    }

    fn remove_from_hub(&mut self, key: &Key) {
        let stays =
            self.keeps_objects || self.scope.optional.contains_key(key) || self.is_found(key);
        if self.inventory.objects.remove(key).is_some() && stays {
            self.inventory.objects.insert(key.clone(), None);
        }
        self.inventory.unselected.remove(key);
        self.written.remove(key);
        self.expired.forget(&mut self.inventory, key);
        for (member, unlabeled) in &mut self.unlabeled {
            if let Some(store) = self.inventory.members.get_mut(member)
                && unlabeled.remove(key)
            {
                store.remove(key);
            }
        }
        self.requeue_name_matches(key);
        self.touch([key.clone()]);
    }

    /// A copy goes by its name only while the owner that it names does not exist.
    fn requeue_name_matches(&mut self, owner: &Key) {
        if self.target.matcher.is_indirect() {
            let stores = self.inventory.members.values();
            let claimants = stores.flat_map(|store| store.claimants(owner));
            self.touch(claimants.cloned().collect::<Vec<Key>>());
        }
    }

    /// What an event would do to a member's copies.
    pub fn copy_changes(&self, member: &str, query: &Query, event: &WatchEvent) -> Vec<CopyChange> {
        let Some(store) = self.inventory.members.get(member) else {
            return Vec::new();
        };
        let change = |before: Option<Object>, after: Option<Object>| CopyChange {
            member: store.name.clone(),
            resource: self.resource.clone(),
            before,
            after,
        };
        let listed: &[Packed] = match event {
            WatchEvent::Listed(copies) => copies,
            WatchEvent::NotServed => &[],
            WatchEvent::Changed(copy) => {
                return vec![change(store.get(&copy.key()), Some(copy.clone()))];
            }
            WatchEvent::Deleted(copy) => return vec![change(Some(copy.clone()), None)],
            WatchEvent::Lost(_) => return Vec::new(),
        };
        let mut gone: BTreeSet<&Key> = store.keys().filter(|key| query.covers(key)).collect();
        let mut changes = Vec::new();
        for copy in listed.iter().map(Packed::unpack) {
            gone.remove(&copy.key());
            let before = store.get(&copy.key());
            if before.as_ref() != Some(&copy) {
                changes.push(change(before, Some(copy)));
            }
        }
        changes.extend(gone.into_iter().map(|key| change(store.get(key), None)));
        changes
    }

    /// Unless it `keeps_all`, a listed copy of no hub object is dropped.
    pub fn apply_to_member(
        &mut self,
        member: &Arc<str>,
        query: &Query,
        event: WatchEvent,
        keeps_all: bool,
    ) {
        let listed = match event {
            WatchEvent::Listed(copies) => copies,
            WatchEvent::NotServed => Vec::new(),
            WatchEvent::Changed(copy) => return self.insert_copy(member, copy.slimmed().pack()),
            WatchEvent::Deleted(copy) => return self.remove_copy(member, &copy.key()),
            WatchEvent::Lost(_) => return,
        };
        let store = self.inventory.members.get(member);
        let known = store.into_iter().flat_map(|it| it.keys());
        let mut gone: BTreeSet<Key> = known.filter(|key| query.covers(key)).cloned().collect();
        if self.target.may_have_unlabeled_copies() {
            self.unlabeled.entry(member.clone()).or_default();
            let selected = self.inventory.objects.keys();
            gone.extend(selected.filter(|key| query.covers(key)).cloned());
        }
        let keeps_all = keeps_all
            || self.finds_objects
            || self.target.matcher.is_indirect()
            || !self.scope.optional.is_empty();
        for copy in listed {
            let key = copy.key();
            if keeps_all || self.inventory.objects.contains_key(&key) {
                gone.remove(&key);
                self.insert_copy(member, copy);
            }
        }
        gone.iter().for_each(|key| self.remove_copy(member, key));
    }

    fn insert_copy(&mut self, member: &str, text: Packed) {
        let copy = text.unpack();
        let key = copy.key();
        if self.may_expire() && copy.is_terminating() && self.keeps_expired(member, &key) {
            return;
        }
        self.expired.revive(&self.target.matcher, member, &copy);
        if self.finds_objects {
            self.add_object_of(&copy);
        }
        let unlabeled = self.unlabeled.get_mut(member);
        let was_unlabeled = unlabeled.is_some_and(|it| it.remove(&key));
        if let Some(store) = self.inventory.members.get_mut(member) {
            let affected = store.insert_packed(text);
            self.touch(affected.into_iter().chain(was_unlabeled.then_some(key)));
        }
    }

    fn may_expire(&self) -> bool {
        !self.keeps_objects && self.resource.kind.is("batch", "Job")
    }

    fn keeps_expired(&mut self, member: &str, key: &Key) -> bool {
        let matcher = &self.target.matcher;
        self.expired.keep(&self.inventory, matcher, member, key)
    }

    fn remove_copy(&mut self, member: &str, key: &Key) {
        if self.may_expire() && self.keeps_expired(member, key) {
            return;
        }
        let is_selected = self.inventory.objects.contains_key(key);
        if let Some(unlabeled) = self.unlabeled.get_mut(member).filter(|_| is_selected) {
            // It may only have lost its label. If it had none already, what is known of it is old.
            unlabeled.remove(key);
            unlabeled.add(key);
        } else if let Some(store) = self.inventory.members.get_mut(member) {
            let affected = store.remove(key);
            self.touch(affected);
            self.prune(key);
        }
    }

    /// Takes in the answer to a look-up of unlabeled copies.
    pub fn apply_look_up(&mut self, member: &str, event: WatchEvent) {
        let (found, answered) = match event {
            WatchEvent::Listed(found) => (found, true),
            _ => (Vec::new(), false),
        };
        let mut found = BTreeMap::from_iter(found.into_iter().map(|copy| (copy.key(), copy)));
        let asked = self.unlabeled.get_mut(member).map(|it| it.finish(answered));
        for (key, was_open) in asked.into_iter().flatten() {
            if let Some(store) = self.inventory.members.get_mut(member) {
                let affected = match found.remove(&key) {
                    Some(copy) => store.insert_packed(copy),
                    None => store.remove(&key),
                };
                self.touch(affected.into_iter().chain(was_open.then(|| key.clone())));
                self.prune(&key);
            }
        }
    }

    pub fn set_reach(&mut self, member: &str, reach: Reach) {
        if let Some(store) = self.inventory.members.get_mut(member) {
            self.has_all_changed |= !store.is_read || store.reach != reach;
            (store.is_read, store.reach) = (true, reach);
        }
    }
}
