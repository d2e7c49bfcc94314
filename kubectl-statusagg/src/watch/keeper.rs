//! `aggregate --watch`: merging and writing each object whose input has changed.

use std::{collections::BTreeMap, pin::pin, rc::Rc, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use tokio::{
    net::TcpListener,
    time::{Instant, interval, sleep_until, timeout, timeout_at},
};

use super::{
    Link, Mirror, ObjectId,
    lease::Term,
    metrics::Metrics,
    schedule::{Ending, Schedule},
    server,
};
use crate::{
    cluster::WriteMode,
    engine::{self, Case, FIELD_MANAGER, Judgement, Merged, Settings, Topology},
    fleet::{self, Change, Outcome, Problem, Scope, TopologyKinds, WRITES_IN_FLIGHT},
    model::{Object, Timestamp, json},
    rules::Shape,
    terminal,
};

/// Policies are often applied in bulk, and one reading of the Gateways and routes serves them all.
const TOPOLOGY_AGE: Duration = Duration::from_secs(2);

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
    topology: Option<(Instant, Rc<Topology>)>,
    /// What was last said of each object that has a problem, so that it is said once.
    said: BTreeMap<ObjectId, Vec<String>>,
}

/// One merge, with all that it needs to run while the mirror moves on.
struct Job<'a> {
    id: ObjectId,
    case: Case,
    scope: Scope,
    topology: Option<Rc<Topology>>,
    hub: Link,
    settings: &'a Settings,
    term: Option<Term>,
    wants_verdict: bool,
}

struct Done {
    id: ObjectId,
    outcome: Outcome,
    judgement: Option<Judgement>,
}

