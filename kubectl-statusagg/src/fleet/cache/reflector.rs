//! Following one list on one cluster, through every kind of outage.
//!
//! A silent link raises no error, so each watch is short: the server has to end it on time. That
//! probes the very stream that the changes come over, which kube's own watcher cannot. A server
//! whose store is dead still takes watches, so between two of them it has to read from its store.
//! If the store has moved on and the watch said nothing, the next watch has to prove that it can.

use std::{collections::BTreeSet, convert::Infallible, pin::pin, sync::Arc, time::Duration};

use futures::StreamExt;
use tokio::time::{Instant, sleep, sleep_until};

use super::{
    Timeouts, WatchEvent,
    outage::{FIRST_RETRY, OutageTimer},
};
use crate::{
    api::{Key, Object, Packed, Resource},
    client::{self, Cause, Cluster, Event, Query, Session},
    fleet::discovery::Scope,
};

/// One list on one cluster. What it learns goes to `sink`.
pub struct Reflector<S> {
    pub cluster: Cluster,
    pub resource: Arc<Resource>,
    pub query: Query,
    pub is_hub: bool,
    pub sink: S,
}

/// A list that has been read.
struct Listing {
    /// In the API version that the cluster serves.
    resource: Resource,
    objects: Vec<Packed>,
    version: String,
}

impl<S: Fn(WatchEvent)> Reflector<S> {
    /// Lists once, with no second try.
    pub async fn list_once(&self) {
        let listed = async { self.list(&self.with_permit().await?, &self.query).await };
        (self.sink)(match listed.await {
            Ok(Some(listing)) => WatchEvent::Listed(listing.objects),
            Ok(None) => WatchEvent::NotServed,
            Err(error) => WatchEvent::Lost(error),
        });
    }

    /// Lists these objects, and tries for `patience` before it gives up.
    pub async fn look_up(self, keys: BTreeSet<Key>, patience: Duration) {
        let scope = Scope {
            keys,
            ..Scope::default()
        };
        // With no key, a scope would stand for every object.
        let queries = Some(scope.queries()).filter(|_| !scope.keys.is_empty());
        let give_up = Instant::now() + patience;
        let find = async || {
            let (cluster, mut found) = (self.with_permit().await?, Vec::new());
            for query in queries.iter().flatten() {
                let objects = self.list(&cluster, query).await?.map(|it| it.objects);
                let objects = objects.into_iter().flatten();
                found.extend(objects.filter(|object| scope.selects(&object.unpack())));
            }
            Ok(found)
        };
        let event = loop {
            match find().await {
                Ok(found) => break WatchEvent::Listed(found),
                Err(error) if Instant::now() >= give_up => break WatchEvent::Lost(error),
                Err(_) => sleep(FIRST_RETRY * 5).await,
            }
        };
        (self.sink)(event);
    }

    /// Lists and watches until it is dropped.
    pub async fn run(self, timeouts: Timeouts) {
        let first_login = self.cluster.log_in().await;
        let mut outage = OutageTimer::new(timeouts, Instant::now());
        let mut failure = first_login.err();
        loop {
            let mut session = None;
            let error = match failure.take() {
                Some(error) => error,
                None => {
                    let Err(error) = self.list_and_watch(&mut outage, &mut session).await;
                    error
                }
            };
            if let Some(session) = session.filter(|_| error.code().is_none()) {
                session.disconnect();
            }
            tracing::debug!("{error}");
            let (lost, retry_at) = outage.failed(error, Instant::now());
            if let Some((lost_at, error)) = lost {
                sleep_until(lost_at).await;
                (self.sink)(WatchEvent::Lost(error));
            }
            sleep_until(retry_at).await;
        }
    }

