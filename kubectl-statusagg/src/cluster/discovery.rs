//! Which kinds a cluster serves, and their schemas. Neither needs any RBAC.

use futures::{StreamExt, future, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIGroupList, APIResourceList};
use kube::client::APIGroupDiscoveryList;

use super::{Cluster, Error};
use crate::model::{GroupKind, Resource, schema::OpenApi};

impl Cluster {
    /// Every resource, with each kind's preferred version first.
    pub async fn resources(&self) -> Result<Vec<Resource>, Error> {
        let both = future::try_join(
            self.client.list_core_api_versions_aggregated(),
            self.client.list_api_groups_aggregated(),
        );
        let served: Vec<Resource> = match self.attempt(|| "discover the API".to_owned(), both).await
        {
            Ok((core, groups)) => aggregated(core).chain(aggregated(groups)).collect(),
            Err(error) if matches!(error.cause, super::Cause::Garbled) => Vec::new(),
            Err(error) => return Err(error),
        };
        // A server that does not aggregate discovery answers with something else, and no error.
        if served.is_empty() {
            self.resources_group_by_group().await
        } else {
            Ok(served)
        }
    }

    async fn resources_group_by_group(&self) -> Result<Vec<Resource>, Error> {
        let groups: APIGroupList = self.get_path("/apis").await?;
        let versions = groups.groups.into_iter().flat_map(|group| group.versions);
        let versions: Vec<String> = std::iter::once("v1".to_owned())
            .chain(versions.map(|v| v.group_version))
            .collect();
        // One broken aggregated API must not hide the others.
        let lists = stream::iter(versions)
            .map(async |version| self.resources_of(&version).await.unwrap_or_default());
        Ok(lists.buffered(8).concat().await)
    }

    async fn resources_of(&self, api_version: &str) -> Result<Vec<Resource>, Error> {
        let list: APIResourceList = self
            .get_path(&format!("/{}", api_path(api_version)))
            .await?;
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let has_status = |plural: &str| {
            list.resources
                .iter()
                .any(|r| r.name == format!("{plural}/status"))
        };
        let resources = list
            .resources
            .iter()
            .filter(|resource| !resource.name.contains('/'));
        Ok(resources
            .map(|resource| Resource {
                kind: GroupKind::new(group, &resource.kind),
                version: version.to_owned(),
                plural: resource.name.clone(),
                short_names: resource.short_names.clone().unwrap_or_default(),
                categories: resource.categories.clone().unwrap_or_default(),
                namespaced: resource.namespaced,
                has_status_subresource: has_status(&resource.name),
            })
            .collect())
    }

    /// A kind as this cluster serves it, in whichever version; `None` if it does not.
    pub async fn resource(&self, kind: &GroupKind) -> Result<Option<Resource>, Error> {
        let versions = match kind.group.as_str() {
            "" => vec!["v1".to_owned()],
            group => match self.get_path::<APIGroup>(&format!("/apis/{group}")).await {
                Ok(group) => group
                    .versions
                    .into_iter()
                    .map(|v| v.group_version)
                    .collect(),
                Err(error) if error.is_not_found() => Vec::new(),
                Err(error) => return Err(error),
            },
        };
        for version in versions {
            let resources = self.resources_of(&version).await?;
            if let Some(found) = resources
                .into_iter()
                .find(|resource| resource.kind == *kind)
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The schemas of one group and version.
    pub async fn open_api(&self, api_version: &str) -> Result<OpenApi, Error> {
        self.get_path(&format!("/openapi/v3/{}", api_path(api_version)))
            .await
    }
}

fn api_path(api_version: &str) -> String {
    let root = if api_version.contains('/') {
        "apis"
    } else {
        "api"
    };
    format!("{root}/{api_version}")
}

fn aggregated(list: APIGroupDiscoveryList) -> impl Iterator<Item = Resource> {
    list.items.into_iter().flat_map(|group| {
        let name = group
            .metadata
            .and_then(|metadata| metadata.name)
            .unwrap_or_default();
        group.versions.into_iter().flat_map(move |version| {
            let group = name.clone();
            version.resources.into_iter().filter_map(move |resource| {
                let mut subresources = resource.subresources.iter();
                Some(Resource {
                    has_status_subresource: subresources
                        .any(|s| s.subresource.as_deref() == Some("status")),
                    kind: GroupKind::new(&group, &resource.response_kind?.kind?),
                    version: version.version.clone()?,
                    plural: resource.resource?,
                    short_names: resource.short_names,
                    categories: resource.categories,
                    namespaced: resource.scope.as_deref() == Some("Namespaced"),
                })
            })
        })
    })
}
