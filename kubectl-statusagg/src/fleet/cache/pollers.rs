//! What cannot be watched is asked for again and again: the hub's kinds, each provider's members,
//! and the kubeconfig. None of them waits for another.

use std::{cell::RefCell, rc::Rc, time::Duration};

use futures::{
    StreamExt,
    stream::{self, LocalBoxStream, SelectAll},
};
use tokio::time::{Instant, sleep};

use super::Timeouts;
use crate::{
    api::text,
    fleet::{
        Fleet,
        discovery::{self, DiscoveryPoller, Hub, Target},
        heartbeat::Heartbeats,
        members::{self, Member},
        release::{Contents, Release},
    },
};

/// Telling whether a file has changed costs next to nothing.
const KUBECONFIG_INTERVAL: Duration = Duration::from_secs(1);

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(3);

pub enum Polled {
    /// Once in every probe interval.
    Tick,
    /// The list of the provider with this index; `None` if it is as it was before it failed.
    Members(usize, Option<Vec<Member>>),
    /// It has failed for as long as a member may be silent.
    MembersUnread(usize),
    Kinds(Hub, Vec<Target>),
    Heartbeats(Heartbeats),
    /// The release if it has changed, with its objects if those have.
    Release(Option<Box<(Release, Option<Contents>)>>),
}

type Poller = LocalBoxStream<'static, Polled>;

pub fn start(fleet: &Fleet, timeouts: Timeouts, has_hub: bool) -> SelectAll<Poller> {
    let (mut pollers, interval) = (SelectAll::new(), timeouts.probe_interval());
    pollers.push(every(interval, "", async || Ok(Some(Polled::Tick))));
    let latest_hub = Rc::new(RefCell::new(fleet.management.clone().map(|(hub, _)| hub)));

    for (index, mut provider) in fleet.providers.iter().cloned().enumerate() {
        let (hub, mut failing_since) = (latest_hub.clone(), None);
        pollers.extend(provider.poll_interval(interval).map(|interval| {
            every(interval, "the members", async move || {
                let (hub, asked) = (hub.borrow().clone(), Instant::now());
                let error = match provider.list(hub.as_ref()).await {
                    Ok(members) => {
                        let is_news = failing_since.take().is_some() || members.is_some();
                        return Ok(is_news.then(|| Polled::Members(index, members)));
                    }
                    // Nothing is judged or written while the hub is away.
                    Err(error) if has_hub && is_outage(&error) => return Err(error),
                    Err(error) => error,
                };
                match failing_since.get_or_insert(asked).elapsed() >= timeouts.unreachable_after {
                    true => Ok(Some(Polled::MembersUnread(index))),
                    false => Err(error),
                }
            })
        }));
    }
    if let Some((Hub { cluster: hub, .. }, config)) = fleet.management.clone() {
        let what = "the hub's address and login";
        pollers.push(every(KUBECONFIG_INTERVAL, what, async move || {
            hub.reconfigure(config()?);
            Ok(None)
        }));
    }
    if let Some(mut heartbeats) = fleet.heartbeats.clone() {
        pollers.push(every(HEARTBEAT_INTERVAL, "", async move || {
            if !heartbeats.are_needed.get() {
                return Ok(None);
            }
            heartbeats.read().await;
            Ok(Some(Polled::Heartbeats(heartbeats.clone())))
        }));
    }
    // The files of -f are read once: they may have been standard input.
    if let Some(hub) = fleet
        .hub()
        .filter(|_| has_hub && fleet.selection.manifests.is_none())
        // `status` has the members' kinds too, which the hub's must not replace.
        .filter(|_| !(fleet.selection.is_for_status && fleet.has_members()))
    {
        let (selection, rules) = (fleet.selection.clone(), fleet.rules.clone());
        let mut poller = DiscoveryPoller::new(hub.clone(), selection, rules);
        pollers.push(every(interval, "the kinds", async move || {
            let found = poller.poll().await?;
            Ok(found.map(|(hub, targets)| {
                latest_hub.replace(Some(hub.clone()));
                Polled::Kinds(hub, targets)
            }))
        }));
    }
    pollers
}

/// Polls for ever. After an error all stays as it was, and an error that lasts is logged once.
fn every(
    interval: Duration,
    what: &'static str,
    poll: impl AsyncFnMut() -> Result<Option<Polled>, members::Error> + 'static,
) -> Poller {
    let next = move |(mut poll, mut logged): (_, Option<String>)| async move {
        loop {
            sleep(interval).await;
            match call(&mut poll).await {
                Ok(Some(polled)) => return Some((polled, (poll, None))),
                Ok(None) => logged = None,
                Err(error) if is_outage(&error) => {}
                Err(error) => {
                    let problem = text::with_causes(&error);
                    if logged.as_ref() != Some(&problem) {
                        tracing::warn!("keeping {what} as they were: {problem}");
                    }
                    logged = Some(problem);
                }
            }
        }
    };
    stream::unfold((poll, None), next).boxed_local()
}

async fn call<T>(poll: &mut impl AsyncFnMut() -> T) -> T {
    poll().await
}

/// The hub's reflectors report that.
fn is_outage(error: &members::Error) -> bool {
    matches!(error, members::Error::Discovery(discovery::Error::Hub(error)) if error.code().is_none())
}
