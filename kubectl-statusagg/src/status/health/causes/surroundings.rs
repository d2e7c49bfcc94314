//! One namespace's pods, ReplicaSets and Events, and which of them are a copy's.

use std::{cmp::Reverse, collections::BTreeMap};

use serde_json::Value;

use super::{Causes, Sign, Trouble, Warning, pods::Severity};
use crate::{
    api::{Object, Timestamp, json},
    rules::{Fault, Kind},
};

const MOST_WARNINGS: usize = 3;

/// A ReplicaSet is of its Deployment's present revision if both have the same.
const REVISION: &str = "deployment.kubernetes.io/revision";

/// The reason of the Event that a claim gets while it waits for a pod.
const NO_CONSUMER: &str = "WaitForFirstConsumer";

/// What may be read beside a copy that is not healthy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Beside {
    Pods,
    ReplicaSets,
    Jobs,
    Warnings,
    UnusedClaims,
}

impl Beside {
    /// What bears on the verdict of a kind, and with `all` whatever else may explain it.
    pub fn of(kind: &Kind, all: bool) -> &'static [Self] {
        let has =
            |field| (kind.schema.spec.as_ref()).is_some_and(|it| it.properties.contains_key(field));
        match (&*kind.resource.kind.group, &*kind.resource.kind.kind) {
            ("apps", "Deployment") => &[Self::Pods, Self::ReplicaSets, Self::Warnings],
            ("apps", "StatefulSet" | "DaemonSet" | "ReplicaSet") | ("batch", "Job") => {
                &[Self::Pods, Self::Warnings]
            }
            ("", "Pod") => &[Self::Warnings],
            ("", "PersistentVolumeClaim") => &[Self::UnusedClaims, Self::Warnings],
            _ if !all => &[],
            ("batch", "CronJob") => &[Self::Pods, Self::Jobs, Self::Warnings],
            _ if has("template") && has("selector") => {
                &[Self::Pods, Self::ReplicaSets, Self::Warnings]
            }
            _ => &[Self::Warnings],
        }
    }

    /// The group, the kind and the field selector of its list.
    pub fn list(self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::Pods => ("", "Pod", None),
            Self::ReplicaSets => ("apps", "ReplicaSet", None),
            Self::Jobs => ("batch", "Job", None),
            Self::Warnings => ("", "Event", Some("type=Warning")),
            Self::UnusedClaims => ("", "Event", Some("reason=WaitForFirstConsumer")),
        }
    }

    /// The list that an object from a file would be in.
    pub fn holding(object: &Object) -> Option<Self> {
        use Beside::{Jobs, Pods, ReplicaSets, UnusedClaims, Warnings};
        let kind = object.group_kind();
        let all = [Pods, ReplicaSets, Jobs, Warnings, UnusedClaims];
        all.into_iter().find(|it| {
            let (group, name, selector) = it.list();
            let field = selector.and_then(|it| it.split_once('='));
            kind.is(group, name) && field.is_none_or(|(field, value)| object.field(field) == value)
        })
    }
}

/// Items by two names, each with the list that it came from.
type Index<T> = BTreeMap<(String, String), (Beside, T)>;

/// Only what a cause is made of is kept, and nothing of a pod's spec.
#[derive(Debug, Default)]
pub struct Surroundings {
    /// By the controller's `kind/name`, and then by their own.
    owned: Index<Owned>,
    /// By the `kind/name` of what they are about, and then by their own name.
    events: Index<Warning>,
    /// Why a list could not be read.
    pub unread: BTreeMap<Beside, String>,
}

#[derive(Clone, Debug, PartialEq)]
struct Owned {
    name: String,
    uid: String,
    owner_uid: String,
    /// What ties it to one revision of its owner.
    revision: String,
    created: Option<Timestamp>,
    sign: Option<Sign>,
}

/// `replicaset/shop-5d8f`, from a reference to it.
pub(super) fn name_of(reference: &Value) -> String {
    let kind = json::text(&reference["kind"]).to_lowercase();
    format!("{kind}/{}", json::text(&reference["name"]))
}

impl Owned {
    fn crash(&self) -> Option<&Sign> {
        (self.sign.as_ref()).filter(|it| it.fault == Some(Fault::Crash))
    }

    fn read(object: &Object, owner: &Value) -> Self {
        let revision = match json::text(&owner["kind"]) {
            "StatefulSet" => object.labels()["controller-revision-hash"].as_str(),
            "DaemonSet" => object.labels()["pod-template-generation"].as_str(),
            _ => object.annotation(REVISION),
        };
        let kind = object.group_kind().kind.to_lowercase();
        let pod = Some(object).filter(|_| kind == "pod");
        Self {
            name: format!("{kind}/{}", object.name()),
            uid: json::text(&object.metadata()["uid"]).to_owned(),
            owner_uid: json::text(&owner["uid"]).to_owned(),
            revision: revision.unwrap_or_default().to_owned(),
            created: json::time(&object.metadata()["creationTimestamp"]),
            sign: pod.and_then(|it| Sign::of_pod(it.status())),
        }
    }
}

/// A hand-written dump may leave the UIDs out.
fn is_same(one: &str, other: &str) -> bool {
    one.is_empty() || other.is_empty() || one == other
}

/// Stores or removes an item, and returns whether that changes anything.
fn set<T: PartialEq>(all: &mut Index<T>, key: (String, String), new: Option<(Beside, T)>) -> bool {
    let is_change = all.remove(&key) != new;
    all.extend(new.map(|new| (key, new)));
    is_change
}

