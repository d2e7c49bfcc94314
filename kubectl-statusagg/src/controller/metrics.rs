//! What a running `aggregate --watch` tells Prometheus and the kubelet.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use prometheus_client::{
    metrics::{counter::Counter, family::Family, gauge::Gauge},
    registry::Registry,
};

use super::queue::JobResult;
use crate::{
    api::{ObjectId, text},
    fleet::cache::FleetCache,
    status::{Assessment, Member, Verdict},
};

/// A reason is a controller's text, and Prometheus may be set to refuse a scrape with a long label.
const LONGEST_REASON: usize = 128;

type Labels<const N: usize> = [(&'static str, String); N];

/// What the server reads.
#[derive(Default)]
pub struct Exposed {
    pub registry: Registry,
    pub is_ready: AtomicBool,
}

/// What the controller writes.
#[derive(Default)]
pub struct Metrics {
    pub exposed: Arc<Exposed>,
    objects: Family<Labels<2>, Gauge>,
    failing: Family<Labels<1>, Gauge>,
    out_of_sync: Family<Labels<2>, Gauge>,
    unhealthy: Family<Labels<6>, Gauge>,
    omitted: Gauge,
    member_up: Family<Labels<1>, Gauge>,
    writes: Family<Labels<1>, Counter>,
    leader: Gauge,
    waiting: Gauge,
    tasks: Gauge,
    counted: BTreeMap<ObjectId, Counted>,
    /// The most objects that get a series of their own.
    object_series: usize,
    /// Whether those series are as `counted` has it.
    is_published: bool,
    /// Each member that has a series.
    members: BTreeSet<Arc<str>>,
}

/// What one object adds to the gauges.
#[derive(PartialEq)]
struct Counted {
    verdict: Verdict,
    reason: String,
    /// The members on which it fails.
    failing: Vec<Arc<str>>,
    /// The members on which it is OutOfSync, each with its verdict on the spec that it has.
    out_of_sync: Vec<(Arc<str>, Verdict)>,
}

impl Counted {
    fn of(assessment: &Assessment) -> Self {
        let members = || assessment.members.iter();
        let failing = members().filter(|it| it.verdict() == Verdict::Failing);
        let own = |it: &Member| Some((it.name.clone(), assessment.own_verdict(it)?.verdict));
        let reason = assessment.cause().map_or("", |it| &it.judgement.reason);
        Self {
            verdict: assessment.verdict,
            reason: text::shorten(&text::printable(reason), LONGEST_REASON).into(),
            failing: failing.map(|it| it.name.clone()).collect(),
            out_of_sync: members().filter_map(own).collect(),
        }
    }

    fn own_verdict(&self) -> Option<Verdict> {
        self.out_of_sync.iter().map(|(_, own)| *own).max()
    }
}

fn out_of_sync(member: &str, own: Verdict) -> Labels<2> {
    [("member", member.into()), ("own_verdict", own.to_string())]
}

fn member(name: &str) -> Labels<1> {
    [("member", name.to_owned())]
}

impl Metrics {
    /// At most `object_series` objects get a series of their own.
    pub fn new(object_series: usize) -> Self {
        let mut it = Self {
            object_series,
            ..Self::default()
        };
        let mut registry = Registry::with_prefix("statusagg");
        let help = "Hub objects by kind and verdict";
        registry.register("objects", help, it.objects.clone());
        let help = "Objects that fail on a member";
        registry.register("member_failing_objects", help, it.failing.clone());
        let help =
            "Objects that are OutOfSync on a member, by their verdict on the spec that it has";
        registry.register("member_out_of_sync_objects", help, it.out_of_sync.clone());
        let help = "A hub object that is Failing or Unknown";
        registry.register("unhealthy_object", help, it.unhealthy.clone());
        let help = "Unhealthy objects that have no series because of --max-object-series";
        registry.register("unhealthy_objects_omitted", help, it.omitted.clone());
        let help = "Whether a member answers";
        registry.register("member_up", help, it.member_up.clone());
        let help = "Status writes to the hub, by result";
        registry.register("writes", help, it.writes.clone());
        let help = "Whether this process may write";
        registry.register("leader", help, it.leader.clone());
        let help = "Objects that wait to be merged";
        registry.register("queued_objects", help, it.waiting.clone());
        let help = "Running tasks: watches and connections";
        registry.register("tasks", help, it.tasks.clone());
        let is_ready = AtomicBool::new(false);
        it.exposed = Arc::new(Exposed { registry, is_ready });
        it
    }

    /// Counts an object's new verdict, or with `None` its deletion.
    pub fn judged(&mut self, id: &ObjectId, assessment: Option<&Assessment>) {
        let (old, new) = (self.counted.remove(id), assessment.map(Counted::of));
        self.is_published &= old == new;
        for (counted, step) in [(&old, -1), (&new, 1)] {
            let Some(counted) = counted else { continue };
            let labels = [
                ("kind", id.kind.to_string()),
                ("verdict", counted.verdict.to_string()),
            ];
            self.objects.get_or_create(&labels).inc_by(step);
            for name in &counted.failing {
                self.failing.get_or_create(&member(name)).inc_by(step);
            }
            for (name, own) in &counted.out_of_sync {
                let labels = &out_of_sync(name, *own);
                self.out_of_sync.get_or_create(labels).inc_by(step);
            }
        }
        self.counted.extend(new.map(|new| (id.clone(), new)));
    }

    /// Counts a merge's write, if it made one.
    pub fn ended(&self, result: JobResult, script_failed: bool) {
        let result = match result {
            _ if script_failed => "failed",
            JobResult::Wrote => "updated",
            JobResult::Failed => "failed",
            JobResult::Quiet => return,
        };
        let labels = [("result", result.to_owned())];
        self.writes.get_or_create(&labels).inc();
    }

    /// Takes the readings that are not counted as they happen.
    pub fn sample(&mut self, cache: &FleetCache, is_leader: bool, waiting: usize) {
        let is_ready = cache.has_synced()
            && cache.store.hub_error().is_none()
            && cache.store.unread_lists().next().is_none();
        self.exposed.is_ready.store(is_ready, Ordering::Relaxed);
        if !std::mem::replace(&mut self.is_published, true) {
            self.publish_unhealthy();
        }
        self.leader.set(is_leader.into());
        self.waiting.set(waiting as i64);
        let runtime = tokio::runtime::Handle::current().metrics();
        self.tasks.set(runtime.num_alive_tasks() as i64);
        if cache.has_synced() {
            self.sample_members(cache);
        }
    }

    /// Failures come first, and then the order is by name, so that every replica exports the same.
    fn publish_unhealthy(&self) {
        let mut objects = Vec::from_iter(&self.counted);
        objects.retain(|(_, it)| it.verdict != Verdict::Healthy);
        objects.sort_by_key(|(_, it)| Reverse(it.own_verdict().max(Some(it.verdict))));
        let omitted = objects.split_off(self.object_series.min(objects.len()));
        self.omitted.set(omitted.len() as i64);
        self.unhealthy.clear();
        for (id, counted) in objects {
            let own_verdict = counted.own_verdict().map(|it| it.to_string());
            let labels = [
                ("kind", id.kind.to_string()),
                ("namespace", id.key.namespace.clone()),
                ("name", id.key.name.clone()),
                ("verdict", counted.verdict.to_string()),
                ("own_verdict", own_verdict.unwrap_or_default()),
                ("reason", counted.reason.clone()),
            ];
            self.unhealthy.get_or_create(&labels).set(1);
        }
    }

    fn sample_members(&mut self, cache: &FleetCache) {
        let store = &cache.store;
        for (it, outage) in store.members().filter(|(it, _)| store.has_heard(it)) {
            self.members.insert(it.name.clone());
            let is_up = outage.is_none().into();
            self.member_up.get_or_create(&member(&it.name)).set(is_up);
        }
        self.members.retain(|name| {
            if cache.fleet.members.contains(name) {
                return true;
            }
            self.member_up.remove(&member(name));
            let mut is_counted = remove_if_zero(&self.failing, &member(name));
            for verdict in [Verdict::Healthy, Verdict::Unknown, Verdict::Failing] {
                is_counted |= remove_if_zero(&self.out_of_sync, &out_of_sync(name, verdict));
            }
            is_counted
        });
    }
}

/// Returns whether the series stays. A count falls as each object is merged again, and would go
/// below zero if it were removed before that.
fn remove_if_zero<const N: usize>(family: &Family<Labels<N>, Gauge>, labels: &Labels<N>) -> bool {
    let stays = family.get(labels).is_some_and(|count| count.get() != 0);
    if !stays {
        family.remove(labels);
    }
    stays
}
