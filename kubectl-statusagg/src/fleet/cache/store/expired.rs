//! Jobs that a member deletes once they have finished.
//!
//! With `ttlSecondsAfterFinished`, one member's Job may be gone before another's has finished, and
//! then no moment has them all. So a finished Job's last state is kept until the hub's Job goes.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    api::{Condition, Key, Object, Truth},
    status::{Inventory, Matcher},
};

/// For each hub object, its copies that are kept: their members, and their names there.
#[derive(Default)]
pub struct ExpiredCopies(BTreeMap<Key, Vec<(Arc<str>, Key)>>);

fn is_due_to_expire(job: &Object) -> bool {
    let has_ended =
        |c: &Condition| ["Complete", "Failed"].contains(&&*c.type_) && c.status == Truth::True;
    !job.spec()["ttlSecondsAfterFinished"].is_null()
        && !job.is_terminating()
        && Condition::all_in(job.status()).iter().any(has_ended)
}

impl ExpiredCopies {
    /// Whether a Job that is being deleted, or is gone, stays as it was last seen.
    pub fn keep(
        &mut self,
        inventory: &Inventory,
        matcher: &Matcher,
        member: &str,
        key: &Key,
    ) -> bool {
        let store = inventory.members.get(member);
        let Some((store, job)) = store.and_then(|store| Some((store, store.get(key)?))) else {
            return false;
        };
        let owner = matcher.claim(&job).unwrap_or_else(|| key.clone());
        let is_kept = inventory.objects.contains_key(&owner) && is_due_to_expire(&job);
        if is_kept {
            let copy = (store.name.clone(), key.clone());
            let kept = self.0.entry(owner).or_default();
            kept.retain(|other| *other != copy);
            kept.push(copy);
        }
        is_kept
    }

    /// A copy that the member has again is no longer one that is only kept.
    pub fn revive(&mut self, matcher: &Matcher, member: &str, copy: &Object) {
        if !self.0.is_empty() {
            let (key, owner) = (copy.key(), matcher.claim(copy));
            if let Some(kept) = self.0.get_mut(owner.as_ref().unwrap_or(&key)) {
                kept.retain(|(name, copy)| (&**name, copy) != (member, &key));
            }
        }
    }

    /// What was kept of a hub's Job says nothing of the next one of its name.
    pub fn forget(&mut self, inventory: &mut Inventory, owner: &Key) {
        for (member, key) in self.0.remove(owner).into_iter().flatten() {
            if let Some(store) = inventory.members.get_mut(&member) {
                store.remove(&key);
            }
        }
    }
}
