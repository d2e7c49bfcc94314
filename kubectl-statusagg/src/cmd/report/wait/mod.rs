//! `wait`: what is still waited for, kept current as the fleet changes.

mod caveats;
mod deletion;
mod summary;

use std::collections::{BTreeMap, BTreeSet};

use self::deletion::Deletion;
pub use self::summary::Unmet;
use super::subject;
use crate::{
    api::ObjectId,
    fleet::{
        Fleet,
        cache::{FleetCache, Timeouts},
        discovery,
    },
    status::{self, Goal, Holdup, Observed, Settings},
};

pub struct Waiting {
    pub cache: FleetCache,
    goal: Goal,
    settings: Settings,
    deletion: Option<Deletion>,
    /// For each selected object; `None` while a member has yet to be heard on it.
    holdups: BTreeMap<ObjectId, Option<Vec<Holdup>>>,
    /// The members that have been expected to hold some object.
    expected: BTreeSet<String>,
}

impl Waiting {
    pub fn start(
        mut fleet: Fleet,
        timeouts: Timeouts,
        goal: Goal,
        settings: Settings,
    ) -> Result<Self, discovery::Error> {
        let deletion = (goal == Goal::Delete).then(|| Deletion::prepare(&mut fleet));
        let cache = match deletion {
            Some(_) => FleetCache::watch_deletion(fleet, timeouts)?,
            None => FleetCache::watch(fleet, timeouts)?,
        };
        Ok(Self {
            cache,
            goal,
            settings,
            deletion,
            holdups: BTreeMap::new(),
            expected: BTreeSet::new(),
        })
    }

    /// Judges the objects that have changed since the last call.
    pub fn update(&mut self) {
        let changed = self.cache.store.take_changed();
        if let Some(deletion) = &mut self.deletion {
            let holdups = deletion.holdups(&self.cache, &self.settings).into_iter();
            self.holdups = holdups.map(|(id, holdups)| (id, Some(holdups))).collect();
            return;
        }
        for (id, _) in changed {
            self.holdups.remove(&id);
            if self.cache.store.contains(&id) {
                let judged = self.observe(&id, |observed| {
                    let names = observed.members.iter().map(|member| member.name);
                    let new = names.filter(|name| !self.expected.contains(*name));
                    (
                        self.goal.holdups(observed),
                        Vec::from_iter(new.map(str::to_owned)),
                    )
                });
                let (holdups, new) = judged.unzip();
                self.expected.extend(new.into_iter().flatten());
                self.holdups.insert(id, holdups);
            }
        }
    }

    fn observe<T>(&self, id: &ObjectId, read: impl FnOnce(&Observed<'_>) -> T) -> Option<T> {
        let object = subject(self.cache.store.object(id)?, &self.cache.fleet);
        Some(read(&status::observe(&object, &self.settings)))
    }

    /// Whether every cluster has been heard on every object, or given up.
    pub fn is_known(&self) -> bool {
        self.cache.store.is_complete() && self.holdups.values().all(Option::is_some)
    }

    /// How many members the goal is asked of.
    pub fn expected(&self) -> usize {
        let members = self.cache.fleet.members.iter();
        let is_expected = |name: &str| self.deletion.is_some() || self.expected.contains(name);
        members.filter(|member| is_expected(&member.name)).count()
    }

    /// How many objects have met the goal on every member, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        let known = self.holdups.values().flatten();
        (known.filter(|it| it.is_empty()).count(), self.holdups.len())
    }

    /// Each thing that is being waited for.
    pub fn unmet(&self) -> Vec<Unmet> {
        let FleetCache { fleet, store, .. } = &self.cache;
        let general = |why: &str| Unmet::new(None, Holdup::new("", why));
        let of_object = |id: &ObjectId, why: &str| Unmet::new(Some(id), Holdup::new("", why));
        if store.hub_error().is_some() {
            return vec![general("the hub to answer")];
        }
        if !store.is_complete() {
            return vec![general("the hub and the members to be read")];
        }
        let mut unmet = Vec::new();
        for (id, holdups) in &self.holdups {
            match holdups {
                Some(all) => unmet.extend(all.iter().map(|it| Unmet::new(Some(id), it.clone()))),
                None => unmet.push(of_object(id, "its copies to be read")),
            }
        }
        if self.deletion.is_some() {
            // With no object in sight, a silent member may still have one.
            let inventories = store.inventories().filter(|_| unmet.is_empty());
            let silent = inventories.map(|it| deletion::unreachable(it, &self.settings));
            let silent = silent.max_by_key(Vec::len).unwrap_or_default();
            unmet.extend(silent.into_iter().map(|holdup| Unmet::new(None, holdup)));
            return unmet;
        }
        let not_found = format!("not found {}", fleet.place_of_objects());
        unmet.extend(store.not_found().map(|id| of_object(&id, &not_found)));
        if let Some(namespace) = fleet.empty_namespace(store.inventories()) {
            unmet.push(general(&format!(
                "any object in namespace {namespace}: none is selected"
            )));
        } else if unmet.is_empty() && self.holdups.is_empty() {
            unmet.push(general("any object: none is selected"));
        }
        // Only the first lines are shown, and a failure is what the reader is looking for.
        unmet.sort_by_key(|it| (!it.holdup.is_failing, !it.holdup.member.is_empty()));
        unmet
    }
}
