//! The flags of `aggregate --watch`, and setting it going.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, ensure};
use tokio::sync::oneshot;

use super::values;
use crate::{
    api::Key,
    controller::{self, Candidate, Controller, Reporting},
    fleet::{
        Options,
        cache::{FleetCache, Purpose, Timeouts},
    },
    interrupt,
};

/// The flags of every command that can go on watching.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Watching")]
pub struct WatchArgs {
    /// Keep going as the hub and the members change
    #[arg(short, long, conflicts_with = "local")]
    pub watch: bool,

    /// How long a member may be silent before it counts as unreachable
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = values::duration, requires = "watch")]
    unreachable_after: Duration,
}

impl WatchArgs {
    pub async fn cache(&self, mut options: Options) -> anyhow::Result<FleetCache> {
        ensure!(
            self.unreachable_after >= Duration::from_secs(1),
            "--unreachable-after has to be 1s or more"
        );
        let timeouts = Timeouts {
            first_answer: options.member_timeout,
            unreachable_after: self.unreachable_after,
        };
        options.is_watch = true;
        FleetCache::open(options, Purpose::Watch, Some(timeouts)).await
    }
}

/// The flags for running in a cluster.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Watching")]
pub struct ServiceArgs {
    /// Write only while holding a Lease on the hub
    #[arg(long, requires = "watch")]
    leader_elect: bool,

    /// The Lease that shows this process to be alive [default: in the context's namespace, and named after the selection]
    #[arg(long, value_name = "[NS/]NAME", requires = "watch")]
    lease: Option<String>,

    /// How long the others wait for a leader that has gone silent
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = values::duration, requires = "leader_elect")]
    lease_duration: Duration,

    /// Serve /healthz, /readyz and /metrics; a port alone is on loopback
    #[arg(long, value_name = "[IP:]PORT", value_parser = values::listen_address, requires = "watch")]
    listen: Option<SocketAddr>,

    /// The most objects that get a series of their own in /metrics
    #[arg(long, value_name = "N", default_value = "1000", requires = "listen")]
    max_object_series: usize,

    /// Record an Event on the hub's object when its verdict changes
    #[arg(long, requires = "watch")]
    record_events: bool,

    /// The format of the log
    #[arg(long, value_name = "FORMAT", default_value = "text", value_parser = ["text", "json"], requires = "watch")]
    pub log_format: String,
}

impl ServiceArgs {
    /// Keeps the hub's status up to date until SIGTERM or Ctrl-C.
    pub async fn run(&self, cache: FleetCache) -> anyhow::Result<()> {
        let stop = interrupt::first()?;
        let hub = cache.fleet.hub().cloned().context("--watch needs a hub")?;
        let mut listener = None;
        if let Some(address) = self.listen {
            let bound = controller::listen(address).await;
            let bound = bound.with_context(|| format!("cannot listen on {address}"))?;
            tracing::info!("listening on {}", bound.local_addr()?);
            listener = Some(bound);
        }
        ensure!(
            self.lease_duration >= Duration::from_secs(1),
            "--lease-duration has to be 1s or more"
        );
        let named_after_selection = || cache.fleet.selection.instance_name(&hub.served);
        let mut lease = Key::parse(&self.lease.clone().unwrap_or_else(named_after_selection));
        if lease.namespace.is_empty() {
            lease.namespace = hub.cluster.default_namespace().to_owned();
        }
        let mut candidate = Candidate::new(hub.cluster.clone(), lease, self.lease_duration);
        let term = match self.leader_elect {
            true => Some(candidate.elect().await?),
            false => None,
        };
        let reporting = Reporting {
            listener,
            object_series: self.max_object_series,
            records_events: self.record_events,
            heartbeat: candidate.heartbeat.clone(),
        };
        // The Lease is handed back only after the last write.
        let (resign, resigned) = oneshot::channel::<()>();
        let campaign = tokio::spawn(candidate.run(async { drop(resigned.await) }));
        let controller = Controller::new(cache, hub.cluster, term, reporting);
        let ended = controller.run(stop).await;
        drop(resign);
        campaign.await?;
        Ok(ended?)
    }
}
