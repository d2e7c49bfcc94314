//! The flags that say where clusters come from.

use std::path::PathBuf;

use super::{Error, assignment, note, simulate};
use crate::crds::{self, Crds};
use crate::interrupt::catch_interrupts;
use crate::provider::{self, Fleet, Kind};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Clusters")]
pub struct ClusterArgs {
    /// Where clusters come from
    #[arg(long, env = "STATUSAGG_PROVIDER", default_value = "kind")]
    provider: Kind,
    /// kind's node image
    #[arg(long, env = "STATUSAGG_KIND_IMAGE")]
    image: Option<String>,
    /// For the provider existing: a cluster's kubeconfig context, or in-cluster
    #[arg(long = "cluster", value_name = "NAME=CONTEXT", value_parser = assignment)]
    clusters: Vec<(String, String)>,
    /// Install the CRDs in this file or below this folder, in place of built-in ones of the same name
    #[arg(long, value_name = "PATH", env = crds::ENV)]
    crds: Vec<PathBuf>,
    /// Install no built-in CRDs, as when --setup brings the real ones
    #[arg(long)]
    no_builtin_crds: bool,
    /// Run this once for each cluster, with KUBECONFIG, KIND_CLUSTER_NAME and STATUSAGG_CLUSTER set
    #[arg(long, value_name = "SCRIPT")]
    setup: Option<PathBuf>,
    /// For the provider local: run the real controller manager and scheduler, with simulated nodes. On the hub, or on the --members of `up`
    #[arg(long)]
    workloads: bool,
    /// Leave the clusters running, and print how to use and remove them
    #[arg(long)]
    pub keep: bool,
}

impl ClusterArgs {
    /// `workloads` are the clusters that --workloads is about.
    pub fn options(&self, workloads: &[String]) -> Result<provider::Options, Error> {
        if self.workloads && self.provider != Kind::Local {
            return Err(Error::BadInput(
                "--workloads needs --provider local; other clusters have nodes of their own"
                    .to_owned(),
            ));
        }
        let existing = self.provider == Kind::Existing;
        if !existing && !self.clusters.is_empty() {
            return Err(Error::BadInput(
                "--cluster needs --provider existing".to_owned(),
            ));
        }
        // Stand-ins have no place on a cluster that outlives the run.
        let base = if existing || self.no_builtin_crds {
            Crds::default()
        } else {
            Crds::built_in()?
        };
        Ok(provider::Options {
            provider: self.provider,
            image: self.image.clone().filter(|image| !image.is_empty()),
            contexts: self.clusters.iter().cloned().collect(),
            crds: self
                .crds
                .iter()
                .try_fold(base, |crds, path| crds.with(path))?,
            setup: self.setup.clone(),
            workloads: if self.workloads {
                workloads.to_vec()
            } else {
                Vec::new()
            },
        })
    }

    /// Removes the fleet, or keeps it and says how to go on.
    pub fn release(&self, fleet: Fleet) -> Result<(), Error> {
        if self.keep {
            for cluster in fleet.with_workloads() {
                simulate::hand_over(&fleet, cluster)?;
            }
            note(format!(
                "The clusters are kept. To use them:\n  export KUBECONFIG='{}'",
                fleet.kubeconfig().display()
            ));
            note(format!("To remove them:\n  {}", fleet.keep().join("\n  ")));
        }
        Ok(())
    }
}

pub fn start(options: &provider::Options, names: &[String]) -> Result<Fleet, Error> {
    catch_interrupts()?;
    note(format!(
        "Preparing {} on the provider {}",
        names.join(", "),
        options.provider
    ));
    Ok(Fleet::start(options, names)?)
}
