//! Jobs that a member deletes once they have finished.
//!
//! With `ttlSecondsAfterFinished`, one member's Job may be gone before another's has finished, and
//! then no moment has them all. So a finished Job's last state is kept until the hub's Job goes.

use std::{collections::BTreeMap, sync::Arc};

use super::kind::KindStore;
use crate::model::{Condition, Key, Object, Truth};

/// For each hub object, its copies that are kept: their members, and their names there.
pub type ExpiredCopies = BTreeMap<Key, Vec<(Arc<str>, Key)>>;

fn is_due_to_expire(job: &Object) -> bool {
    let has_ended =
        |c: &Condition| ["Complete", "Failed"].contains(&&*c.type_) && c.status == Truth::True;
    !job.spec()["ttlSecondsAfterFinished"].is_null()
        && !job.is_terminating()
        && Condition::all_in(job.status()).iter().any(has_ended)
}

impl KindStore {
    /// Whether a copy that is being deleted, or is gone, stays as it was last seen.
    pub(super) fn keeps_expired(&mut self, member: &str, key: &Key) -> bool {
        let store = self.inventory.members.get(member);
        let store = store.filter(|_| self.resource.kind.is("batch", "Job"));
        let Some((store, job)) = store.and_then(|store| Some((store, store.get(key)?))) else {
            return false;
        };
        let owner = self
            .target
            .matcher
            .claim(&job)
            .unwrap_or_else(|| key.clone());
        let is_kept = self.inventory.hub.contains_key(&owner) && is_due_to_expire(&job);
        if is_kept {
            let (kept, copy) = (
                self.expired.entry(owner).or_default(),
                (store.name.clone(), key.clone()),
            );
            kept.retain(|other| *other != copy);
            kept.push(copy);
        }
        is_kept
    }

    /// A copy that the member has again is no longer one that is only kept.
    pub(super) fn revive(&mut self, member: &str, copy: &Object) {
        if !self.expired.is_empty() {
            let (key, owner) = (copy.key(), self.target.matcher.claim(copy));
            if let Some(kept) = self.expired.get_mut(owner.as_ref().unwrap_or(&key)) {
                kept.retain(|(name, copy)| (&**name, copy) != (member, &key));
            }
        }
    }

    /// What was kept of a hub's Job says nothing of the next one of its name.
    pub(super) fn forget_expired(&mut self, owner: &Key) {
        for (member, key) in self.expired.remove(owner).into_iter().flatten() {
            if let Some(store) = self.inventory.members.get_mut(&member) {
                store.remove(&key);
            }
        }
    }
}
