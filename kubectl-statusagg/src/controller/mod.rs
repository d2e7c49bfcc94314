//! Writing status to the hub: one object at a time, and under `aggregate --watch` each object whose
//! input has changed.

mod election;
mod job;
mod lease;
mod log;
mod metrics;
mod queue;
mod recorder;
mod server;
mod status;

use std::{collections::BTreeSet, pin::pin, sync::Arc, time::Duration};

use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use tokio::{
    net::TcpListener,
    sync::watch,
    time::{Instant, interval, sleep_until, timeout, timeout_at},
};

use self::{
    job::{Done, Job, ScriptSlots, SharedRelated},
    lease::{Term, leads},
    log::ProblemLog,
    metrics::Metrics,
    queue::{JobResult, WorkQueue},
    recorder::Recorder,
};
pub use self::{
    lease::Candidate,
    server::listen,
    status::{Change, Destination, Outcome, Problem, WRITES_IN_FLIGHT, update_status},
};
use crate::{
    api::{Object, ObjectId, json, text},
    client::Cluster,
    fleet::{
        cache::FleetCache,
        discovery,
        heartbeat::Heartbeat,
        related::{self, Needs},
    },
    rules::Shape,
    status::reset,
};

/// Policies are often applied in bulk, and one reading of the Gateways and routes serves them all.
const RELATED_AGE: Duration = Duration::from_secs(2);

/// Without them a new policy still gets entries, for its targets.
const RELATED_TIMEOUT: Duration = Duration::from_secs(5);

/// Well within a pod's usual grace period.
const LAST_WRITES: Duration = Duration::from_secs(5);

/// What a controller tells beside the hub's status and its log.
pub struct Reporting {
    /// For the probes and the metrics.
    pub listener: Option<TcpListener>,
    /// How many unhealthy objects get a series of their own.
    pub object_series: usize,
    pub records_events: bool,
    /// For the Lease.
    pub heartbeat: watch::Sender<Option<Heartbeat>>,
}

/// Keeps the hub's status up to date.
pub struct Controller {
    cache: FleetCache,
    hub: Cluster,
    term: Option<Term>,
    metrics: Option<Metrics>,
    recorder: Option<Recorder>,
    queue: WorkQueue,
    scripts: ScriptSlots,
    problems: ProblemLog,
    heartbeat: watch::Sender<Option<Heartbeat>>,
    /// The objects that hold an old merge, because the last one was skipped or refused.
    unwritten: BTreeSet<ObjectId>,
    related: Option<(Instant, SharedRelated)>,
}

impl Controller {
    /// With a `term` it writes only while it leads.
    pub fn new(cache: FleetCache, hub: Cluster, term: Option<Term>, reporting: Reporting) -> Self {
        let metrics = reporting.listener.map(|listener| {
            let metrics = Metrics::new(reporting.object_series);
            tokio::spawn(server::serve(listener, metrics.exposed.clone()));
            metrics
        });
        let start_recorder = || Recorder::start(hub.clone());
        Self {
            recorder: reporting.records_events.then(start_recorder),
            cache,
            hub,
            term,
            metrics,
            queue: WorkQueue::default(),
            scripts: ScriptSlots::default(),
            related: None,
            problems: ProblemLog::default(),
            heartbeat: reporting.heartbeat,
            unwritten: BTreeSet::new(),
        }
    }

    /// Runs until `stop`, and then lets the writes under way finish.
    pub async fn run(mut self, stop: impl Future<Output = ()>) -> Result<(), discovery::Error> {
        let (mut stop, mut running) = (pin!(stop), FuturesUnordered::new());
        let mut samples = interval(Duration::from_millis(500));
        let (mut beats, mut has_caught_up) = (interval(Duration::from_secs(1)), false);
        loop {
            if self.cache.has_just_synced() {
                // Whoever reads the announcement must find `/readyz` in step with it.
                self.sample();
                self.cache.report_exclusions()?;
                self.cache.announce();
            }
            let now = Instant::now();
            for (id, trigger) in self.cache.store.take_changed() {
                self.queue.add(id, trigger, now);
            }
            while let Some(id) = self.queue.start(now, |kind| self.scripts.room_for(kind)) {
                running.extend(self.job(id).map(Job::run));
            }

            let is_reading = self.cache.has_synced() && self.cache.store.hub_error().is_none();
            has_caught_up = is_reading && (has_caught_up || running.is_empty());

            let due = self.queue.next_due(now);
            tokio::select! {
                () = &mut stop => break,
                Some(done) = running.next() => self.finish(done),
                () = self.scripts.freed() => {}
                advanced = self.cache.advance() => advanced?,
                () = async { sleep_until(due.unwrap_or(now)).await }, if due.is_some() => {}
                Some(()) = async { self.term.as_mut()?.changed().await.ok() } => self.cache.store.touch_all(),
                _ = samples.tick(), if self.metrics.is_some() => self.sample(),
                _ = beats.tick() => if has_caught_up { self.beat() },
            }
        }
        let deadline = Instant::now() + LAST_WRITES;
        while let Ok(Some(done)) = timeout_at(deadline, running.next()).await {
            self.finish(done);
        }
        if let Some(recorder) = self.recorder {
            let _ = timeout_at(deadline, recorder.flush()).await;
        }
        Ok(())
    }

