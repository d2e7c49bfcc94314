//! The Lease of `aggregate --watch`: it carries the heartbeat, and elects a leader as in client-go.
//!
//! The crates for this renew without a precondition and go on leading when they cannot renew. Here
//! each write is conditional, expiry is timed on the observer's own clock, and a term ends by itself.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::Lease;
use serde_json::json;
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout},
};

use super::election::Election;
use crate::{
    api::{Key, Object, Timestamp},
    client::{self, Cluster},
    fleet::heartbeat::{self, Heartbeat, leases},
};

/// As a kubelet's. However long the Lease lasts, readers have to see a recent heartbeat.
const LONGEST_INTERVAL: Duration = Duration::from_secs(10);

/// How often the Lease is renewed within its duration.
const RENEWALS: u32 = 7;

/// Until when this process may write; `None` while another leads.
pub type Term = watch::Receiver<Option<Instant>>;

/// Whether this process may write now. With no election it always may.
pub fn leads(term: Option<&Term>) -> bool {
    term.is_none_or(|term| term.borrow().is_some_and(|end| end > Instant::now()))
}

/// One process that would hold the Lease.
pub struct Candidate {
    hub: Cluster,
    lease: Key,
    election: Election,
    /// `None` where the process writes status whether or not it holds the Lease.
    term: Option<watch::Sender<Option<Instant>>>,
    /// The controller's latest; `None` until it has merged every object.
    pub heartbeat: watch::Sender<Option<Heartbeat>>,
    /// How many times in a row the holder had other members. Two processes see a join moments apart.
    disagreements: u32,
}

impl Candidate {
    pub fn new(hub: Cluster, lease: Key, duration: Duration) -> Self {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "statusagg".to_owned());
        let (process, random) = (std::process::id(), Timestamp::now().subsec_nanosecond());
        Self {
            hub,
            lease,
            election: Election::new(format!("{host}_{process}_{random:x}"), duration),
            term: None,
            heartbeat: watch::Sender::new(None),
            disagreements: 0,
        }
    }

    /// Makes the Lease the right to write. An error at this first try is the user's to mend.
    pub async fn elect(&mut self) -> Result<Term, client::Error> {
        let term = self.term.insert(watch::Sender::new(None)).subscribe();
        self.stand().await.map(|()| term)
    }

    /// Stands for the Lease until `stop`, and then hands it back. The last heartbeat stays, and
    /// lasts until the next process has its own.
    pub async fn run(mut self, stop: impl Future<Output = ()>) {
        tokio::select! {
            () = self.campaign() => {}
            () = stop => {}
        }
        // If this fails, the Lease expires.
        let _ = timeout(Duration::from_secs(5), self.resign()).await;
    }

    async fn campaign(&mut self) {
        let (duration, mut last_problem) = (self.election.duration, None);
        loop {
            sleep(LONGEST_INTERVAL.min(duration / RENEWALS)).await;
            let stood = timeout(duration / 3, self.stand()).await;
            let error = stood.ok().and_then(Result::err);
            let problem = error.and_then(|error| match self.term {
                Some(_) => Some(error.to_string()),
                // The reflectors report an outage of the hub.
                None => error.code().filter(|code| *code < 500).map(|_| format!(
                    "{error}. Status is still written, but with no Lease, get, describe and wait on the hub \
                     call it Unknown after a minute; --lease names another namespace"
                )),
            });
            if let Some(problem) = problem.as_ref().filter(|_| problem != last_problem) {
                tracing::warn!("{problem}");
            }
            last_problem = problem;
            let end = self.term.as_ref().and_then(|it| *it.borrow());
            if end.is_some_and(|end| end <= Instant::now()) {
                self.set_term(None);
            }
        }
    }

    /// Takes or renews the Lease, if it is free, expired or ours.
    async fn stand(&mut self) -> Result<(), client::Error> {
        let (started, current) = (Instant::now(), self.hub.get(&leases(), &self.lease).await?);
        let (parsed, now) = (current.as_ref().and_then(parse), Instant::now());
        let ours = self.heartbeat.borrow().clone();
        let Some(mut lease) = self.election.claim(parsed, now, Timestamp::now()) else {
            self.set_term(None);
            self.compare_members(ours, current.as_ref().and_then(Heartbeat::in_lease));
            return Ok(());
        };
        if let Some(ours) = ours {
            let labels = lease.metadata.labels.get_or_insert_default();
            labels.insert(heartbeat::KEY.into(), "true".into());
            let annotations = lease.metadata.annotations.get_or_insert_default();
            annotations.insert(heartbeat::KEY.into(), json!(ours).to_string());
        }
        match self.write(lease).await {
            // The last third is the margin for writes that are under way.
            Ok(_) => self.set_term(Some(started + self.election.duration * 2 / 3)),
            Err(error) if error.is_conflict() => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn compare_members(&mut self, ours: Option<Heartbeat>, theirs: Option<Heartbeat>) {
        let Some((ours, theirs)) = ours.zip(theirs).filter(|(a, b)| a.members != b.members) else {
            self.disagreements = 0;
            return;
        };
        self.disagreements = self.disagreements.saturating_add(1);
        if self.disagreements == RENEWALS {
            tracing::warn!(
                "the holder of the Lease {} merges the members {}, and this process has {}; give both the same members",
                self.lease,
                theirs.members,
                ours.members
            );
        }
    }

    async fn resign(&self) -> Option<Object> {
        let mut lease = parse(&self.hub.get(&leases(), &self.lease).await.ok()??)?;
        let holder = &mut lease.spec.as_mut()?.holder_identity;
        holder.take_if(|holder| *holder == self.election.identity)?;
        self.write(lease).await.ok()
    }

    /// Wakes the controller only when leadership begins or ends, and not on each renewal.
    fn set_term(&self, end: Option<Instant>) {
        let Some(term) = &self.term else { return };
        term.send_if_modified(|term| {
            let was_leading = term.is_some_and(|end| end > Instant::now());
            let lease = &self.lease;
            match (term.is_some(), end.is_some()) {
                (false, true) => tracing::info!("leading, by the Lease {lease}"),
                (true, false) => tracing::warn!("no longer holding the Lease {lease}"),
                _ => {}
            }
            *term = end;
            was_leading != end.is_some()
        });
    }

    async fn write(&self, mut lease: Lease) -> Result<Object, client::Error> {
        lease.metadata.name = Some(self.lease.name.clone());
        lease.metadata.namespace = Some(self.lease.namespace.clone());
        self.hub.save(&leases(), &Object::new(json!(lease))).await
    }
}

fn parse(lease: &Object) -> Option<Lease> {
    serde_json::from_value(lease.to_json()).ok()
}
