//! What is not healthy, with one entry for each cause.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::Serialize;
use serde_json::Value;

use crate::{
    api::{GroupKind, Key, Object, ObjectId, Selector, Timestamp, json},
    printers::{Mark, MemberResult, names},
    status::{self, Assessment, Basis, NO_EVIDENCE, Obstacle, Skip, State, Verdict},
};

/// Owners that own each other would otherwise be followed for ever.
const MOST_OWNERS: usize = 8;

/// Of every object that was judged, what is wrong on which member. No member is the empty name.
#[derive(Debug, Default)]
pub struct Problems(BTreeMap<ObjectId, BTreeMap<Arc<str>, Problem>>);

#[derive(Debug)]
struct Problem {
    mark: Mark,
    reason: String,
    words: String,
    since: Option<Timestamp>,
    saved_at: Option<Timestamp>,
    /// It is Failing, or will be once a grace period ends.
    is_fault: bool,
    owner: Option<ObjectId>,
    /// The workload that an autoscaler scales.
    target: Option<ObjectId>,
    /// The pods that a budget protects.
    selector: Option<Selector>,
    /// The labels of a workload's pods.
    pod_labels: Value,
}

/// One cause, with the members and the objects that have it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    pub state: Mark,
    pub members: Vec<String>,
    /// None where it is about the member as a whole.
    #[serde(serialize_with = "references")]
    pub objects: Vec<ObjectId>,
    pub reason: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// A copy from a file has had its fault only until then.
    #[serde(skip)]
    pub saved_at: Option<Timestamp>,
}

fn references<S: serde::Serializer>(ids: &[ObjectId], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(ids.iter().map(|ObjectId { kind, key }| {
        serde_json::json!({"group": kind.group, "kind": kind.kind, "namespace": key.namespace, "name": key.name})
    }))
}

impl Entry {
    /// About members as a whole.
    pub fn of_member(member: &str, state: Mark, reason: &str, message: String) -> Self {
        Self {
            state,
            members: vec![member.to_owned()],
            objects: Vec::new(),
            reason: reason.to_owned(),
            message,
            since: None,
            saved_at: None,
        }
    }
}

impl Problem {
    fn new(mark: Mark, reason: &str, words: String) -> Self {
        Self {
            mark,
            reason: reason.to_owned(),
            words,
            since: None,
            saved_at: None,
            is_fault: mark >= Mark::OutOfSyncFailing,
            owner: None,
            target: None,
            selector: None,
            pod_labels: Value::Null,
        }
    }

    fn of(assessment: &Assessment, member: &status::Member) -> Self {
        let result = MemberResult::of(assessment, member);
        let words = match result.state {
            State::Missing | State::Unreachable => result.message.clone(),
            State::Pending if result.reason == State::Pending.reason() => result.message.clone(),
            _ => result.words(),
        };
        let is_behind = assessment.kind.resource.kind.is("statusagg.io", "Release")
            && result.reason == "Behind";
        let problem = Self::new(
            if is_behind {
                Mark::Behind
            } else {
                result.mark()
            },
            &result.reason,
            words,
        );
        let Some(worst) = member.copies.first() else {
            return problem;
        };
        let (copy, kind): (&Object, _) = (&worst.copy, &assessment.kind.resource.kind);
        let is_by_pod = matches!(member.judgement.evidence, Some((Basis::Pod, _)));
        let pod = worst.causes().and_then(|it| it.worst_pod.as_ref());
        let mut owners = json::items(&copy.metadata()["ownerReferences"]).iter();
        let id = |reference: &Value| {
            let (group, _) = json::text(&reference["apiVersion"])
                .split_once('/')
                .unwrap_or_default();
            ObjectId {
                kind: GroupKind::new(group, json::text(&reference["kind"])),
                key: Key::new(
                    copy.namespace(),
                    reference["name"].as_str().unwrap_or_default(),
                ),
            }
        };
        Self {
            since: match pod.filter(|_| is_by_pod) {
                Some(pod) => pod.sign.since,
                None if result.state == State::Current => {
                    status::health::since(&assessment.kind, worst)
                }
                None => None,
            },
            saved_at: worst.copy.context.saved_at,
            is_fault: problem.is_fault || member.judgement.fault.is_some(),
            // A static pod names its Node, which says nothing of it.
            owner: (owners.find(|it| it["controller"] == true && it["kind"] != "Node")).map(id),
            target: json::present(&copy.spec()["scaleTargetRef"]).map(id),
            selector: (kind.is("policy", "PodDisruptionBudget"))
                .then(|| Selector::read(&copy.spec()["selector"]).ok())
                .flatten(),
            pod_labels: copy.spec()["template"]["metadata"]["labels"].clone(),
            ..problem
        }
    }
}

