//! Karmada's bindings: where each object belongs, and what each agent reports of its copy.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    api::{GroupKind, Key, Object, ObjectId, Packed, Resource, json},
    client::Query,
    fleet::{
        discovery::{Error, Hub, Target},
        members::{Agent, Member},
    },
    status::{ObjectCopies, Placement, Reach},
};

pub(super) const GROUP: &str = "work.karmada.io";

/// What a scheduler on the hub says of each selected object.
#[derive(Debug)]
pub struct Placements {
    /// The kinds of binding that the hub serves.
    resources: Vec<Resource>,
    bindings: BTreeMap<ObjectId, Binding>,
    /// Only some clusters are selected, so a binding may name others.
    is_partial: bool,
}

#[derive(Debug, PartialEq)]
struct Binding {
    placement: Placement,
    /// `status.aggregatedStatus`.
    reported: Packed,
}

fn binding_kind(namespaced: bool) -> GroupKind {
    match namespaced {
        true => GroupKind::new(GROUP, "ResourceBinding"),
        false => GroupKind::new(GROUP, "ClusterResourceBinding"),
    }
}

impl Placements {
    pub(in crate::fleet::members) fn new(hub: &Hub, is_partial: bool) -> Self {
        let served = [true, false].map(|namespaced| hub.resource(&binding_kind(namespaced)));
        Self {
            resources: served.into_iter().flatten().cloned().collect(),
            bindings: BTreeMap::new(),
            is_partial,
        }
    }

    /// The lists on the hub that hold the records of the targets' objects.
    pub fn lists<'a>(
        &self,
        targets: impl Iterator<Item = &'a Target>,
    ) -> Result<Vec<(Resource, Query)>, Error> {
        let mut lists = Vec::new();
        for target in targets {
            let kind = binding_kind(target.kind.resource.namespaced);
            let resource = self.resources.iter().find(|resource| resource.kind == kind);
            let resource = resource.ok_or(Error::NotServed(kind))?;
            for query in target.scope.queries() {
                let list = (resource.clone(), Query::in_namespace(&query.namespace));
                if !lists.contains(&list) {
                    lists.push(list);
                }
            }
        }
        Ok(lists)
    }

    /// The object that a record places.
    pub fn subject(binding: &Object) -> ObjectId {
        let field = |name: &str| json::text(&binding.spec()["resource"][name]);
        ObjectId {
            kind: GroupKind::of(field("apiVersion"), field("kind")),
            key: Key::new(field("namespace"), field("name")),
        }
    }

    /// Keeps a record, and returns whether that changes anything.
    pub fn insert(&mut self, binding: &Object) -> bool {
        let object = Self::subject(binding);
        let spec = binding.spec();
        let name = |cluster: &Value| json::text(&cluster["name"]).to_owned();
        // A dependency goes where its dependants do, and the replicas there are theirs.
        let dependants = json::items(&spec["requiredBy"])
            .iter()
            .flat_map(|by| json::items(&by["clusters"]));
        let mut placement: Placement = dependants.map(|cluster| (name(cluster), None)).collect();
        // Karmada leaves a share of zero out.
        let zero = spec["replicas"].as_i64().map(|_| 0);
        let clusters = json::items(&spec["clusters"]).iter();
        placement.extend(clusters.map(|it| (name(it), it["replicas"].as_i64().or(zero))));

        let new = Binding {
            placement,
            reported: Object::new(json!({"status": binding.status()["aggregatedStatus"]})).pack(),
        };
        let changed = self.bindings.get(&object) != Some(&new);
        self.bindings.insert(object, new);
        changed
    }

    pub fn remove(&mut self, binding: &Object) -> bool {
        self.bindings.remove(&Self::subject(binding)).is_some()
    }

    /// Forgets what came from one of [`Self::lists`].
    pub fn clear(&mut self, resource: &Resource, query: &Query) {
        self.bindings.retain(|ObjectId { key, .. }, _| {
            key.namespace.is_empty() == resource.namespaced || !query.covers(key)
        });
    }

    /// Sets where an object is expected, and its copies on the members that only an agent speaks for.
    pub fn apply<'a>(
        &self,
        object: &mut ObjectCopies,
        member: impl Fn(&str) -> Option<&'a Member>,
    ) {
        let binding = self.bindings.get(&object.id());
        let mut placement = binding.map(|it| it.placement.clone()).unwrap_or_default();
        placement.retain(|name, _| !self.is_partial || member(name).is_some());
        let reported = binding.map(|binding| binding.reported.unpack());
        for held in &mut object.members {
            let Some(member) = member(&held.member) else {
                continue;
            };
            let is_down = matches!(held.reach, Reach::Unreachable(_));
            // Karmada places nothing on a member that another flag names, so it counts if it may have a copy.
            if !member.is_placed && held.may_hold() {
                placement.entry(member.name.to_string()).or_default();
            }
            match member.agent.filter(|_| is_down) {
                Some(Agent::Ready) => {
                    let copy = (binding.zip(reported.as_ref())).and_then(|(binding, reported)| {
                        binding.copy(reported, &member.name, object.hub.as_ref()?)
                    });
                    held.copies = copy.into_iter().map(Into::into).collect();
                    held.reach = Reach::Answered;
                }
                Some(Agent::NotReady(why)) => held.reach = Reach::Unreachable(why.to_owned()),
                None => {}
            }
        }
        object.placement = Some(placement);
    }
}

impl Binding {
    /// The copy on `member`, as far as it can be told from the status that its agent reported.
    fn copy(&self, reported: &Object, member: &str, hub: &Object) -> Option<Object> {
        let item = json::find(reported.status(), "clusterName", member)?;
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
        // The time of the hub's last edit is all that can date a status with no generation.
        let edit =
            json!({"manager": "karmada", "time": hub.last_writes().0, "fieldsV1": {"f:spec": {}}});
        let mut copy = hub.to_json();
        (copy["spec"], copy["status"]) = (spec, status);
        json_patch::merge(
            &mut copy["metadata"],
            &json!({
                "uid": null,
                "generation": generation,
                "managedFields": [edit],
                "annotations": {"resourcetemplate.karmada.io/generation": stamp.map(|s| s.to_string())},
            }),
        );
        Some(Object::new(copy))
    }
}
