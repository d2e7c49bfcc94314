//! What is still waited for, kept current as the fleet changes.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::{
    api::{Object, ObjectId, Timestamp},
    fleet::{Fleet, cache::FleetCache},
    rules::Fault,
    status::{Assessment, Blocker, Goal, ObjectCopies, Verdict},
};

/// A blocker, with the object that it is about if there is one.
pub type Unmet = (Option<ObjectId>, Blocker);

pub struct Waiting {
    pub cache: FleetCache,
    goals: Vec<Goal>,
    patience: Patience,
    pub objects: BTreeMap<ObjectId, Awaited>,
    /// Those of the objects that have a blocker.
    blocked: BTreeSet<ObjectId>,
    /// The members that have been expected to hold some object.
    pub expected: BTreeSet<Arc<str>>,
    /// Those of the objects. With several, a name does not tell which object is meant.
    pub namespaces: BTreeSet<String>,
    /// In the wrong namespace, everything looks deleted.
    pub has_found_any: bool,
}

/// One selected object. What has once been waited for does not meet the goal by going away.
#[derive(Default)]
pub struct Awaited {
    blockers: Vec<Blocker>,
    /// The members that have yet to meet the goal, each with whether it has to show a copy again.
    members: BTreeMap<Arc<str>, bool>,
    /// A controller may replace it with another, or it was being deleted from the start.
    may_go: bool,
}

impl Awaited {
    fn new(copies: &ObjectCopies) -> Self {
        let mut held = copies.members.iter().flat_map(|it| &it.copies).peekable();
        let is_going = match &copies.hub {
            Some(hub) => Object::is_terminating(hub),
            None => held.peek().is_some() && held.all(|copy| copy.is_terminating()),
        };
        Self {
            may_go: is_going || copies.is_transient(),
            ..Self::default()
        }
    }

    fn update(
        &mut self,
        goals: &[Goal],
        (copies, assessment): (&ObjectCopies, &Assessment),
        fleet: &Fleet,
        expected: &mut BTreeSet<Arc<str>>,
    ) {
        self.blockers.clear();
        for blocker in goals.iter().flat_map(|goal| goal.blockers(assessment)) {
            if goals.len() == 1 || !self.blockers.contains(&blocker) {
                self.blockers.push(blocker);
            }
        }
        let short = BTreeSet::from_iter(self.blockers.iter().map(|it| it.member.as_str()));
        let members = assessment.members.iter();
        for member in members.filter(|it| fleet.members.contains(&it.name)) {
            expected.insert(member.name.clone());
            if short.contains(&*member.name) {
                // A hook is deleted once it has succeeded, but also once it has failed.
                let may_go = copies.is_optional && member.verdict() != Verdict::Failing;
                *self.members.entry(member.name.clone()).or_default() |=
                    !member.copies.is_empty() && !may_go;
            } else if assessment.obstacle.is_none() {
                self.members.remove(&member.name);
            }
        }
        let must_stay = || !self.may_go && !copies.is_placed() && fleet.release.is_none();
        for (name, had_copy) in &self.members {
            let why = match assessment.members.binary_search_by(|it| it.name.cmp(name)) {
                Err(_) if !fleet.members.contains(name) => "is no longer among the members",
                Err(_) if *had_copy && must_stay() => "no longer has a copy",
                _ => continue,
            };
            let why = format_args!("{why}, and had not met the goal");
            self.blockers.push(Blocker::new(name, why));
        }
    }
}

impl Waiting {
    pub fn new(cache: FleetCache, goals: Vec<Goal>) -> Self {
        Self {
            cache,
            goals,
            patience: Patience {
                started: Timestamp::now(),
                settled: BTreeMap::new(),
            },
            objects: BTreeMap::new(),
            blocked: BTreeSet::new(),
            expected: BTreeSet::new(),
            namespaces: BTreeSet::new(),
            has_found_any: false,
        }
    }

    /// Judges the objects that have changed since the last call.
    pub fn update(&mut self) {
        let is_deletion = self.is_deletion();
        self.cache.for_each_change(|fleet, id, object| {
            if !id.key.namespace.is_empty() {
                self.namespaces.insert(id.key.namespace.clone());
            }
            match (object, self.objects.get_mut(&id)) {
                (Some((copies, _)), _) if is_deletion => {
                    self.has_found_any |= copies.hub.is_some()
                        || copies.members.iter().any(|it| !it.copies.is_empty());
                    self.objects.entry(id.clone()).or_default().blockers =
                        Blocker::of_deletion(copies, &fleet.settings);
                }
                (Some(new), _) => {
                    let entry = self.objects.entry(id.clone());
                    let object = entry.or_insert_with(|| Awaited::new(new.0));
                    object.update(&self.goals, new, fleet, &mut self.expected);
                }
                // The next revision of a release may do without it.
                (None, Some(object))
                    if fleet.release.is_none() && !object.may_go && !object.blockers.is_empty() =>
                {
                    object.blockers = vec![Blocker::new("", "is gone, and had not met the goal")];
                }
                (None, _) => drop(self.objects.remove(&id)),
            }
            match self.objects.get(&id) {
                Some(object) if !object.blockers.is_empty() => self.blocked.insert(id),
                _ => self.blocked.remove(&id),
            };
        });
    }

