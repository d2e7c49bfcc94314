//! A Gateway controller that only writes status. It works status out from the objects, as the
//! specification describes, and knows nothing of the scenarios.

mod listeners;
mod objects;
mod routes;

use serde_json::{Value, json};
use statusagg_conformance::api::{Client, Method};

use crate::reconcile_during;
use objects::{Objects, condition, items};

const FEATURES: &str = "BackendTLSPolicy BackendTLSPolicySANValidation GRPCRoute Gateway GatewayAddressEmpty \
    GatewayBackendClientCertificate GatewayFrontendClientCertificateValidation \
    GatewayFrontendClientCertificateValidationInsecureFallback GatewayInfrastructurePropagation \
    GatewayStaticAddresses HTTPRoute HTTPRouteDestinationPortMatching HTTPRouteParentRefPort ListenerSet \
    ReferenceGrant TCPRoute TLSRoute TLSRouteModeMixed TLSRouteModeTerminate UDPRoute";

/// The one address that it can give a Gateway.
pub const ADDRESS: &str = "192.0.2.1";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Bug {
    /// Says the opposite in every condition, miscounts routes, and lists its features backwards.
    Contrary,
    /// Writes an object's status once, and never again.
    WritesOnce,
    /// Drops the conditions and entries of other writers.
    Overwrites,
    /// Leaves its entries on a route that no longer has that parent.
    KeepsOldEntries,
    /// Writes a new message on every pass.
    NeverRests,
}

pub struct Controller {
    /// The name of its class, which no other test may use.
    pub class: &'static str,
    pub bug: Option<Bug>,
    /// A feature that it does not have.
    pub lacks: &'static str,
}

impl Controller {
    /// Creates the class, and reconciles while `work` runs.
    pub fn during<T: Send>(&self, client: &Client, work: impl FnOnce() -> T + Send) -> T {
        let class = json!({
            "apiVersion": "gateway.networking.k8s.io/v1",
            "kind": "GatewayClass",
            "metadata": {"name": self.class},
            "spec": {"controllerName": self.name()},
        });
        client.create("", &class).unwrap();
        reconcile_during(work, || {
            let objects = Objects::read(client);
            for (object, status) in self.statuses(&objects) {
                self.write(client, object, status);
            }
        })
    }

    fn name(&self) -> String {
        format!("example.com/{}", self.class)
    }

    fn statuses<'a>(&self, objects: &'a Objects) -> Vec<(&'a Value, Value)> {
        let mut features: Vec<_> = FEATURES
            .split(' ')
            .filter(|name| *name != self.lacks)
            .map(|name| json!({"name": name}))
            .collect();
        if self.bug == Some(Bug::Contrary) {
            features.reverse();
        }
        let conditions = [
            condition("Accepted", None),
            condition("SupportedVersion", None),
        ];
        let (mut statuses, mut parents) = (Vec::new(), Vec::new());
        for class in objects
            .of("GatewayClass")
            .filter(|class| class["spec"]["controllerName"] == self.name())
        {
            statuses.push((
                class,
                json!({"conditions": conditions, "supportedFeatures": features}),
            ));
            let is_ours =
                |gateway: &&Value| gateway["spec"]["gatewayClassName"] == class["metadata"]["name"];
            for gateway in objects.of("Gateway").filter(is_ours) {
                parents.extend(listeners::parents(objects, gateway, self.lacks));
            }
        }
        statuses.extend(routes::statuses(objects, &mut parents, &self.name()));
        statuses.extend(
            parents
                .iter()
                .map(|parent| (parent.object, parent.status(objects))),
        );
        statuses
    }

    fn write(&self, client: &Client, object: &Value, mut status: Value) {
        let old = &object["status"];
        if self.bug == Some(Bug::WritesOnce) && old.to_string().contains("observedGeneration") {
            return;
        }
        self.merge(&mut status, old, &object["metadata"]["generation"]);
        let is_anothers = old.is_null()
            && (status == json!({"parents": []}) || status == json!({"ancestors": []}));
        if status == *old || is_anothers {
            return;
        }
        let mut updated = object.clone();
        updated["status"] = status;
        let path = client.object_of("", object).unwrap().path() + "/status";
        match client.request(Method::PUT, &path, Some(&updated)) {
            // The object has changed or gone, and the next pass sees that.
            Err(error) if !matches!(error.code(), Some(404 | 409)) => panic!("{error}"),
            _ => {}
        }
    }

    /// Completes `new`, and carries over from `old` the times and what is not ours.
    fn merge(&self, new: &mut Value, old: &Value, generation: &Value) {
        let keeps_others = self.bug != Some(Bug::Overwrites);
        for (field, value) in new.as_object_mut().unwrap() {
            let before = items(&old[field]);
            match (field.as_str(), value) {
                ("conditions", Value::Array(conditions)) => {
                    conditions
                        .iter_mut()
                        .for_each(|condition| self.complete(condition, before, generation));
                    let is_foreign =
                        |condition: &&Value| condition["type"].as_str().unwrap().contains('/');
                    conditions.extend(
                        before
                            .iter()
                            .filter(is_foreign)
                            .filter(|_| keeps_others)
                            .cloned(),
                    );
                }
                ("listeners" | "parents" | "ancestors", Value::Array(entries)) => {
                    let key = |entry: &Value| {
                        ["name", "parentRef", "ancestorRef", "controllerName"]
                            .map(|key| entry[key].clone())
                    };
                    for entry in entries.iter_mut() {
                        let earlier = before.iter().find(|earlier| key(earlier) == key(entry));
                        self.merge(entry, earlier.unwrap_or(&Value::Null), generation);
                    }
                    for earlier in before.iter().filter(|_| field != "listeners") {
                        let stays = if earlier["controllerName"] == self.name() {
                            self.bug == Some(Bug::KeepsOldEntries)
                                && entries.iter().all(|entry| key(entry) != key(earlier))
                        } else {
                            keeps_others
                                || !entries
                                    .iter()
                                    .any(|entry| entry["controllerName"] == self.name())
                        };
                        entries.extend(stays.then(|| earlier.clone()));
                    }
                }
                ("attachedRoutes", count) if self.bug == Some(Bug::Contrary) => {
                    *count = json!(count.as_u64().unwrap() + 5)
                }
                _ => {}
            }
        }
    }

    fn complete(&self, condition: &mut Value, before: &[Value], generation: &Value) {
        let now = k8s_openapi::jiff::Timestamp::now();
        if self.bug == Some(Bug::Contrary) {
            condition["status"] = json!(if condition["status"] == "True" {
                "False"
            } else {
                "True"
            });
        }
        let is_same =
            |old: &&Value| old["type"] == condition["type"] && old["status"] == condition["status"];
        let time = before
            .iter()
            .find(is_same)
            .map(|old| old["lastTransitionTime"].clone());
        condition["lastTransitionTime"] = time.unwrap_or_else(|| json!(format!("{now:.0}")));
        condition["observedGeneration"] = generation.clone();
        condition["message"] = json!(if self.bug == Some(Bug::NeverRests) {
            now.to_string()
        } else {
            String::new()
        });
    }
}
