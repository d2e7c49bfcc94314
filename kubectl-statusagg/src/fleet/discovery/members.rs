//! Resolving types on the members, where there is no hub or the hub lacks a type.

use std::collections::HashSet;

use futures::{StreamExt, stream};

use super::{Error, Hub, Selection, Target};
use crate::{
    api::{Object, Resource},
    client::{self, Cluster},
    rules::Rules,
};

/// The first answer is nearly always enough. The others are asked so that a silent member costs no time.
const FIRST_AT_ONCE: usize = 4;

/// What some clusters serve between them.
#[derive(Default)]
pub struct Served {
    /// Each has only the kinds that none before it has.
    clusters: Vec<Hub>,
    pub resources: Vec<Resource>,
    pub failures: Vec<client::Error>,
}

impl Served {
    pub fn add(&mut self, mut cluster: Hub) {
        let known = HashSet::<_>::from_iter(self.resources.iter().map(|it| &it.kind));
        cluster.served.retain(|new| !known.contains(&new.kind));
        if !cluster.served.is_empty() {
            self.resources.extend(cluster.served.iter().cloned());
            self.clusters.push(cluster);
        }
    }

    /// Asks members until every type that `selection` or `objects` names is known. The default
    /// selection names none, and any member may have a policy of its own, so then all are asked.
    pub async fn ask(&mut self, members: &[&Cluster], selection: &Selection, objects: &[Object]) {
        let is_enough = |known: &[Resource]| {
            let is_known = |object: &Object| known.iter().any(|it| it.kind == object.group_kind());
            !selection.names_no_kind()
                && selection.types(known).is_ok()
                && objects.iter().all(is_known)
        };
        // After a short wait for the first few, the rest join in.
        let staggered = members.iter().enumerate().map(async |(index, member)| {
            if index >= FIRST_AT_ONCE && !selection.names_no_kind() {
                tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            }
            let served = member.with_permit().await?.resources().await?;
            let cluster = Cluster::clone(member);
            Ok(Hub { cluster, served })
        });
        let mut answers = stream::FuturesUnordered::from_iter(staggered);
        while !is_enough(&self.resources)
            && let Some(answer) = answers.next().await
        {
            match answer {
                Ok(cluster) => self.add(cluster),
                Err(error) => self.failures.push(error),
            }
        }
    }

    /// A type that only such a member has cannot be known.
    pub fn warn_of_failures(&self) {
        for error in &self.failures {
            tracing::warn!("types are resolved without {}: {error}", error.cluster);
        }
    }

    /// The selected kinds, each with the schema of a member that serves it. `objects` are those of
    /// `-f`: they are given their namespaces, and those that the selection's types leave out are dropped.
    pub async fn targets(
        &self,
        selection: &Selection,
        objects: &mut Vec<Object>,
        namespace: &str,
        rules: &Rules,
    ) -> Result<Vec<Target>, Error> {
        if let Some(error) = self.failures.first().filter(|_| self.clusters.is_empty()) {
            return Err(Error::NoMemberAnswers(error.clone()));
        }
        let scopes = match selection.manifests.is_none() {
            true => selection.scopes(&self.resources, namespace)?,
            false => {
                selection.narrow(objects, &self.resources)?;
                match selection.scopes_of(objects, &self.resources, namespace) {
                    Err(Error::NotServed(kind)) => return Err(Error::NoMemberServes(kind)),
                    scopes => scopes?,
                }
            }
        };
        let mut targets = Vec::new();
        for cluster in &self.clusters {
            let mut served = scopes.clone();
            served.retain(|(resource, _)| cluster.served.contains(resource));
            targets.extend(cluster.targets_of(served, selection, rules).await?);
        }
        let place =
            |(resource, _): &(&Resource, _), target: &Target| resource.kind == *target.group_kind();
        targets.sort_by_key(|target| scopes.iter().position(|scope| place(scope, target)));
        Ok(targets)
    }
}
