//! An object that the live test created. Nothing else can be read or deleted through it.

use std::fmt;

use kube::core::ObjectMeta;
use serde_json::{Value, json};

use super::Live;
use crate::{
    api::{
        GroupKind, Object, Resource,
        json::{self, text},
    },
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
    served: Resource,
    created: Value,
}

impl Subject {
    pub async fn create(live: &Live, resource: &Value) -> Result<Self, Error> {
        let resource = &with_namespace_variable(live, resource)?;
        let (cluster, served) = (live.hub.cluster.clone(), served_as(live, resource)?);
        let object = fresh_copy(live, resource, &served)?;
        let created = match cluster.save(&served, &object).await {
            Ok(created) => created,
            // The object may have been made all the same, even by a try that was then repeated.
            Err(error) => match cluster.get(&served, &object.key()).await {
                Ok(Some(found)) if found.annotation(RUN_ANNOTATION) == Some(&live.run_id) => found,
                _ if error.is_conflict() => return Err(Error::Exists),
                _ => return Err(Error::Cluster(error)),
            },
        };
        Ok(Self {
            cluster,
            served,
            created: created.to_json(),
        })
    }

    pub fn as_created(&self) -> &Value {
        &self.created
    }

    /// The object as it is now; `None` once it is gone, even if another has taken its name.
    pub async fn read(&self) -> Result<Option<Value>, client::Error> {
        let key = Object::new(self.created.clone()).key();
        let found = self.cluster.get(&self.served, &key).await?;
        let found = found.filter(|found| found.metadata()["uid"] == self.metadata("uid"));
        Ok(found.map(|found| found.to_json()))
    }

    pub async fn delete(&self) -> Result<(), client::Error> {
        let object = Object::new(self.created.clone());
        self.cluster.delete(&self.served, &object).await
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
    let text = resource.to_string();
    let fill = |part: &str| part.replace("${namespace}", live.namespace(None));
    let parts = Vec::from_iter(text.split("$${").map(fill));
    serde_json::from_str(&parts.join("${")).map_err(Error::Malformed)
}

/// The resource without its status, which must come from the operator, or what a server filled in.
fn fresh_copy(live: &Live, resource: &Value, served: &Resource) -> Result<Object, Error> {
    let given = &resource["metadata"];
    let kept = json!({"name": given["name"], "labels": given["labels"], "annotations": given["annotations"]});
    let mut metadata: ObjectMeta = serde_json::from_value(kept).map_err(Error::Malformed)?;
    metadata.name.as_ref().ok_or(Error::Unnamed)?;
    let annotations = metadata.annotations.get_or_insert_default();
    annotations.insert(RUN_ANNOTATION.to_owned(), live.run_id.clone());
    let namespace = live.namespace(json::given(&given["namespace"]));
    metadata.namespace = served.namespaced.then(|| namespace.to_owned());
    let mut fields = resource.as_object().cloned().unwrap_or_default();
    fields.remove("status");
    fields.insert("metadata".to_owned(), json!(metadata));
    Ok(Object::new(fields.into()))
}

fn served_as(live: &Live, resource: &Value) -> Result<Resource, Error> {
    let api = csv::Api::of_object(resource);
    let served = live.hub.resource(&GroupKind::new(api.group, api.kind));
    Ok(Resource {
        version: api.version.to_owned(),
        ..served.ok_or(Error::NotServed)?.clone()
    })
}
