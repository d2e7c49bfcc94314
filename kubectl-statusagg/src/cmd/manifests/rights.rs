//! The requests that `aggregate --watch --leader-elect` makes, as RBAC sees them, and the
//! roles that allow them.
//!
//! They are derived from the same queries that the command sends, so the two cannot drift apart.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::instance::Instance;
use crate::{
    api::{GATEWAY_API, Key, Resource, resource::usual_plural},
    client::Query,
    fleet::{
        discovery::Target,
        members::{Request, clusterset::ClusterSet},
    },
    rules::Shape,
    status::health::causes::Beside,
};

pub const RBAC: &str = "rbac.authorization.k8s.io";

/// One verb on one resource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Right {
    /// Empty for the whole cluster.
    namespace: String,
    group: String,
    resource: String,
    verb: &'static str,
    /// `None` for objects of any name.
    name: Option<String>,
}

/// What one identity needs on one cluster.
#[derive(Clone, Debug, Default)]
pub struct Rights(BTreeSet<Right>);

impl Rights {
    /// `served` tells which kinds a policy's references can lead to. `events` is `--record-events`.
    pub fn on_hub(
        targets: &[Target],
        served: &[Resource],
        instance: &Instance,
        events: bool,
    ) -> Self {
        let mut rights = Self::default();
        for target in targets {
            let Resource { kind, plural, .. } = &target.kind.resource;
            for query in target.hub_queries() {
                rights.follow(target, &query);
            }
            for query in written(target) {
                // An object is read again when a write to it meets a conflict.
                rights.add(&["get"], &kind.group, plural, &query);
                rights.add(&["patch"], &kind.group, &format!("{plural}/status"), &query);
                if events {
                    rights.add(
                        &["create", "patch"],
                        "",
                        "events",
                        &events_of(target, &query),
                    );
                }
                if target.kind.shape() == Shape::Policy {
                    rights.follow_policies(served, &query.namespace);
                }
            }
        }
        let mut lease = |verbs, query| rights.add(verbs, "coordination.k8s.io", "leases", &query);
        let key = Key::new(&instance.namespace, &instance.name);
        lease(&["get", "update"], Query::of(&key));
        // RBAC cannot limit a creation by name.
        lease(&["create"], Query::in_namespace(&instance.namespace));
        rights
    }

    /// The copies, and what is read beside those that are not healthy: for verdicts, or `all` for `describe`.
    /// A pod's spec may hold secrets in its environment, so no other kind gets the right.
    pub fn on_members(targets: &[Target], all: bool) -> Self {
        let mut rights = Self::default();
        for target in targets {
            let verbs: &[_] = match Beside::of(&target.kind, false).is_empty() {
                true => &["list"],
                false => &["list", "watch"],
            };
            for query in target.member_queries() {
                rights.follow(target, &query);
                let beside = events_of(target, &query);
                for (group, kind, _) in Beside::of(&target.kind, all).iter().map(|it| it.list()) {
                    rights.add(verbs, group, &usual_plural(kind), &beside);
                }
            }
        }
        rights
    }

    /// Adds a ClusterSet, and the Secrets that its members are reached with.
    pub fn read_clusterset(&mut self, set: &ClusterSet) {
        let Resource { kind, plural, .. } = &set.resource;
        self.add(&["get"], &kind.group, plural, &Query::of(&set.object.key()));
        for secret in set.secrets() {
            self.add(&["get"], "", "secrets", &Query::of(&secret));
        }
    }

    /// Adds the requests that a provider of members says it makes.
    pub fn allow(&mut self, requests: impl IntoIterator<Item = Request>) {
        for (verb, group, resource, namespace) in requests {
            self.add(&[verb], group, resource, &Query::in_namespace(&namespace));
        }
    }

    /// A role and its binding for the cluster and for each namespace, where there is a right.
    pub fn roles(&self, instance: &Instance, suffix: &str, subjects: &[Value]) -> Vec<Value> {
        let (name, version) = (format!("{}-{suffix}", instance.name), format!("{RBAC}/v1"));
        let mut objects = Vec::new();
        for (namespace, rights) in gather(self.least(), |it| (it.namespace.as_str(), it)) {
            let mut metadata = json!({"name": name, "labels": instance.labels()});
            let kind = if namespace.is_empty() {
                "ClusterRole"
            } else {
                metadata["namespace"] = namespace.into();
                "Role"
            };
            objects.push(json!({"apiVersion": version, "kind": kind, "metadata": metadata, "rules": rules(&rights)}));
            objects.push(json!({
                "apiVersion": version,
                "kind": format!("{kind}Binding"),
                "metadata": metadata,
                "roleRef": {"apiGroup": RBAC, "kind": kind, "name": name},
                "subjects": subjects,
            }));
        }
        objects
    }

