//! Reading the store.

use std::{collections::BTreeSet, sync::Arc};

use super::Store;
use crate::{
    api::{GroupKind, Object, ObjectId, Resource},
    client,
    fleet::{
        discovery::{Exclusion, Target},
        members::{Member, Source},
    },
    status::{Inventory, ObjectCopies},
};

impl Store {
    /// Whether the hub has been read, and each member that was there at the time read or given up.
    pub fn is_synced(&self) -> bool {
        self.kinds.values().all(|kind| kind.awaited.is_empty())
    }

    /// Whether nothing at all is waited for: no member that has just joined, and no look-up.
    pub fn is_complete(&self) -> bool {
        let is_looking = self.kinds.values().any(|kind| {
            let mut members = kind.unlabeled.iter();
            members.any(|(member, unlabeled)| unlabeled.has_open() && kind.answers(member))
        });
        self.is_synced() && self.lists.are_all_heard() && !is_looking
    }

    /// The members that are being waited for.
    pub fn unheard(&self) -> impl Iterator<Item = &Arc<str>> {
        self.lists.unheard()
    }

    /// The objects that have been passed over by their names.
    pub fn excluded(&self) -> impl Iterator<Item = &(Exclusion, String)> {
        self.kinds.values().flat_map(|kind| &kind.excluded)
    }

    pub fn unread_lists(&self) -> impl Iterator<Item = &String> {
        self.unread_lists.values()
    }

    /// Why the hub's objects are not current, if they are not.
    pub fn hub_error(&self) -> Option<&client::Error> {
        self.lists.error(None)
    }

    /// Each member, with why nothing current is known of it, in whole or in part.
    pub fn members(&self) -> impl Iterator<Item = (&Member, Option<client::Error>)> {
        (self.members.values()).map(|it| (it, it.outage(self.lists.error(Some(&it.name)))))
    }

    /// One error for each member that could not be read, in whole or in part.
    pub fn unreachable(&self) -> impl Iterator<Item = client::Error> {
        self.members().filter_map(|(_, outage)| outage)
    }

    /// Each list that cannot be read, on any cluster.
    pub fn failures(&self) -> impl Iterator<Item = (&Resource, &client::Error)> {
        let forbidden = self.forbidden.iter();
        let forbidden =
            forbidden.filter_map(|(id, error)| Some((&*self.lists.get(*id)?.resource, error)));
        self.lists.failures().chain(forbidden)
    }

    /// Whether a member has answered or been given up, and has not just joined.
    pub fn has_heard(&self, member: &Member) -> bool {
        let mut stores = self.inventories().map(|it| it.members.get(&member.name));
        stores.any(|store| store.is_some_and(|it| it.is_read))
    }

    /// Whether only its agent's reports stand for a member's copies of some kind.
    pub fn relies_on_agent(&self, member: &Member) -> bool {
        let is_down =
            member.source == Source::Agent || self.lists.error(Some(&member.name)).is_some();
        member.agent.is_some() && is_down
    }

    /// How many members have answered or been given up for every kind that is followed.
    pub fn members_read(&self) -> usize {
        let followed = self.kinds.values().filter(|kind| kind.is_followed);
        let stores = followed.map(|kind| kind.inventory.members.values());
        let read = stores.map(|all| all.filter(|it| it.is_read).count());
        read.min().unwrap_or_default()
    }

    pub fn target(&self, kind: &GroupKind) -> Option<&Target> {
        Some(&self.kinds.get(kind)?.target)
    }

    pub fn inventories(&self) -> impl Iterator<Item = &Inventory> + Clone {
        self.kinds.values().map(|kind| &kind.inventory)
    }

    /// Whether this object exists, and is selected.
    pub fn contains(&self, id: &ObjectId) -> bool {
        (self.kinds.get(&id.kind)).is_some_and(|kind| kind.inventory.objects.contains_key(&id.key))
    }

    /// The objects that were asked for by name, and that the hub does not have.
    pub fn not_found(&self) -> impl Iterator<Item = ObjectId> {
        // Under a selector, a name may be absent only because it is not selected.
        let kinds = (self.kinds.values()).filter(|it| it.target.scope.selector.selects_all());
        let named = kinds.flat_map(|kind| {
            let keys = kind.scope.keys.iter();
            let wanted = keys.filter(|key| !kind.scope.excluded.contains_key(&key.name));
            wanted.map(|key| kind.id(key.clone()))
        });
        named.filter(|id| !self.contains(id))
    }

    /// An object with its copies, unless it is gone or a member has yet to be heard on it. In that
    /// event it is reported as changed when that member has been.
    pub fn object(&self, id: &ObjectId) -> Option<ObjectCopies> {
        let kind = self.kinds.get(&id.kind)?;
        let settled = Some(&kind.inventory).filter(|_| kind.is_settled(&id.key))?;
        Some(self.completed(settled.object(&id.key, true)?))
    }

    /// One kind's objects, for one pass over them.
    pub fn objects_of(&self, inventory: &Inventory) -> impl Iterator<Item = ObjectCopies> {
        let is_kept = self.has_causes(&inventory.kind.resource.kind);
        let keys = inventory.objects.keys();
        keys.filter_map(move |key| Some(self.completed(inventory.object(key, is_kept)?)))
    }

    /// Every object, for one pass over them.
    pub fn objects(&self) -> impl Iterator<Item = ObjectCopies> {
        self.inventories().flat_map(|it| self.objects_of(it))
    }

    /// The same for the commands that write, each with the hub's object.
    pub fn on_hub(&self) -> impl Iterator<Item = (ObjectCopies, Object)> {
        self.objects()
            .filter_map(|copies| copies.hub.clone().map(|hub| (copies, hub)))
    }

    /// The namespaces that have a selected object.
    pub fn namespaces(&self) -> BTreeSet<&str> {
        let keys = self.inventories().flat_map(|it| it.objects.keys());
        let namespaces = keys.map(|key| key.namespace.as_str());
        namespaces.filter(|it| !it.is_empty()).collect()
    }

    pub fn count(&self) -> usize {
        self.inventories().map(|it| it.objects.len()).sum()
    }

    /// Adds what is known of an object from beyond its own kind's lists.
    fn completed(&self, mut object: ObjectCopies) -> ObjectCopies {
        let Target { scope, matcher, .. } = &self.kinds[&object.kind.resource.kind].target;
        object.is_optional = scope.optional.contains_key(&object.key);
        object.is_named = scope.keys.contains(&object.key);
        object.unread_lists.extend(self.unread_lists().cloned());
        // A copy that is matched by owner or label may be in another namespace than its object.
        if !matcher.is_indirect() && self.members.values().any(|it| it.namespaces.is_some()) {
            (object.members).retain(|it| self.members[&it.member].covers(&object.key.namespace));
        }
        if let Some(placements) = &self.placements {
            placements.apply(&mut object, |name| self.members.get(name));
        }
        self.manifests.add_to(&mut object);
        self.gateways.mark_missing(&mut object);
        self.add_causes(&mut object);
        object
    }
}
