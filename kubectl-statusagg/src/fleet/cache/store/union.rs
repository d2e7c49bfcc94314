//! With no hub, an object exists for as long as some member has a selected copy of it.

use super::kind::KindStore;
use crate::{
    api::{Key, Object},
    status::{ObjectCopies, Reach},
};

impl KindStore {
    pub(super) fn add_to_union(&mut self, copy: &Object) {
        if self.is_union
            && !self.inventory.hub.contains_key(&copy.key())
            && self.target.scope.selects(copy)
        {
            self.insert_on_hub(copy.clone().slimmed());
        }
    }

    /// The last copies of a member that is down count, so that their objects stay and show as Unknown.
    pub(super) fn prune_union(&mut self, key: &Key) {
        let mut copies = self
            .inventory
            .members
            .values()
            .filter_map(|store| store.get(key));
        let is_orphan = self.is_union && !copies.any(|copy| self.target.scope.selects(&copy));
        if is_orphan && self.inventory.hub.contains_key(key) {
            self.remove_from_hub(key);
        }
    }
}

/// Has each copy judged on its own spec, and says where the object is expected.
pub(super) fn without_hub(object: &mut ObjectCopies) {
    let copies = || object.members.iter().flat_map(|held| &held.copies);
    let first = copies().next().map_or(&object.hub, |copy| copy);
    // Each cluster names its own Nodes, and a controller names what it makes.
    if object.kind.resource.kind.is("", "Node") || first.is_controlled() {
        let members = object.members.iter();
        let holders = members
            .filter(|held| !held.copies.is_empty() || matches!(held.reach, Reach::Unreachable(_)));
        object.placement = Some(
            holders
                .map(|held| (held.member.to_string(), None))
                .collect(),
        );
    }
    object.hub = first.clone().with_status(serde_json::Value::Null);
    object.has_own_specs = true;
}
