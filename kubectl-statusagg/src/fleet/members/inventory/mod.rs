//! Lists of clusters that a fleet already keeps, as objects on the hub. Each file beside this one
//! reads one vendor's objects.

mod argocd;
mod cluster_api;
mod profiles;
mod secrets;
pub(super) mod untrusted;

use std::{
    collections::BTreeMap,
    pin::pin,
    time::{Duration, Instant},
};

use futures::StreamExt;
use itertools::Itertools;
use kube::config::{ExecConfig, ExecInteractiveMode};
use tokio::time::timeout;

pub use self::profiles::AccessProviders;
use super::{Error, Member, Namespaces, Request, Source};
use crate::{
    api::{GroupKind, Object, Resource, Selector, text},
    client::{self, ClusterConfig, Contexts, Event, Kubeconfig, Query},
    fleet::discovery::{self, Hub},
};

/// A proxy may swallow the events of a watch, so a quiet one is not believed for longer than this.
const RELIST_AFTER: Duration = Duration::from_secs(30);

/// Whose objects the list is made of.
#[derive(Clone)]
pub enum Vendor {
    ArgoCd,
    ClusterApi,
    ClusterProfiles(AccessProviders),
    Secrets,
}

/// One list on the hub.
#[derive(Clone)]
pub struct Inventory {
    vendor: Vendor,
    query: Query,
    options: Options,
    /// The resourceVersion and the kubeconfig that the last members were made from.
    last: Option<(String, Contexts)>,
    listed_at: Instant,
}

/// What applies to every list.
#[derive(Clone)]
pub struct Options {
    pub selector: Selector,
    /// Whether credentials from a Secret may run a command.
    pub allow_exec: bool,
    /// Whether the cluster that holds the list is an ordinary one, and so may be a member.
    pub no_hub: bool,
    pub kubeconfig: Kubeconfig,
}

/// One cluster, as its vendor describes it.
struct Entry {
    name: String,
    /// Its name if another entry has the same.
    unique_name: String,
    labels: serde_json::Value,
    /// Or why there is none, in words that hold no value from a Secret.
    login: Result<ClusterConfig, String>,
    /// Its addresses, which may be known where the login is of no use.
    servers: Vec<String>,
    not_ready: Option<String>,
    namespaces: Option<Namespaces>,
}

impl Entry {
    fn new(name: &str, object: &Object, login: Result<ClusterConfig, String>) -> Self {
        let address = login.iter().filter_map(ClusterConfig::address);
        Self {
            name: name.to_owned(),
            unique_name: object.key().to_string(),
            labels: object.labels().clone(),
            servers: address.map(|(url, _)| url.to_string()).collect(),
            login,
            not_ready: None,
            namespaces: None,
        }
    }
}

/// A credential plugin that never gets the terminal.
fn unattended(
    api_version: Option<String>,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
) -> ExecConfig {
    let variable = |(name, value)| [("name".to_owned(), name), ("value".to_owned(), value)].into();
    ExecConfig {
        api_version,
        command,
        args: Some(args),
        env: Some(env.into_iter().map(variable).collect()),
        interactive_mode: Some(ExecInteractiveMode::Never),
        ..ExecConfig::default()
    }
}

impl Inventory {
    /// `namespace` is empty for all.
    pub fn new(vendor: Vendor, namespace: &str, options: Options) -> Self {
        let (mut query, given) = (Query::in_namespace(namespace), options.selector.clone());
        query.selector = match vendor {
            Vendor::ArgoCd => given.and(argocd::SELECTOR),
            Vendor::Secrets if given.selects_all() => Selector::default().and(secrets::SELECTOR),
            _ => given,
        };
        Self {
            vendor,
            query,
            options,
            last: None,
            listed_at: Instant::now(),
        }
    }

