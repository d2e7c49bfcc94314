//! The flags that say where clusters come from.

use std::ffi::OsString;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Error, assignment, note, simulate};
use crate::config::Config;
use crate::crds::{self, Crds};
use crate::interrupt::catch_interrupts;
use crate::process::is_executable;
use crate::provider::{self, Fleet, Kind, webhooks};

/// In the shell of `up`, the set-up script that its clusters have had.
const SET_UP_WITH: &str = "STATUSAGG_SET_UP_WITH";

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Clusters")]
pub struct ClusterArgs {
    /// Where clusters come from [default: kind]
    #[arg(long, env = "STATUSAGG_PROVIDER")]
    provider: Option<Kind>,
    /// kind's node image
    #[arg(long, env = "STATUSAGG_KIND_IMAGE")]
    image: Option<String>,
    /// For the provider existing: a cluster's kubeconfig context, or in-cluster
    #[arg(long = "cluster", value_name = "NAME=CONTEXT", value_parser = assignment)]
    clusters: Vec<(String, String)>,
    /// Install the CRDs in this file, folder, kustomization or Helm chart, in place of built-in ones of the same name
    #[arg(long, value_name = "PATH", env = crds::ENV)]
    crds: Vec<PathBuf>,
    /// Install no built-in CRDs, as when --setup brings the real ones
    #[arg(long)]
    no_builtin_crds: bool,
    /// Run this once for each cluster, with KUBECONFIG, KIND_CLUSTER_NAME and STATUSAGG_CLUSTER set
    #[arg(long, value_name = "SCRIPT")]
    setup: Option<PathBuf>,
    /// For the provider local: run the real controller manager and scheduler, with simulated nodes. On the hub, or on the --members of `up`
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    workloads: Option<bool>,
    /// For the provider local: install the admission webhooks at this path, pointed at 127.0.0.1:$STATUSAGG_WEBHOOK_PORT
    #[arg(long, value_name = "PATH")]
    webhooks: Vec<PathBuf>,
    /// The port on which the operator serves its webhooks [default: a free one]
    #[arg(long, value_name = "PORT")]
    webhook_port: Option<NonZeroU16>,
    /// Run the operator with this shell command, after --setup and with KUBECONFIG set to the hub; '' for none
    #[arg(long, value_name = "COMMAND")]
    pub start: Option<String>,
    /// Leave the clusters running, and print how to use and remove them
    #[arg(long)]
    pub keep: bool,
}

impl ClusterArgs {
    /// `workloads` are the clusters that --workloads is about.
    pub fn options(
        &self,
        config: &Config,
        workloads: &[String],
    ) -> Result<provider::Options, Error> {
        let provider = self.provider.or(config.provider).unwrap_or(Kind::Kind);
        if self.workloads == Some(true) && provider != Kind::Local {
            return Err(Error::BadInput(
                "--workloads needs --provider local; other clusters have nodes of their own"
                    .to_owned(),
            ));
        }
        let existing = provider == Kind::Existing;
        if !existing && !self.clusters.is_empty() {
            return Err(Error::BadInput(
                "--cluster needs --provider existing".to_owned(),
            ));
        }
        if self.setup.is_none() && config.setup.as_ref().is_some_and(|it| !is_executable(it)) {
            return Err(config
                .error("setup", "it is not a file that can be run")
                .into());
        }
        // Stand-ins have no place on a cluster that outlives the run.
        let base = if existing || self.no_builtin_crds || config.builtin_crds == Some(false) {
            Crds::default()
        } else {
            Crds::built_in().map_err(std::io::Error::other)?
        };
        let has_workloads = self.workloads.unwrap_or(config.workloads) && provider == Kind::Local;
        let start = self.start.as_ref().or(config.start.as_ref());
        // A second set-up could fail on what the first has made, or start a second operator.
        let done = std::env::var_os(SET_UP_WITH).filter(|_| existing);
        let is_due = |script: &PathBuf| done != script.canonicalize().ok().map(Into::into);
        Ok(provider::Options {
            provider,
            image: self
                .image
                .clone()
                .filter(|it| !it.is_empty())
                .or(config.image.clone()),
            contexts: self.clusters.iter().cloned().collect(),
            crds: crds_of(base, &self.crds, config)?,
            setup: self.setup.clone().or(config.setup.clone().filter(is_due)),
            workloads: if has_workloads {
                workloads.to_vec()
            } else {
                Vec::new()
            },
            webhooks: webhooks_of(&self.webhooks, config)?,
            webhook_port: self
                .webhook_port
                .or(config.webhook_port)
                .map(NonZeroU16::get),
            start: start.filter(|line| !line.trim().is_empty()).cloned(),
            working_dir: Path::new(".").join(config.folder()),
        })
    }

    /// Removes the fleet, or keeps it and says how to go on.
    pub fn release(&self, fleet: Fleet, options: &provider::Options) -> Result<(), Error> {
        if self.keep {
            for cluster in fleet.with_workloads() {
                simulate::hand_over(&fleet, cluster)?;
            }
            note(format!(
                "The clusters are kept. To use them:\n  export KUBECONFIG='{}'",
                fleet.kubeconfig().display()
            ));
            for (name, value) in env(&fleet, options) {
                note(format!("  export {name}='{}'", value.display()));
            }
            note(format!("To remove them:\n  {}", fleet.keep().join("\n  ")));
        }
        Ok(())
    }
}

/// What a later `run` on these clusters has to know, beside their kubeconfig.
pub fn env(fleet: &Fleet, options: &provider::Options) -> Vec<(&'static str, OsString)> {
    let script = options.setup.as_ref().and_then(|it| it.canonicalize().ok());
    let mut env = fleet.env();
    env.extend(script.map(|script| (SET_UP_WITH, script.into())));
    env
}

pub fn crds_of(mut crds: Crds, flags: &[PathBuf], config: &Config) -> Result<Crds, Error> {
    read_each("crds", flags, &config.crds, config, |path| {
        crds = std::mem::take(&mut crds).with(path)?;
        Ok(())
    })?;
    Ok(crds)
}

pub fn webhooks_of(flags: &[PathBuf], config: &Config) -> Result<Vec<Value>, Error> {
    let mut found = Vec::new();
    read_each("webhooks", flags, &config.webhooks, config, |path| {
        found.extend(webhooks::configurations(path)?);
        Ok(())
    })?;
    Ok(found)
}

/// Reads the paths of a flag, or else those of the file's field of that name.
fn read_each(
    name: &str,
    flags: &[PathBuf],
    listed: &[PathBuf],
    config: &Config,
    mut read: impl FnMut(&Path) -> Result<(), crds::Error>,
) -> Result<(), Error> {
    for path in flags {
        read(path).map_err(|error| Error::BadInput(format!("--{name}: {error}")))?;
    }
    for (index, path) in listed.iter().enumerate().filter(|_| flags.is_empty()) {
        read(path).map_err(|error| config.error(&format!("{name}/{index}"), error))?;
    }
    Ok(())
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
