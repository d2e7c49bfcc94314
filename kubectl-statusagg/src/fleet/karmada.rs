//! Karmada's clusters as members, and its bindings as placements.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Error, Hub, MemberSource, Target};
use crate::{
    cluster::{self, Cause, Query},
    engine::{Inventory, Placement, Reach},
    model::{Condition, GroupKind, Key, Object, Resource, Truth, json},
};

const NOT_READY: &str = "is not Ready in Karmada";

/// The hub's `Cluster` objects, by name.
pub async fn members(hub: &Hub) -> Result<Vec<MemberSource>, Error> {
    let kind = GroupKind::new("cluster.karmada.io", "Cluster");
    let resource = hub.resource(&kind).ok_or(Error::Usage(
        "--karmada: the hub serves no clusters.cluster.karmada.io",
    ))?;
    let clusters = hub.cluster.list_all(resource, &Query::default()).await?;
    let member = |cluster: &Object| {
        let (name, spec) = (cluster.name(), cluster.spec());
        let has_proxy = spec["syncMode"] != "Pull"
            || !(json::text(&spec["apiEndpoint"]).is_empty()
                || spec["impersonatorSecretRef"].is_null());
        if has_proxy {
            let path = format!("/apis/{}/clusters/{name}/proxy", resource.api_version());
            return MemberSource::Live(hub.cluster.access().proxied(name, &path));
        }
        let conditions = Condition::all_in(cluster.status());
        let ready = conditions
            .iter()
            .any(|c| c.type_ == "Ready" && c.status == Truth::True);
        MemberSource::Reported {
            name: name.to_owned(),
            ready,
        }
    };
    Ok(clusters.iter().map(member).collect())
}

/// Why a member with no proxy counts as unreachable, if it does.
pub fn not_ready(member: &MemberSource) -> Option<cluster::Error> {
    matches!(member, MemberSource::Reported { ready: false, .. }).then(|| cluster::Error {
        cluster: member.name().to_owned(),
        action: "rely on the status reported".to_owned(),
        cause: Cause::Transport(format!("its Cluster {NOT_READY}")),
    })
}

/// The lists that hold the bindings of the targets' objects.
pub fn binding_queries(hub: &Hub, targets: &[Target]) -> Result<Vec<(Resource, Query)>, Error> {
    let mut queries = Vec::new();
    for target in targets {
        let name = if target.kind.resource.namespaced {
            "ResourceBinding"
        } else {
            "ClusterResourceBinding"
        };
        let kind = GroupKind::new("work.karmada.io", name);
        let resource = hub.resource(&kind).ok_or(Error::NotServed(kind.clone()))?;
        for query in target.scope.queries() {
            let query = (resource.clone(), Query::in_namespace(&query.namespace));
            if !queries.contains(&query) {
                queries.push(query);
            }
        }
    }
    Ok(queries)
}

/// Reads the bindings once, and applies them to every object.
pub(super) async fn follow_bindings(
    hub: &Hub,
    members: &[MemberSource],
    targets: &[Target],
    inventories: &mut [Inventory],
) -> Result<(), Error> {
    let mut bindings = Bindings::default();
    for (resource, query) in binding_queries(hub, targets)? {
        hub.cluster
            .list(&resource, &query, |binding| {
                bindings.insert(&binding, targets);
            })
            .await?;
    }
    for inventory in inventories {
        for key in inventory.hub.keys().cloned().collect::<Vec<Key>>() {
            bindings.apply(inventory, &key, members);
        }
    }
    Ok(())
}

/// What the bindings say of each selected kind's objects.
#[derive(Debug, Default)]
pub struct Bindings(BTreeMap<(GroupKind, Key), Binding>);

#[derive(Debug, PartialEq)]
struct Binding {
    placement: Placement,
    /// `status.aggregatedStatus`, packed.
    reported: crate::model::Packed,
}

/// The object that a binding places.
pub fn bound_object(binding: &Object) -> (GroupKind, Key) {
    let resource = &binding.spec()["resource"];
    let key = Key::new(
        json::text(&resource["namespace"]),
        json::text(&resource["name"]),
    );
    (Object::new(resource.clone()).group_kind(), key)
}

