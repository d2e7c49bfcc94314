//! An object that the live test created. Nothing else can be read or deleted through it.

use std::fmt;

use kube::Api;
use kube::api::{DeleteParams, DynamicObject, PostParams, Preconditions};
use serde_json::{Value, json};

use super::Live;
use crate::{
    api::{GroupKind, Resource, json::text},
    client::{self, Cluster},
    scorecard::csv,
};

/// Holds the run's ID, for a creation whose answer was lost.
const RUN_ANNOTATION: &str = "statusagg.io/scorecard-run";

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("it has no metadata.name")]
    Unnamed,
    #[error("its metadata is malformed: {0}")]
    Malformed(serde_json::Error),
    #[error("the cluster does not serve its type; install the operator and its CRDs first")]
    NotServed,
    #[error(
        "it already exists, and is left alone; use another namespace, or another name with --cr"
    )]
    Exists,
    #[error(transparent)]
    Cluster(client::Error),
}

pub(super) struct Subject {
    cluster: Cluster,
    api: Api<DynamicObject>,
    created: Value,
}

impl Subject {
    pub async fn create(live: &Live, resource: &Value) -> Result<Self, Error> {
        let resource = &with_namespace_variable(live, resource)?;
        let mut object = fresh_copy(resource)?;
        let name = object.metadata.name.clone().ok_or(Error::Unnamed)?;
        object
            .metadata
            .annotations
            .get_or_insert_default()
            .insert(RUN_ANNOTATION.to_owned(), live.run_id.clone());

        let (cluster, api) = (live.hub.cluster.clone(), api_for(live, resource)?);
        let params = PostParams {
            field_manager: Some("statusagg".to_owned()),
            ..PostParams::default()
        };
        let created = match cluster
            .attempt(|| "create it".to_owned(), api.create(&params, &object))
            .await
        {
            Ok(created) => json!(created),
            // The object may have been made all the same, even by a try that was then repeated.
            Err(error) => {
                let found = cluster
                    .attempt(|| "get it".to_owned(), api.get(&name))
                    .await;
                let is_ours =
                    |found: &Value| found["metadata"]["annotations"][RUN_ANNOTATION] == live.run_id;
                let error = if error.is_conflict() {
                    Error::Exists
                } else {
                    Error::Cluster(error)
                };
                found
                    .ok()
                    .map(|found| json!(found))
                    .filter(is_ours)
                    .ok_or(error)?
            }
        };
        Ok(Self {
            cluster,
            api,
            created,
        })
    }

    pub fn as_created(&self) -> &Value {
        &self.created
    }

    /// The object as it is now; `None` once it is gone, even if another has taken its name.
    pub async fn read(&self) -> Result<Option<Value>, client::Error> {
        let found = self
            .cluster
            .attempt(
                || "get it".to_owned(),
                self.api.get_opt(self.metadata("name")),
            )
            .await?;
        Ok(found
            .map(|found| json!(found))
            .filter(|found| found["metadata"]["uid"] == self.metadata("uid")))
    }

    pub async fn delete(&self) -> Result<(), client::Error> {
        let uid = Some(self.metadata("uid").to_owned());
        let params = DeleteParams::background().preconditions(Preconditions {
            uid,
            resource_version: None,
        });
        match self
            .cluster
            .attempt(
                || "delete it".to_owned(),
                self.api.delete(self.metadata("name"), &params),
            )
            .await
        {
            // A conflict means that ours is gone and the name is now someone else's.
            Err(error) if !error.is_not_found() && !error.is_conflict() => Err(error),
            _ => Ok(()),
        }
    }

    fn metadata(&self, field: &str) -> &str {
        text(&self.created["metadata"][field])
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&csv::label(&self.created))?;
        match self.metadata("namespace") {
            "" => Ok(()),
            namespace => write!(f, " in {namespace}"),
        }
    }
}

/// A file for the conformance suite may say `${namespace}`, and `$${` for the text `${`.
fn with_namespace_variable(live: &Live, resource: &Value) -> Result<Value, Error> {
    if live.resources.is_none() {
        return Ok(resource.clone());
    }
    let client = live.hub.cluster.client();
    let namespace = live
        .namespace
        .as_deref()
        .unwrap_or(client.default_namespace());
    let text = resource.to_string();
    let parts: Vec<String> = text
        .split("$${")
        .map(|part| part.replace("${namespace}", namespace))
        .collect();
    serde_json::from_str(&parts.join("${")).map_err(Error::Malformed)
}

/// The resource without its status, which must come from the operator, or what a server filled in.
fn fresh_copy(resource: &Value) -> Result<DynamicObject, Error> {
    let metadata = &resource["metadata"];
    let mut fields = resource.as_object().cloned().unwrap_or_default();
    fields.remove("status");
    fields.insert(
        "metadata".to_owned(),
        json!({"name": metadata["name"], "labels": metadata["labels"], "annotations": metadata["annotations"]}),
    );
    serde_json::from_value(fields.into()).map_err(Error::Malformed)
}

fn api_for(live: &Live, resource: &Value) -> Result<Api<DynamicObject>, Error> {
    let csv::Api {
        group,
        version,
        kind,
    } = csv::Api::of_object(resource);
    let served = live
        .hub
        .resource(&GroupKind::new(group, kind))
        .ok_or(Error::NotServed)?;
    let target = client::api_resource(&Resource {
        version: version.to_owned(),
        ..served.clone()
    });
    let client = live.hub.cluster.client().clone();
    let own = resource["metadata"]["namespace"]
        .as_str()
        .filter(|namespace| !namespace.is_empty());
    Ok(match live.namespace.as_deref().or(own) {
        _ if !served.namespaced => Api::all_with(client, &target),
        Some(namespace) => Api::namespaced_with(client, namespace, &target),
        None => Api::default_namespaced_with(client, &target),
    })
}
