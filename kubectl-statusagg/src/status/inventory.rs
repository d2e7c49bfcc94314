//! What has been read of one kind, on the hub and on each member.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use indexmap::IndexMap;

use super::{Context, Matcher, MemberCopy};
use crate::{
    api::{Key, Object, ObjectId, Packed, Resource},
    rules::Kind,
};

/// One kind's objects across the fleet.
#[derive(Debug)]
pub struct Inventory {
    pub kind: Arc<Kind>,
    /// The selected objects, each as the hub has it if there is one.
    pub objects: BTreeMap<Key, Option<Packed>>,
    /// Hub objects outside the selection, known so that their copies are not taken for others'.
    pub unselected: BTreeSet<Key>,
    /// In the order that the user gave.
    pub members: IndexMap<Arc<str>, MemberStore>,
}

/// The members that should hold an object, each with its share of the replicas if it has any.
pub type Placement = BTreeMap<String, Option<i64>>;

/// One member's objects of one kind.
#[derive(Debug)]
pub struct MemberStore {
    pub name: Arc<str>,
    pub reach: Reach,
    /// It has answered or been given up.
    pub is_read: bool,
    matcher: Matcher,
    copies: BTreeMap<Key, Stored>,
    /// For each hub object, the copies that name it by annotation or label.
    claimants: BTreeMap<Key, BTreeSet<Key>>,
}

#[derive(Debug)]
struct Stored {
    copy: MemberCopy,
    claim: Option<Box<Key>>,
}

/// Whether a member answered for a kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    Answered,
    NotServed,
    /// With the cause, in words that are the same on every run.
    Unreachable(String),
}

/// All that has been read of one object.
#[derive(Clone, Debug)]
pub struct ObjectCopies {
    pub kind: Arc<Kind>,
    pub key: Key,
    /// It was asked for by name, or by a file.
    pub is_named: bool,
    /// It is a hook, which may rightly be absent or be left from an earlier release.
    pub is_optional: bool,
    pub hub: Option<Object>,
    /// For judging the hub's object by its own status.
    pub hub_context: Context,
    /// From `-f` or `-k`.
    pub manifest: Option<Object>,
    /// From `--member-manifests`, with `None` for a member whose manifests lack the object.
    pub own_manifests: BTreeMap<Arc<str>, Option<Object>>,
    /// Where a scheduler placed it, if one is followed.
    pub placement: Option<Placement>,
    pub members: Vec<MemberCopies>,
    /// The lists of members that cannot be read.
    pub unread_lists: Vec<String>,
}

/// What one member has of one object.
#[derive(Clone, Debug)]
pub struct MemberCopies {
    pub member: Arc<str>,
    pub reach: Reach,
    pub copies: Vec<MemberCopy>,
    /// The copies were matched by owner or label, so their specs may be rewritten.
    pub claimed: bool,
    /// For a route, those of its Gateways that this member has lost.
    pub missing_gateways: Vec<Key>,
}

/// A copy before and after an event; `None` where there is none.
#[derive(Debug)]
pub struct CopyChange {
    pub member: Arc<str>,
    pub resource: Arc<Resource>,
    pub before: Option<Object>,
    pub after: Option<Object>,
}

impl MemberCopies {
    pub fn may_hold(&self) -> bool {
        !self.copies.is_empty() || matches!(self.reach, Reach::Unreachable(_))
    }
}

impl ObjectCopies {
    /// An object that no member has been asked for.
    pub fn new(kind: Arc<Kind>, key: Key, hub: Option<Object>) -> Self {
        Self {
            kind,
            key,
            is_named: false,
            is_optional: false,
            hub_context: Context::default(),
            hub,
            manifest: None,
            own_manifests: BTreeMap::new(),
            placement: None,
            members: Vec::new(),
            unread_lists: Vec::new(),
        }
    }

    pub fn id(&self) -> ObjectId {
        ObjectId {
            kind: self.kind.resource.kind.clone(),
            key: self.key.clone(),
        }
    }
}

impl Inventory {
    pub fn new(kind: Arc<Kind>) -> Self {
        Self {
            kind,
            objects: BTreeMap::new(),
            unselected: BTreeSet::new(),
            members: IndexMap::new(),
        }
    }