    pub fn is_deletion(&self) -> bool {
        self.goals == [Goal::Delete]
    }

    /// How many members the goal is asked of.
    pub fn expected(&self) -> usize {
        match self.is_deletion() {
            true => self.cache.fleet.members.len(),
            false => self.expected.len(),
        }
    }

    /// How many objects have met the goal on every member, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.objects.len() - self.blocked.len(), self.objects.len())
    }

    /// What one object is waiting for, at a cost that does not grow with their number.
    pub fn first_unmet(&self) -> Vec<Unmet> {
        self.unmet_of(self.blocked.first())
    }

    fn unmet_of<'a>(&self, ids: impl IntoIterator<Item = &'a ObjectId>) -> Vec<Unmet> {
        let blockers = |id: &'a ObjectId| {
            (self.objects[id].blockers.iter()).map(|it| (Some(id.clone()), it.clone()))
        };
        ids.into_iter().flat_map(blockers).collect()
    }

    /// Each thing that is being waited for.
    pub fn unmet(&mut self) -> Vec<Unmet> {
        let FleetCache { fleet, store, .. } = &self.cache;
        let general = |why: &str| (None, Blocker::new("", why));
        if store.hub_error().is_some() {
            return vec![general("the hub to answer")];
        }
        if !store.is_complete() {
            let unheard = store.unheard().map(|it| format!("{it} to answer"));
            return match Vec::from_iter(unheard.map(|why| general(&why))) {
                none if none.is_empty() => vec![general("the hub and the members to be read")],
                members => members,
            };
        }
        let unread = store.unread_lists().map(|it| format!("{it} to be read"));
        let mut unmet = Vec::from_iter(unread.map(|why| general(&why)));
        unmet.extend(self.unmet_of(&self.blocked));
        if self.is_deletion() {
            // With no object in sight, a silent member may still have one.
            let silent = store.inventories().filter(|_| unmet.is_empty()).map(|it| {
                let members = it.members.values().map(|it| (&*it.name, &it.reach));
                Blocker::of_silence(members, &fleet.settings)
            });
            let silent = silent.max_by_key(Vec::len).unwrap_or_default();
            unmet.extend(silent.into_iter().map(|blocker| (None, blocker)));
            return unmet;
        }
        let not_found = Blocker::new("", format_args!("not found {}", fleet.origin.place()));
        let is_new = |id: &ObjectId| !self.objects.contains_key(id);
        let never_seen = store.not_found().filter(is_new);
        unmet.extend(never_seen.map(|id| (Some(id), not_found.clone())));
        if let Some(namespace) = self.cache.empty_namespace() {
            let why = format!("any object in namespace {namespace}: none is selected");
            unmet.push(general(&why));
        } else if unmet.is_empty() && self.objects.is_empty() {
            unmet.push(general("any object: none is selected"));
        }
        if fleet.is_live() && self.objects.len() > 1 {
            self.patience.hold_off(&mut unmet, fleet, Timestamp::now());
        }
        // Only the first lines are shown, and a failure is what the reader is looking for.
        unmet.sort_by_key(|(_, it)| (!it.is_failing, !it.member.is_empty()));
        unmet
    }
}

/// `--fail-fast` holds off on a pod that may only be waiting for another part of the release.
struct Patience {
    /// A release may mend a pod through an object that is done at once, such as a Secret.
    started: Timestamp,
    /// When each member's objects stopped making progress; `None` while one does. The empty name
    /// is for what blocks every member.
    settled: BTreeMap<String, Option<Timestamp>>,
}

/// A budget, an autoscaler, an address and `helm --wait` wait for pods, and no pod waits for them.
fn is_progress((id, blocker): &Unmet, fleet: &Fleet) -> bool {
    let is_of_pod = |fault| matches!(fault, Fault::Pull | Fault::Node | Fault::Ready);
    let release = fleet.release.as_ref().zip(id.as_ref());
    !blocker.is_failing
        && blocker.fault.is_none_or(is_of_pod)
        && !release.is_some_and(|(it, id)| it.awaits_health(id, &blocker.member))
}

impl Patience {
    /// A crash or a missing Secret counts as Failing once the pod has had another try since the
    /// other objects on its member settled.
    fn hold_off(&mut self, unmet: &mut [Unmet], fleet: &Fleet, now: Timestamp) {
        let grace = &fleet.settings.grace;
        for at in self.settled.values_mut() {
            at.get_or_insert(now);
        }
        for (_, blocker) in unmet.iter().filter(|it| is_progress(it, fleet)) {
            self.settled.insert(blocker.member.clone(), None);
        }

        for (_, blocker) in unmet {
            let Some(fault @ (Fault::Crash | Fault::Config)) = blocker.fault else {
                continue;
            };
            let since = |member| Some(self.settled.get(member)?.unwrap_or(Timestamp::MAX));
            let times = [&*blocker.member, ""].into_iter().filter_map(since);
            let settled = times.fold(self.started, Ord::max);
            let pod = blocker.pod.as_ref();
            let last_try = pod.and_then(|(_, pod)| pod.sign.last_crash);
            blocker.is_failing &=
                last_try.or(now.checked_sub(grace.of(fault)).ok()) > Some(settled);
        }
    }
}
