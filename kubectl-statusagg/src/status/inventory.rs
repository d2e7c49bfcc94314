//! What has been read of one kind, on the hub and on each member.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use indexmap::IndexMap;

use super::{Matcher, MemberCopy};
use crate::{
    api::{Key, Object, Packed},
    rules::Kind,
};

/// One kind's objects across the fleet.
#[derive(Debug)]
pub struct Inventory {
    pub kind: Arc<Kind>,
    /// The selected hub objects.
    pub hub: BTreeMap<Key, Packed>,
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
    /// A member that has just joined has no say until it has answered or been given up.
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

/// One hub object, and what each member has of it.
#[derive(Clone, Debug)]
pub struct ObjectCopies {
    pub kind: Arc<Kind>,
    pub hub: Object,
    pub members: Vec<MemberCopies>,
    /// Where a scheduler placed it, if one is followed.
    pub placement: Option<Placement>,
    /// There is no hub: `hub` only names the object, and each copy answers to its own spec.
    pub has_own_specs: bool,
    /// What some members should run in place of the hub's spec.
    pub manifests: Option<MemberManifests>,
    /// For a route: by member, those of its Gateways that the hub has and the member lacks.
    pub missing_gateways: BTreeMap<Arc<str>, Vec<Key>>,
}

/// One object, as the manifests of single members have it.
#[derive(Clone, Debug)]
pub struct MemberManifests {
    /// The kind as manifests are compared.
    pub kind: Arc<Kind>,
    /// `None` for a member whose manifests lack the object, so that it is not expected there.
    pub by_member: BTreeMap<Arc<str>, Option<Object>>,
}

/// What one member has of one hub object.
#[derive(Clone, Debug)]
pub struct MemberCopies {
    pub member: Arc<str>,
    pub reach: Reach,
    pub copies: Vec<MemberCopy>,
    /// The copies were matched by owner or label, so their specs may be rewritten.
    pub claimed: bool,
}

impl Inventory {
    pub fn new(kind: Arc<Kind>) -> Self {
        Self {
            kind,
            hub: BTreeMap::new(),
            unselected: BTreeSet::new(),
            members: IndexMap::new(),
        }
    }

    /// Every selected object, by namespace and name. For one pass over them all, keeping what is
    /// observed would only cost memory.
    pub fn objects(&self) -> impl Iterator<Item = ObjectCopies> {
        let detached = |copy: &MemberCopy| MemberCopy::new(copy.text().clone());
        (self.hub.values()).map(move |hub| self.copies_of(hub.unpack(), detached))
    }

    /// One object. What is observed of its copies is kept until they change.
    pub fn object(&self, key: &Key) -> Option<ObjectCopies> {
        Some(self.copies_of(self.hub.get(key)?.unpack(), MemberCopy::clone))
    }

    fn copies_of(&self, hub: Object, take: fn(&MemberCopy) -> MemberCopy) -> ObjectCopies {
        let key = hub.key();
        let on_hub = |key: &Key| self.hub.contains_key(key) || self.unselected.contains(key);
        let read = self.members.values().filter(|member| member.is_read);
        let mut members = Vec::with_capacity(self.members.len());
        members.extend(read.map(|member| member.copies_of(&key, on_hub, take)));
        ObjectCopies {
            kind: self.kind.clone(),
            hub,
            members,
            placement: None,
            has_own_specs: false,
            manifests: None,
            missing_gateways: Default::default(),
        }
    }
}

impl ObjectCopies {
    /// The member's own manifest of the object, if it has one.
    pub fn manifest_for(&self, member: &str) -> Option<(&Arc<Kind>, &Object)> {
        let manifests = self.manifests.as_ref()?;
        Some((&manifests.kind, manifests.by_member.get(member)?.as_ref()?))
    }

    /// What a member's copy is compared with.
    pub fn original_for(&self, member: &str) -> (&Arc<Kind>, &Object) {
        self.manifest_for(member).unwrap_or((&self.kind, &self.hub))
    }

    /// An object as its own only copy, for judging one cluster's own status.
    pub fn alone(kind: Arc<Kind>, object: Object, cluster: &str) -> Self {
        let held = MemberCopies {
            member: cluster.into(),
            reach: Reach::Answered,
            copies: vec![object.clone().into()],
            claimed: true,
        };
        // Annotations that place or exclude copies say nothing of the object's own status.
        Self {
            kind,
            hub: object.without_annotations(),
            members: vec![held],
            placement: None,
            has_own_specs: false,
            manifests: None,
            missing_gateways: Default::default(),
        }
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
        let key = copy.key();
        if !self.matcher.admits(&copy) {
            return self.remove(&key);
        }
        let claim = self.matcher.claim(&copy).map(Box::new);
        let text = copy.slimmed().pack();
        if self
            .copies
            .get(&key)
            .is_some_and(|old| *old.copy.text() == text)
        {
            return Vec::new();
        }
        let copy = MemberCopy::new(text);
        let stored = Stored { copy, claim };
        let mut affected = self.remove(&key);
        if let Some(claim) = stored.claim.as_deref() {
            self.claimants
                .entry(claim.clone())
                .or_default()
                .insert(key.clone());
            affected.push(claim.clone());
        }
        self.copies.insert(key.clone(), stored);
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

    fn copies_of(
        &self,
        key: &Key,
        on_hub: impl Fn(&Key) -> bool,
        take: fn(&MemberCopy) -> MemberCopy,
    ) -> MemberCopies {
        let mut copies = Vec::new();
        let mut claimed = false;
        if self.reach == Reach::Answered {
            let claimants = self.claimants(key).filter_map(|key| self.copies.get(key));
            copies.extend(claimants.map(|stored| take(&stored.copy)));
            claimed = !copies.is_empty();
            // A hand-written dump may leave the namespace out.
            let namesake = self
                .copies
                .get(key)
                .or_else(|| self.copies.get(&Key::new("", &key.name)));
            let namesake = namesake.filter(|copy| !copy.claim.as_deref().is_some_and(&on_hub));
            copies.extend(namesake.map(|stored| take(&stored.copy)));
        }
        MemberCopies {
            member: self.name.clone(),
            reach: self.reach.clone(),
            copies,
            claimed,
        }
    }
}