fn leads(term: Option<&Term>) -> bool {
    term.is_none_or(|term| term.borrow().is_some_and(|end| end > Instant::now()))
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
            said: BTreeMap::new(),
        }
    }

    /// Runs until `stop`, and then lets the writes under way finish.
    pub async fn run(mut self, stop: impl Future<Output = ()>) -> Result<(), fleet::Error> {
        let (mut stop, mut running) = (pin!(stop), FuturesUnordered::new());
        let mut samples = interval(Duration::from_millis(500));
        let mut announced = false;
        loop {
            if self.mirror.is_synced() && !std::mem::replace(&mut announced, true) {
                let (objects, members) = (self.mirror.ids().count(), self.mirror.members().count());
                terminal::note(format_args!(
                    "watching {objects} objects on {members} members"
                ));
            }
            for (id, trigger) in self.mirror.take_changed() {
                self.schedule.want(id, trigger, Instant::now());
            }
            while running.len() < WRITES_IN_FLIGHT
                && let Some(id) = self.schedule.start(Instant::now())
            {
                running.extend(self.job(id).await.map(Job::run));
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

    async fn job(&mut self, id: ObjectId) -> Option<Job<'a>> {
        let Some((target, case)) = self.mirror.case(&id) else {
            self.schedule.forget(&id);
            if !self.mirror.contains(&id) {
                self.said.remove(&id);
                self.metrics
                    .iter_mut()
                    .for_each(|metrics| metrics.judged(&id, None));
            }
            return None;
        };
        let scope = Scope {
            selector: target.scope.selector.clone(),
            ..Scope::default()
        };
        let is_new_policy = case.kind.shape() == Shape::Policy && {
            let mut ancestors = json::items(&case.hub.status()["ancestors"]).iter();
            ancestors.all(|entry| entry["controllerName"] != self.settings.controller_name)
        };
        let topology = if is_new_policy {
            self.topology().await
        } else {
            None
        };
        Some(Job {
            id,
            case,
            scope,
            topology,
            hub: self.hub.clone(),
            settings: self.settings,
            term: self.term.clone(),
            wants_verdict: self.metrics.is_some(),
        })
    }

    async fn topology(&mut self) -> Option<Rc<Topology>> {
        self.topology
            .take_if(|(read, _)| read.elapsed() > TOPOLOGY_AGE);
        if self.topology.is_none() {
            let wanted = TopologyKinds::of(self.mirror.inventories(), &[Shape::Policy]);
            let topology = timeout(
                LAST_WRITES,
                self.mirror.fleet.hub.as_ref()?.topology(wanted),
            )
            .await;
            self.topology = Some((Instant::now(), Rc::new(topology.unwrap_or_default())));
        }
        self.topology.as_ref().map(|(_, topology)| topology.clone())
    }

    fn finish(
        &mut self,
        Done {
            id,
            outcome,
            judgement,
        }: Done,
    ) {
        let Outcome {
            before,
            after,
            change,
            problems,
        } = outcome;
        let failure = problems.iter().find_map(|problem| match problem {
            Problem::Refused(error) => Some(error),
            _ => None,
        });
        failure.inspect(|error| self.hub.failed(error));
        let ending = match change {
            _ if failure.is_some() => Ending::Failed,
            Change::Updated => Ending::Wrote,
            _ => Ending::Quiet,
        };
        if let Some(metrics) = &mut self.metrics {
            metrics.judged(&id, judgement);
            match ending {
                Ending::Wrote => metrics.wrote("updated"),
                Ending::Failed => metrics.wrote("failed"),
                Ending::Quiet => {}
            }
        }

        let line = |what: &dyn std::fmt::Display| match id.key.namespace.as_str() {
            "" => format!("{}/{} {what}", id.kind, id.key.name),
            namespace => format!("{}/{} {what} (namespace {namespace})", id.kind, id.key.name),
        };
        if let Some(truce) = self.schedule.finish(&id, ending, Instant::now()) {
            let (rival, truce) = (
                last_other_writer(&before),
                humantime::format_duration(truce),
            );
            terminal::warn(line(&format_args!(
                "keeps being changed back by {rival}; backing off for {truce}"
            )));
        }
        // While the hub is away every write fails, and its feeds have said why.
        if self.mirror.hub_answers() {
            let words: Vec<String> = problems
                .iter()
                .map(|problem| line(&format_args!("is incomplete: {problem}")))
                .collect();
            let said = self.said.remove(&id).unwrap_or_default();
            words
                .iter()
                .filter(|words| !said.contains(words))
                .for_each(terminal::error);
            self.said
                .extend((!words.is_empty()).then(|| (id.clone(), words)));
        }
        if change == Change::Updated {
            match terminal::logs_as_json() {
                true => terminal::note(line(&change)),
                false => drop(terminal::print_line(line(&change))),
            }
            self.mirror.wrote(&id, after);
        }
    }
}

impl Job<'_> {
    async fn run(mut self) -> Done {
        let (kind, object) = (self.case.kind.clone(), self.case.hub.clone());
        let hub = match self.hub.cluster().await {
            Ok(hub) => hub,
            Err(error) => {
                return Done {
                    id: self.id,
                    outcome: Outcome::refused(object, error),
                    judgement: None,
                };
            }
        };
        let mut judgement = None;
        let nothing = Topology::default();
        let plan = |fresh: &Object| {
            if fresh.resource_version() != self.case.hub.resource_version() {
                self.case.hub.clone_from(fresh);
            }
            let observed = engine::observe(&self.case, self.settings);
            judgement = self.wants_verdict.then(|| engine::judge(&observed));
            // After a conflict it may turn out to have moved to another instance's share.
            if !leads(self.term.as_ref()) || !self.scope.selects(fresh) {
                return Ok(Merged::to(None));
            }
            engine::merge(
                &observed,
                self.topology.as_deref().unwrap_or(&nothing),
                Timestamp::now(),
            )
        };
        let outcome = fleet::settle(
            Some((&hub, WriteMode::Persist)),
            &kind.resource,
            object,
            plan,
        )
        .await;
        Done {
            id: self.id,
            outcome,
            judgement,
        }
    }
}

/// The field manager, other than us, that wrote an object's status last.
fn last_other_writer(object: &Object) -> &str {
    let others = object.managed_fields().iter().filter(|entry| {
        entry["manager"] != FIELD_MANAGER && !entry["fieldsV1"]["f:status"].is_null()
    });
    let last = others.max_by_key(|entry| json::text(&entry["time"]));
    last.map_or("another writer", |entry| json::text(&entry["manager"]))
}
