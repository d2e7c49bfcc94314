//! The cluster's objects, and the references between them.

use serde_json::{Value, json};
use statusagg_conformance::api::{Client, Method};

pub const GROUP: &str = "gateway.networking.k8s.io";

const CORE_TYPES: [&str; 4] = ["namespaces", "services", "secrets", "configmaps"];
const GATEWAY_TYPES: &str = "gatewayclasses gateways listenersets httproutes grpcroutes tlsroutes tcproutes \
    udproutes backendtlspolicies referencegrants";

/// Oldest first, then by name, which is the order of precedence.
pub struct Objects(Vec<Value>);

/// Why a reference cannot be used.
#[derive(Clone, Copy, PartialEq)]
pub enum Unresolved {
    Kind,
    Forbidden,
    Missing,
}

impl Objects {
    pub fn read(client: &Client) -> Self {
        let core = CORE_TYPES.map(|plural| format!("/api/v1/{plural}"));
        let custom = GATEWAY_TYPES
            .split(' ')
            .map(|plural| format!("/apis/{GROUP}/v1/{plural}"));
        // What others refer to is created first, so reading it last keeps the picture whole.
        let mut objects: Vec<_> = custom
            .chain(core)
            // Without a limit, a server answers 429 while its cache of a new kind fills.
            .map(|path| {
                client
                    .request(Method::GET, &format!("{path}?limit=5000"), None)
                    .unwrap()
            })
            .flat_map(statusagg_conformance::input::open_list)
            .collect();
        objects.sort_by_cached_key(|object| {
            ["creationTimestamp", "name"].map(|key| object["metadata"][key].to_string())
        });
        Self(objects)
    }

    pub fn of(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |object| object["kind"] == kind)
    }

    /// The core object of the kind `wanted` that `from` refers to.
    pub fn resolve(
        &self,
        from: &Value,
        reference: &Value,
        wanted: &str,
    ) -> Result<&Value, Unresolved> {
        if !text(&reference["group"]).is_empty()
            || reference["kind"].as_str().unwrap_or(wanted) != wanted
        {
            return Err(Unresolved::Kind);
        }
        let (name, target) = (
            &reference["name"],
            reference["namespace"].as_str().unwrap_or(namespace(from)),
        );
        let permits = |grant: &Value| {
            let source =
                json!({"group": GROUP, "kind": from["kind"], "namespace": namespace(from)});
            let covers = |to: &Value| {
                to["group"] == ""
                    && to["kind"] == wanted
                    && (to["name"].is_null() || to["name"] == *name)
            };
            namespace(grant) == target
                && items(&grant["spec"]["from"]).contains(&source)
                && items(&grant["spec"]["to"]).iter().any(covers)
        };
        if target != namespace(from) && !self.of("ReferenceGrant").any(permits) {
            return Err(Unresolved::Forbidden);
        }
        let is_meant =
            |object: &&Value| object["metadata"]["name"] == *name && namespace(object) == target;
        self.of(wanted).find(is_meant).ok_or(Unresolved::Missing)
    }

    /// Like [`Self::resolve`], for an object that must hold a certificate.
    pub fn certificate(
        &self,
        from: &Value,
        reference: &Value,
        kind: &str,
    ) -> Result<(), Unresolved> {
        let data = &self.resolve(from, reference, kind)?["data"];
        // The second is the same start in base64.
        let is_pem = text(&data["ca.crt"]).starts_with("-----BEGIN")
            || text(&data["tls.crt"]).starts_with("LS0tLS1CRUdJ");
        is_pem.then_some(()).ok_or(Unresolved::Missing)
    }

    /// Whether the `namespaces` of an allowedRoutes or allowedListeners of `owner` take in `guest`.
    pub fn admits(&self, owner: &Value, namespaces: &Value, guest: &Value) -> bool {
        let has_labels = |found: &Value| {
            let mut wanted = namespaces["selector"]["matchLabels"]
                .as_object()
                .into_iter()
                .flatten();
            found["metadata"]["name"] == namespace(guest)
                && wanted.all(|(key, value)| found["metadata"]["labels"][key] == *value)
        };
        match text(&namespaces["from"]) {
            "All" => true,
            "Same" => namespace(owner) == namespace(guest),
            "Selector" => self.of("Namespace").any(has_labels),
            _ => false,
        }
    }
}

/// Whether a parentRef of `from` names `parent`.
pub fn names(from: &Value, reference: &Value, parent: &Value) -> bool {
    reference["kind"] == parent["kind"]
        && reference["name"] == parent["metadata"]["name"]
        && reference["namespace"].as_str().unwrap_or(namespace(from)) == namespace(parent)
}

/// True, or False with the reason in `problem`.
pub fn condition(name: &str, problem: Option<&str>) -> Value {
    json!({"type": name, "status": if problem.is_some() { "False" } else { "True" }, "reason": problem.unwrap_or(name)})
}

pub fn namespace(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
