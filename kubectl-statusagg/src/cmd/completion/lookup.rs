//! Names from the kubeconfig and the hub. Someone is waiting at a prompt, so a failure is no name.

use std::{collections::BTreeSet, time::Duration};

use clap::Parser;
use tokio::time::{Instant, timeout_at};

use crate::{
    api::{Resource, resource},
    client,
    cmd::flags::ConnectionArgs,
    fleet::discovery::Hub,
    rules::builtin,
};

const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true)]
struct Flags {
    #[command(flatten)]
    connection: ConnectionArgs,
}

pub struct Lookup {
    /// `None` if the flags on the line are not valid.
    connection: Option<ConnectionArgs>,
    is_local: bool,
    deadline: Instant,
}

impl Lookup {
    pub fn new(connection_flags: &[String], is_local: bool) -> Self {
        let connection = Flags::try_parse_from(connection_flags)
            .ok()
            .map(|flags| flags.connection);
        Self {
            connection,
            is_local,
            deadline: Instant::now() + TIMEOUT,
        }
    }

    pub fn contexts(&self) -> Vec<String> {
        let contexts = self
            .connection
            .as_ref()
            .and_then(|connection| connection.kubeconfig().contexts().ok());
        contexts
            .map(|contexts| contexts.names())
            .unwrap_or_default()
    }

    /// The types that have a status: the hub's, or else the built-in ones.
    pub async fn types(&self) -> Vec<String> {
        let served: Vec<Resource> = match self.hub().await {
            Some(hub) => hub.served,
            None => builtin::known_kinds()
                .map(|(resource, _)| resource)
                .collect(),
        };
        let types: BTreeSet<String> = served
            .iter()
            .filter(|r| r.has_status_subresource)
            .map(|resource| resource::shortest_plural(resource, &served))
            .collect();
        types.into_iter().collect()
    }

    /// The names of one type's objects.
    pub async fn names(&self, type_: &str) -> Vec<String> {
        self.list(type_).await.unwrap_or_default()
    }

    async fn list(&self, type_: &str) -> Option<Vec<String>> {
        let hub = self.hub().await?;
        let resource = *resource::resolve(type_, &hub.served).ok()?.first()?;
        let namespace = self.connection.as_ref()?.namespace.as_deref();
        let query =
            client::Query::in_namespace(namespace.unwrap_or(hub.cluster.default_namespace()));
        let names = hub.cluster.names(resource, &query);
        timeout_at(self.deadline, names).await.ok()?.ok()
    }

    async fn hub(&self) -> Option<Hub> {
        let connection = self.connection.as_ref().filter(|_| !self.is_local)?;
        timeout_at(self.deadline, connection.hub()).await.ok()?.ok()
    }
}
