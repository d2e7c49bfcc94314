//! Copies that a label selector hides.
//!
//! The servers apply `-l`, so that an instance holds only its share. But a copy need not carry the
//! hub's labels, least of all while a label is being changed. So before an object is called missing
//! it is looked for by name, and again at every probe for as long as no watch shows it.

use std::collections::{BTreeMap, BTreeSet};

use super::{List, Store, Subject};
use crate::{api::Key, client::Query, status::Reach};

/// The selected objects of one kind that one member's watch does not show.
#[derive(Debug, Default)]
pub struct UnlabeledCopies {
    keys: BTreeMap<Key, Search>,
    /// How many have never been looked for.
    open: usize,
    is_looking: bool,
}

#[derive(Debug, Default)]
struct Search {
    has_answer: bool,
    /// The look-up under way began after this key was added, so its answer is no older than that.
    is_asked: bool,
}

impl UnlabeledCopies {
    pub fn add(&mut self, key: &Key) {
        self.keys.entry(key.clone()).or_insert_with(|| {
            self.open += 1;
            Search::default()
        });
    }

    pub fn remove(&mut self, key: &Key) -> bool {
        let removed = self.keys.remove(key);
        self.open -= usize::from(removed.as_ref().is_some_and(|search| !search.has_answer));
        removed.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn has_open(&self) -> bool {
        self.open > 0
    }

    /// Whether nothing is known yet of this object's copy.
    pub fn is_open(&self, key: &Key) -> bool {
        self.has_open() && self.keys.get(key).is_some_and(|search| !search.has_answer)
    }

    /// Starts a look-up of the new keys, or of `all`, unless one is under way.
    pub fn ask(&mut self, all: bool) -> Option<BTreeSet<Key>> {
        if self.is_looking || !(all || self.has_open()) {
            return None;
        }
        let mut asked = BTreeSet::new();
        for (key, search) in self.keys.iter_mut().filter(|(_, it)| all || !it.has_answer) {
            search.is_asked = true;
            asked.insert(key.clone());
        }
        self.is_looking = !asked.is_empty();
        self.is_looking.then_some(asked)
    }

    /// Ends the look-up, and returns the keys that its answer, if it had one, holds for,
    /// each with whether this is the first answer for it.
    pub fn finish(&mut self, answered: bool) -> Vec<(Key, bool)> {
        self.is_looking = false;
        let mut settled = Vec::new();
        for (key, search) in &mut self.keys {
            if std::mem::take(&mut search.is_asked) && answered {
                let is_first = !std::mem::replace(&mut search.has_answer, true);
                self.open -= usize::from(is_first);
                settled.push((key.clone(), is_first));
            }
        }
        settled
    }
}

impl Store {
    /// Looks up by name the copies that a selector may hide: the new ones, or `all` again.
    pub fn look_for_unlabeled(&mut self, all: bool) {
        let mut finished = Vec::new();
        for kind in self.kinds.values_mut() {
            for (member, unlabeled) in &mut kind.unlabeled {
                let store = kind.inventory.members.get(member);
                let answers = store.is_some_and(|store| store.reach == Reach::Answered);
                if all && unlabeled.is_empty() {
                    finished.push((member.clone(), kind.resource.clone()));
                } else if let Some(mut keys) =
                    (all || answers).then(|| unlabeled.ask(all)).flatten()
                {
                    keys.retain(|key| self.members[member].covers(&key.namespace));
                    let subject = Subject::Unlabeled(member.clone());
                    let list = List::new(subject, &kind.resource, Query::default());
                    self.lists.look_up(list, keys);
                }
            }
        }
        // A look-up that once failed must not keep its member unreachable when none is needed.
        for (member, resource) in finished {
            let subject = Subject::Unlabeled(member.clone());
            let is_look_up = |it: &List| it.subject == subject && it.resource == resource;
            self.stop(Some(&member), is_look_up);
            if let Some(kind) = self.kinds.get_mut(&resource.kind) {
                kind.unlabeled.insert(member.clone(), Default::default());
            }
            self.update_reach(&member, &resource);
        }
    }
}
