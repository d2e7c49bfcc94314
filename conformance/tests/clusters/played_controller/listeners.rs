//! The status of Gateways, ListenerSets and their listeners.

use serde_json::{Value, json};

use super::ADDRESS;
use super::objects::{GROUP, Objects, Unresolved, condition, items, names, text};

/// A Gateway or a ListenerSet.
pub struct Parent<'a> {
    pub object: &'a Value,
    pub gateway: &'a Value,
    pub listeners: Vec<Listener<'a>>,
    is_allowed: bool,
    attached_sets: usize,
}

pub struct Listener<'a> {
    pub spec: &'a Value,
    pub kinds: Vec<&'static str>,
    pub attached_routes: usize,
    rejected: Option<&'static str>,
    unresolved: Option<&'static str>,
}

/// The Gateway's ListenerSets, and the Gateway itself.
pub fn parents<'a>(objects: &'a Objects, gateway: &'a Value, lacks: &str) -> Vec<Parent<'a>> {
    let sets = objects
        .of("ListenerSet")
        .filter(|set| names(set, &set["spec"]["parentRef"], gateway));
    let mut parents: Vec<Parent> = Vec::new();
    for object in [gateway].into_iter().chain(sets) {
        let allowed = &gateway["spec"]["allowedListeners"]["namespaces"];
        let is_allowed = object["kind"] == "Gateway" || objects.admits(gateway, allowed, object);
        let mut parent = Parent {
            object,
            gateway,
            listeners: Vec::new(),
            is_allowed,
            attached_sets: 0,
        };
        for spec in items(&object["spec"]["listeners"])
            .iter()
            .filter(|_| is_allowed)
        {
            let mut listener = parent.listener(objects, spec, lacks);
            let mut earlier = parents.iter().flat_map(|parent| &parent.listeners);
            listener.rejected = listener
                .rejected
                .or_else(|| earlier.find_map(|other| conflict(spec, other.spec)));
            parent.listeners.push(listener);
        }
        parents.push(parent);
    }
    parents[0].attached_sets = parents[1..]
        .iter()
        .filter(|set| set.problem().is_none())
        .count();
    parents
}

fn conflict(one: &Value, other: &Value) -> Option<&'static str> {
    if one["port"] != other["port"] {
        None
    } else if one["protocol"] != other["protocol"] {
        Some("ProtocolConflict")
    } else {
        (one["hostname"] == other["hostname"]).then_some("HostnameConflict")
    }
}

impl<'a> Parent<'a> {
    fn listener(&self, objects: &Objects, spec: &'a Value, lacks: &str) -> Listener<'a> {
        let mut kinds = match text(&spec["protocol"]) {
            "HTTP" | "HTTPS" => vec!["HTTPRoute", "GRPCRoute"],
            "TLS" => vec!["TLSRoute"],
            "TCP" => vec!["TCPRoute"],
            "UDP" => vec!["UDPRoute"],
            _ => Vec::new(),
        };
        let mut rejected = kinds.is_empty().then_some("UnsupportedProtocol");
        let mut unresolved = None;
        let asked: Vec<_> = items(&spec["allowedRoutes"]["kinds"])
            .iter()
            .map(|kind| text(&kind["kind"]))
            .collect();
        if !asked.is_empty() {
            kinds.retain(|kind| asked.contains(kind));
            unresolved = (kinds.len() < asked.len()).then_some("InvalidRouteKinds");
        }
        for reference in items(&spec["tls"]["certificateRefs"]) {
            match objects.certificate(self.object, reference, "Secret") {
                Ok(()) => {}
                Err(Unresolved::Forbidden) => unresolved = Some("RefNotPermitted"),
                Err(_) => unresolved = Some("InvalidCertificateRef"),
            }
        }
        let authorities =
            &self.gateway["spec"]["tls"]["frontend"]["default"]["validation"]["caCertificateRefs"];
        for reference in items(authorities)
            .iter()
            .filter(|_| spec["protocol"] == "HTTPS")
        {
            if let Err(problem) = objects.certificate(self.gateway, reference, "ConfigMap") {
                rejected = Some("NoValidCACertificate");
                unresolved = Some(match problem {
                    Unresolved::Kind => "InvalidCACertificateKind",
                    Unresolved::Forbidden => "RefNotPermitted",
                    Unresolved::Missing => "InvalidCACertificateRef",
                });
            }
        }
        let has_other_mode = |other: &Value| {
            other["port"] == spec["port"] && other["tls"]["mode"] != spec["tls"]["mode"]
        };
        match lacks {
            _ if spec["protocol"] != "TLS" => {}
            "TLSRouteModeTerminate" if spec["tls"]["mode"] == "Terminate" => {
                rejected = Some("UnsupportedValue")
            }
            "TLSRouteModeMixed"
                if items(&self.object["spec"]["listeners"])
                    .iter()
                    .any(has_other_mode) =>
            {
                rejected = Some("ProtocolConflict");
            }
            _ => {}
        }
        Listener {
            spec,
            kinds,
            attached_routes: 0,
            rejected,
            unresolved,
        }
    }

    /// Why it is not accepted.
    fn problem(&self) -> Option<&'static str> {
        let spec = &self.object["spec"];
        let is_foreign = |address: &Value| text(&address["type"]).contains('/');
        if !self.is_allowed {
            Some("NotAllowed")
        } else if !spec["infrastructure"]["parametersRef"].is_null() {
            Some("InvalidParameters")
        } else if items(&spec["addresses"]).iter().any(is_foreign) {
            Some("UnsupportedAddress")
        } else {
            self.listeners
                .iter()
                .all(|listener| listener.problem().is_some())
                .then_some("ListenersNotValid")
        }
    }

