//! What cannot be watched is asked for again and again: the hub's kinds, each provider's members,
//! and the kubeconfig. None of them waits for another.

use std::{cell::RefCell, rc::Rc, time::Duration};

use futures::{
    StreamExt,
    stream::{self, LocalBoxStream, SelectAll},
};
use tokio::time::sleep;

use crate::{
    api::text,
    fleet::{
        Fleet,
        discovery::{self, DiscoveryPoller, Hub, Target},
        members::{self, Member},
    },
    terminal,
};

/// Telling whether a file has changed costs next to nothing.
const KUBECONFIG_INTERVAL: Duration = Duration::from_secs(1);

pub enum Polled {
    /// Once in every probe interval.
    Tick,
    /// The list of the provider with this index.
    Members(usize, Vec<Member>),
    Kinds(Hub, Vec<Target>),
}

type Poller = LocalBoxStream<'static, Polled>;

pub fn start(fleet: &Fleet, interval: Duration, follows_kinds: bool) -> SelectAll<Poller> {
    let mut pollers = SelectAll::new();
    pollers.push(every(interval, "", async || Ok(Some(Polled::Tick))));
    let latest_hub = Rc::new(RefCell::new(fleet.management.clone()));

    for (index, mut provider) in fleet.providers.iter().cloned().enumerate() {
        let hub = latest_hub.clone();
        pollers.extend(provider.poll_interval(interval).map(|interval| {
            every(interval, "the members", async move || {
                let hub = hub.borrow().clone();
                let members = provider.list(hub.as_ref()).await?;
                Ok(members.map(|members| Polled::Members(index, members)))
            })
        }));
    }
    let management = fleet.management.as_ref().map(|it| it.cluster.clone());
    if let Some((hub, config)) = management.zip(fleet.hub_config.clone()) {
        pollers.push(every(
            KUBECONFIG_INTERVAL,
            "the hub's address and login",
            async move || {
                hub.reconfigure(config()?);
                Ok(None)
            },
        ));
    }
    // The files of -f are read once: they may have been standard input.
    if let Some(hub) = fleet
        .hub
        .clone()
        .filter(|_| follows_kinds && fleet.selection.manifests.is_none())
    {
        let (selection, rules) = (fleet.selection.clone(), fleet.rules.clone());
        let mut poller = DiscoveryPoller::new(hub, selection, rules, fleet.match_by_owner);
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
                        terminal::warn(format_args!("keeping {what} as they were: {problem}"));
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