/// Its verdict already rests on what it owns.
fn judges_its_pods(kind: &GroupKind) -> bool {
    kind.group == "apps" || kind.is("batch", "Job")
}

impl Problems {
    /// Takes in an object's latest assessment, or with `None` that it is gone.
    pub fn update(&mut self, id: ObjectId, assessment: Option<&Assessment>) {
        let is_judged = |it: &&Assessment| match &it.obstacle {
            Some(Obstacle::Skipped(Skip::NotOurs)) => false,
            Some(Obstacle::NoCopy) => !it.members.is_empty(),
            _ => true,
        };
        let Some(assessment) = assessment.filter(is_judged) else {
            self.0.remove(&id);
            return;
        };
        let unwell = (assessment.members.iter()).filter(|it| it.verdict() != Verdict::Healthy);
        let mut problems =
            BTreeMap::from_iter(unwell.map(|it| (it.name.clone(), Problem::of(assessment, it))));
        if let Some(it @ (Obstacle::HubDiffers { .. } | Obstacle::HubTerminating)) =
            &assessment.obstacle
        {
            problems.insert(
                "".into(),
                Problem::new(Mark::Unknown, "HubNotCurrent", it.to_string()),
            );
        }
        self.0.insert(id, problems);
    }

    /// How many objects were judged.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    fn all(&self) -> impl Iterator<Item = (&ObjectId, &Arc<str>, &Problem)> {
        (self.0.iter()).flat_map(|(id, all)| all.iter().map(move |(member, it)| (id, member, it)))
    }

    /// The objects whose status says nothing either way, on some member.
    pub fn without_evidence(&self) -> BTreeSet<&ObjectId> {
        let silent = self.all().filter(|(.., it)| it.reason == NO_EVIDENCE);
        silent.map(|(id, ..)| id).collect()
    }

    pub fn members_without_evidence(&self) -> impl Iterator<Item = &str> {
        let silent = self.all().filter(|(.., it)| it.reason == NO_EVIDENCE);
        silent.map(|(_, member, _)| &**member)
    }

    /// An object's problem on a member. An owner may be cluster-scoped.
    fn find(&self, id: &ObjectId, member: &str) -> Option<(&ObjectId, &Problem)> {
        let unscoped = || ObjectId {
            kind: id.kind.clone(),
            key: Key::new("", &id.key.name),
        };
        let (id, all) = (self.0.get_key_value(id)).or_else(|| self.0.get_key_value(&unscoped()))?;
        Some((id, all.get(member).filter(|it| it.reason != NO_EVIDENCE)?))
    }

    /// Whether another object's entry covers this problem, or it is a workload's routine.
    fn is_covered(&self, id: &ObjectId, member: &str, problem: &Problem) -> bool {
        let is_as_bad = |other: &Problem| other.mark >= problem.mark || other.is_fault;
        if let Some(owner) = &problem.owner {
            let has_ended = ["JobFailed", "PodFailed"].contains(&&*problem.reason);
            let is_workload = judges_its_pods(&owner.kind) || owner.kind.is("batch", "CronJob");
            return match self.find(owner, member) {
                Some((_, its)) => {
                    judges_its_pods(&owner.kind) || (its.mark > problem.mark && !problem.is_fault)
                }
                // A healthy workload keeps the runs that failed, and starts new ones.
                None => {
                    is_workload && self.0.contains_key(owner) && (has_ended || !problem.is_fault)
                }
            };
        }
        let target = problem.target.as_ref().and_then(|it| self.find(it, member));
        let protects = |selector: &Selector| {
            let beside = self
                .0
                .iter()
                .filter(|(it, _)| it.key.namespace == id.key.namespace);
            let mut workloads = beside.filter_map(|(_, all)| all.get(member));
            workloads.any(|it| {
                !it.pod_labels.is_null() && selector.matches(&it.pod_labels) && is_as_bad(it)
            })
        };
        target.is_some_and(|(_, it)| is_as_bad(it))
            || problem.selector.as_ref().is_some_and(protects)
    }

    /// Worst first, with `others` among them. `is_told` says that one of those covers a member's
    /// silence on a kind.
    pub fn entries(
        &self,
        mut others: Vec<Entry>,
        is_told: impl Fn(&str, &GroupKind) -> bool,
    ) -> Vec<Entry> {
        let mut causes = Vec::new();
        // The owners for which something that they own gives the cause.
        let mut explained = BTreeSet::new();
        for (id, member, problem) in self.all().filter(|(.., it)| it.reason != NO_EVIDENCE) {
            if matches!(problem.mark, Mark::Unreachable | Mark::Excused) {
                let entry = || {
                    Entry::of_member(member, problem.mark, &problem.reason, problem.words.clone())
                };
                others.extend((!is_told(member, &id.kind)).then(entry));
            } else if !self.is_covered(id, member, problem) {
                let owners = std::iter::successors(Some((id, problem)), |(_, it)| {
                    self.find(it.owner.as_ref()?, member)
                });
                let owners = Vec::from_iter(owners.skip(1).take(MOST_OWNERS));
                let owners = if owners.len() < MOST_OWNERS {
                    owners
                } else {
                    Vec::new()
                };
                explained.extend(owners.iter().map(|(id, _)| (*id, member)));
                let mark = owners
                    .iter()
                    .map(|(_, it)| it.mark)
                    .fold(problem.mark, Ord::max);
                causes.push((id, member, problem, mark, owners.last().map(|(id, _)| *id)));
            }
        }
        causes.retain(|(id, member, ..)| !explained.contains(&(*id, *member)));
        others.extend(
            causes
                .into_iter()
                .map(|(id, member, problem, state, owner)| Entry {
                    state,
                    members: Vec::from_iter((!member.is_empty()).then(|| member.to_string())),
                    objects: vec![owner.unwrap_or(id).clone()],
                    reason: problem.reason.clone(),
                    message: match owner {
                        Some(_) => format!("{}: {}", super::short_name(id), problem.words),
                        None => problem.words.clone(),
                    },
                    since: problem.since,
                    saved_at: problem.saved_at,
                }),
        );

        let by_object = merged(others, |it| it.objects.clone());
        let mut entries = merged(by_object, |it| {
            (
                it.members.clone(),
                it.objects.first().map(|id| id.kind.clone()),
            )
        });
        entries
            .sort_by_cached_key(|it| (Reverse((it.state, it.members.len())), it.objects.clone()));
        entries
    }
}

/// Joins the entries that say the same and have the same `key`.
fn merged<K: Ord>(entries: Vec<Entry>, key: impl Fn(&Entry) -> K) -> Vec<Entry> {
    let mut alike: BTreeMap<_, Entry> = BTreeMap::new();
    for entry in entries {
        let key = (entry.state, entry.message.clone(), key(&entry));
        let Some(known) = alike.get_mut(&key) else {
            alike.insert(key, entry);
            continue;
        };
        known.members.extend(entry.members);
        known.objects.extend(entry.objects);
        known.since = known.since.into_iter().chain(entry.since).min();
        known.saved_at = known.saved_at.max(entry.saved_at);
    }
    for entry in alike.values_mut() {
        entry.members.sort_by(|a, b| names::order(a, b));
        entry.members.dedup();
        entry.objects.sort();
        entry.objects.dedup();
    }
    alike.into_values().collect()
}