    fn beat(&self) {
        let fleet = &self.cache.fleet;
        let names = BTreeSet::from_iter(fleet.members.iter().map(|it| &*it.name));
        let names = Vec::from_iter(names).join(", ");
        let members = match text::shorten(&names, 200) {
            short if short == names => format!("[{names}]"),
            short => format!("[{short}] (checksum {})", text::checksum(&names)),
        };
        let heartbeat = Heartbeat::new(self.hub.now(), members, &fleet.targets, &self.unwritten);
        self.heartbeat.send_replace(Some(heartbeat));
    }

    fn sample(&mut self) {
        if let Some(metrics) = &mut self.metrics {
            metrics.sample(&self.cache, leads(self.term.as_ref()), self.queue.waiting());
        }
    }

    fn job(&mut self, id: ObjectId) -> Option<Job> {
        let store = &self.cache.store;
        let object = store.object(&id).and_then(|it| Some((it.hub.clone()?, it)));
        let Some((target, (on_hub, copies))) = store.target(&id.kind).zip(object) else {
            self.queue.forget(&id);
            if !store.contains(&id) {
                self.problems.forget(&id);
                self.unwritten.remove(&id);
                self.recorder.iter_mut().for_each(|it| it.forget(&id));
                if let Some(metrics) = &mut self.metrics {
                    metrics.judged(&id, None);
                }
            }
            return None;
        };
        let is_policy = copies.kind.shape() == Shape::Policy;
        Some(Job {
            selector: target.scope.selector.clone(),
            script_slot: (copies.kind.has_script()).then(|| self.scripts.take(&id.kind)),
            id,
            related: is_policy.then(|| self.related(&on_hub)).flatten(),
            copies,
            on_hub,
            hub: self.hub.clone(),
            settings: self.cache.fleet.settings.clone(),
            term: self.term.clone(),
        })
    }

    /// Only a policy that has no entry of ours yet needs them.
    fn related(&mut self, policy: &Object) -> Option<SharedRelated> {
        let FleetCache { fleet, store, .. } = &self.cache;
        let ours = &fleet.settings.controller_name;
        if json::find(&policy.status()["ancestors"], "controllerName", ours).is_some() {
            return None;
        }
        let hub = fleet.hub()?;
        self.related
            .take_if(|(begun, _)| begun.elapsed() > RELATED_AGE);
        let (_, reading) = self.related.get_or_insert_with(|| {
            let hub = hub.clone();
            let needs = Needs::gateways(store.inventories(), &[Shape::Policy]);
            let read = async move {
                let related = timeout(RELATED_TIMEOUT, related::gateways_on(&hub, &needs)).await;
                Arc::new(related.unwrap_or_default())
            };
            (Instant::now(), read.boxed_local().shared())
        });
        Some(reading.clone())
    }

    fn finish(&mut self, done: Done) {
        let (id, outcome, assessment) = (done.id, done.outcome, done.assessment);
        if let Some(assessment) = &assessment
            && self.cache.store.follow(assessment)
        {
            self.queue.finish(&id, JobResult::Quiet, Instant::now());
            return;
        }
        let has = |is_it: fn(&Problem) -> bool| outcome.problems.iter().any(is_it);
        let result = match outcome.change {
            // What was refused may be taken later, so conditions that were written alone count too.
            _ if has(|problem| matches!(problem, Problem::Refused(_) | Problem::Partial(_))) => {
                JobResult::Failed
            }
            Change::Updated => JobResult::Wrote,
            _ => JobResult::Quiet,
        };
        if let Some(backoff) = self.queue.finish(&id, result, Instant::now()) {
            log::write_conflict(&id, &outcome.before, backoff);
        }
        let is_skipped = matches!(outcome.change, Change::Skipped(_));
        match self.cache.store.target(&id.kind) {
            Some(it) if is_skipped && reset::holds_a_merge(&it.kind, &outcome.after) => {
                self.unwritten.insert(id.clone())
            }
            _ => self.unwritten.remove(&id),
        };
        // While the hub is away every write fails, and its reflectors have said why.
        if self.cache.store.hub_error().is_none() {
            self.problems.record(&id, &outcome.problems);
        }
        if outcome.change == Change::Updated {
            log::updated(&id, assessment.as_ref());
        }
        if let Some(recorder) = &mut self.recorder {
            match self.cache.store.target(&id.kind).zip(assessment.as_ref()) {
                Some((target, assessment)) if done.was_leader => {
                    recorder.merged(&id, &target.kind, &outcome, assessment)
                }
                // What a follower has seen, the leader may not have lived to record.
                _ => recorder.forget(&id),
            }
        }
        if let Some(metrics) = &mut self.metrics {
            metrics.judged(&id, assessment.as_ref());
            // Running a script again would not help, and it is a failure all the same.
            let script_failed = has(|problem| matches!(problem, Problem::Script(_)));
            metrics.ended(result, script_failed);
        }
        if outcome.change == Change::Updated {
            self.cache.store.wrote(&id, outcome.after);
        }
    }
}