    pub fn status(&self, objects: &Objects) -> Value {
        let spec = &self.object["spec"];
        let mut accepted = condition("Accepted", self.problem());
        if self.problem().is_none()
            && self
                .listeners
                .iter()
                .any(|listener| listener.problem().is_some())
        {
            accepted["reason"] = json!("ListenersNotValid");
        }
        let is_unusable = |address: &Value| {
            address["value"]
                .as_str()
                .is_some_and(|value| value != ADDRESS)
        };
        let unusable = items(&spec["addresses"])
            .iter()
            .any(is_unusable)
            .then_some("AddressNotUsable");
        let mut conditions = vec![
            accepted,
            condition("Programmed", self.problem().or(unusable)),
        ];
        if let Some(reference) = spec.pointer("/tls/backend/clientCertificateRef") {
            let problem = objects
                .certificate(self.object, reference, "Secret")
                .err()
                .map(|problem| match problem {
                    Unresolved::Forbidden => "RefNotPermitted",
                    _ => "InvalidClientCertificateRef",
                });
            conditions.push(condition("ResolvedRefs", problem));
        }
        if spec["tls"]["frontend"]["default"]["validation"]["mode"] == "AllowInsecureFallback" {
            conditions.push(json!({"type": "InsecureFrontendValidationMode", "status": "True", "reason": "ConfigurationChanged"}));
        }
        let listeners: Vec<_> = self.listeners.iter().map(Listener::status).collect();
        let mut status = json!({"conditions": conditions, "listeners": listeners});
        if self.object["kind"] == "Gateway" {
            status["attachedListenerSets"] = json!(self.attached_sets);
            status["addresses"] = json!([{"type": "IPAddress", "value": ADDRESS}]);
        }
        status
    }
}

impl Listener<'_> {
    /// Why it is not programmed.
    fn problem(&self) -> Option<&'static str> {
        self.rejected.or(self.unresolved.map(|_| "Invalid"))
    }

    fn status(&self) -> Value {
        let mut conditions = vec![
            condition("Accepted", self.rejected),
            condition("Programmed", self.problem()),
            condition("ResolvedRefs", self.unresolved),
        ];
        if let Some(reason) = self.rejected.filter(|reason| reason.ends_with("Conflict")) {
            conditions.push(json!({"type": "Conflicted", "status": "True", "reason": reason}));
        }
        let kinds: Vec<_> = self
            .kinds
            .iter()
            .map(|kind| json!({"group": GROUP, "kind": kind}))
            .collect();
        json!({"name": self.spec["name"], "attachedRoutes": self.attached_routes, "supportedKinds": kinds, "conditions": conditions})
    }
}
