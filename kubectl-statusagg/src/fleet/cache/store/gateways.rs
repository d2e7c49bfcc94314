//! Which Gateways exist, on the hub and on each member.
//!
//! A controller forgets a route whose Gateway is deleted, and may leave it Accepted. So where the
//! hub has a route's Gateway, the members are asked for theirs. What cannot be read proves nothing,
//! and makes no cluster unreachable.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{Command, List, ListId, Store, Subject, WatchEvent};
use crate::{
    api::{GroupKind, Key, Object, Packed, Reference, Resource},
    client::Query,
    fleet::members::Source,
    rules::Shape,
    status::ObjectCopies,
};

/// A member's name, or `None` for the hub.
type ClusterName = Option<Arc<str>>;

/// In each set of namespaces here, the empty name stands for all.
#[derive(Default)]
pub(super) struct Gateways {
    resource: Option<Arc<Resource>>,
    followed_on_hub: BTreeSet<String>,
    followed_on_members: BTreeSet<String>,
    /// For each cluster and each namespace that it has listed.
    known: BTreeMap<ClusterName, BTreeMap<String, BTreeSet<Key>>>,
    has_warned: bool,
}

impl Gateways {
    /// `None` if that is not known.
    fn exists(&self, cluster: &ClusterName, gateway: &Key) -> Option<bool> {
        let listed = self.known.get(cluster)?;
        let keys = listed.get("").or_else(|| listed.get(&gateway.namespace))?;
        Some(keys.contains(gateway))
    }

    /// Tells a route which of its parents the hub has and a member lacks.
    pub fn mark_missing(&self, route: &mut ObjectCopies) {
        if self.followed_on_members.is_empty() || route.kind.shape() != Shape::Route {
            return;
        }
        let parents = gateways_of(&route.hub).filter(|it| self.exists(&None, it) == Some(true));
        for parent in parents {
            // A copy that is matched by owner or label may name its parents in another way.
            for held in route.members.iter().filter(|held| !held.claimed) {
                if self.exists(&Some(held.member.clone()), &parent) == Some(false) {
                    let missing = route.missing_gateways.entry(held.member.clone());
                    missing.or_default().push(parent.clone());
                }
            }
        }
    }

    /// Forgets one cluster's Gateways. With the hub's, all has to be followed anew.
    pub fn forget(&mut self, cluster: &ClusterName) {
        self.known.remove(cluster);
        if cluster.is_none() {
            self.followed_on_hub.clear();
            self.followed_on_members.clear();
        }
    }
}

fn gateways_of(route: &Object) -> impl Iterator<Item = Key> + use<> {
    let parents = Reference::parents_of(route).into_iter();
    parents.filter(Reference::is_gateway).map(|it| it.key)
}

impl Store {
    /// Says how the hub serves Gateways, if it does.
    pub fn serve_gateways(&mut self, resource: Option<&Resource>) {
        self.gateways.resource = resource.cloned().map(Arc::new);
    }

    /// Follows the hub's Gateways wherever the routes in an event of the hub's have a parent.
    pub(super) fn follow_parents(&mut self, kind: &GroupKind, query: &Query, event: &WatchEvent) {
        let is_route =
            (self.kinds.get(kind)).is_some_and(|it| it.target.kind.shape() == Shape::Route);
        let is_needed = is_route && self.gateways.resource.is_some() && !self.members.is_empty();
        if !is_needed || self.gateways.followed_on_hub.contains("") {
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
            let namespace = match query.namespace.is_empty() {
                true => String::new(),
                false => parent.namespace,
            };
            if self.gateways.followed_on_hub.insert(namespace.clone()) {
                self.list_gateways(None, &namespace);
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
        let is_live = |name: &Arc<str>| matches!(self.members[name].source, Source::Live(_));
        let resource = self.gateways.resource.clone();
        let Some(resource) = resource.filter(|_| cluster.as_ref().is_none_or(is_live)) else {
            return;
        };
        let query = Query::in_namespace(namespace);
        let queries = match &cluster {
            Some(member) => self.members[member].narrow(&resource, query),
            None => vec![query],
        };
        let start = |query| {
            let (subject, resource) = (Subject::Gateways(cluster.clone()), resource.clone());
            self.lists.start(List {
                subject,
                resource,
                query,
            })
        };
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
                let keys: BTreeSet<Key> = all.iter().map(|it| it.unpack().key()).collect();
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

        let has_any = listed.get(namespace).is_some_and(|all| !all.is_empty());
        if cluster.is_none() && has_any && gateways.followed_on_members.insert(namespace.clone()) {
            for member in Vec::from_iter(self.members.keys().cloned()) {
                self.list_gateways(Some(member), namespace);
            }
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