    /// Its flag, without the dashes.
    fn source(&self) -> &'static str {
        match self.vendor {
            Vendor::ArgoCd => "argocd",
            Vendor::ClusterApi => "cluster-api",
            Vendor::ClusterProfiles(_) => "cluster-profiles",
            Vendor::Secrets => "member-secrets",
        }
    }

    /// Where it looks, for a message.
    pub fn describe(&self) -> String {
        let mut words = format!("--{}", self.source());
        if !self.query.namespace.is_empty() {
            words += &format!(" in namespace {}", self.query.namespace);
        }
        if !self.query.selector.selects_all() {
            words += &format!(" with the labels {}", self.query.selector);
        }
        words
    }

    /// The verbs that it uses, each with the group, the resource and the namespace.
    pub fn requests(&self) -> Vec<Request> {
        let (group, _, plural) = self.kind();
        let request = |(verb, group, plural)| (verb, group, plural, self.query.namespace.clone());
        let verbs: &[_] = match self.vendor {
            Vendor::ClusterApi => &[("list", group, plural), ("get", "", "secrets")],
            _ => &[("list", group, plural), ("watch", group, plural)],
        };
        verbs.iter().copied().map(request).collect()
    }

    fn kind(&self) -> (&'static str, &'static str, &'static str) {
        match self.vendor {
            Vendor::ArgoCd | Vendor::Secrets => ("", "Secret", "secrets"),
            Vendor::ClusterApi => ("cluster.x-k8s.io", "Cluster", "clusters"),
            Vendor::ClusterProfiles(_) => {
                ("multicluster.x-k8s.io", "ClusterProfile", "clusterprofiles")
            }
        }
    }

    /// Secrets that are fetched by name cannot be watched, so all has to be read again each time.
    pub(super) fn is_watched(&self) -> bool {
        !matches!(self.vendor, Vendor::ClusterApi)
    }

    /// `None` if nothing has changed since the last call.
    pub(super) async fn members(&mut self, hub: &Hub) -> Result<Option<Vec<Member>>, Error> {
        let (group, kind, _) = self.kind();
        let kind = GroupKind::new(group, kind);
        let resource = hub.resource(&kind);
        let resource = resource.ok_or(discovery::Error::NotServed(kind))?;
        let contexts = self.options.kubeconfig.contexts()?;
        if let Some((version, last)) = self.last.take()
            && self.is_watched()
            && last.is_same(&contexts)
            && self.listed_at.elapsed() < RELIST_AFTER
            && let Some(version) = self.unchanged_since(hub, resource, version).await
        {
            self.last = Some((version, contexts));
            return Ok(None);
        }

        let (objects, version) = hub.cluster.list_whole(resource, &self.query).await?;
        self.listed_at = Instant::now();
        let (each, options) = (objects.iter(), &self.options);
        let allow_exec = options.allow_exec;
        let entries = match &self.vendor {
            Vendor::ArgoCd => Vec::from_iter(each.filter_map(|it| argocd::entry(it, options, hub))),
            Vendor::ClusterApi => cluster_api::entries(hub, &objects, allow_exec).await?,
            Vendor::ClusterProfiles(providers) => each.map(|it| providers.entry(it)).collect(),
            Vendor::Secrets => each.map(|it| secrets::entry(it, allow_exec)).collect(),
        };
        let members = self.members_of(entries, &contexts);
        self.last = Some((version, contexts));
        Ok(Some(members))
    }

    /// The version to go on from, if a short watch shows no change. It costs far less than a list.
    async fn unchanged_since(
        &self,
        hub: &Hub,
        resource: &Resource,
        mut version: String,
    ) -> Option<String> {
        let watch = async {
            let length = Duration::from_secs(2);
            let events = hub.cluster.watch(resource, &self.query, &version, length);
            let mut events = pin!(events.await.ok()?);
            while let Some(event) = events.next().await {
                let Ok(Event::Bookmark(newer)) = event else {
                    return None;
                };
                version = newer;
            }
            Some(version)
        };
        timeout(Duration::from_secs(10), watch).await.ok()?
    }

    fn members_of(&self, entries: Vec<Entry>, contexts: &Contexts) -> Vec<Member> {
        let namesakes = entries.iter().counts_by(|entry| entry.name.clone());
        let member = |entry: Entry| {
            let name = match namesakes[&entry.name] {
                1 => entry.name,
                _ => entry.unique_name,
            };
            let config = match (entry.not_ready, entry.login) {
                (Some(why), _) => ClusterConfig::not_ready(&name, why),
                _ if contexts.has(&name) => stand_in(contexts.member(&name), &entry.servers),
                (None, Ok(config)) => config.named(&name),
                (None, Err(why)) => ClusterConfig::unusable(&name, why),
            };
            Member {
                labels: entry.labels,
                namespaces: entry.namespaces,
                ..Member::new(&name, self.source(), Source::Live(config))
            }
        };
        entries.into_iter().map(member).collect()
    }
}

/// A context of a member's name, unless it leads to another cluster than the list does. The context
/// keeps its own server, or whoever writes the list could have the user's credentials sent anywhere.
pub(super) fn stand_in(context: ClusterConfig, servers: &[String]) -> ClusterConfig {
    let Some(((own, _), listed)) = context.address().zip(servers.first()) else {
        return context;
    };
    if servers.iter().any(|it| client::is_same_server(&own, it)) {
        return context;
    }
    let why = format!(
        "it is listed at {}, and the context of its name is for {own}; rename the context, or if both \
         are one cluster, add --members {}",
        text::masked(listed),
        context.name,
    );
    ClusterConfig::unusable(&context.name, why)
}
