//! A live hub: from a selection to kinds and scopes.

use std::{collections::BTreeMap, time::Duration};

use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;

use super::{Error, Scope, Selection, Target};
use crate::{
    api::{GroupKind, KindSchema, Resource, Schema},
    client::{self, Cluster},
    rules::Rules,
};

/// A hub that answered, and what it serves.
#[derive(Clone)]
pub struct Hub {
    pub cluster: Cluster,
    pub served: Vec<Resource>,
}

impl Hub {
    /// Logs in first, so that a credential plugin's time does not count against a request.
    pub async fn connect(cluster: Cluster) -> Result<Self, client::Error> {
        cluster.log_in().await?;
        Self::discover(cluster).await
    }

    pub async fn discover(cluster: Cluster) -> Result<Self, client::Error> {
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
    ) -> Result<Vec<Target>, Error> {
        let namespace = self.cluster.default_namespace();
        let scopes = match (&selection.manifests, selection.words.is_empty()) {
            (None, _) => selection.scopes(&self.served, namespace)?,
            (Some(objects), true) => {
                selection.scopes_of(&mut objects.clone(), &self.served, namespace)?
            }
            (Some(_), false) => {
                return Err(Error::Usage(
                    "give either types or -f; both together need --local or --no-hub",
                ));
            }
        };
        self.targets_of(scopes, selection, rules).await
    }

    /// Gives each kind its schema and rule, and drops those that turn out not to be selected.
    pub(super) async fn targets_of(
        &self,
        scopes: Vec<(&Resource, Scope)>,
        selection: &Selection,
        rules: &Rules,
    ) -> Result<Vec<Target>, Error> {
        if !selection.is_for_verdicts && scopes.iter().any(|(it, _)| it.kind.is_secret()) {
            return Err(Error::Usage("Secrets have no status"));
        }
        let resources = scopes.iter().map(|(resource, _)| *resource);
        let mut schemas = BTreeMap::from_iter(self.schemas(resources).await?);

        let mut targets = Vec::new();
        for (resource, scope) in scopes {
            let schema = match schemas.remove(&resource.kind) {
                Some(schema) => schema,
                // A policy is a CRD, and so has a schema.
                None if selection.is_default()
                    && !rules.is_default(resource, &KindSchema::default()) =>
                {
                    continue;
                }
                None if selection.all_kinds && !resource.has_status_subresource => continue,
                // A verdict can do without, and one aggregated API must not hide all other kinds.
                None if selection.all_kinds
                    && selection.is_for_verdicts
                    && !resource.kind.is_built_in() =>
                {
                    KindSchema::of_status(Some(Schema::default()))
                }
                None => self.late_schema(resource).await?,
            };
            if selection.admits(resource, &schema, rules) {
                let kind = rules.kind(resource.clone(), schema);
                targets.push(Target::new(kind, scope, selection, rules));
            }
        }
        Ok(targets)
    }

    /// The schemas that can be had at once, with one request for each group and version.
    async fn schemas(
        &self,
        resources: impl Iterator<Item = &Resource>,
    ) -> Result<Vec<(GroupKind, KindSchema)>, client::Error> {
        let by_version = resources.into_group_map_by(|it| it.api_version());
        let fetched = stream::iter(by_version).map(async |(version, resources)| {
            let document = self.cluster.open_api(&version).await?;
            let schema = |it: &Resource| Some((it.kind.clone(), document.kind(&it.kind)?));
            Ok(Vec::from_iter(resources.into_iter().filter_map(schema)))
        });
        fetched.buffer_unordered(4).try_concat().await
    }

    /// A new CRD shows in discovery a moment before it does in OpenAPI.
    async fn late_schema(&self, resource: &Resource) -> Result<KindSchema, Error> {
        for _ in 0..20 {
            let document = self.cluster.open_api(&resource.api_version()).await?;
            if let Some(schema) = document.kind(&resource.kind) {
                return Ok(schema);
            }
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
        Err(Error::NoSchema(resource.kind.clone()))
    }
}
