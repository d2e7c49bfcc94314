//! One kind's inventory, kept current from the news of its feeds.

use std::collections::{BTreeMap, BTreeSet};

use super::Trigger;
use crate::{
    cluster::Query,
    engine::{Inventory, Reach},
    fleet::Target,
    model::{Key, Object, Packed},
    watch::{News, strays::Strays},
};

/// One kind, with what is needed beside its inventory to keep that current.
pub struct MirroredKind {
    pub target: Target,
    pub inventory: Inventory,
    /// How many of its feeds have yet to tell anything.
    pub unheard: usize,
    /// For each member.
    pub strays: Vec<Strays>,
    /// For each member, its feeds that are not answering with objects.
    troubles: Vec<BTreeMap<usize, Reach>>,
    /// The versions of our own writes, until the hub's watch has caught up with them.
    written: BTreeMap<Key, u64>,
    /// The objects that may have a new result.
    pub changed: BTreeMap<Key, Trigger>,
}

fn version(object: &Object) -> Option<u64> {
    object.resource_version().parse().ok()
}

impl MirroredKind {
    pub fn new(target: Target, inventory: Inventory) -> Self {
        let members = || 0..inventory.members.len();
        Self {
            strays: members().map(|_| Strays::default()).collect(),
            troubles: members().map(|_| BTreeMap::new()).collect(),
            changed: inventory
                .hub
                .keys()
                .map(|key| (key.clone(), Trigger::Input))
                .collect(),
            written: BTreeMap::new(),
            unheard: 0,
            target,
            inventory,
        }
    }

    /// Whether every member has had its say on this object, or its time.
    pub fn is_settled(&self, key: &Key) -> bool {
        let mut members = self.inventory.members.iter().zip(&self.strays);
        self.unheard == 0
            && !members.any(|(store, strays)| store.reach == Reach::Answered && strays.is_open(key))
    }

    pub fn touch(&mut self, keys: impl IntoIterator<Item = Key>) {
        self.changed
            .extend(keys.into_iter().map(|key| (key, Trigger::Input)));
    }

    pub fn touch_all(&mut self) {
        self.touch(self.inventory.hub.keys().cloned().collect::<Vec<Key>>());
    }

    /// Takes in the result of our own write, so that the next one does not start from before it.
    pub fn wrote(&mut self, object: Object) {
        let key = object.key();
        let known: Option<u64> = self
            .inventory
            .hub
            .get(&key)
            .and_then(|known| version(&known.unpack()));
        if let Some((known, new)) = known.zip(version(&object))
            && known < new
        {
            self.written.insert(key, new);
            self.target.file(&mut self.inventory, object);
        }
    }

    /// `live` says which members have watches, in which a copy can be hidden.
    pub fn hear_hub(&mut self, query: &Query, news: News, live: &[bool]) {
        match news {
            News::Listed(objects) => self.relist_hub(query, &objects, live),
            News::NotServed => self.relist_hub(query, &[], live),
            News::Changed(object) => {
                let key = object.key();
                if let Some((ours, this)) = self.written.get(&key).copied().zip(version(&object)) {
                    if this >= ours {
                        self.written.remove(&key);
                    }
                    if this <= ours {
                        return;
                    }
                }
                self.file_hub(object, live);
            }
            News::Gone(object) => self.forget_hub(&object.key()),
            News::Lost(_) => {}
        }
    }

    fn relist_hub(&mut self, query: &Query, objects: &[Packed], live: &[bool]) {
        let known = self.inventory.hub.keys().chain(&self.inventory.unselected);
        let mut gone: BTreeSet<Key> = known.filter(|key| query.covers(key)).cloned().collect();
        for object in objects.iter().map(Packed::unpack) {
            gone.remove(&object.key());
            self.written.remove(&object.key());
            self.file_hub(object, live);
        }
        gone.iter().for_each(|key| self.forget_hub(key));
        // Writes that failed while the hub was away need not wait for their retry.
        self.touch_all();
    }

