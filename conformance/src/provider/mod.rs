//! Where clusters come from.

mod existing;
mod fleet;
mod kind;
pub mod kubeconfig;
pub mod local;
mod operator;
pub mod webhooks;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

pub use existing::IN_CLUSTER;
pub use fleet::{Fleet, LogPosition};
use kubeconfig::ClusterConfig;

use crate::api;
use crate::crds::Crds;
use crate::scenario::steps::Outage;

/// A provider's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Provider")]
pub enum Kind {
    /// Clusters that the kind CLI makes
    Kind,
    /// etcd and kube-apiserver as processes on loopback
    Local,
    /// Only the clusters that --cluster names
    Existing,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// How to get a fleet.
#[derive(Debug, Clone)]
pub struct Options {
    pub provider: Kind,
    /// kind's node image.
    pub image: Option<String>,
    /// For `existing`: each cluster's kubeconfig context, or [`IN_CLUSTER`].
    pub contexts: BTreeMap<String, String>,
    pub crds: Crds,
    /// A program to run once for each cluster.
    pub setup: Option<PathBuf>,
    /// For `local`: the clusters that run workloads.
    pub workloads: Vec<String>,
    /// For `local`: the admission webhooks that the hub gets.
    pub webhooks: Vec<serde_json::Value>,
    /// Where they are served, if not on a port of our choice.
    pub webhook_port: Option<u16>,
    /// A shell command that runs the software under test against the hub, and does not end.
    pub start: Option<String>,
    /// Where `setup` and `start` run.
    pub working_dir: PathBuf,
}

impl Options {
    /// Bare clusters, with no CRD.
    pub fn new(provider: Kind) -> Self {
        Self {
            provider,
            image: None,
            contexts: BTreeMap::new(),
            crds: Crds::default(),
            setup: None,
            workloads: Vec::new(),
            webhooks: Vec::new(),
            webhook_port: None,
            start: None,
            working_dir: ".".into(),
        }
    }
}

/// All that `--setup` or a script, and what it left running, has printed.
#[derive(Debug, Clone)]
pub struct SetupLog {
    /// Such as `setup-hub`.
    pub name: String,
    pub text: String,
}

/// Clusters that cannot be had or steered.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Something that the user must supply first. Nothing has been started.
    #[error("{0}")]
    Lacking(String),
    #[error("`{command}` failed:\n{output}")]
    Command { command: String, output: String },
    #[error("`{command}` failed:\n{output}")]
    Setup {
        command: String,
        output: String,
        log: SetupLog,
    },
    #[error("the start command has ended, with {0}")]
    Ended(std::process::ExitStatus),
    #[error(
        "nothing serves the webhooks on 127.0.0.1:{0}; have the operator listen on $STATUSAGG_WEBHOOK_PORT, or give its port with --webhook-port"
    )]
    WebhooksNotServed(u16),
    #[error("an existing cluster cannot be disconnected")]
    NotOurs,
    #[error("cannot prepare the clusters: {0}")]
    Host(#[from] std::io::Error),
    #[error(transparent)]
    Local(local::Error),
    #[error(transparent)]
    Request(#[from] api::Error),
}

impl From<local::Error> for Error {
    fn from(error: local::Error) -> Self {
        match error {
            local::Error::NotInstalled(_) => Self::Lacking(error.to_string()),
            other => Self::Local(other),
        }
    }
}

/// Running clusters, which end when this is dropped if they were made for the run.
trait Provider: Send + Sync {
    fn access(&self, cluster: &str) -> Result<ClusterConfig, Error>;

    /// The name that the provider's own tools know the cluster by.
    fn own_name(&self, cluster: &str) -> String {
        cluster.to_owned()
    }

    fn disconnect(&self, cluster: &str, outage: Outage) -> Result<(), Error>;

    fn reconnect(&self, cluster: &str, outage: Outage) -> Result<(), Error>;

    /// Lets the clusters outlive the run, and returns the commands that remove them.
    fn keep(self: Box<Self>) -> Vec<String>;
}

fn start(options: &Options, names: &[&str], folder: &Path) -> Result<Box<dyn Provider>, Error> {
    Ok(match options.provider {
        Kind::Kind => Box::new(kind::Clusters::create(
            names,
            options.image.as_deref(),
            folder,
        )?),
        Kind::Local => {
            let fleet = local::Fleet::start_with(names, &options.crds)?;
            fleet.start_workloads(&options.workloads)?;
            Box::new(fleet)
        }
        Kind::Existing => Box::new(existing::Clusters::find(names, &options.contexts)?),
    })
}

impl Provider for local::Fleet {
    fn access(&self, cluster: &str) -> Result<ClusterConfig, Error> {
        Ok(self.cluster(cluster)?.access())
    }

    fn disconnect(&self, cluster: &str, outage: Outage) -> Result<(), Error> {
        match outage {
            Outage::Freeze => self.cluster(cluster)?.freeze()?,
            Outage::Stop => self.cluster(cluster)?.kill(),
        }
        Ok(())
    }

    fn reconnect(&self, cluster: &str, outage: Outage) -> Result<(), Error> {
        Ok(match outage {
            Outage::Freeze => self.cluster(cluster)?.thaw(),
            Outage::Stop => self.cluster(cluster)?.restart(),
        }?)
    }

    fn keep(self: Box<Self>) -> Vec<String> {
        let (folder, groups) = self.leave_running();
        vec![kill_command(&groups), remove_command(&folder)]
    }
}

fn kill_command(groups: &[u32]) -> String {
    groups
        .iter()
        .fold("kill -KILL".to_owned(), |command, group| {
            format!("{command} -{group}")
        })
}

fn remove_command(folder: &Path) -> String {
    format!("rm -r '{}'", folder.display())
}
