//! Following one list on one cluster, through every kind of outage.
//!
//! A silent link raises no error, so each watch is short: the server has to end it, and accept the
//! next, on time. That probes the very connection that the changes come over, which kube's own
//! watcher cannot, and notices a revoked right as well.

use std::{convert::Infallible, pin::pin, time::Duration};

use futures::StreamExt;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::Link;
use crate::{
    cluster::{self, Cause, Cluster, Event, Query},
    model::{Object, Packed, Resource},
};

const FIRST_RETRY: Duration = Duration::from_millis(100);

/// What a feed has to tell.
#[derive(Debug)]
pub enum News {
    /// Everything that there is now. Whatever else was known is gone.
    Listed(Vec<Packed>),
    Changed(Object),
    /// Deleted, or no longer selected.
    Gone(Object),
    NotServed,
    /// It has not answered for too long; told again if that turns into a lockout.
    /// The outage ends with `Listed` or `NotServed`.
    Lost(cluster::Error),
}

/// Whether a lost list is worth a line when its cluster is known to be lost. An outage is told once,
/// but each missing right is named, and so is the lockout that a list's outage has turned into.
pub fn adds_to_outage(error: &cluster::Error, list_was_lost: bool) -> bool {
    error.is_forbidden() || (list_was_lost && error.is_lockout())
}

/// How long a cluster may be silent.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// Before its first answer.
    pub at_first: Duration,
    /// From when an answer was due.
    pub later: Duration,
}

impl Patience {
    /// How long each watch lasts, and so how often the cluster is probed.
    pub fn probe_interval(&self) -> Duration {
        Duration::from_secs((self.later.as_secs() / 3).clamp(1, 10))
    }
}

/// One list on one cluster.
pub struct Feed<T> {
    link: Link,
    resource: Resource,
    query: Query,
    patience: Patience,
    tell: T,
    /// When it counts as lost unless it answers; `None` once it does count.
    lost_at: Option<Instant>,
    has_answered: bool,
    /// What the last try ended in, if it was a lockout.
    lockout: Option<cluster::Error>,
    retry: Duration,
}

impl<T: Fn(News)> Feed<T> {
    pub fn new(link: Link, resource: Resource, query: Query, patience: Patience, tell: T) -> Self {
        let lost_at = Some(Instant::now() + patience.at_first);
        Self {
            link,
            resource,
            query,
            patience,
            tell,
            lost_at,
            has_answered: false,
            lockout: None,
            retry: FIRST_RETRY,
        }
    }

    /// Runs until it is dropped.
    pub async fn follow(mut self) {
        loop {
            let Err(error) = self.list_and_watch().await;
            self.link.failed(&error);
            let now = Instant::now();
            if error.is_lockout() && self.lockout.is_none() {
                // Only one that lasts is news: a server that is starting refuses everyone.
                self.lost_at.get_or_insert(now + self.patience.later);
            }
            self.lockout = error.is_lockout().then(|| error.clone());
            self.lost_at = self.lost_at.map(|at| match error.code() {
                // A refusal is an answer: at the start there is nothing to wait for.
                Some(401 | 403) if !self.has_answered => now,
                _ if self.has_answered => at.min(now + self.patience.later),
                _ => at,
            });
            // Tries come closer as the time runs out, so that an outage that ends in time is a blip.
            let half_the_rest = self.lost_at.map_or(self.retry, |at| (at - now) / 2);
            let retry_at = now + self.retry.min(half_the_rest).max(FIRST_RETRY);
            if let Some(lost_at) = self.lost_at.take_if(|at| *at <= retry_at) {
                sleep_until(lost_at).await;
                (self.tell)(News::Lost(error));
            }
            sleep_until(retry_at).await;
            self.retry = (self.retry * 2).min(self.patience.probe_interval() / 2);
        }
    }

