//! `wait --for delete`: which clusters still have the objects.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    api::{GroupKind, Key, Object, ObjectId},
    fleet::{Fleet, cache::FleetCache, discovery::Scope},
    status::{Holdup, Inventory, Reach, Settings},
    terminal,
};

/// The objects that have to go.
pub struct Deletion {
    scopes: BTreeMap<GroupKind, Scope>,
    /// Those that have been seen. A copy that lacks the selected labels is known by its name.
    seen: BTreeSet<ObjectId>,
    has_found_any: bool,
}

impl Deletion {
    /// Has the fleet read what is needed to see a deletion through.
    pub fn prepare(fleet: &mut Fleet) -> Self {
        let (mut scopes, mut seen) = (BTreeMap::new(), BTreeSet::new());
        let has_only_files = fleet.hub.is_none() && !fleet.is_union();
        for target in &mut fleet.targets {
            let kind = target.group_kind().clone();
            let is_selected = |it: &&Object| it.group_kind() == kind && target.scope.selects(it);
            let in_files = fleet
                .local_objects
                .iter()
                .filter(is_selected)
                .map(Object::key);
            let named = target
                .scope
                .keys
                .iter()
                .filter(|_| target.scope.selector.selects_all());
            let keys = in_files.chain(named.cloned());
            seen.extend(keys.map(|key| ObjectId {
                kind: kind.clone(),
                key,
            }));
            if !has_only_files {
                scopes.insert(kind, target.scope.clone());
            }
            target.scope.selector = Default::default();
        }
        // The files only name the objects, and are not waited for.
        if !fleet.providers.is_empty() {
            fleet.local_objects.clear();
        }
        Self {
            scopes,
            seen,
            has_found_any: false,
        }
    }

    /// In the wrong namespace, everything looks deleted.
    pub fn say_if_none_was_found(&self) {
        if self.has_found_any {
            return;
        }
        let named = self.seen.iter().map(|id| id.key.namespace.as_str());
        let scoped = self.scopes.values().map(|scope| scope.namespace.as_str());
        let place = (named.chain(scoped).find(|name| !name.is_empty()))
            .map(|name| format!(" in namespace {name}"));
        terminal::note(format_args!(
            "None of the objects was found{}, even when the wait began.",
            place.unwrap_or_default()
        ));
    }

    /// For each object, the clusters that have it or may have it.
    pub fn holdups(
        &mut self,
        cache: &FleetCache,
        settings: &Settings,
    ) -> BTreeMap<ObjectId, Vec<Holdup>> {
        let mut holders: BTreeMap<ObjectId, Vec<Holdup>> = BTreeMap::new();
        for inventory in cache.store.inventories() {
            let kind = &inventory.kind.resource.kind;
            let matcher = cache.store.target(kind).map(|target| &target.matcher);
            let on_hub = inventory.hub.values().filter(|_| !cache.fleet.no_hub);
            let on_hub = on_hub.map(|object| ("", object.unpack()));
            let answering = inventory
                .members
                .values()
                .filter(|it| it.reach == Reach::Answered);
            let copies = answering
                .flat_map(|it| it.keys().filter_map(|key| Some((&*it.name, it.get(key)?))));
            for (member, object) in on_hub.chain(copies) {
                let claim = matcher
                    .filter(|_| !member.is_empty())
                    .and_then(|it| it.claim(&object));
                let key = claim.unwrap_or_else(|| object.key());
                let id = ObjectId {
                    kind: kind.clone(),
                    key,
                };
                let is_selected = |scope: &Scope| {
                    scope.covers(&id.key) && scope.selector.matches(object.labels())
                };
                if self.scopes.get(kind).is_some_and(is_selected) {
                    self.seen.insert(id.clone());
                }
                let holdup = Holdup::new(member, why_it_stays(&object, member.is_empty()));
                holders.entry(id).or_default().push(holdup);
            }
        }
        let silent: BTreeMap<&GroupKind, Vec<Holdup>> = (cache.store.inventories())
            .map(|it| (&it.kind.resource.kind, unreachable(it, settings)))
            .collect();
        let of_object = |id: &ObjectId| {
            let mut holdups = holders.get(id).cloned().unwrap_or_default();
            // A hand-written dump may leave the namespace out.
            let (kind, key) = (id.kind.clone(), Key::new("", &id.key.name));
            let bare = holders.get(&ObjectId { kind, key });
            let bare = bare.filter(|_| !id.key.namespace.is_empty());
            holdups.extend(bare.into_iter().flatten().cloned());
            self.has_found_any |= !holdups.is_empty();
            holdups.extend(silent.get(&id.kind).into_iter().flatten().cloned());
            (id.clone(), holdups)
        };
        self.seen.iter().map(of_object).collect()
    }
}

/// A member that does not answer may have any object.
pub fn unreachable(inventory: &Inventory, settings: &Settings) -> Vec<Holdup> {
    let down = inventory.members.values().filter_map(|it| match &it.reach {
        Reach::Unreachable(why) => Some(Holdup::new(&it.name, why)),
        Reach::Answered | Reach::NotServed => None,
    });
    let mut down: Vec<Holdup> = down.collect();
    let (count, all) = (down.len(), inventory.members.len());
    down.retain(|it| count == all || !settings.allow_unreachable.excuses(&it.member, count, all));
    down
}

fn why_it_stays(object: &Object, is_on_hub: bool) -> String {
    let place = if is_on_hub { " on the hub" } else { "" };
    match &object.metadata()["finalizers"] {
        _ if !object.is_terminating() => format!("still exists{place}"),
        serde_json::Value::Null => format!("is being deleted{place}"),
        finalizers => format!("is being deleted{place}, and has the finalizers {finalizers}"),
    }
}
