//! Clusters as processes on loopback: one etcd, and a kube-apiserver for each.

mod cluster;
mod etcd;
mod port;
mod server;
mod workloads;

use std::path::{Path, PathBuf};

pub use cluster::Cluster;
pub use etcd::Etcd;
pub(super) use port::Port;

use super::kubeconfig;
use crate::api;
use crate::crds::{self, Crds};
use crate::parallel::in_parallel;
use crate::process::{Process, TempDir};

/// A fleet that cannot be started or steered.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{0} is neither in KUBEBUILDER_ASSETS nor on PATH; the conda-forge packages etcd and kubernetes-server have all the servers"
    )]
    NotInstalled(&'static str),
    #[error("{server} did not get ready: {cause}; its log ends:\n{log}")]
    NotReady {
        server: String,
        cause: String,
        log: String,
    },
    #[error("the fleet has no cluster named {0}")]
    NoSuchCluster(String),
    #[error("cannot make a server's keys: {0}")]
    Keys(#[from] rcgen::Error),
    #[error("cannot run a local server: {0}")]
    Host(#[from] std::io::Error),
    #[error(transparent)]
    Crds(#[from] crds::Error),
    #[error(transparent)]
    Request(#[from] api::Error),
}

/// Running clusters. They stop when this is dropped, or when the process ends in any way, so a
/// test binary may keep a fleet in a `static`.
pub struct Fleet {
    clusters: Vec<Cluster>,
    etcd: Etcd,
    kubeconfig: PathBuf,
    temp_dir: TempDir,
}

impl Fleet {
    /// Starts clusters with [`Crds::from_env`]. The first, usually `hub`, is the current context.
    pub fn start(names: &[&str]) -> Result<Self, Error> {
        Self::start_with(names, &Crds::from_env()?)
    }

    /// Starts clusters side by side, and returns when all of them serve `crds`.
    pub fn start_with(names: &[&str], crds: &Crds) -> Result<Self, Error> {
        let temp_dir = TempDir::new()?;
        let etcd = Etcd::start(&temp_dir.path().join("etcd"))?;
        let folder = temp_dir.path().join("clusters");
        let started = in_parallel(names, |name| {
            Cluster::start(name, &folder.join(name), &etcd.url, crds)
        });
        let clusters = started.into_iter().collect::<Result<Vec<_>, _>>()?;
        let kubeconfig = temp_dir.path().join("kubeconfig");
        let contexts: Vec<_> = clusters
            .iter()
            .map(|cluster| (cluster.name(), cluster.access()))
            .collect();
        kubeconfig::write(&kubeconfig, &contexts)?;
        Ok(Self {
            clusters,
            etcd,
            kubeconfig,
            temp_dir,
        })
    }

    /// Calls [`Cluster::start_workloads`] on these clusters, side by side.
    pub fn start_workloads(&self, names: &[impl AsRef<str> + Sync]) -> Result<(), Error> {
        let started = in_parallel(names, |name| self.cluster(name.as_ref())?.start_workloads());
        started.into_iter().collect()
    }

    /// A kubeconfig with a context named after each cluster.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    pub fn cluster(&self, name: &str) -> Result<&Cluster, Error> {
        let found = self.clusters.iter().find(|cluster| cluster.name() == name);
        found.ok_or_else(|| Error::NoSuchCluster(name.to_owned()))
    }

    /// In the order in which they were named.
    pub fn clusters(&self) -> &[Cluster] {
        &self.clusters
    }

    /// Each cluster's keys start with `/NAME`.
    pub fn etcd_url(&self) -> &str {
        &self.etcd.url
    }

    pub fn store(&self) -> &Etcd {
        &self.etcd
    }

    /// Drops the history of every cluster, so that an old resourceVersion cannot be read from etcd.
    pub fn compact(&self) -> Result<(), Error> {
        self.etcd.compact()
    }

    /// Lets the clusters outlive this process, and returns their folder and their process groups.
    pub fn leave_running(self) -> (PathBuf, Vec<u32>) {
        self.temp_dir.keep();
        let workloads = Vec::from_iter(
            self.clusters
                .iter()
                .filter_map(|cluster| cluster.workloads().take()),
        );
        let servers = workloads
            .iter()
            .flat_map(|workloads| &workloads.servers)
            .chain(self.clusters.iter().map(|cluster| &cluster.server))
            .chain([&self.etcd.server]);
        let groups = servers
            .filter_map(|server| server.process().take())
            .map(Process::leave_running)
            .collect();
        (self.temp_dir.path().to_owned(), groups)
    }
}
