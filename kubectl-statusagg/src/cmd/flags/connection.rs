//! The flags that kubectl has on every command.

use std::{path::PathBuf, rc::Rc, sync::OnceLock, time::Duration};

use super::values;
use crate::{
    client::{Cluster, ConfigError, Kubeconfig, Overrides},
    fleet::{
        HubConfig,
        discovery::{self, Hub},
    },
};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionArgs {
    /// The kubeconfig file, in place of $KUBECONFIG and ~/.kube/config
    #[arg(long, global = true, value_name = "PATH")]
    pub kubeconfig: Option<PathBuf>,

    /// The hub's context [default: the current one]
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,

    /// A fleet that `members --save` has saved, or its file; other flags override it [env: STATUSAGG_FLEET]
    #[arg(long, global = true, value_name = "NAME|PATH")]
    fleet: Option<String>,

    /// The namespace [default: the context's]
    #[arg(short, long, global = true, value_name = "NAME")]
    pub namespace: Option<String>,

    /// How long one request to the hub may take; 0 for no limit
    #[arg(long, global = true, value_name = "DURATION", default_value = "30s", value_parser = values::timeout)]
    pub request_timeout: Duration,

    /// Log logins, lists and retries; from 6 on, each request too
    #[arg(
        short = 'v',
        long = "v",
        global = true,
        value_name = "LEVEL",
        default_value = "0",
        hide_default_value = true
    )]
    pub verbosity: u8,

    #[command(flatten)]
    overrides: Overrides,

    #[arg(skip)]
    parsed: OnceLock<Kubeconfig>,
}

impl ConnectionArgs {
    pub fn kubeconfig(&self) -> Kubeconfig {
        let new = || Kubeconfig::new(self.kubeconfig.as_deref());
        self.parsed.get_or_init(new).clone()
    }

    /// The named context, or else the current one. With neither, the hub is this pod's cluster.
    pub fn hub_context(&self) -> Result<Option<String>, ConfigError> {
        let current = self.kubeconfig().contexts()?.current().map(str::to_owned);
        let named = self.context.clone().filter(|name| !name.is_empty());
        Ok(named.or(current))
    }

    /// A client for the hub. Nothing is run or sent yet.
    pub fn cluster(&self) -> Result<Cluster, ConfigError> {
        Ok(self.management()?.0)
    }

    /// As [`Self::cluster`], with the means to follow the kubeconfig. The hub stays the same
    /// context, whichever becomes the current one later.
    pub fn management(&self) -> Result<(Cluster, HubConfig), ConfigError> {
        let (context, kubeconfig) = (self.hub_context()?, self.kubeconfig());
        let overrides = self.overrides.clone();
        let config = move || {
            let contexts = kubeconfig.contexts()?;
            contexts.resolve(context.as_deref(), &overrides)
        };
        let hub = Cluster::hub(config()?, self.request_timeout);
        Ok((hub, Rc::new(config)))
    }

    /// The hub, with what it serves.
    pub async fn hub(&self) -> Result<Hub, discovery::Error> {
        Ok(Hub::connect(self.cluster()?).await?)
    }
}
