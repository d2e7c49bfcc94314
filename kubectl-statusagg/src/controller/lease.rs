//! Leader election on a Lease, as client-go does it.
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
    api::{GroupKind, Key, Object, Resource, Timestamp},
    client::{self, Cluster},
    terminal,
};

/// Until when this process may write; `None` while another leads.
pub type Term = watch::Receiver<Option<Instant>>;

/// Whether this process may write now. With no election it always may.
pub fn leads(term: Option<&Term>) -> bool {
    term.is_none_or(|term| term.borrow().is_some_and(|end| end > Instant::now()))
}

/// One process that would lead.
pub struct Candidate {
    hub: Cluster,
    lease: Key,
    election: Election,
    term: watch::Sender<Option<Instant>>,
}

impl Candidate {
    pub fn new(hub: Cluster, lease: Key, duration: Duration) -> (Self, Term) {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "statusagg".to_owned());
        let identity = format!(
            "{host}_{}_{:x}",
            std::process::id(),
            Timestamp::now().subsec_nanosecond()
        );
        let (term, receiver) = watch::channel(None);
        (
            Self {
                hub,
                lease,
                election: Election::new(identity, duration),
                term,
            },
            receiver,
        )
    }

    /// Stands for election until `stop`, and then hands the Lease back.
    pub async fn run(mut self, stop: impl Future<Output = ()>) {
        tokio::select! {
            () = self.campaign() => {}
            () = stop => {}
        }
        if self.term.send_replace(None).is_some() {
            // If this fails, the Lease expires.
            let _ = timeout(Duration::from_secs(5), self.resign()).await;
        }
    }

    async fn campaign(&mut self) {
        let mut last_problem = None;
        loop {
            sleep(self.election.duration / 7).await;
            let problem = timeout(self.election.duration / 3, self.stand())
                .await
                .ok()
                .and_then(Result::err);
            let problem = problem.map(|error| error.to_string());
            if let Some(problem) = problem.as_ref().filter(|_| problem != last_problem) {
                terminal::warn(problem);
            }
            last_problem = problem;
            if self.term.borrow().is_some_and(|end| end <= Instant::now()) {
                self.set_term(None);
            }
        }
    }

    /// Takes or renews the Lease, if it is free, expired or ours.
    pub async fn stand(&mut self) -> Result<(), client::Error> {
        let (started, current) = (Instant::now(), self.read().await?);
        let Some(lease) = self
            .election
            .claim(current, Instant::now(), Timestamp::now())
        else {
            self.set_term(None);
            return Ok(());
        };
        match self.write(lease).await {
            // The last third is the margin for writes that are under way.
            Ok(_) => self.set_term(Some(started + self.election.duration * 2 / 3)),
            Err(error) if error.is_conflict() => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    async fn resign(&self) -> Option<Object> {
        let mut lease = self.read().await.ok()??;
        let holder = &mut lease.spec.as_mut()?.holder_identity;
        holder.take_if(|holder| *holder == self.election.identity)?;
        self.write(lease).await.ok()
    }

    /// Wakes the controller only when leadership begins or ends, and not on each renewal.
    fn set_term(&self, end: Option<Instant>) {
        self.term.send_if_modified(|term| {
            let was_leading = term.is_some_and(|end| end > Instant::now());
            match (term.is_some(), end.is_some()) {
                (false, true) => {
                    terminal::note(format_args!("leading, by the Lease {}", self.lease))
                }
                (true, false) => {
                    terminal::warn(format_args!("no longer holding the Lease {}", self.lease))
                }
                _ => {}
            }
            *term = end;
            was_leading != end.is_some()
        });
    }

    async fn read(&self) -> Result<Option<Lease>, client::Error> {
        let lease = self.hub.get(&leases(), &self.lease).await?;
        Ok(lease.and_then(|lease| serde_json::from_value(lease.to_json()).ok()))
    }

    async fn write(&self, mut lease: Lease) -> Result<Object, client::Error> {
        lease.metadata.name = Some(self.lease.name.clone());
        lease.metadata.namespace = Some(self.lease.namespace.clone());
        self.hub.save(&leases(), &Object::new(json!(lease))).await
    }
}

fn leases() -> Resource {
    Resource {
        kind: GroupKind::new("coordination.k8s.io", "Lease"),
        ..Resource::core("Lease", "leases")
    }
}