    /// Every right that no wider one makes needless, in order.
    fn least(&self) -> impl Iterator<Item = &Right> {
        let has_wider = |right: &Right| self.0.iter().any(|it| it != right && it.covers(right));
        self.0.iter().filter(move |right| !has_wider(right))
    }

    /// A route's status counts only while its Gateway exists.
    fn follow(&mut self, target: &Target, query: &Query) {
        let Resource { kind, plural, .. } = &target.kind.resource;
        self.add(&["list", "watch"], &kind.group, plural, query);
        if target.kind.shape() == Shape::Route {
            let beside = Query::in_namespace(&query.namespace);
            self.add(&["list", "watch"], GATEWAY_API, "gateways", &beside);
        }
    }

    /// A policy that no member has reported gets an entry for each Gateway that it reaches.
    fn follow_policies(&mut self, served: &[Resource], namespace: &str) {
        for resource in served.iter().filter(|r| r.kind.group == GATEWAY_API) {
            let kind = resource.kind.kind.as_str();
            if kind.ends_with("Route") || ["Gateway", "GatewayClass", "ListenerSet"].contains(&kind)
            {
                let query = Query::in_namespace(if resource.namespaced { namespace } else { "" });
                self.add(&["list"], GATEWAY_API, &resource.plural, &query);
            }
        }
    }

    fn add(&mut self, verbs: &[&'static str], group: &str, resource: &str, query: &Query) {
        self.0.extend(verbs.iter().map(|verb| Right {
            namespace: query.namespace.clone(),
            group: group.to_owned(),
            resource: resource.to_owned(),
            verb,
            name: query.name.clone(),
        }));
    }
}

impl Right {
    fn covers(&self, other: &Self) -> bool {
        (&self.group, &self.resource, self.verb) == (&other.group, &other.resource, other.verb)
            && (self.namespace.is_empty() || self.namespace == other.namespace)
            && (self.name.is_none() || self.name == other.name)
    }
}

/// The objects whose status may be written. More may have to be listed to find them.
fn written(target: &Target) -> Vec<Query> {
    let scope = &target.scope;
    match scope.keys.is_empty() {
        true => vec![Query::in_namespace(&scope.namespace)],
        false => scope.keys.iter().map(Query::of).collect(),
    }
}

/// Where the Events about the objects of a query are.
fn events_of(target: &Target, query: &Query) -> Query {
    match target.kind.resource.namespaced {
        true => Query::in_namespace(&query.namespace),
        false => Query::in_namespace(Key::default().event_namespace()),
    }
}

/// Rights that differ only in name, then only in verb, then only in resource, become one rule.
fn rules(rights: &BTreeSet<&Right>) -> Vec<Value> {
    let names = gather(rights, |r| ((&r.group, &r.resource, r.verb), &r.name));
    let verbs = gather(&names, |((group, resource, verb), names)| {
        ((group, names, resource), verb)
    });
    let resources = gather(&verbs, |((group, names, resource), verbs)| {
        ((group, verbs, names), resource)
    });
    let rules = resources.iter().map(|((group, verbs, names), resources)| {
        let mut rule = json!({"apiGroups": [group], "resources": resources, "verbs": verbs});
        if names.iter().all(|name| name.is_some()) {
            rule["resourceNames"] = json!(names);
        }
        rule
    });
    rules.collect()
}

fn gather<T, K: Ord, V: Ord>(
    items: impl IntoIterator<Item = T>,
    split: impl Fn(T) -> (K, V),
) -> BTreeMap<K, BTreeSet<V>> {
    let mut gathered = BTreeMap::<K, BTreeSet<V>>::new();
    for (key, value) in items.into_iter().map(split) {
        gathered.entry(key).or_default().insert(value);
    }
    gathered
}
