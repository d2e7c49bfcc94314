//! What a running `aggregate --watch` tells Prometheus and the kubelet.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use prometheus_client::{
    metrics::{counter::Counter, family::Family, gauge::Gauge},
    registry::{Metric, Registry},
};

use super::{queue::Ending, unhealthy::UnhealthyObjects};
use crate::{
    api::ObjectId,
    fleet::cache::FleetCache,
    status::{Assessment, Verdict},
};

type Labels<const N: usize> = [(&'static str, String); N];

/// What the server reads.
pub struct Exposed {
    pub registry: Registry,
    pub is_ready: AtomicBool,
}

/// What the controller writes.
pub struct Metrics {
    pub exposed: Arc<Exposed>,
    objects: Family<Labels<2>, Gauge>,
    failing: Family<Labels<1>, Gauge>,
    out_of_sync: Family<Labels<2>, Gauge>,
    unhealthy: UnhealthyObjects,
    member_up: Family<Labels<1>, Gauge>,
    writes: Family<Labels<1>, Counter>,
    leader: Gauge,
    waiting: Gauge,
    tasks: Gauge,
    counted: BTreeMap<ObjectId, Counted>,
    /// Each member that has a series.
    members: BTreeSet<Arc<str>>,
}

/// What one object adds to the gauges.
struct Counted {
    verdict: Verdict,
    /// The members on which it fails.
    failing: Vec<Arc<str>>,
    out_of_sync: Vec<Labels<2>>,
}

impl Counted {
    fn of(assessment: &Assessment) -> Self {
        let members = || assessment.members.iter();
        let failing = members().filter(|it| it.verdict() == Verdict::Failing);
        Self {
            verdict: assessment.verdict,
            failing: failing.map(|it| it.name.clone()).collect(),
            out_of_sync: members()
                .filter_map(|it| Some(out_of_sync(&it.name, assessment.own_verdict(it)?.verdict)))
                .collect(),
        }
    }
}

fn register<M: Metric + Clone + Default>(to: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    to.register(name, help, metric.clone());
    metric
}

fn out_of_sync(member: &str, own_verdict: Verdict) -> Labels<2> {
    [
        ("member", member.to_owned()),
        ("own_verdict", own_verdict.to_string()),
    ]
}

fn member(name: &str) -> Labels<1> {
    [("member", name.to_owned())]
}

impl Metrics {
    /// At most `object_series` objects get a series of their own.
    pub fn new(object_series: usize) -> Self {
        let mut registry = Registry::with_prefix("statusagg");
        Self {
            objects: register(&mut registry, "objects", "Hub objects by kind and verdict"),
            failing: register(
                &mut registry,
                "member_failing_objects",
                "Objects that fail on a member",
            ),
            out_of_sync: register(
                &mut registry,
                "member_out_of_sync_objects",
                "Objects that are OutOfSync on a member, by their verdict on the spec that it has",
            ),
            unhealthy: UnhealthyObjects::new(&mut registry, object_series),
            member_up: register(&mut registry, "member_up", "Whether a member answers"),
            writes: register(
                &mut registry,
                "writes",
                "Status writes to the hub, by result",
            ),
            leader: register(&mut registry, "leader", "Whether this process may write"),
            waiting: register(
                &mut registry,
                "queued_objects",
                "Objects that wait to be merged",
            ),
            tasks: register(
                &mut registry,
                "tasks",
                "Running tasks: watches and connections",
            ),
            exposed: Arc::new(Exposed {
                registry,
                is_ready: AtomicBool::new(false),
            }),
            counted: BTreeMap::new(),
            members: BTreeSet::new(),
        }
    }

    /// Counts an object's new verdict, or with `None` its deletion.
    pub fn judged(&mut self, id: &ObjectId, assessment: Option<&Assessment>) {
        self.unhealthy.judged(id, assessment);
        let (old, new) = (self.counted.remove(id), assessment.map(Counted::of));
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
            for labels in &counted.out_of_sync {
                self.out_of_sync.get_or_create(labels).inc_by(step);
            }
        }
        self.counted.extend(new.map(|new| (id.clone(), new)));
    }

    /// Counts a merge's write, if it made one.
    pub fn ended(&self, ending: Ending) {
        let result = match ending {
            Ending::Wrote => "updated",
            Ending::Failed => "failed",
            Ending::Quiet => return,
        };
        self.writes
            .get_or_create(&[("result", result.to_owned())])
            .inc();
    }

    /// Takes the readings that are not counted as they happen.
    pub fn sample(&mut self, cache: &FleetCache, is_leader: bool, waiting: usize) {
        let is_ready = cache.has_synced()
            && cache.store.hub_error().is_none()
            && cache.store.unread_lists().next().is_none();
        self.exposed.is_ready.store(is_ready, Ordering::Relaxed);
        self.unhealthy.publish();
        self.leader.set(is_leader.into());
        self.waiting.set(waiting as i64);
        self.tasks.set(
            tokio::runtime::Handle::current()
                .metrics()
                .num_alive_tasks() as i64,
        );
        if cache.has_synced() {
            self.sample_members(cache);
        }
    }

    fn sample_members(&mut self, cache: &FleetCache) {
        for (it, outage) in cache
            .store
            .members()
            .filter(|(it, _)| cache.store.has_heard(it))
        {
            self.members.insert(it.name.clone());
            self.member_up
                .get_or_create(&member(&it.name))
                .set(outage.is_none().into());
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
