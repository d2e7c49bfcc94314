//! The other objects of one cluster that references lead to, and how much of them could be read.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{
    api::{GATEWAY_API, GroupKind, Key, Object, Reference, Selector, json},
    rules::{Kind, Shape},
};

const ROUTE_KINDS: [&str; 5] = ["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"];

/// An object, or `None` if it is known not to exist. The error says why that cannot be known.
pub type Lookup<T> = Result<Option<T>, String>;

type Id = (GroupKind, Key);

/// What was read of one cluster. By default it is a dump, in which absence proves nothing.
#[derive(Debug, Default)]
pub struct Related {
    objects: BTreeMap<Id, Object>,
    /// The routes and policies that name each object.
    referrers: BTreeMap<Id, BTreeSet<Id>>,
    coverage: BTreeMap<GroupKind, Coverage>,
}

/// How much of one kind was read from a live cluster.
#[derive(Clone, Debug)]
pub enum Coverage {
    All,
    /// These namespaces, and why no others.
    Only(BTreeSet<String>, String),
}

pub fn gateway_api(kind: &str) -> GroupKind {
    GroupKind::new(GATEWAY_API, kind)
}

pub fn is_route(kind: &GroupKind) -> bool {
    kind.group == GATEWAY_API && ROUTE_KINDS.contains(&kind.kind.as_str())
}

/// Whether routes attach to this kind through listeners.
pub fn has_listeners(kind: &GroupKind) -> bool {
    kind.is(GATEWAY_API, "Gateway") || kind.is(GATEWAY_API, "ListenerSet")
}

impl Related {
    /// The kinds that `check` consults for objects of `kind`.
    pub fn kinds_for(kind: &Kind) -> Vec<GroupKind> {
        let parents = ["GatewayClass", "Gateway", "ListenerSet"].map(gateway_api);
        let routes = ROUTE_KINDS.map(gateway_api);
        let own = kind.resource.kind.clone();
        match kind.shape() {
            Shape::Route => parents.into(),
            Shape::Policy => parents.into_iter().chain(routes).chain([own]).collect(),
            Shape::Gateway if has_listeners(&own) => routes.into(),
            Shape::Gateway | Shape::Plain => Vec::new(),
        }
    }

    pub fn insert(&mut self, object: Object) {
        let id = (object.group_kind(), object.key());
        let mut named = Reference::parents_of(&object);
        for entry in json::items(&object.status()["parents"]) {
            named.extend(Reference::read(&entry["parentRef"], object.namespace()));
        }
        named.extend(Reference::targets_of(&object));
        let named = named.into_iter().map(|it| (it.kind, it.key));
        for other in named.chain(backends_of(&object)) {
            self.referrers.entry(other).or_default().insert(id.clone());
        }
        self.objects.insert(id, object.slimmed());
    }

    /// Records that a kind was read from a live cluster.
    pub fn cover(&mut self, kind: GroupKind, coverage: Coverage) {
        self.coverage.insert(kind, coverage);
    }

    /// Why some objects of a kind may be unknown, in one namespace or with `None` in any.
    pub fn blind_spot(&self, kind: &GroupKind, namespace: Option<&str>) -> Option<String> {
        match self.coverage.get(kind) {
            Some(Coverage::All) => None,
            Some(Coverage::Only(read, _)) if namespace.is_some_and(|n| read.contains(n)) => None,
            Some(Coverage::Only(_, why)) => Some(why.clone()),
            None => Some(format!("the {} is not in the files", kind.kind)),
        }
    }

    /// As [`Self::blind_spot`], for routes of every kind.
    pub fn unseen_routes(&self, namespace: Option<&str>) -> Option<String> {
        if self.is_dump() {
            return Some("the files may not hold every route".to_owned());
        }
        let mut kinds = ROUTE_KINDS.into_iter().map(gateway_api);
        kinds.find_map(|kind| self.blind_spot(&kind, namespace))
    }

    pub fn is_dump(&self) -> bool {
        self.coverage.is_empty()
    }

    pub fn get(&self, kind: &GroupKind, key: &Key) -> Lookup<&Object> {
        let find = |key: Key| self.objects.get(&(kind.clone(), key));
        // A hand-written dump may leave the namespace out.
        if let Some(object) = find(key.clone()).or_else(|| find(Key::new("", &key.name))) {
            return Ok(Some(object));
        }
        let blind_spot = self.blind_spot(kind, Some(&key.namespace));
        blind_spot.map_or(Ok(None), Err)
    }