    async fn list_and_watch(&mut self) -> Result<Infallible, cluster::Error> {
        let cluster = self.in_time(self.link.cluster()).await?;
        let (resource, objects, mut version) = loop {
            if let Some(listed) = self.in_time(self.list(&cluster)).await? {
                break listed;
            }
            self.heard();
            (self.tell)(News::NotServed);
            sleep(self.patience.probe_interval()).await;
        };

        let (query, span) = (self.query.clone(), self.patience.probe_interval());
        let mut unannounced = Some(objects);
        loop {
            let cluster = self.in_time(self.link.cluster()).await?;
            let mut events = pin!(
                self.in_time(cluster.watch(&resource, &query, &version, span))
                    .await?
            );
            self.heard();
            // Only now, so that a list that cannot be kept current is not taken for one that is.
            if let Some(objects) = unannounced.take() {
                (self.tell)(News::Listed(objects));
            }

            let started = Instant::now();
            let overdue =
                started + span + (self.patience.later / 2).max(Duration::from_millis(500));
            while let Some(event) = timeout_at(overdue, events.next())
                .await
                .map_err(|_| self.silence())?
            {
                let event = event?;
                event.version().clone_into(&mut version);
                match event {
                    Event::Changed(object) => (self.tell)(News::Changed(object)),
                    Event::Gone(object) => (self.tell)(News::Gone(object)),
                    Event::Bookmark(_) => {}
                }
            }
            if started.elapsed() < span / 2 {
                // A server that is going down ends watches at once.
                sleep(FIRST_RETRY).await;
            } else {
                self.retry = FIRST_RETRY;
            }
        }
    }

    /// The objects and their version, in whichever API version is served; `None` if none is.
    async fn list(
        &self,
        cluster: &Cluster,
    ) -> Result<Option<(Resource, Vec<Packed>, String)>, cluster::Error> {
        let mut objects = Vec::new();
        let mut keep = |object: Object| objects.push(object.with_status_managers_only().pack());
        let listed = cluster
            .list_any_version(&self.resource, &self.query, &mut keep)
            .await?;
        Ok(listed.map(|(resource, version)| (resource, objects, version)))
    }

    fn heard(&mut self) {
        (self.has_answered, self.lockout) = (true, None);
        self.lost_at = Some(Instant::now() + self.patience.probe_interval() + self.patience.later);
    }

    /// Cuts a request short at the moment when the cluster counts as lost.
    async fn in_time<A>(
        &self,
        request: impl Future<Output = Result<A, cluster::Error>>,
    ) -> Result<A, cluster::Error> {
        let Some(deadline) = self.lost_at else {
            return request.await;
        };
        // The last try of an outage has hardly any time, so its silence says less than a lockout before it.
        let is_hurried = deadline - Instant::now() < self.patience.later / 2;
        timeout_at(deadline, request).await.map_err(|_| {
            let lockout = self.lockout.clone().filter(|_| is_hurried);
            lockout.unwrap_or_else(|| self.silence())
        })?
    }

    fn silence(&self) -> cluster::Error {
        cluster::Error {
            cluster: self.link.name().to_owned(),
            action: format!("watch {}", self.resource.qualified_plural()),
            cause: Cause::Transport("it has gone silent".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::Access;

    /// What a try is blamed on that follows a lockout, has 10 ms, and gets no answer.
    async fn blame(later: Duration) -> &'static str {
        let at_first = Duration::from_millis(10);
        let link = Link::new(Access::nowhere("edge-1", String::new()), later);
        let patience = Patience { at_first, later };
        let mut feed = Feed::new(link, Resource::default(), Query::default(), patience, drop);
        feed.lockout = Some(cluster::Error {
            cause: Cause::Credentials,
            ..feed.silence()
        });
        let cut = feed.in_time::<()>(std::future::pending()).await;
        cut.unwrap_err().stable_words()
    }

    #[tokio::test]
    async fn silence_after_a_lockout_counts_only_if_the_try_had_time() {
        let hurried = blame(Duration::from_secs(30)).await;
        assert_eq!(hurried, "has no usable credentials");
        assert_eq!(blame(Duration::ZERO).await, "does not answer");
    }
}
