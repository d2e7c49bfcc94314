//! Finds a type on a cluster by any name that kubectl takes.

use std::sync::PoisonError;

use serde::Deserialize;
use serde_json::Value;

use super::{Client, Error, Method, items};

/// One version of a type that a cluster serves.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    #[serde(skip)]
    pub api_version: String,
    pub kind: String,
    #[serde(rename = "name")]
    pub plural: String,
    pub namespaced: bool,
    #[serde(default)]
    pub short_names: Vec<String>,
    /// Whether status is a subresource.
    #[serde(skip)]
    pub has_status: bool,
}

impl Resource {
    /// Empty for the core group.
    pub fn group(&self) -> &str {
        self.api_version
            .rsplit_once('/')
            .map_or("", |(group, _)| group)
    }

    /// Whether `NAME`, `NAME.GROUP` or `NAME.VERSION.GROUP` means this type.
    pub fn answers_to(&self, type_name: &str) -> bool {
        let (name, qualifier) = type_name.split_once('.').unwrap_or((type_name, ""));
        let versioned = qualifier
            .split_once('.')
            .map(|(version, group)| format!("{group}/{version}"));
        let mut names = [&self.kind, &self.plural]
            .into_iter()
            .chain(&self.short_names);
        names.any(|known| known.eq_ignore_ascii_case(name))
            && (qualifier.is_empty()
                || qualifier == self.group()
                || versioned.as_ref() == Some(&self.api_version))
    }

    pub(super) fn collection_path(&self, namespace: &str) -> String {
        let (root, plural) = (root_path(&self.api_version), &self.plural);
        if self.namespaced {
            format!("{root}/namespaces/{namespace}/{plural}")
        } else {
            format!("{root}/{plural}")
        }
    }
}

fn root_path(api_version: &str) -> String {
    let root = if api_version.contains('/') {
        "apis"
    } else {
        "api"
    };
    format!("/{root}/{api_version}")
}

impl Client {
    /// The preferred version of the type that a name such as `sp` or `httproutes.gateway.networking.k8s.io` means.
    pub fn resource(&self, type_name: &str) -> Result<Resource, Error> {
        self.find(type_name, |resource| resource.answers_to(type_name))
    }

    pub(crate) fn resource_of(&self, api_version: &str, kind: &str) -> Result<Resource, Error> {
        self.find(&format!("{kind} in {api_version}"), |resource| {
            resource.api_version == api_version && resource.kind == kind
        })
    }

    /// Drops what is known of the cluster's types, as is needed after a CRD was changed.
    pub fn forget_types(&self) {
        self.served
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clear();
    }

    fn find(&self, name: &str, wanted: impl Fn(&Resource) -> bool) -> Result<Resource, Error> {
        let mut served = self.served.lock().unwrap_or_else(PoisonError::into_inner);
        if !served.iter().any(&wanted) {
            *served = self.discover()?;
        }
        let found = served.iter().find(|resource| wanted(resource)).cloned();
        found.ok_or_else(|| Error::NotServed {
            cluster: self.name().to_owned(),
            name: name.to_owned(),
        })
    }

    /// In the server's order of preference.
    fn discover(&self) -> Result<Vec<Resource>, Error> {
        let groups = self.request(Method::GET, "/apis", None)?;
        let versions = items(&groups["groups"])
            .iter()
            .flat_map(|group| items(&group["versions"]));
        let mut served = Vec::new();
        for api_version in ["v1"]
            .into_iter()
            .chain(versions.filter_map(|version| version["groupVersion"].as_str()))
        {
            match self.request(Method::GET, &root_path(api_version), None) {
                Ok(answer) => served.extend(resources(api_version, items(&answer["resources"]))),
                // One broken aggregated API must not hide the others.
                Err(Error::Refused { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(served)
    }
}

fn resources(api_version: &str, listed: &[Value]) -> impl Iterator<Item = Resource> {
    let all = listed
        .iter()
        .filter_map(|entry| Resource::deserialize(entry).ok());
    all.filter(|resource| !resource.plural.contains('/'))
        .map(move |resource| Resource {
            api_version: api_version.to_owned(),
            has_status: listed
                .iter()
                .any(|entry| entry["name"] == format!("{}/status", resource.plural)),
            ..resource
        })
}
