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
    registry::Registry,
};

use super::queue::Ending;
use crate::{
    cache::FleetCache,
    engine::{Judgement, Verdict},
    model::ObjectId,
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
    member_up: Family<Labels<1>, Gauge>,
    writes: Family<Labels<1>, Counter>,
    leader: Gauge,
    waiting: Gauge,
    tasks: Gauge,
    /// What each object adds to the gauges: its verdict, and the members on which it fails.
    counted: BTreeMap<ObjectId, (Verdict, Vec<String>)>,
    /// Each member that has a series.
    members: BTreeSet<Arc<str>>,
}

fn member(name: &str) -> Labels<1> {
    [("member", name.to_owned())]
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("statusagg");
        fn add<M: prometheus_client::registry::Metric + Clone + Default>(
            to: &mut Registry,
            name: &str,
            help: &str,
        ) -> M {
            let metric = M::default();
            to.register(name, help, metric.clone());
            metric
        }
        Self {
            objects: add(&mut registry, "objects", "Hub objects by kind and verdict"),
            failing: add(
                &mut registry,
                "member_failing_objects",
                "Objects that fail on a member",
            ),
            member_up: add(&mut registry, "member_up", "Whether a member answers"),
            writes: add(
                &mut registry,
                "writes",
                "Status writes to the hub, by result",
            ),
            leader: add(&mut registry, "leader", "Whether this process may write"),
            waiting: add(
                &mut registry,
                "queued_objects",
                "Objects that wait to be merged",
            ),
            tasks: add(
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
    pub fn judged(&mut self, id: &ObjectId, judgement: Option<Judgement>) {
        let new = judgement.map(|judgement| {
            let failing = judgement
                .members
                .into_iter()
                .filter(|m| m.verdict == Verdict::Failing);
            (
                judgement.verdict,
                failing.map(|member| member.name).collect::<Vec<String>>(),
            )
        });
        let old = self.counted.remove(id);
        for (counted, step) in [(&old, -1), (&new, 1)] {
            if let Some((verdict, failing)) = counted {
                let labels = [
                    ("kind", id.kind.to_string()),
                    ("verdict", verdict.to_string()),
                ];
                self.objects.get_or_create(&labels).inc_by(step);
                for name in failing {
                    self.failing.get_or_create(&member(name)).inc_by(step);
                }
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
        let is_ready = cache.has_synced() && cache.store.hub_error().is_none();
        self.exposed.is_ready.store(is_ready, Ordering::Relaxed);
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
            // Its count falls as each object is merged again, and would go below zero if it went now.
            let labels = member(name);
            self.member_up.remove(&labels);
            let is_counted = self
                .failing
                .get(&labels)
                .is_some_and(|failing| failing.get() != 0);
            if !is_counted {
                self.failing.remove(&labels);
            }
            is_counted
        });
    }
}
