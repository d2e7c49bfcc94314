//! Which Gateways exist, on the hub and on each member.
//!
//! A controller forgets a route whose Gateway is deleted, and may leave it Accepted. So where the
//! hub has a route's Gateway, the members are asked for theirs. With no hub, they are held to the
//! Gateways that any of them has had. What cannot be read proves nothing, and is no outage.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{Command, List, ListId, Purpose, Store, Subject, WatchEvent};
use crate::{
    api::{GATEWAY_API, GroupKind, Key, Object, Packed, Reference, Resource},
    client::Query,
    rules::Shape,
    status::ObjectCopies,
};

/// A member's name, or `None` for the hub.
type ClusterName = Option<Arc<str>>;

/// In each set of namespaces here, the empty name stands for all.
#[derive(Default)]
pub(super) struct Gateways {
    resource: Option<Arc<Resource>>,
    followed: BTreeSet<String>,
    followed_on_members: BTreeSet<String>,
    /// For each cluster and each namespace that it has listed.
    known: BTreeMap<ClusterName, BTreeMap<String, BTreeSet<Key>>>,
    /// With no live hub, those in the files and those that a member has had.
    seen: Option<BTreeSet<Key>>,
    has_warned: bool,
}

impl Gateways {
    /// `None` if that is not known.
    fn exists(&self, cluster: &ClusterName, gateway: &Key) -> Option<bool> {
        let listed = self.known.get(cluster)?;
        let keys = listed.get("").or_else(|| listed.get(&gateway.namespace))?;
        Some(keys.contains(gateway))
    }

    /// Tells each member of a route which of its parents should exist there, and do not.
    pub fn mark_missing(&self, route: &mut ObjectCopies) {
        if self.followed_on_members.is_empty() || route.kind.shape() != Shape::Route {
            return;
        }
        let on_hub = route.hub.as_ref().map(gateways_of).map(Vec::from_iter);
        let should_exist = |gateway: &Key| match &self.seen {
            Some(seen) => seen.contains(gateway),
            None => self.exists(&None, gateway) == Some(true),
        };
        // A copy that is matched by owner or label may name its parents in another way.
        for held in route.members.iter_mut().filter(|held| !held.claimed) {
            let cluster = Some(held.member.clone());
            let is_lost = |it: &Key| should_exist(it) && self.exists(&cluster, it) == Some(false);
            held.missing_gateways = match (&on_hub, &self.seen) {
                (Some(parents), _) => parents.iter().filter(|it| is_lost(it)).cloned().collect(),
                // Nearly always none is lost, and then no copy has to be parsed.
                (None, Some(seen)) if seen.iter().any(is_lost) => {
                    let parents = held.copies.iter().flat_map(|it| gateways_of(it));
                    parents.filter(is_lost).collect()
                }
                (None, _) => continue,
            };
        }
    }

    pub fn forget(&mut self, member: &Arc<str>) {
        self.known.remove(&Some(member.clone()));
    }
}

fn gateways_of(route: &Object) -> impl Iterator<Item = Key> + use<> {
    let parents = Reference::parents_of(route).into_iter();
    parents.filter(Reference::is_gateway).map(|it| it.key)
}

impl Store {
    /// Learns how Gateways are served from the hub's resources, or with `None` that it is not live.
    pub fn serve_gateways(&mut self, served: Option<&[Resource]>) {
        let is_it = |kind: &GroupKind| kind.is(GATEWAY_API, "Gateway");
        let resource = match served {
            Some(served) => served.iter().find(|it| is_it(&it.kind)).cloned(),
            None => Some(Resource::usual(GATEWAY_API, "Gateway")),
        };
        let in_files = (self.origin.objects().iter()).filter(|it| is_it(&it.group_kind()));
        self.gateways.resource = resource.map(Arc::new);
        let seen = in_files.map(Object::key);
        self.gateways.seen = served.is_none().then(|| seen.collect());
    }