fn under<'a, T>(all: &'a Index<T>, name: &str) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let range = (name.to_owned(), String::new())..(format!("{name}\0"), String::new());
    all.range(range).map(|(_, (_, it))| it)
}

impl Surroundings {
    /// Takes in an object of one list, or its deletion, and returns whether that changes anything.
    pub fn update(&mut self, list: Beside, object: &Object, exists: bool) -> bool {
        if matches!(list, Beside::Warnings | Beside::UnusedClaims) {
            let event = Warning::read(object);
            let key = (event.object.clone(), object.name().to_owned());
            return set(&mut self.events, key, exists.then_some((list, event)));
        }
        let mut owners = json::items(&object.metadata()["ownerReferences"]).iter();
        let Some(owner) = owners.find(|it| it["controller"] == true) else {
            return false;
        };
        let owned = Owned::read(object, owner);
        let stays = exists && !object.is_terminating();
        let key = (name_of(owner), owned.name.clone());
        set(&mut self.owned, key, stays.then_some((list, owned)))
    }

    /// Forgets all of one list.
    pub fn clear(&mut self, list: Beside) {
        self.owned.retain(|_, (of, _)| *of != list);
        self.events.retain(|_, (of, _)| *of != list);
        self.unread.remove(&list);
    }

    pub fn causes_of(&self, copy: &Object) -> Causes {
        let itself = Owned::read(copy, &Value::Null);
        let owned_by = |owner: &Owned| {
            let uid = owner.uid.clone();
            under(&self.owned, &owner.name).filter(move |it| is_same(&it.owner_uid, &uid))
        };
        let revision = present_revision(copy);
        let mut pods = Vec::new();
        for child in owned_by(&itself).chain(itself.name.starts_with("pod/").then_some(&itself)) {
            let is_present = revision == Some(&child.revision) || std::ptr::eq(child, &itself);
            let its_pods = owned_by(child).chain(child.name.starts_with("pod/").then_some(child));
            pods.extend(its_pods.map(|pod| (pod, is_present)));
        }

        let mut signs = Vec::new();
        for (pod, is_present) in &pods {
            let Some(sign) = &pod.sign else { continue };
            let mut sign = sign.clone().with_events(&self.events_of(pod));
            let mut decides = *is_present && sign.severity > Severity::Starting;
            // A Job tries again with a new pod, so its crashes are spread over several.
            let has_crashed = sign.fault == Some(Fault::Crash);
            if itself.name.starts_with("job/") && has_crashed && !sign.is_restarting {
                let mut later = pods.iter().filter(|(it, _)| it.created > pod.created);
                decides &= later.all(|(it, _)| it.crash().is_some());
                sign.since = pods.iter().filter_map(|(it, _)| it.crash()?.since).min();
            }
            signs.push((*pod, sign, decides));
        }
        // Of equals the oldest, which has had the fault for longest.
        let worst = signs.iter().max_by_key(|(pod, it, decides)| {
            (*decides, it.severity, Reverse(it.since), pod.created)
        });

        let mut events = self.events_of(&itself);
        let selected_node = copy.annotation("volume.kubernetes.io/selected-node");
        let awaits_consumer = copy.status()["phase"] == "Pending"
            && selected_node.is_none()
            && events.iter().any(|it| it.reason == NO_CONSUMER);
        events.retain(|it| it.reason != NO_CONSUMER);
        events.truncate(MOST_WARNINGS);
        for (pod, ..) in worst.iter().filter(|(pod, ..)| pod.name != itself.name) {
            events.extend(self.events_of(pod).into_iter().take(MOST_WARNINGS));
        }
        events.sort_by_key(|it| Reverse(it.last_seen));
        let count = |reason: &str| signs.iter().filter(|it| it.1.reason == reason).count();
        Causes {
            worst_pod: worst.map(|(pod, sign, decides)| Trouble {
                name: pod.name.trim_start_matches("pod/").to_owned(),
                pods_with_reason: count(&sign.reason),
                pods: pods.len(),
                sign: sign.clone(),
                decides: *decides,
            }),
            events: events.into_iter().cloned().collect(),
            unread: self.unread.values().cloned().collect(),
            awaits_consumer,
        }
    }

    /// Newest first, and each text once.
    fn events_of(&self, object: &Owned) -> Vec<&Warning> {
        let mut events = Vec::from_iter(under(&self.events, &object.name));
        events.retain(|it| is_same(&it.uid, &object.uid));
        events.sort_by_key(|it| (&it.reason, &it.message, Reverse(it.last_seen)));
        events.dedup_by(|a, b| (&a.reason, &a.message) == (&b.reason, &b.message));
        events.sort_by_key(|it| Reverse(it.last_seen));
        events
    }
}

/// What the pods or ReplicaSets of a workload's present spec have as [`Owned::revision`].
/// `None` where that cannot be told, so that they decide nothing.
fn present_revision(copy: &Object) -> Option<&str> {
    let kind = copy.group_kind();
    match (&*kind.group, &*kind.kind) {
        // While the old pods of a Recreate are going, the revision is still theirs.
        ("apps", "Deployment") if json::is_zero(&copy.status()["updatedReplicas"]) => None,
        ("apps", "Deployment") => copy.annotation(REVISION),
        ("apps", "StatefulSet") => copy.status()["updateRevision"].as_str(),
        ("apps", "DaemonSet") => copy.annotation("deprecated.daemonset.template.generation"),
        ("apps", "ReplicaSet") | ("batch", "Job") => Some(""),
        _ => None,
    }
}
