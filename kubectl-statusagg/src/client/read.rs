//! Reading objects.

use kube::api::{GetParams, ListParams, LogParams};
use kube::core::ListMeta;
use serde::Deserialize;

use super::{Cluster, Error, requests};
use crate::api::{Key, Object, Resource, Selector};

const PAGE_SIZE: u32 = 500;
const LONGEST_LOG: i64 = 64 * 1024;

/// What one list or watch asks the server for. The default is everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// Empty for all namespaces.
    pub namespace: String,
    pub name: Option<String>,
    pub selector: Selector,
    /// A field selector, where there is no name.
    pub fields: Option<&'static str>,
}

impl Query {
    pub fn in_namespace(namespace: &str) -> Self {
        Self {
            namespace: namespace.to_owned(),
            ..Self::default()
        }
    }

    /// For one object.
    pub fn of(key: &Key) -> Self {
        Self {
            name: Some(key.name.clone()),
            ..Self::in_namespace(&key.namespace)
        }
    }

    /// Whether an object with this key could be among the answers.
    pub fn covers(&self, key: &Key) -> bool {
        (self.namespace.is_empty() || self.namespace == key.namespace)
            && self.name.as_ref().is_none_or(|name| *name == key.name)
    }

    pub(super) fn label_selector(&self) -> Option<String> {
        (!self.selector.selects_all()).then(|| self.selector.to_string())
    }

    pub(super) fn field_selector(&self) -> Option<String> {
        self.name
            .as_ref()
            .map(|name| format!("metadata.name={name}"))
            .or(self.fields.map(str::to_owned))
    }

    fn params(&self, limit: u32) -> ListParams {
        ListParams {
            label_selector: self.label_selector(),
            field_selector: self.field_selector(),
            limit: Some(limit),
            ..ListParams::default()
        }
    }

    /// `list httproutes.gateway.networking.k8s.io in namespace shop`.
    pub(super) fn action(&self, verb: &str, resource: &Resource) -> String {
        let action = format!("{verb} {}", resource.qualified_plural());
        match self.namespace.as_str() {
            namespace if resource.namespaced && !namespace.is_empty() => {
                format!("{action} in namespace {namespace}")
            }
            _ => action,
        }
    }
}

/// What a cluster's store says of a list.
#[derive(Debug)]
pub struct Probe {
    version: String,
    /// The first object, with a digest of its UID.
    first: Option<(Key, u64)>,
}

impl Probe {
    /// Whether a watch may go on from `version`, where `last` is the probe before this one. In a
    /// cluster that was restored the versions go back, and in one that was rebuilt every UID is new.
    /// `listed` has the digests of the UIDs that the list began with.
    pub fn continues(&self, last: &Self, version: &str, listed: &[u64]) -> bool {
        let number = |version: &str| version.parse::<u64>().ok();
        let went_back = number(&self.version)
            .zip(number(version))
            .is_some_and(|(now, ours)| now < ours);
        let is_known = |(_, uid): &(Key, u64)| listed.contains(uid);
        !went_back && (last.first == self.first || self.first.as_ref().is_some_and(is_known))
    }

    /// If anything was stored after `version`, a query for one object that exists. A watch that
    /// starts from nothing has to deliver that object at once.
    pub fn witness(&self, version: &str) -> Option<Query> {
        let (key, _) = self.first.as_ref().filter(|_| self.version != version)?;
        Some(Query::of(key))
    }
}

#[derive(Deserialize)]
struct Page {
    metadata: ListMeta,
    items: Option<Vec<Object>>,
}

impl Cluster {
    /// Lists page by page, hands each object to `sink`, and returns the version to watch from.
    /// Of Secrets it asks only for the metadata.
    pub async fn list(
        &self,
        resource: &Resource,
        query: &Query,
        sink: impl FnMut(Object),
    ) -> Result<String, Error> {
        let only_metadata = resource.kind.is_secret();
        self.pages(resource, query, only_metadata, sink).await
    }

    /// All of a short list at once, the data of Secrets included, and its version.
    pub async fn list_whole(
        &self,
        resource: &Resource,
        query: &Query,
    ) -> Result<(Vec<Object>, String), Error> {
        let mut objects = Vec::new();
        let keep = |object| objects.push(object);
        let version = self.pages(resource, query, false, keep).await?;
        Ok((objects, version))
    }

    /// The names in a list.
    pub async fn names(&self, resource: &Resource, query: &Query) -> Result<Vec<String>, Error> {
        let mut names = Vec::new();
        let keep = |object: Object| names.push(object.name().to_owned());
        self.pages(resource, query, true, keep).await?;
        Ok(names)
    }

