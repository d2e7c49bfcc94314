//! The flags that select objects, and say where the hub's come from.

use std::{path::PathBuf, time::Duration};

use super::ConnectionArgs;
use crate::{
    cluster::ConfigError,
    fleet::{self, HubSource, Plan, Roster, Selection, files},
    model::Selector,
};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Objects")]
pub struct ObjectArgs {
    /// TYPE[,TYPE] [NAME...] or TYPE/NAME... [default: Gateway API kinds, policies, Backend, Installation]
    #[arg(value_name = "TYPE|NAME")]
    pub words: Vec<String>,

    /// Select the objects in a file, a folder or - (standard input)
    #[arg(short = 'f', long = "filename", value_name = "PATH")]
    pub files: Vec<PathBuf>,

    /// Select across all namespaces
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,

    /// Select by label
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    pub selector: Option<Selector>,

    /// Take the objects of -f as the hub, and contact none
    #[arg(long, requires = "files")]
    pub local: bool,

    /// With --local, CRDs that give the schemas
    #[arg(long, value_name = "PATH", requires = "local")]
    pub crds: Vec<PathBuf>,

    /// StatusRules or Karmada customizations, to add to or override the built-in rules
    #[arg(long, value_name = "PATH")]
    pub rules: Vec<PathBuf>,
}

impl ObjectArgs {
    /// The plan for the hub alone.
    pub async fn plan(&self, connection: &ConnectionArgs) -> Result<Plan, fleet::Error> {
        let rules = files::rules(&self.rules)?;
        let hub = match self.local {
            true => HubSource::Files {
                crds: self.crds.clone(),
            },
            false => HubSource::Live(connection.hub().await.map_err(offer_files)?),
        };
        let selection = Selection {
            words: self.words.clone(),
            files: self.files.clone(),
            namespace: connection.namespace.clone(),
            all_namespaces: self.all_namespaces,
            selector: self.selector.clone().unwrap_or_default(),
        };
        Ok(Plan {
            hub,
            selection,
            rules,
            match_by_owner: false,
            roster: Roster::default(),
            member_timeout: Duration::ZERO,
        })
    }
}

fn offer_files(error: fleet::Error) -> fleet::Error {
    match error {
        fleet::Error::Kubeconfig(ConfigError::NoHub) => fleet::Error::Usage(
            "no hub: the kubeconfig has no current context; pass --context or another --kubeconfig, or --local to work on files",
        ),
        other => other,
    }
}
