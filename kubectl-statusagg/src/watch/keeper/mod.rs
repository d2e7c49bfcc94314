//! `aggregate --watch`: merging and writing each object whose input has changed.

mod job;
mod journal;

use std::{pin::pin, rc::Rc, time::Duration};

use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use tokio::{
    net::TcpListener,
    time::{Instant, interval, sleep_until, timeout, timeout_at},
};

use self::{
    job::{Done, Job, SharedTopology},
    journal::Journal,
};
use super::{
    Link, Mirror, ObjectId,
    lease::{Term, leads},
    metrics::Metrics,
    schedule::{Ending, Schedule},
    server,
};
use crate::{
    engine::{ObjectCopies, Settings},
    fleet::{self, Change, Problem, TopologyKinds, WRITES_IN_FLIGHT},
    model::json,
    rules::Shape,
};

/// Policies are often applied in bulk, and one reading of the Gateways and routes serves them all.
const TOPOLOGY_AGE: Duration = Duration::from_secs(2);

/// Without the topology a new policy still gets entries, for its targets.
const TOPOLOGY_TIMEOUT: Duration = Duration::from_secs(5);

/// Well within a pod's usual grace period.
const LAST_WRITES: Duration = Duration::from_secs(5);

/// Keeps the hub true.
pub struct Keeper<'a> {
    mirror: Mirror,
    hub: Link,
    settings: &'a Settings,
    term: Option<Term>,
    metrics: Option<Metrics>,
    schedule: Schedule,
    journal: Journal,
    topology: Option<(Instant, SharedTopology)>,
}

impl<'a> Keeper<'a> {
    /// With a `term` it writes only while it leads, and with a `listener` it serves its health.
    pub fn new(
        mirror: Mirror,
        hub: Link,
        settings: &'a Settings,
        term: Option<Term>,
        listener: Option<TcpListener>,
    ) -> Self {
        let metrics = listener.map(|listener| {
            let metrics = Metrics::new();
            tokio::spawn(server::serve(listener, metrics.exposed.clone()));
            metrics
        });
        Self {
            mirror,
            hub,
            settings,
            term,
            metrics,
            schedule: Schedule::default(),
            topology: None,
            journal: Journal::default(),
        }
    }

    /// Runs until `stop`, and then lets the writes under way finish.
    pub async fn run(mut self, stop: impl Future<Output = ()>) -> Result<(), fleet::Error> {
        let (mut stop, mut running) = (pin!(stop), FuturesUnordered::new());
        let mut samples = interval(Duration::from_millis(500));
        let mut announced = false;
        loop {
            if self.mirror.is_synced() && !std::mem::replace(&mut announced, true) {
                // Whoever reads the announcement must find `/readyz` in step with it.
                self.sample();
                self.mirror.announce();
            }
            for (id, trigger) in self.mirror.take_changed() {
                self.schedule.want(id, trigger, Instant::now());
            }
            while running.len() < WRITES_IN_FLIGHT
                && let Some(id) = self.schedule.start(Instant::now())
            {
                running.extend(self.job(id).map(Job::run));
            }

            let due = self
                .schedule
                .next_due()
                .filter(|_| running.len() < WRITES_IN_FLIGHT);
            tokio::select! {
                () = &mut stop => break,
                Some(done) = running.next() => self.finish(done),
                message = self.mirror.next() => tokio::select! {
                    taken = self.mirror.take_in(message) => taken?,
                    () = &mut stop => break,
                },
                () = async { sleep_until(due.unwrap_or_else(Instant::now)).await }, if due.is_some() => {}
                Some(()) = async { self.term.as_mut()?.changed().await.ok() } => self.mirror.touch_all(),
                _ = samples.tick(), if self.metrics.is_some() => self.sample(),
            }
        }
        let deadline = Instant::now() + LAST_WRITES;
        while let Ok(Some(done)) = timeout_at(deadline, running.next()).await {
            self.finish(done);
        }
        Ok(())
    }

    fn sample(&mut self) {
        if let Some(metrics) = &mut self.metrics {
            metrics.sample(
                &self.mirror,
                leads(self.term.as_ref()),
                self.schedule.waiting(),
            );
        }
    }

    fn job(&mut self, id: ObjectId) -> Option<Job<'a>> {
        let Some((target, case)) = self.mirror.case(&id) else {
            self.schedule.forget(&id);
            if !self.mirror.contains(&id) {
                self.journal.forget(&id);
                if let Some(metrics) = &mut self.metrics {
                    metrics.judged(&id, None);
                }
            }
            return None;
        };
        Some(Job {
            id,
            selector: target.scope.selector.clone(),
            topology: self.is_new_policy(&case).then(|| self.topology()).flatten(),
            case,
            hub: self.hub.clone(),
            settings: self.settings,
            term: self.term.clone(),
            wants_verdict: self.metrics.is_some(),
        })
    }

    fn is_new_policy(&self, case: &ObjectCopies) -> bool {
        let mut ancestors = json::items(&case.hub.status()["ancestors"]).iter();
        case.kind.shape() == Shape::Policy
            && ancestors.all(|entry| entry["controllerName"] != self.settings.controller_name)
    }

    fn topology(&mut self) -> Option<SharedTopology> {
        self.topology
            .take_if(|(begun, _)| begun.elapsed() > TOPOLOGY_AGE);
        if self.topology.is_none() {
            let hub = self.mirror.fleet.hub.clone()?;
            let wanted = TopologyKinds::of(self.mirror.inventories(), &[Shape::Policy]);
            let read = async move {
                Rc::new(
                    timeout(TOPOLOGY_TIMEOUT, hub.topology(wanted))
                        .await
                        .unwrap_or_default(),
                )
            };
            self.topology = Some((Instant::now(), read.boxed_local().shared()));
        }
        self.topology.as_ref().map(|(_, topology)| topology.clone())
    }

    fn finish(&mut self, done: Done) {
        let Done {
            id,
            outcome,
            judgement,
        } = done;
        let failure = outcome.problems.iter().find_map(|problem| match problem {
            Problem::Refused(error) => Some(error),
            _ => None,
        });
        let ending = match (failure, &outcome.change) {
            (Some(error), _) => {
                self.hub.failed(error);
                Ending::Failed
            }
            (None, Change::Updated) => Ending::Wrote,
            (None, _) => Ending::Quiet,
        };
        if let Some(metrics) = &mut self.metrics {
            metrics.judged(&id, judgement);
            // Trying these again at once would not help, and they are failures all the same.
            let is_refusal =
                |problem: &Problem| matches!(problem, Problem::Partial(_) | Problem::Script(_));
            metrics.ended(if outcome.problems.iter().any(is_refusal) {
                Ending::Failed
            } else {
                ending
            });
        }
        if let Some(truce) = self.schedule.finish(&id, ending, Instant::now()) {
            journal::fight(&id, &outcome.before, truce);
        }
        // While the hub is away every write fails, and its feeds have said why.
        if self.mirror.hub_answers() {
            self.journal.problems(&id, &outcome.problems);
        }
        if ending == Ending::Wrote {
            journal::updated(&id);
            self.mirror.wrote(&id, outcome.after);
        }
    }
}
