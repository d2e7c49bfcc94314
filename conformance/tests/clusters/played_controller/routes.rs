//! The status of routes, and of the BackendTLSPolicies for their backends.

use serde_json::{Value, json};

use super::listeners::{Listener, Parent};
use super::objects::{GROUP, Objects, Unresolved, condition, items, names, namespace, text};

const KINDS: [&str; 5] = ["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"];

/// Also counts each route on the listeners that it attaches to.
pub fn statuses<'a>(
    objects: &'a Objects,
    parents: &mut [Parent<'a>],
    controller: &str,
) -> Vec<(&'a Value, Value)> {
    let mut statuses = Vec::new();
    // Each Service that a route uses, with the Gateway of that route.
    let mut served = Vec::new();
    for route in KINDS.into_iter().flat_map(|kind| objects.of(kind)) {
        let backends: Vec<_> = items(&route["spec"]["rules"])
            .iter()
            .flat_map(|rule| items(&rule["backendRefs"]))
            .map(|reference| objects.resolve(route, reference, "Service"))
            .collect();
        let unresolved = backends
            .iter()
            .find_map(|backend| backend.err())
            .map(|problem| match problem {
                Unresolved::Kind => "InvalidKind",
                Unresolved::Forbidden => "RefNotPermitted",
                Unresolved::Missing => "BackendNotFound",
            });
        let mut entries = Vec::new();
        for reference in items(&route["spec"]["parentRefs"]) {
            if let Some(parent) = parents
                .iter_mut()
                .find(|parent| names(route, reference, parent.object))
            {
                let conditions = [
                    condition("Accepted", attach(objects, route, reference, parent).err()),
                    condition("ResolvedRefs", unresolved),
                ];
                entries.push(json!({"parentRef": reference, "controllerName": controller, "conditions": conditions}));
                served.extend(
                    backends
                        .iter()
                        .flatten()
                        .map(|service| (*service, parent.gateway)),
                );
            }
        }
        statuses.push((route, json!({"parents": entries})));
    }
    let policies = objects.of("BackendTLSPolicy");
    statuses.extend(
        policies.map(|policy| (policy, policy_status(objects, policy, &served, controller))),
    );
    statuses
}

fn attach(
    objects: &Objects,
    route: &Value,
    reference: &Value,
    parent: &mut Parent,
) -> Result<(), &'static str> {
    let owner = parent.object;
    let mut listeners: Vec<_> = parent.listeners.iter_mut().collect();
    let mut narrow = |fits: &dyn Fn(&Listener) -> bool, otherwise| {
        listeners.retain(|listener| fits(listener));
        if listeners.is_empty() {
            Err(otherwise)
        } else {
            Ok(())
        }
    };
    let agrees = |asked: &Value, found: &Value| asked.is_null() || asked == found;
    narrow(
        &|Listener { spec, .. }| {
            agrees(&reference["sectionName"], &spec["name"])
                && agrees(&reference["port"], &spec["port"])
        },
        "NoMatchingParent",
    )?;
    narrow(
        &|Listener { spec, kinds, .. }| {
            kinds.contains(&text(&route["kind"]))
                && objects.admits(owner, &spec["allowedRoutes"]["namespaces"], route)
        },
        "NotAllowedByListeners",
    )?;
    let hostnames = items(&route["spec"]["hostnames"]);
    narrow(
        &|Listener { spec, .. }| {
            hostnames.is_empty()
                || hostnames
                    .iter()
                    .any(|name| intersect(text(name), text(&spec["hostname"])))
        },
        "NoMatchingListenerHostname",
    )?;
    listeners
        .into_iter()
        .for_each(|listener| listener.attached_routes += 1);
    Ok(())
}

fn intersect(route: &str, listener: &str) -> bool {
    let covers = |wildcard: &str, name: &str| {
        wildcard
            .strip_prefix('*')
            .is_some_and(|suffix| name.ends_with(suffix))
    };
    listener.is_empty() || route == listener || covers(route, listener) || covers(listener, route)
}

fn policy_status(
    objects: &Objects,
    policy: &Value,
    served: &[(&Value, &Value)],
    controller: &str,
) -> Value {
    let target = |policy| {
        objects
            .resolve(policy, &policy["spec"]["targetRefs"][0], "Service")
            .ok()
    };
    let winner = objects
        .of("BackendTLSPolicy")
        .find(|other| target(other) == target(policy));
    let unresolved = items(&policy["spec"]["validation"]["caCertificateRefs"])
        .iter()
        .find_map(|reference| objects.certificate(policy, reference, "ConfigMap").err())
        .map(|problem| {
            if problem == Unresolved::Kind {
                "InvalidKind"
            } else {
                "InvalidCACertificateRef"
            }
        });
    let rejected = (winner != Some(policy))
        .then_some("Conflicted")
        .or(unresolved.map(|_| "NoValidCACertificate"));
    let mut entries: Vec<_> = served
        .iter()
        .filter(|(service, _)| Some(*service) == target(policy))
        .map(|(_, gateway)| {
            json!({
                "ancestorRef": {"group": GROUP, "kind": "Gateway", "namespace": namespace(gateway), "name": gateway["metadata"]["name"]},
                "controllerName": controller,
                "conditions": [condition("Accepted", rejected), condition("ResolvedRefs", unresolved)],
            })
        })
        .collect();
    entries.dedup();
    json!({"ancestors": entries})
}
