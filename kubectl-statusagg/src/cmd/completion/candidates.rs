//! What a flag or an argument may be given: fixed words, and names from the kubeconfig and the hub.
//! Someone is waiting at a prompt, so a failure is no name.

use std::{collections::BTreeSet, time::Duration};

use clap::{ArgMatches, FromArgMatches};

use crate::{
    api::resource, check::catalog, client::Query, cmd::flags::ConnectionArgs,
    fleet::discovery::Hub, rules::builtin,
};

const TIMEOUT: Duration = Duration::from_secs(2);
const GOALS: [&str; 4] = [
    "healthy",
    "populated",
    "condition=Accepted",
    "condition=Ready",
];

/// What the finished words of the line say.
pub struct Line {
    /// `None` if its flags are not valid.
    connection: Option<ConnectionArgs>,
    is_local: bool,
    objects: Vec<String>,
}

impl Line {
    pub fn new(matches: &ArgMatches) -> Self {
        let objects = matches.try_get_many("words").ok().flatten();
        Self {
            connection: ConnectionArgs::from_arg_matches(matches).ok(),
            is_local: matches!(matches.try_get_one("local"), Ok(Some(true))),
            objects: objects.into_iter().flatten().cloned().collect(),
        }
    }

    /// The values of the flag `long`, or with `None` of an argument, of which `typed` is the start.
    pub async fn candidates(&self, long: Option<&str>, typed: &str) -> Vec<String> {
        match long {
            Some("fleet" | "save") => crate::files::fleet::names(),
            Some("context") => self.contexts(),
            Some("members" | "allow-unreachable") => next_in_list(typed, self.contexts()),
            Some(
                "namespace" | "install-namespace" | "argocd" | "cluster-api" | "cluster-profiles"
                | "member-secrets",
            ) => self.names("namespaces").await,
            Some("for") => GOALS.map(String::from).into(),
            Some("ignore") => next_in_list(typed, catalog::ALL.iter().map(|it| it.name.into())),
            Some(_) => Vec::new(),
            None => self.objects(typed).await,
        }
    }

    /// `TYPE[,TYPE] [NAME...]` or `TYPE/NAME...`, less those that are on the line already.
    async fn objects(&self, typed: &str) -> Vec<String> {
        let mut words = match (typed.split_once('/'), self.objects.first()) {
            (Some((type_, _)), _) => {
                let names = self.names(type_).await.into_iter();
                names.map(|name| format!("{type_}/{name}")).collect()
            }
            (None, Some(type_)) if !type_.contains('/') => self.names(type_).await,
            (None, _) => next_in_list(typed, self.types().await),
        };
        words.retain(|word| !self.objects.contains(word));
        words
    }

    fn contexts(&self) -> Vec<String> {
        let names = |it: &ConnectionArgs| Some(it.kubeconfig().contexts().ok()?.names());
        self.connection.as_ref().and_then(names).unwrap_or_default()
    }

    /// The types that have a status: the hub's, or else the built-in ones.
    async fn types(&self) -> BTreeSet<String> {
        let hub = in_time(self.hub()).await;
        let served = hub.map_or_else(builtin::known_resources, |hub| hub.served);
        let types = served.iter().filter(|it| it.has_status_subresource);
        (types.map(|it| resource::shortest_plural(it, &served))).collect()
    }

    async fn names(&self, type_: &str) -> Vec<String> {
        let list = async {
            let Hub { cluster, served } = self.hub().await?;
            let resource = *resource::resolve(type_, &served).ok()?.first()?;
            let namespace = self.connection.as_ref()?.namespace.as_deref();
            let query = Query::in_namespace(namespace.unwrap_or(cluster.default_namespace()));
            cluster.names(resource, &query).await.ok()
        };
        in_time(list).await.unwrap_or_default()
    }

    async fn hub(&self) -> Option<Hub> {
        let connection = self.connection.as_ref().filter(|_| !self.is_local)?;
        connection.hub().await.ok()
    }
}

async fn in_time<T>(lookup: impl Future<Output = Option<T>>) -> Option<T> {
    tokio::time::timeout(TIMEOUT, lookup).await.ok()?
}

/// The ways to finish the last item of a list such as `a,!b`.
fn next_in_list(typed: &str, items: impl IntoIterator<Item = String>) -> Vec<String> {
    let done = typed.trim_end_matches(|c| c != ',' && c != '!');
    let is_unused = |item: &String| done.split(',').all(|used| used != item);
    let unused = items.into_iter().filter(is_unused);
    unused.map(|item| format!("{done}{item}")).collect()
}