    /// One object. If it `is_kept`, so is what is made of its copies, until they change. For one
    /// pass over all objects, that would only cost memory.
    pub fn object(&self, key: &Key, is_kept: bool) -> Option<ObjectCopies> {
        let hub = self.objects.get(key)?.as_ref().map(Packed::unpack);
        let exists = |key: &Key| self.objects.contains_key(key) || self.unselected.contains(key);
        let copies = |it: &MemberStore| it.copies_of(key, exists, is_kept);
        Some(ObjectCopies {
            members: self.members.values().map(copies).collect(),
            ..ObjectCopies::new(self.kind.clone(), key.clone(), hub)
        })
    }

    /// The hub's objects.
    pub fn on_hub(&self) -> impl Iterator<Item = Object> {
        self.objects.values().flatten().map(Packed::unpack)
    }
}

impl MemberStore {
    pub fn new(name: &str, matcher: Matcher) -> Self {
        Self {
            name: name.into(),
            reach: Reach::Answered,
            is_read: true,
            matcher,
            copies: BTreeMap::new(),
            claimants: BTreeMap::new(),
        }
    }

    /// Stores a copy, and returns the hub objects whose result may have changed.
    pub fn insert(&mut self, copy: Object) -> Vec<Key> {
        self.insert_packed(copy.slimmed().pack())
    }

    /// The same for one that is already [slimmed](Object::slimmed).
    pub fn insert_packed(&mut self, text: Packed) -> Vec<Key> {
        let copy = text.unpack();
        let key = copy.key();
        if !self.matcher.admits(&copy) {
            return self.remove(&key);
        }
        let claim = self.matcher.claim(&copy).map(Box::new);
        let mut affected = match self.copies.get(&key) {
            Some(old) if *old.copy.text() == text => return Vec::new(),
            Some(_) => self.remove(&key),
            None => Vec::new(),
        };
        if let Some(claim) = claim.as_deref() {
            let claimants = self.claimants.entry(claim.clone()).or_default();
            claimants.insert(key.clone());
            affected.push(claim.clone());
        }
        let copy = MemberCopy::new(text);
        self.copies.insert(key.clone(), Stored { copy, claim });
        affected.push(key);
        affected
    }

    /// Forgets a copy, and returns the hub objects whose result may have changed.
    pub fn remove(&mut self, key: &Key) -> Vec<Key> {
        let Some(stored) = self.copies.remove(key) else {
            return Vec::new();
        };
        let Some(claim) = stored.claim else {
            return vec![key.clone()];
        };
        if let Some(claimants) = self.claimants.get_mut(&claim) {
            claimants.remove(key);
            if claimants.is_empty() {
                self.claimants.remove(&claim);
            }
        }
        vec![key.clone(), *claim]
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.copies.keys()
    }

    pub fn copies(&self) -> impl Iterator<Item = Object> {
        self.copies.values().map(|it| it.copy.text().unpack())
    }

    pub fn get(&self, key: &Key) -> Option<Object> {
        Some(self.copies.get(key)?.copy.text().unpack())
    }

    pub fn holds(&self, key: &Key) -> bool {
        self.copies.contains_key(key)
    }

    /// The copies that name a hub object by annotation or label.
    pub fn claimants(&self, hub: &Key) -> impl Iterator<Item = &Key> {
        self.claimants.get(hub).into_iter().flatten()
    }

    fn copies_of(&self, key: &Key, on_hub: impl Fn(&Key) -> bool, is_kept: bool) -> MemberCopies {
        let take = |copy: &MemberCopy| match is_kept {
            true => copy.clone(),
            false => MemberCopy::new(copy.text().clone()),
        };
        let mut copies = Vec::with_capacity(1);
        let mut claimed = false;
        if self.reach == Reach::Answered {
            let claimants = self.claimants(key).filter_map(|key| self.copies.get(key));
            copies.extend(claimants.map(|stored| take(&stored.copy)));
            claimed = !copies.is_empty();
            // A hand-written dump may leave the namespace out.
            let by_name_alone = || self.copies.get(&Key::new("", &key.name));
            let namesake = self.copies.get(key).or_else(by_name_alone);
            let namesake = namesake.filter(|copy| !copy.claim.as_deref().is_some_and(&on_hub));
            copies.extend(namesake.map(|stored| take(&stored.copy)));
        }
        MemberCopies {
            member: self.name.clone(),
            reach: self.reach.clone(),
            copies,
            claimed,
            missing_gateways: Vec::new(),
        }
    }
}
