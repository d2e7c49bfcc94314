//! The hub's classes, Gateways and routes, for following a reference to its Gateway and controller.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::api::{GATEWAY_API, GroupKind, Key, Object, Reference, Selector, json};

/// What each Gateway API object refers to. Whatever could not be read is simply not in it.
#[derive(Debug, Default)]
pub struct Topology {
    nodes: BTreeMap<(GroupKind, Key), Node>,
}

#[derive(Debug)]
struct Node {
    labels: Value,
    parents: Vec<Reference>,
    /// A Gateway's class, or a class's controllerName.
    handler: String,
}

impl Topology {
    /// The kinds that following a policy's targets passes through.
    pub fn kinds_reached_from(policy: &Object) -> impl Iterator<Item = GroupKind> {
        let selectors = json::items(&policy.spec()["targetSelectors"])
            .iter()
            .map(selected_kind);
        let kinds = Reference::targets_of(policy)
            .into_iter()
            .map(|target| target.kind);
        kinds
            .chain(selectors)
            .filter(|kind| kind.group == GATEWAY_API)
    }

    pub fn insert(&mut self, object: &Object) {
        let (kind, spec) = (object.group_kind(), object.spec());
        if kind.group == GATEWAY_API {
            let handler =
                json::present(&spec["gatewayClassName"]).unwrap_or(&spec["controllerName"]);
            let mut parents = Reference::parents_of(object);
            parents.extend(Reference::read(&spec["parentRef"], object.namespace()));
            let node = Node {
                labels: object.labels().clone(),
                parents,
                handler: json::text(handler).into(),
            };
            self.nodes.insert((kind, object.key()), node);
        }
    }

    fn node(&self, reference: &Reference) -> Option<&Node> {
        self.nodes
            .get(&(reference.kind.clone(), reference.key.clone()))
    }

    /// The controllerName of a Gateway's class.
    pub fn controller_of(&self, gateway: &Reference) -> Option<&str> {
        let class = &self.node(gateway).filter(|_| gateway.is_gateway())?.handler;
        let class = Reference::to(
            GroupKind::new(GATEWAY_API, "GatewayClass"),
            Key::new("", class),
        );
        Some(self.node(&class)?.handler.as_str()).filter(|name| !name.is_empty())
    }

    /// Each Gateway that a policy reaches, directly or through a targeted route, once.
    pub fn gateways_of(&self, policy: &Object) -> Vec<Reference> {
        let targets = Reference::targets_of(policy)
            .into_iter()
            .chain(self.selected_by(policy));
        let reached: BTreeSet<Reference> = targets
            .flat_map(|target| match self.node(&target) {
                Some(route) if !target.is_gateway() => route.parents.clone(),
                _ => vec![target],
            })
            .filter(Reference::is_gateway)
            .map(|gateway| Reference {
                port: None,
                ..gateway
            })
            .collect();
        let mut gateways: Vec<Reference> = Vec::new();
        for gateway in reached {
            match gateways.last_mut() {
                Some(last) if last.same_object(&gateway) => last.section = None,
                _ => gateways.push(gateway),
            }
        }
        gateways
    }

    /// The objects in its own namespace that Envoy Gateway's `targetSelectors` pick.
    fn selected_by<'a>(&'a self, policy: &'a Object) -> impl Iterator<Item = Reference> {
        json::items(&policy.spec()["targetSelectors"])
            .iter()
            .flat_map(move |target| {
                let (wanted, selector) = (selected_kind(target), Selector::read(target).ok());
                self.nodes.iter().filter_map(move |((kind, key), node)| {
                    let is_picked = *kind == wanted
                        && key.namespace == policy.namespace()
                        && selector.as_ref()?.matches(&node.labels);
                    is_picked.then(|| Reference::to(kind.clone(), key.clone()))
                })
            })
    }
}

fn selected_kind(selector: &Value) -> GroupKind {
    GroupKind::new(
        selector["group"].as_str().unwrap_or(GATEWAY_API),
        json::text(&selector["kind"]),
    )
}
