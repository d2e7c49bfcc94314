//! The flags that kubectl has on every command.

use std::{path::PathBuf, time::Duration};

use super::values;
use crate::{
    cluster::{Cluster, Contexts},
    fleet::{self, Hub},
};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionArgs {
    /// The kubeconfig file, in place of $KUBECONFIG and ~/.kube/config
    #[arg(long, global = true, value_name = "PATH")]
    pub kubeconfig: Option<PathBuf>,

    /// The hub's context [default: the current one]
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,

    /// The namespace [default: the context's]
    #[arg(short, long, global = true, value_name = "NAME")]
    pub namespace: Option<String>,

    /// A user to impersonate on the hub
    #[arg(long = "as", global = true, value_name = "USER")]
    pub as_user: Option<String>,

    /// A group to impersonate on the hub
    #[arg(long, global = true, value_name = "GROUP", requires = "as_user")]
    pub as_group: Vec<String>,

    /// How long one request to the hub may take; 0 for no limit
    #[arg(long, global = true, value_name = "DURATION", default_value = "30s", value_parser = values::timeout)]
    pub request_timeout: Duration,
}

impl ConnectionArgs {
    pub fn contexts(&self) -> Result<Contexts, fleet::Error> {
        Ok(Contexts::load(self.kubeconfig.as_deref())?)
    }

    /// A client for the hub. Nothing is sent yet.
    pub async fn connect(&self) -> Result<Cluster, fleet::Error> {
        let access = self.contexts()?.hub(self.context.as_deref())?;
        let access = access.impersonating(self.as_user.as_deref(), &self.as_group);
        Ok(access.connect(self.request_timeout).await?)
    }

    /// The hub, with what it serves.
    pub async fn hub(&self) -> Result<Hub, fleet::Error> {
        Ok(Hub::discover(self.connect().await?).await?)
    }
}
