//! A live hub: from a selection to kinds and scopes.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, stream};

use super::{Error, Scope, Selection, Target, files, selection};
use crate::{
    cluster::{self, Cluster},
    model::{GroupKind, Key, KindSchema, Object, Resource, resource},
    rules::Rules,
};

/// A hub that answered, and what it serves.
#[derive(Clone)]
pub struct Hub {
    pub cluster: Cluster,
    pub served: Vec<Resource>,
}

impl Hub {
    pub async fn discover(cluster: Cluster) -> Result<Self, cluster::Error> {
        Ok(Self {
            served: cluster.resources().await?,
            cluster,
        })
    }

    /// A kind in its preferred version.
    pub fn resource(&self, kind: &GroupKind) -> Option<&Resource> {
        self.served.iter().find(|resource| resource.kind == *kind)
    }

    /// The selected kinds, each with its schema, rule and scope.
    pub async fn targets(
        &self,
        selection: &Selection,
        rules: &Rules,
        by_owner: bool,
    ) -> Result<Vec<Target>, Error> {
        let is_default = selection.is_default();
        let scopes = self.scopes(selection)?;
        if scopes.iter().any(|(resource, _)| resource.kind.is_secret()) {
            return Err(Error::Usage("Secrets have no status"));
        }
        let mut schemas = self
            .schemas(scopes.iter().map(|(resource, _)| *resource))
            .await;

        let mut targets = Vec::new();
        for (resource, scope) in scopes {
            let schema = match schemas.remove(&resource.kind) {
                Some(schema) => schema,
                // Someone else's broken API, looked into only in case it has a policy.
                None if is_default && !rules.is_default(resource, &KindSchema::default()) => {
                    continue;
                }
                None => self.late_schema(resource).await?,
            };
            if !is_default || rules.is_default(resource, &schema) {
                let kind = rules.kind(resource.clone(), schema);
                targets.push(Target::new(Arc::new(kind), scope, rules, by_owner));
            }
        }
        Ok(targets)
    }

    /// The selected types, or with none every one that could be among the default ones.
    pub fn scopes(&self, selection: &Selection) -> Result<Vec<(&Resource, Scope)>, Error> {
        let namespace_for = |resource: &Resource| match &selection.namespace {
            _ if !resource.namespaced => "",
            Some(namespace) => namespace,
            None => self.cluster.default_namespace(),
        };
        let scope = |resource: &Resource, keys: BTreeSet<Key>| {
            let is_wide = selection.all_namespaces || !keys.is_empty();
            let namespace = if is_wide { "" } else { namespace_for(resource) };
            Scope {
                namespace: namespace.to_owned(),
                keys,
                selector: selection.selector.clone(),
            }
        };

        let mut scopes = Vec::new();
        if !selection.files.is_empty() {
            if !selection.words.is_empty() {
                return Err(Error::Usage(
                    "give either types or -f; both together need --local",
                ));
            }
            for (kind, objects) in selection::by_kind(files::objects(&selection.files)?) {
                let resource = self
                    .resource(&kind)
                    .ok_or_else(|| Error::NotServed(kind.clone()))?;
                let key = |object: &Object| match (object.namespace(), &selection.namespace) {
                    (own, _) if own.is_empty() || !resource.namespaced => {
                        Ok(Key::new(namespace_for(resource), object.name()))
                    }
                    (own, Some(given)) if own != given => Err(Error::OtherNamespace {
                        key: object.key(),
                        given: given.clone(),
                    }),
                    _ => Ok(object.key()),
                };
                scopes.push((
                    resource,
                    scope(resource, objects.iter().map(key).collect::<Result<_, _>>()?),
                ));
            }
        } else if selection.words.is_empty() {
            let candidates = resource::preferred(&self.served)
                .filter(|resource| resource.has_status_subresource && !resource.kind.is_built_in());
            scopes.extend(candidates.map(|resource| (resource, scope(resource, BTreeSet::new()))));
        } else {
            for wanted in selection.types(&self.served)? {
                let keys = wanted
                    .names
                    .iter()
                    .map(|name| Key::new(namespace_for(wanted.resource), name));
                scopes.push((wanted.resource, scope(wanted.resource, keys.collect())));
            }
        }
        Ok(scopes)
    }

    /// The schemas that can be had at once, with one request for each group and version.
    async fn schemas(
        &self,
        resources: impl Iterator<Item = &Resource>,
    ) -> BTreeMap<GroupKind, KindSchema> {
        let mut by_version: BTreeMap<String, Vec<GroupKind>> = BTreeMap::new();
        for resource in resources {
            by_version
                .entry(resource.api_version())
                .or_default()
                .push(resource.kind.clone());
        }
        let fetched = stream::iter(by_version).map(async |(version, kinds)| {
            let document = self.cluster.open_api(&version).await.unwrap_or_default();
            let schemas = kinds
                .into_iter()
                .filter_map(|kind| Some((document.kind(&kind)?, kind)));
            schemas
                .map(|(schema, kind)| (kind, schema))
                .collect::<Vec<_>>()
        });
        fetched
            .buffer_unordered(4)
            .concat()
            .await
            .into_iter()
            .collect()
    }

    /// A new CRD shows in discovery a moment before it does in OpenAPI.
    async fn late_schema(&self, resource: &Resource) -> Result<KindSchema, Error> {
        for _ in 0..20 {
            match self.cluster.open_api(&resource.api_version()).await {
                Ok(document) => match document.kind(&resource.kind) {
                    Some(schema) => return Ok(schema),
                    None => tokio::time::sleep(Duration::from_millis(250)).await,
                },
                Err(error) if error.is_not_found() => {
                    tokio::time::sleep(Duration::from_millis(250)).await
                }
                Err(error) => return Err(error.into()),
            }
        }
        Err(Error::NoSchema(resource.kind.clone()))
    }
}
