//! Karmada's clusters as members, and its bindings as placements: where each object belongs, and
//! what each agent reports of its copy.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Agent, Error, Member, Request, Source};
use crate::{
    api::{Condition, GroupKind, Key, Object, ObjectId, Packed, Resource, Selector, Truth, json},
    client::{ClusterConfig, Query},
    fleet::discovery::{self, Hub, Target},
    status::{ObjectCopies, Placement, Reach},
};

const CLUSTER_GROUP: &str = "cluster.karmada.io";
const WORK_GROUP: &str = "work.karmada.io";

/// `--karmada`.
#[derive(Clone)]
pub struct Karmada {
    pub selector: Selector,
    /// Then no binding is read, and so no agent's report.
    pub no_hub: bool,
}

impl Karmada {
    /// Reading members through the proxy, where `get` covers their lists and watches.
    pub const PROXY: Request = ("get", CLUSTER_GROUP, "clusters/proxy", String::new());

    /// The requests for the clusters, and for the bindings of the targets' objects.
    pub fn requests(targets: &[Target]) -> Vec<Request> {
        let mut requests = vec![("list", CLUSTER_GROUP, "clusters", String::new())];
        for target in targets {
            let plural = match target.kind.resource.namespaced {
                true => "resourcebindings",
                false => "clusterresourcebindings",
            };
            for query in target.scope.queries() {
                let request = |verb| (verb, WORK_GROUP, plural, query.namespace.clone());
                requests.extend(["list", "watch"].map(request));
            }
        }
        requests
    }

    /// The hub's `Cluster` objects, by name.
    pub(super) async fn members(&self, hub: &Hub) -> Result<Vec<Member>, Error> {
        let kind = GroupKind::new(CLUSTER_GROUP, "Cluster");
        let resource = hub.resource(&kind).ok_or(Error::usage(
            "--karmada: the hub serves no clusters.cluster.karmada.io",
        ))?;
        let query = Query {
            selector: self.selector.clone(),
            ..Query::default()
        };
        let (clusters, _) = hub.cluster.list_whole(resource, &query).await?;
        let member = |cluster: &Object| {
            let (name, spec) = (cluster.name(), cluster.spec());
            let pulls = spec["syncMode"] == "Pull";
            // A Pull cluster has these by default, whether or not Karmada can reach it.
            let lacks_proxy = json::text(&spec["apiEndpoint"]).is_empty()
                || spec["impersonatorSecretRef"].is_null();
            let path = format!("/apis/{}/clusters/{name}/proxy", resource.api_version());
            let source = match pulls && lacks_proxy {
                true if self.no_hub => {
                    Source::Live(ClusterConfig::unusable(name, "Karmada has no proxy to it"))
                }
                true => Source::Agent,
                false => Source::Live(hub.cluster.config().proxied(name, &path)),
            };
            let conditions = Condition::all_in(cluster.status());
            let is_ready = |c: &Condition| c.type_ == "Ready" && c.status == Truth::True;
            let agent = match conditions.iter().any(is_ready) {
                true => Agent::Ready,
                false => Agent::NotReady("is not Ready in Karmada"),
            };
            Member {
                is_placed: true,
                agent: (pulls && !self.no_hub).then_some(agent),
                labels: cluster.labels().clone(),
                ..Member::new(name, "karmada", source)
            }
        };
        Ok(clusters.iter().map(member).collect())
    }
}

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
        true => GroupKind::new(WORK_GROUP, "ResourceBinding"),
        false => GroupKind::new(WORK_GROUP, "ClusterResourceBinding"),
    }
}

impl Placements {
    pub(super) fn new(hub: &Hub, is_partial: bool) -> Self {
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
    ) -> Result<Vec<(Resource, Query)>, discovery::Error> {
        let mut lists = Vec::new();
        for target in targets {
            let kind = binding_kind(target.kind.resource.namespaced);
            let resource = self.resources.iter().find(|resource| resource.kind == kind);
            let resource = resource.ok_or(discovery::Error::NotServed(kind))?;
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
        let required_by = json::items(&spec["requiredBy"]).iter();
        let dependants = required_by.flat_map(|by| json::items(&by["clusters"]));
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
        let metadata = json!({
            "uid": null,
            "generation": generation,
            "managedFields": [edit],
            "annotations": {"resourcetemplate.karmada.io/generation": stamp.map(|s| s.to_string())},
        });
        json_patch::merge(&mut copy["metadata"], &metadata);
        Some(Object::new(copy))
    }
}