    /// The routes and policies that name an object as a parent, a backend or a target.
    pub fn referrers(
        &self,
        kind: &GroupKind,
        key: &Key,
    ) -> impl Iterator<Item = &Object> + use<'_> {
        let ids = self.referrers.get(&(kind.clone(), key.clone()));
        let ids = ids.into_iter().flatten();
        ids.filter_map(|id| self.objects.get(id))
    }

    /// The Gateway that a reference names, itself or through a ListenerSet.
    pub fn gateway_of(&self, parent: &Reference) -> Lookup<&Object> {
        let Some(object) = self.get(&parent.kind, &parent.key)? else {
            return Ok(None);
        };
        if parent.is_gateway() {
            return Ok(Some(object));
        }
        Reference::read(&object.spec()["parentRef"], object.namespace())
            .filter(Reference::is_gateway)
            .map_or(Ok(None), |gateway| self.get(&gateway.kind, &gateway.key))
    }

    /// The controllerName of a Gateway's class.
    pub fn controller_of(&self, gateway: &Object) -> Lookup<&str> {
        let class = Key::new("", json::text(&gateway.spec()["gatewayClassName"]));
        let class = self.get(&gateway_api("GatewayClass"), &class)?;
        Ok(class.and_then(|class| class.spec()["controllerName"].as_str()))
    }

    /// The kinds that following a policy's targets passes through.
    pub fn kinds_reached_from(policy: &Object) -> impl Iterator<Item = GroupKind> {
        let selectors = json::items(&policy.spec()["targetSelectors"]);
        let selected = selectors.iter().map(kind_in);
        let named = Reference::targets_of(policy).into_iter().map(|it| it.kind);
        named.chain(selected).filter(|it| it.group == GATEWAY_API)
    }

    /// Each Gateway that a policy reaches, directly or through a targeted route, once.
    pub fn gateways_of(&self, policy: &Object) -> Vec<Reference> {
        let mut reached = Vec::new();
        for target in [Reference::targets_of(policy), self.selected_by(policy)].concat() {
            match self.get(&target.kind, &target.key) {
                Ok(Some(it)) if !target.is_gateway() => {
                    reached.extend(Reference::parents_of(it));
                    // A ListenerSet has one parent.
                    reached.extend(Reference::read(&it.spec()["parentRef"], it.namespace()));
                }
                _ => reached.push(target),
            }
        }
        reached.retain(Reference::is_gateway);
        let reached = reached.into_iter().map(|it| Reference { port: None, ..it });
        let mut gateways: Vec<Reference> = Vec::new();
        for gateway in BTreeSet::from_iter(reached) {
            match gateways.last_mut() {
                Some(last) if last.same_object(&gateway) => last.section = None,
                _ => gateways.push(gateway),
            }
        }
        gateways
    }

    /// The objects in its own namespace that Envoy Gateway's `targetSelectors` pick.
    fn selected_by(&self, policy: &Object) -> Vec<Reference> {
        let mut selected = Vec::new();
        for target in json::items(&policy.spec()["targetSelectors"]) {
            let (wanted, selector) = (kind_in(target), Selector::read(target));
            for ((kind, key), object) in &self.objects {
                let is_near = *kind == wanted && key.namespace == policy.namespace();
                if is_near && matches!(&selector, Ok(it) if it.matches(object.labels())) {
                    selected.push(Reference::to(kind.clone(), key.clone()));
                }
            }
        }
        selected
    }
}

/// The `group` and `kind` of a selector or a RouteGroupKind.
pub fn kind_in(value: &Value) -> GroupKind {
    let group = value["group"].as_str().unwrap_or(GATEWAY_API);
    GroupKind::new(group, json::text(&value["kind"]))
}

fn backends_of(route: &Object) -> impl Iterator<Item = Id> {
    let rules = json::items(&route.spec()["rules"]).iter();
    let backends = rules.flat_map(|rule| json::items(&rule["backendRefs"]));
    backends.filter_map(|backend| {
        let kind = backend["kind"].as_str().unwrap_or("Service");
        let kind = GroupKind::new(json::text(&backend["group"]), kind);
        Some((kind, Reference::read(backend, route.namespace())?.key))
    })
}