    fn file_hub(&mut self, object: Object, live: &[bool]) {
        let key = object.key();
        let old = self.inventory.hub.get(&key).map(Packed::unpack);
        let is_new = old.is_none() && !self.inventory.unselected.contains(&key);
        let only_status = old.is_some_and(|old| {
            let same = |field: &str| old.metadata()[field] == object.metadata()[field];
            ["uid", "generation", "annotations"].into_iter().all(same) && old.has_spec_of(&object)
        });
        self.target.file(&mut self.inventory, object);
        if is_new {
            self.touch_namesakes_of_claimants(&key);
        }
        if self.target.may_have_strays() && self.inventory.hub.contains_key(&key) {
            for (member, store) in self.inventory.members.iter().enumerate() {
                if live[member] && !store.holds(&key) {
                    self.strays[member].add(&key);
                }
            }
        }
        let trigger = if only_status {
            Trigger::HubStatus
        } else {
            Trigger::Input
        };
        let known = self.changed.entry(key).or_insert(trigger);
        *known = trigger.max(*known);
    }

    fn forget_hub(&mut self, key: &Key) {
        self.inventory.hub.remove(key);
        self.inventory.unselected.remove(key);
        self.written.remove(key);
        for (store, strays) in self.inventory.members.iter_mut().zip(&mut self.strays) {
            if strays.remove(key) {
                store.remove(key);
            }
        }
        self.touch_namesakes_of_claimants(key);
        self.touch([key.clone()]);
    }

    /// A copy goes by its name only while the owner that it names does not exist.
    fn touch_namesakes_of_claimants(&mut self, owner: &Key) {
        let claimants = self
            .inventory
            .members
            .iter()
            .flat_map(|store| store.claimants(owner));
        self.touch(claimants.cloned().collect::<Vec<Key>>());
    }

    pub fn hear_member(&mut self, member: usize, feed: usize, query: &Query, news: News) {
        match news {
            News::Listed(copies) => {
                let known = self.inventory.members[member].keys();
                let mut gone: BTreeSet<Key> =
                    known.filter(|key| query.covers(key)).cloned().collect();
                for copy in copies.into_iter().map(|copy| copy.unpack()) {
                    gone.remove(&copy.key());
                    self.file_copy(member, copy);
                }
                gone.iter().for_each(|key| self.forget_copy(member, key));
                self.set_trouble(member, feed, None);
            }
            News::Changed(copy) => self.file_copy(member, copy),
            News::Gone(copy) => self.forget_copy(member, &copy.key()),
            News::NotServed => self.set_trouble(member, feed, Some(Reach::NotServed)),
            News::Lost(error) => {
                self.set_trouble(
                    member,
                    feed,
                    Some(Reach::Unreachable(error.stable_words().to_owned())),
                );
            }
        }
    }

    fn file_copy(&mut self, member: usize, copy: Object) {
        let key = copy.key();
        let was_astray = self.strays[member].remove(&key);
        let affected = self.inventory.members[member].insert(copy);
        self.touch(affected.into_iter().chain(was_astray.then_some(key)));
    }

    fn forget_copy(&mut self, member: usize, key: &Key) {
        if self.target.may_have_strays() && self.inventory.hub.contains_key(key) {
            // It may only have lost its label. If it was astray already, what is known is old.
            self.strays[member].remove(key);
            self.strays[member].add(key);
        } else {
            let affected = self.inventory.members[member].remove(key);
            self.touch(affected);
        }
    }

    /// Takes in a look-up's answer; `None` if it failed.
    pub fn hear_of_strays(&mut self, member: usize, mut found: Option<BTreeMap<Key, Object>>) {
        for (key, was_open) in self.strays[member].finish(found.is_some()) {
            let store = &mut self.inventory.members[member];
            let affected = match found.as_mut().and_then(|found| found.remove(&key)) {
                Some(copy) => store.insert(copy),
                None => store.remove(&key),
            };
            self.touch(affected.into_iter().chain(was_open.then_some(key)));
        }
    }

    fn set_trouble(&mut self, member: usize, feed: usize, trouble: Option<Reach>) {
        let troubles = &mut self.troubles[member];
        match trouble {
            Some(trouble) => troubles.insert(feed, trouble),
            None => troubles.remove(&feed),
        };
        let worst = troubles
            .values()
            .max_by_key(|reach| matches!(reach, Reach::Unreachable(_)));
        let reach = worst.cloned().unwrap_or(Reach::Answered);
        if std::mem::replace(&mut self.inventory.members[member].reach, reach.clone()) != reach {
            self.touch_all();
        }
    }
}