    /// `session` is set to the one in use, so that the caller can end it after an error.
    async fn list_and_watch(
        &self,
        outage: &mut OutageTimer,
        session: &mut Option<Arc<Session>>,
    ) -> Result<Infallible, client::Error> {
        let span = outage.timeouts().probe_interval();
        'list: loop {
            let login = self.in_time(outage, self.cluster.log_in()).await?;
            let server = session.insert(login).server();
            let list = self.list(&self.cluster, &self.query);
            let Some(listing) = self.in_time(outage, list).await? else {
                outage.answered(Instant::now());
                (self.sink)(WatchEvent::NotServed);
                sleep(span).await;
                continue;
            };
            let (resource, mut version) = (listing.resource, listing.version);
            let uids = Vec::from_iter(listing.objects.iter().map(|it| it.uid_digest));
            let (mut unannounced, mut last_probe) = (Some(listing.objects), None);
            let mut was_quiet = false;
            outage.progressed(Instant::now());
            loop {
                let reconfigured = self.cluster.reconfigured();
                let now = session.insert(self.in_time(outage, self.cluster.log_in()).await?);
                if now.server() != server {
                    continue 'list;
                }
                let probe = self.cluster.probe(&resource, &self.query);
                let probe = self.in_time(outage, probe).await?;
                if last_probe.is_some_and(|last| !probe.continues(&last, &version, &uids)) {
                    continue 'list;
                }
                outage.progressed(Instant::now());
                if let Some(witness) = probe.witness(&version).filter(|_| was_quiet) {
                    outage.answered(Instant::now());
                    if !self.delivers(&resource, &witness, outage.timeouts()).await {
                        continue 'list;
                    }
                }
                last_probe = Some(probe);
                let watch = self.cluster.watch(&resource, &self.query, &version, span);
                let events = self.in_time(outage, watch).await?;
                outage.answered(Instant::now());
                // Only now, so that a list that cannot be kept current is not taken for one that is.
                if let Some(objects) = unannounced.take() {
                    (self.sink)(WatchEvent::Listed(objects));
                }

                let (started, from) = (Instant::now(), version.clone());
                tokio::select! {
                    biased;
                    ended = self.forward(events, &mut version) => ended?,
                    () = sleep(outage.timeouts().overdue_after()) => return Err(self.silence()),
                    () = reconfigured => continue,
                }
                was_quiet = version == from;
                if started.elapsed() >= span / 2 || !was_quiet {
                    outage.reset_backoff();
                }
                if started.elapsed() < span / 2 {
                    // A server that is going down ends watches at once, and so do some proxies.
                    sleep(outage.back_off()).await;
                }
            }
        }
    }

    /// Whether a watch for an object that exists says so. Behind a front end that swallows events
    /// none does, and then only listing again shows a change.
    async fn delivers(&self, resource: &Resource, witness: &Query, timeouts: Timeouts) -> bool {
        let first_event = Box::pin(async {
            let span = timeouts.probe_interval();
            let events = self.cluster.watch(resource, witness, "0", span);
            pin!(events.await.ok()?).next().await?.ok()
        });
        let first_event = tokio::time::timeout(timeouts.overdue_after(), first_event).await;
        matches!(first_event, Ok(Some(_)))
    }

    async fn forward(
        &self,
        events: impl futures::Stream<Item = Result<Event, client::Error>>,
        version: &mut String,
    ) -> Result<(), client::Error> {
        let mut events = pin!(events);
        while let Some(event) = events.next().await.transpose()? {
            event.version().clone_into(version);
            match event {
                Event::Changed(object) => (self.sink)(WatchEvent::Changed(object)),
                Event::Gone(object) => (self.sink)(WatchEvent::Deleted(object)),
                Event::Bookmark(_) => {}
            }
        }
        Ok(())
    }

    /// A member has one timeout for all of a list. The hub has one for each page, like kubectl.
    async fn with_permit(&self) -> Result<Cluster, client::Error> {
        match self.is_hub {
            true => Ok(self.cluster.clone()),
            false => self.cluster.with_permit().await,
        }
    }

    /// `None` if the cluster serves the kind in no API version.
    async fn list(
        &self,
        cluster: &Cluster,
        query: &Query,
    ) -> Result<Option<Listing>, client::Error> {
        let plural = self.resource.qualified_plural();
        tracing::debug!("listing {plural} on {}", cluster.name());
        let mut objects = Vec::new();
        let keep = |object: Object| {
            objects.push(match self.is_hub {
                true => object.with_status_managers_only().pack(),
                false => object.slimmed().pack(),
            });
        };
        let listed = Box::pin(cluster.list_any_version(&self.resource, query, keep)).await?;
        Ok(listed.map(|(resource, version)| Listing {
            resource,
            objects,
            version,
        }))
    }

    /// Cuts a request short at the moment when the cluster counts as lost. The request is boxed,
    /// so that it takes no memory while the reflector only watches.
    fn in_time<T>(
        &self,
        outage: &OutageTimer,
        request: impl Future<Output = Result<T, client::Error>>,
    ) -> impl Future<Output = Result<T, client::Error>> {
        let (deadline, request) = (outage.lost_at(), Box::pin(request));
        async move {
            match deadline {
                None => request.await,
                Some(deadline) => (tokio::time::timeout_at(deadline, request).await)
                    .unwrap_or_else(|_| Err(self.silence())),
            }
        }
    }

    fn silence(&self) -> client::Error {
        let action = format!("watch {}", self.resource.qualified_plural());
        self.cluster
            .error(action, Cause::Transport("it has gone silent".to_owned()))
    }
}