    /// Follows the Gateways wherever the routes in an event have a parent.
    pub(super) fn follow_parents(&mut self, list: &List, event: &WatchEvent) {
        let target = self.target(&list.resource.kind);
        let is_route = target.is_some_and(|it| it.kind.shape() == Shape::Route);
        let is_needed = is_route && self.gateways.resource.is_some() && !self.members.is_empty();
        if !is_needed || self.purpose == Purpose::Deletion || self.gateways.followed.contains("") {
            return;
        }
        let parents: Vec<Key> = match event {
            WatchEvent::Listed(routes) => (routes.iter().map(Packed::unpack))
                .flat_map(|route| gateways_of(&route))
                .collect(),
            WatchEvent::Changed(route) => gateways_of(route).collect(),
            _ => return,
        };
        for parent in parents {
            // One who may list routes everywhere is likely to have the same right for Gateways.
            let namespace = match list.query.namespace.is_empty() {
                true => String::new(),
                false => parent.namespace,
            };
            match self.gateways.followed.insert(namespace.clone()) {
                true if self.gateways.seen.is_some() => self.follow_on_members(&namespace),
                true => self.list_gateways(None, &namespace),
                false => {}
            }
        }
    }

    fn follow_on_members(&mut self, namespace: &str) {
        let followed = &mut self.gateways.followed_on_members;
        if followed.insert(namespace.to_owned()) {
            for member in Vec::from_iter(self.members.keys().cloned()) {
                self.list_gateways(Some(member), namespace);
            }
        }
    }

    /// Starts a member's lists of Gateways, in the namespaces that the others are asked for.
    pub(super) fn follow_gateways_of(&mut self, member: &Arc<str>) {
        for namespace in self.gateways.followed_on_members.clone() {
            self.list_gateways(Some(member.clone()), &namespace);
        }
    }

    fn list_gateways(&mut self, cluster: ClusterName, namespace: &str) {
        let is_live = |name: &Arc<str>| self.members[name].config().is_some();
        let resource = self.gateways.resource.clone();
        let Some(resource) = resource.filter(|_| cluster.as_ref().is_none_or(is_live)) else {
            return;
        };
        let query = Query::in_namespace(namespace);
        let queries = match &cluster {
            Some(member) => self.members[member].narrow(&resource, query),
            None => vec![query],
        };
        let subject = Subject::Gateways(cluster);
        let start = |it| self.lists.start(subject.clone(), &resource, it);
        let started: Vec<ListId> = queries.into_iter().map(start).collect();
        // A first result waits for the list. Later ones do not, or one silent member would stop them.
        let routes = self.kinds.values_mut();
        for kind in routes.filter(|kind| kind.target.kind.shape() == Shape::Route) {
            if !kind.awaited.is_empty() {
                kind.awaited.extend(&started);
            }
        }
    }

    pub(super) fn apply_gateways(&mut self, id: ListId, list: &List, event: WatchEvent) {
        let (cluster, namespace) = (list.subject.member().cloned(), &list.query.namespace);
        let gateways = &mut self.gateways;
        let listed = gateways.known.entry(cluster.clone()).or_default();
        let is_answer = !matches!(event, WatchEvent::Changed(_) | WatchEvent::Deleted(_));
        let has_changed = match event {
            WatchEvent::Listed(all) => {
                let keys: BTreeSet<Key> = all.iter().map(Packed::key).collect();
                listed.insert(namespace.clone(), keys.clone()) != Some(keys)
            }
            WatchEvent::NotServed => {
                listed.insert(namespace.clone(), BTreeSet::new()) != Some(BTreeSet::new())
            }
            WatchEvent::Changed(it) => listed
                .get_mut(namespace)
                .is_some_and(|all| all.insert(it.key())),
            WatchEvent::Deleted(it) => listed
                .get_mut(namespace)
                .is_some_and(|all| all.remove(&it.key())),
            WatchEvent::Lost(error) => {
                if error.is_forbidden() && !std::mem::replace(&mut gateways.has_warned, true) {
                    self.lists.commands.push(Command::Warn(format!(
                        "a route whose Gateway was deleted may pass for healthy: {error}"
                    )));
                }
                // Through an outage, a Gateway that was gone is still gone.
                error.is_forbidden() && listed.remove(namespace).is_some()
            }
        };

        let here = listed.get(namespace).into_iter().flatten();
        match &mut gateways.seen {
            Some(seen) => seen.extend(here.cloned()),
            None if cluster.is_none() && here.count() > 0 => self.follow_on_members(namespace),
            None => {}
        }
        if is_answer {
            self.lists.record(id, &WatchEvent::NotServed);
        }
        for kind in self.kinds.values_mut() {
            kind.has_all_changed |= has_changed && kind.target.kind.shape() == Shape::Route;
            if is_answer {
                kind.awaited.remove(&id);
            }
        }
        self.follow_kinds();
    }
}