impl Bindings {
    /// Keeps a binding if it places a selected kind, and returns whether anything changed.
    pub fn insert(&mut self, binding: &Object, targets: &[Target]) -> bool {
        let object = bound_object(binding);
        if targets
            .iter()
            .all(|target| target.kind.resource.kind != object.0)
        {
            return false;
        }
        let spec = binding.spec();
        let name = |cluster: &Value| json::text(&cluster["name"]).to_owned();
        // A dependency goes where its dependants do, and the replicas there are theirs.
        let dependants = json::items(&spec["requiredBy"])
            .iter()
            .flat_map(|by| json::items(&by["clusters"]));
        let mut placement: Placement = dependants.map(|cluster| (name(cluster), None)).collect();
        // Karmada leaves a share of zero out.
        let zero = spec["replicas"].as_i64().map(|_| 0);
        placement.extend(
            json::items(&spec["clusters"])
                .iter()
                .map(|c| (name(c), c["replicas"].as_i64().or(zero))),
        );

        let new = Binding {
            placement,
            reported: Object::new(json!({"status": binding.status()["aggregatedStatus"]})).pack(),
        };
        let changed = self.0.get(&object) != Some(&new);
        self.0.insert(object, new);
        changed
    }

    pub fn retain(&mut self, keep: impl Fn(&(GroupKind, Key)) -> bool) {
        self.0.retain(|object, _| keep(object));
    }

    /// Sets where one object is expected, and its copies on the members that have no proxy.
    pub fn apply(&self, inventory: &mut Inventory, key: &Key, members: &[MemberSource]) {
        let binding = self
            .0
            .get(&(inventory.kind.resource.kind.clone(), key.clone()));
        let hub = inventory.hub.get(key);
        let mut placement = binding
            .map(|binding| binding.placement.clone())
            .unwrap_or_default();
        // Karmada places nothing on a member that another flag names, so it counts if it may have a copy.
        for (store, member) in inventory.members.iter().zip(members) {
            let is_outsider = match member {
                MemberSource::Live(access) => !access.is_proxied(),
                MemberSource::File(_) => true,
                MemberSource::Reported { .. } => false,
            };
            if is_outsider && (store.holds(key) || matches!(store.reach, Reach::Unreachable(_))) {
                placement.entry(store.name.to_string()).or_default();
            }
        }
        let placements = inventory.placements.get_or_insert_default();
        match hub {
            Some(_) => placements.insert(key.clone(), placement),
            None => placements.remove(key),
        };
        for (store, member) in inventory.members.iter_mut().zip(members) {
            if let MemberSource::Reported { name, ready } = member {
                store.reach = if *ready {
                    Reach::Answered
                } else {
                    Reach::Unreachable(NOT_READY.to_owned())
                };
                match binding
                    .zip(hub)
                    .and_then(|(binding, hub)| binding.copy(name, &hub.unpack()))
                {
                    Some(copy) => store.insert(copy),
                    None => store.remove(key),
                };
            }
        }
    }
}

impl Binding {
    /// The copy on `member`, as far as it can be told from the status that its agent reported.
    fn copy(&self, member: &str, hub: &Object) -> Option<Object> {
        let reported = self.reported.unpack();
        let item = json::items(reported.status())
            .iter()
            .find(|item| item["clusterName"] == member)?;
        if item["applied"] != true {
            return None;
        }
        let mut status = item["status"].clone();
        // Karmada adds these two to the status of workloads. Other kinds cannot be dated.
        let mut take = |field: &str| status.as_object_mut()?.remove(field);
        let (generation, stamp) = (take("generation"), take("resourceTemplateGeneration"));
        let mut spec = hub.spec().clone();
        if let Some((replicas, Some(share))) =
            spec.get_mut("replicas").zip(self.placement.get(member))
        {
            *replicas = (*share).into();
        }
        let stamp = stamp.and_then(|stamp| stamp.as_i64()).or(hub.generation());
        Some(Object::new(json!({
            "apiVersion": hub.api_version(),
            "kind": hub.group_kind().kind,
            "metadata": {
                "namespace": hub.namespace(),
                "name": hub.name(),
                "generation": generation,
                "annotations": {"resourcetemplate.karmada.io/generation": stamp.map(|s| s.to_string())},
            },
            "spec": spec,
            "status": status,
        })))
    }
}
