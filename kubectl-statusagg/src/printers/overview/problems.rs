//! What is not healthy, with one entry for each cause.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::Serialize;
use serde_json::Value;

use crate::{
    api::{GroupKind, Key, ObjectId, Selector, Timestamp, json},
    printers::{Mark, MemberResult, names},
    status::{self, Assessment, Basis, NO_EVIDENCE, Obstacle, Skip, State, Verdict},
};

/// Owners that own each other would otherwise be followed for ever.
const MOST_OWNERS: usize = 8;

/// Of every object that was judged, what is wrong on which member. No member is the empty name.
#[derive(Debug, Default)]
pub struct Problems(BTreeMap<ObjectId, BTreeMap<Arc<str>, Problem>>);

#[derive(Debug, Default)]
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
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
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
            reason: reason.to_owned(),
            message,
            ..Self::default()
        }
    }
}

impl Problem {
    fn of(assessment: &Assessment, member: &status::Member) -> Self {
        let kind = &assessment.kind.resource.kind;
        let mut result = MemberResult::of(assessment, member);
        let reason = result.reason.clone();
        // The state has a column of its own, so a reason that repeats it is left out.
        if result.state != State::Current && reason == result.mark().to_string() {
            result.reason.clear();
        }
        let words = match result.state {
            State::Missing | State::Unreachable => result.message.clone(),
            _ => result.words(),
        };
        let mark = match reason.as_str() {
            "Behind" if kind.is("statusagg.io", "Release") => Mark::Behind,
            _ => result.mark(),
        };
        let mut problem = Self {
            mark,
            reason,
            words,
            is_fault: mark >= Mark::OutOfSyncFailing,
            ..Self::default()
        };
        let Some(worst) = member.copies.first() else {
            return problem;
        };
        let copy = &worst.copy;
        let is_by_pod = matches!(member.judgement.evidence, Some((Basis::Pod, _)));
        if is_by_pod && let Some(pod) = worst.causes().and_then(|it| it.worst_pod.as_ref()) {
            problem.since = pod.sign.since;
        } else if result.state == State::Current {
            problem.since = status::health::since(&assessment.kind, worst);
        }
        problem.saved_at = copy.context.saved_at;
        problem.is_fault |= member.judgement.fault.is_some();

        let id = |reference: &Value| {
            let api_version = json::text(&reference["apiVersion"]);
            let (group, _) = api_version.split_once('/').unwrap_or_default();
            ObjectId {
                kind: GroupKind::new(group, json::text(&reference["kind"])),
                key: Key::new(copy.namespace(), json::text(&reference["name"])),
            }
        };
        let mut owners = json::items(&copy.metadata()["ownerReferences"]).iter();
        // A static pod names its Node, which says nothing of it.
        let owner = owners.find(|it| it["controller"] == true && it["kind"] != "Node");
        problem.owner = owner.map(id);
        problem.target = json::present(&copy.spec()["scaleTargetRef"]).map(id);
        if kind.is("policy", "PodDisruptionBudget") {
            problem.selector = Selector::read(&copy.spec()["selector"]).ok();
        }
        problem.pod_labels = copy.spec()["template"]["metadata"]["labels"].clone();
        problem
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
            let problem = Problem {
                mark: Mark::Unknown,
                reason: "HubNotCurrent".to_owned(),
                words: it.to_string(),
                ..Problem::default()
            };
            problems.insert("".into(), problem);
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

    /// Each object whose status says nothing either way, with the member on which it does not.
    pub fn without_evidence(&self) -> impl Iterator<Item = (&ObjectId, &str)> {
        let silent = self.all().filter(|(.., it)| it.reason == NO_EVIDENCE);
        silent.map(|(id, member, _)| (id, &**member))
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

    /// The chain of owners that have a problem too, nearest first.
    fn owners(&self, problem: &Problem, member: &str) -> Vec<(&ObjectId, &Problem)> {
        let owner_of = |it: &Problem| self.find(it.owner.as_ref()?, member);
        let chain = std::iter::successors(owner_of(problem), |(_, it)| owner_of(it));
        let mut owners = Vec::from_iter(chain.take(MOST_OWNERS));
        if owners.len() == MOST_OWNERS {
            owners.clear();
        }
        owners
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
            let selects = |labels: &Value| !labels.is_null() && selector.matches(labels);
            let is_beside = |other: &ObjectId| other.key.namespace == id.key.namespace;
            let beside = self.0.iter().filter(|(it, _)| is_beside(it));
            let mut workloads = beside.filter_map(|(_, all)| all.get(member));
            workloads.any(|it| selects(&it.pod_labels) && is_as_bad(it))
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
            let entry =
                || Entry::of_member(member, problem.mark, &problem.reason, problem.words.clone());
            if matches!(problem.mark, Mark::Unreachable | Mark::Excused) {
                if !is_told(member, &id.kind) {
                    others.push(entry());
                }
            } else if !self.is_covered(id, member, problem) {
                let mut entry = entry();
                entry.members.retain(|name| !name.is_empty());
                (entry.since, entry.saved_at) = (problem.since, problem.saved_at);
                let mut named = id;
                for (owner, its) in self.owners(problem, member) {
                    explained.insert((owner, member));
                    entry.state = entry.state.max(its.mark);
                    entry.message = format!("{}: {}", super::short_name(id), problem.words);
                    named = owner;
                }
                entry.objects.push(named.clone());
                causes.push(((id, member), entry));
            }
        }
        causes.retain(|(of, _)| !explained.contains(of));
        others.extend(causes.into_iter().map(|(_, entry)| entry));

        let kind = |entry: &Entry| entry.objects.first().map(|id| id.kind.clone());
        let by_object = merged(others, |it| it.objects.clone());
        let mut entries = merged(by_object, |it| (it.members.clone(), kind(it)));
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