    async fn pages(
        &self,
        resource: &Resource,
        query: &Query,
        only_metadata: bool,
        mut sink: impl FnMut(Object),
    ) -> Result<String, Error> {
        let mut params = query.params(PAGE_SIZE);
        loop {
            let page = self.page(resource, query, &params, only_metadata).await?;
            for item in page.items.unwrap_or_default() {
                sink(match only_metadata && resource.kind.is_secret() {
                    true => item.without_secret_data(),
                    false => item.typed_as(resource),
                });
            }
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(page.metadata.resource_version.unwrap_or_default());
            }
        }
    }

    /// Lists one object. A server takes watches from its cache even when its store is dead, but it
    /// has to ask the store for this.
    pub async fn probe(&self, resource: &Resource, query: &Query) -> Result<Probe, Error> {
        // With the labels, the server might have to search all its objects to find one.
        let (mut params, only_metadata) = (query.params(1), resource.kind.is_secret());
        params.label_selector = None;
        let page = self.page(resource, query, &params, only_metadata).await?;
        Ok(Probe {
            version: page.metadata.resource_version.unwrap_or_default(),
            first: page
                .items
                .iter()
                .flatten()
                .next()
                .map(|it| (it.key(), it.uid_digest())),
        })
    }

    /// Whether a list has an object, at the cost of one.
    pub async fn has_any(&self, resource: &Resource, query: &Query) -> Result<bool, Error> {
        let page = self.page(resource, query, &query.params(1), true).await?;
        Ok(page.items.is_some_and(|items| !items.is_empty()))
    }

    /// The last lines of a container's log, or of that of its `previous` run.
    pub async fn log(
        &self,
        pod: &Key,
        container: &str,
        previous: bool,
        lines: u16,
    ) -> Result<String, Error> {
        let params = LogParams {
            container: Some(container.to_owned()),
            previous,
            tail_lines: Some(lines.into()),
            limit_bytes: Some(LONGEST_LOG),
            ..LogParams::default()
        };
        let request =
            requests(&Resource::usual("", "Pod"), &pod.namespace).logs(&pod.name, &params);
        let body = self
            .attempt(|| format!("get the log of {pod}"), self.body(request))
            .await?;
        Ok(String::from_utf8_lossy(&body).into_owned())
    }

    async fn page(
        &self,
        resource: &Resource,
        query: &Query,
        params: &ListParams,
        only_metadata: bool,
    ) -> Result<Page, Error> {
        let requests = requests(resource, &query.namespace);
        let request = match only_metadata {
            true => requests.list_metadata(params),
            false => requests.list(params),
        };
        self.send(|| query.action("list", resource), request).await
    }

    /// As [`Self::list`], but with digests of Secrets, and in another API version if this one is not
    /// served, which it then returns. `None` if the kind is not served at all.
    pub async fn list_any_version(
        &self,
        resource: &Resource,
        query: &Query,
        mut sink: impl FnMut(Object),
    ) -> Result<Option<(Resource, String)>, Error> {
        let (is_secret, only_metadata) = (resource.kind.is_secret(), resource.only_metadata);
        let mut sink = |it: Object| match is_secret {
            true => sink(it.without_secret_data()),
            false => sink(it),
        };
        // Members nearly always serve the hub's version, so discovery waits until one does not.
        match self.pages(resource, query, only_metadata, &mut sink).await {
            Err(error) if error.is_not_found() => {
                let Some(served) = self.resource(&resource.kind).await? else {
                    return Ok(None);
                };
                let version = self.pages(&served, query, only_metadata, sink).await?;
                Ok(Some((served, version)))
            }
            listed => Ok(Some((resource.clone(), listed?))),
        }
    }

    /// A Secret with a member's login. One that is missing or forbidden is that member's problem
    /// alone, and so is the inner error.
    pub async fn secret(&self, key: &Key) -> Result<Result<Object, String>, Error> {
        let secrets = Resource::usual("", "Secret");
        match self.get(&secrets, key).await {
            Ok(secret) => Ok(secret.ok_or_else(|| format!("the Secret {key} does not exist"))),
            Err(error) if error.is_forbidden() => Ok(Err(error.to_string())),
            Err(error) => Err(error),
        }
    }

    /// One object, or `None` if there is none.
    pub async fn get(&self, resource: &Resource, key: &Key) -> Result<Option<Object>, Error> {
        let request = requests(resource, &key.namespace).get(&key.name, &GetParams::default());
        let action = || Query::in_namespace(&key.namespace).action("get", resource);
        match self.send(action, request).await {
            Ok(object) => Ok(Some(object)),
            // A proxy's 404 says nothing of the object.
            Err(error) if error.is_not_found() && error.names_an_object() => Ok(None),
            Err(error) => Err(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_watch_goes_on_only_while_versions_rise_and_the_first_object_is_a_known_one() {
        let probe = |version: &str, uid| Probe {
            version: version.to_owned(),
            first: Some((Key::default(), uid)),
        };
        let last = probe("90", 1);
        let now = [
            ("100", 1),
            ("99", 1),
            ("1000", 2),
            ("1000", 3),
            ("opaque", 1),
        ];
        let goes_on = now.map(|(version, uid)| probe(version, uid).continues(&last, "100", &[3]));
        assert_eq!(goes_on, [true, false, false, true, true]);
    }
}
