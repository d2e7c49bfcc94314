//! A Gateway API reference to a parent, an ancestor or a target.

use std::fmt;

use serde_json::{Value, json};

use super::{GATEWAY_API, GroupKind, Key, Object, json};

/// A reference with its defaults filled in, so that equal ones compare equal (GW-2).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reference {
    pub kind: GroupKind,
    pub key: Key,
    pub section: Option<String>,
    pub port: Option<i64>,
}

impl Reference {
    /// Reads a reference held by an object in `namespace`; `None` if it has no name.
    pub fn read(value: &Value, namespace: &str) -> Option<Self> {
        let named = |field: &str| json::given(&value[field]);
        let group = match value["group"].as_str().unwrap_or(GATEWAY_API) {
            // Linkerd's name for the core group.
            "core" => "",
            group => group,
        };
        Some(Self {
            kind: GroupKind::new(group, named("kind").unwrap_or("Gateway")),
            key: Key::new(named("namespace").unwrap_or(namespace), named("name")?),
            section: named("sectionName").map(str::to_owned),
            port: value["port"].as_i64(),
        })
    }

    /// A route's `spec.parentRefs`.
    pub fn parents_of(route: &Object) -> Vec<Self> {
        let read = |parent| Self::read(parent, route.namespace());
        let parents = json::items(&route.spec()["parentRefs"]);
        parents.iter().filter_map(read).collect()
    }

    /// Whether a route also has the default Gateways as parents. They show only in its status.
    pub fn uses_default_gateways(route: &Object) -> bool {
        !matches!(json::text(&route.spec()["useDefaultGateways"]), "" | "None")
    }

    /// A policy's `spec.targetRefs` and `spec.targetRef`.
    pub fn targets_of(policy: &Object) -> Vec<Self> {
        let read = |target| Self::read(target, policy.namespace());
        let listed = json::items(&policy.spec()["targetRefs"]);
        let targets = listed.iter().chain([&policy.spec()["targetRef"]]);
        targets.filter_map(read).collect()
    }

    /// A reference to a whole object.
    pub fn to(kind: GroupKind, key: Key) -> Self {
        Self {
            kind,
            key,
            section: None,
            port: None,
        }
    }

    pub fn is_gateway(&self) -> bool {
        self.kind.is(GATEWAY_API, "Gateway")
    }

    /// Whether both name the same object, whatever part of it.
    pub fn same_object(&self, other: &Self) -> bool {
        self.kind == other.kind && self.key == other.key
    }

    /// The reference as it is stored, with everything spelled out.
    pub fn to_json(&self) -> Value {
        let mut value =
            json!({"group": self.kind.group, "kind": self.kind.kind, "name": self.key.name});
        if !self.key.namespace.is_empty() && !self.kind.is(GATEWAY_API, "GatewayClass") {
            value["namespace"] = self.key.namespace.as_str().into();
        }
        if let Some(section) = &self.section {
            value["sectionName"] = section.as_str().into();
        }
        if let Some(port) = self.port {
            value["port"] = port.into();
        }
        value
    }
}

/// `Gateway default/public#https:443`.
impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.kind, self.key)?;
        if let Some(section) = &self.section {
            write!(f, "#{section}")?;
        }
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}
