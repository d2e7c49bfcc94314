//! Which kinds a cluster serves, and their schemas. Neither needs any RBAC.

use futures::{StreamExt, TryStreamExt, future, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroupList, APIResourceList};
use kube::core::discovery::v2::{ACCEPT_AGGREGATED_DISCOVERY_V2, APIGroupDiscoveryList};

use super::{Cause, Cluster, Error};
use crate::api::{GroupKind, Resource, schema::OpenApi};

impl Cluster {
    /// Every resource, with each kind's preferred version first.
    pub async fn resources(&self) -> Result<Vec<Resource>, Error> {
        let list = |path| self.get_path_as(path, ACCEPT_AGGREGATED_DISCOVERY_V2);
        let served: Vec<Resource> = match future::try_join(list("/api"), list("/apis")).await {
            Ok((core, groups)) => [core, groups].into_iter().flat_map(aggregated).collect(),
            Err(error) if matches!(error.cause, Cause::Garbled) => Vec::new(),
            Err(error) => return Err(self.error("discover the API".to_owned(), error.cause)),
        };
        // A server that does not aggregate discovery answers with something else, and no error.
        if served.is_empty() {
            self.resources_group_by_group().await
        } else {
            Ok(served)
        }
    }

    async fn resources_group_by_group(&self) -> Result<Vec<Resource>, Error> {
        let versions = self.api_versions().await?;
        let lists = stream::iter(versions)
            .map(async |version| unless_aggregated(self.resources_of(&version).await, &[404, 503]));
        lists.buffered(8).try_concat().await
    }

    /// Every API server has this list. So it tells one that lacks a group from a proxy that answers
    /// 404 to everything, which asking for the group alone would not.
    async fn api_versions(&self) -> Result<Vec<String>, Error> {
        let list: APIGroupList = self.get_path("/apis").await?;
        if list.groups.is_empty() {
            return Err(self.error("get /apis".to_owned(), Cause::Garbled));
        }
        let versions = list.groups.into_iter().flat_map(|group| group.versions);
        let core = std::iter::once("v1".to_owned());
        Ok(core.chain(versions.map(|v| v.group_version)).collect())
    }

    async fn resources_of(&self, api_version: &str) -> Result<Vec<Resource>, Error> {
        let list: APIResourceList = self.get_path(&api_path(api_version)).await?;
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let all = &list.resources;
        let resources = all.iter().filter(|it| !it.name.contains('/'));
        let resources = resources.map(|resource| Resource {
            kind: GroupKind::new(group, &resource.kind),
            version: version.to_owned(),
            plural: resource.name.clone(),
            short_names: resource.short_names.clone().unwrap_or_default(),
            categories: resource.categories.clone().unwrap_or_default(),
            namespaced: resource.namespaced,
            has_status_subresource: (all.iter())
                .any(|it| it.name == format!("{}/status", resource.name)),
            only_metadata: false,
        });
        Ok(resources.collect())
    }

    /// A kind as this cluster serves it, in whichever version; `None` if it does not.
    pub async fn resource(&self, kind: &GroupKind) -> Result<Option<Resource>, Error> {
        let mut versions = self.api_versions().await?;
        versions.retain(|version| version.split_once('/').unwrap_or_default().0 == kind.group);
        for version in versions {
            let resources = self.resources_of(&version).await?;
            if let Some(found) = resources.into_iter().find(|it| it.kind == *kind) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The schemas of one group and version. A new CRD has none yet, and an aggregated API may never.
    pub async fn open_api(&self, api_version: &str) -> Result<OpenApi, Error> {
        let path = format!("/openapi/v3{}", api_path(api_version));
        unless_aggregated(self.get_path(&path).await, &[404])
    }
}

/// An aggregated API answers with one of `codes`, or with anything at all, and must not hide the other
/// groups. Any other error stands, since a group that is taken for empty has its failures left out.
fn unless_aggregated<T: Default>(answer: Result<T, Error>, codes: &[u16]) -> Result<T, Error> {
    answer.or_else(|error| match &error.cause {
        Cause::Refused(status) if codes.contains(&status.code) => Ok(T::default()),
        Cause::Garbled => Ok(T::default()),
        _ => Err(error),
    })
}

pub(super) fn api_path(api_version: &str) -> String {
    match api_version.contains('/') {
        true => format!("/apis/{api_version}"),
        false => format!("/api/{api_version}"),
    }
}

fn aggregated(list: APIGroupDiscoveryList) -> Vec<Resource> {
    let mut served = Vec::new();
    for group in list.items {
        let name = group.metadata.and_then(|it| it.name).unwrap_or_default();
        for version in group.versions {
            served.extend(version.resources.into_iter().filter_map(|resource| {
                let mut subresources = resource.subresources.iter().flat_map(|it| &it.subresource);
                Some(Resource {
                    has_status_subresource: subresources.any(|name| name == "status"),
                    kind: GroupKind::new(&name, &resource.response_kind?.kind?),
                    version: version.version.clone()?,
                    plural: resource.resource?,
                    short_names: resource.short_names,
                    categories: resource.categories,
                    namespaced: resource.scope.as_deref() == Some("Namespaced"),
                    only_metadata: false,
                })
            }));
        }
    }
    served
}
