//! The flags of `aggregate --watch`, and setting it going.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, ensure};
use tokio::{net::TcpListener, sync::oneshot};

use super::Exit;
use crate::{
    cli,
    engine::Settings,
    fleet::{Fleet, Selection},
    interrupt,
    model::Key,
    terminal,
    watch::{Mirror, Patience, keeper::Keeper, lease::Candidate},
};

/// The flags of every command that can go on watching.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Watching")]
pub struct WatchArgs {
    /// Keep going as the hub and the members change
    #[arg(short, long, conflicts_with = "local")]
    pub watch: bool,

    /// How long a member may be silent before it counts as unreachable
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = cli::duration, requires = "watch")]
    unreachable_after: Duration,
}

impl WatchArgs {
    pub async fn mirror(&self, fleet: Fleet) -> anyhow::Result<Mirror> {
        ensure!(
            self.unreachable_after >= Duration::from_secs(1),
            "--unreachable-after has to be 1s or more"
        );
        let patience = Patience {
            at_first: fleet.member_timeout,
            later: self.unreachable_after,
        };
        Ok(Mirror::start(fleet, patience).await?)
    }
}

/// The flags for running in a cluster.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Watching")]
pub struct ServiceArgs {
    /// Write only while holding a Lease on the hub
    #[arg(long, requires = "watch")]
    leader_elect: bool,

    /// The Lease [default: in the context's namespace, and named after the selection]
    #[arg(long, value_name = "[NS/]NAME", requires = "leader_elect")]
    lease: Option<String>,

    /// How long the others wait for a leader that has gone silent
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = cli::duration, requires = "leader_elect")]
    lease_duration: Duration,

    /// Serve /healthz, /readyz and /metrics; a port alone is on loopback
    #[arg(long, value_name = "[IP:]PORT", value_parser = cli::listen_address, requires = "watch")]
    listen: Option<SocketAddr>,

    /// The format of the log
    #[arg(long, value_name = "FORMAT", default_value = "text", value_parser = ["text", "json"], requires = "watch")]
    log_format: String,
}

impl ServiceArgs {
    pub fn set_up_log(&self) {
        if self.log_format == "json" {
            terminal::log_as_json();
        }
    }

    /// Keeps the hub true until SIGTERM or Ctrl-C.
    pub async fn run(&self, mirror: Mirror, settings: &Settings) -> anyhow::Result<Exit> {
        let stop = interrupt::first()?;
        let hub = mirror.hub().context("--watch needs a hub")?.clone();
        let listener = match self.listen {
            Some(address) => {
                let listener = TcpListener::bind(address)
                    .await
                    .with_context(|| format!("cannot listen on {address}"))?;
                terminal::note(format_args!("listening on {}", listener.local_addr()?));
                Some(listener)
            }
            None => None,
        };
        if !self.leader_elect {
            Keeper::new(mirror, hub, settings, None, listener)
                .run(stop)
                .await?;
            return Ok(Exit::Done);
        }

        ensure!(
            self.lease_duration >= Duration::from_secs(1),
            "--lease-duration has to be 1s or more"
        );
        let mut lease = Key::parse(
            &self
                .lease
                .clone()
                .unwrap_or_else(|| instance_name(&mirror.fleet.selection)),
        );
        if lease.namespace.is_empty() {
            hub.cluster()
                .await?
                .default_namespace()
                .clone_into(&mut lease.namespace);
        }
        let (mut candidate, term) = Candidate::new(hub.clone(), lease, self.lease_duration);
        candidate.stand().await?;
        // The Lease is handed back only after the last write.
        let (resign, resigned) = oneshot::channel::<()>();
        let campaign = tokio::spawn(candidate.run(async { drop(resigned.await) }));
        let kept = Keeper::new(mirror, hub, settings, Some(term), listener)
            .run(stop)
            .await;
        drop(resign);
        campaign.await?;
        kept?;
        Ok(Exit::Done)
    }
}

/// A name that instances share if, and only if, they select the same objects.
pub fn instance_name(selection: &Selection) -> String {
    let Selection {
        words,
        files,
        namespace,
        all_namespaces,
        selector,
    } = selection;
    let namespace = if *all_namespaces {
        "*"
    } else {
        namespace.as_deref().unwrap_or_default()
    };
    let files: Vec<String> = files
        .iter()
        .map(|file| file.display().to_string())
        .collect();
    let text = format!(
        "{}|{}|{namespace}|{selector}",
        words.join(" "),
        files.join(" ")
    );
    // FNV-1a, as two releases have to agree on it during an upgrade, and std's hash may change.
    let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!("statusagg-{hash:08x}")
}
