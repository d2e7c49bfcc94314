//! Writing status, always on the condition that the object is as it was read.

use kube::api::{Patch, PatchParams};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Cluster, Error, Query, requests};
use crate::{
    engine::FIELD_MANAGER,
    model::{Object, Resource},
};

/// Whether a write is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMode {
    Persist,
    /// The server validates it and answers as if it had stored it.
    DryRun,
}

/// One step of a JSON patch.
#[derive(Serialize)]
struct Operation<'a> {
    op: &'a str,
    path: &'a str,
    value: &'a Value,
}

impl Cluster {
    /// Replaces the status of `object`, unless that has changed since it was read.
    pub async fn write_status(
        &self,
        resource: &Resource,
        object: &Object,
        status: &Value,
        mode: WriteMode,
    ) -> Result<Object, Error> {
        // A patch and not a PUT, which on built-in kinds would write annotations too.
        let version = object.resource_version().into();
        let operations = [
            Operation {
                op: "replace",
                path: "/metadata/resourceVersion",
                value: &version,
            },
            Operation {
                op: "add",
                path: "/status",
                value: status,
            },
        ];
        let as_json_patch = |mut request: http::Request<Vec<u8>>| {
            let content_type = http::HeaderValue::from_static("application/json-patch+json");
            request
                .headers_mut()
                .insert(http::header::CONTENT_TYPE, content_type);
            request
        };
        let request = patch(resource, object, &Patch::Merge(operations), mode).map(as_json_patch);
        self.send(|| action(resource, object), request).await
    }

    /// Becomes a joint owner of status `fields` that already have these values. Never forced.
    pub async fn claim_status(
        &self,
        resource: &Resource,
        object: &Object,
        fields: &Value,
        mode: WriteMode,
    ) -> Result<Object, Error> {
        let claim = json!({
            "apiVersion": resource.api_version(),
            "kind": resource.kind.kind,
            "metadata": {"name": object.name(), "resourceVersion": object.resource_version()},
            "status": fields,
        });
        let request = patch(resource, object, &Patch::Apply(claim), mode);
        self.send(|| action(resource, object), request).await
    }
}

fn patch(
    resource: &Resource,
    object: &Object,
    patch: &Patch<impl Serialize>,
    mode: WriteMode,
) -> Result<http::Request<Vec<u8>>, kube::core::request::Error> {
    let params = PatchParams {
        field_manager: Some(FIELD_MANAGER.to_owned()),
        dry_run: mode == WriteMode::DryRun,
        ..PatchParams::default()
    };
    requests(resource, object.namespace()).patch_subresource(
        "status",
        object.name(),
        &params,
        patch,
    )
}

fn action(resource: &Resource, object: &Object) -> String {
    let plural = resource.qualified_plural();
    let action = Query::in_namespace(object.namespace()).action("patch", resource);
    action.replacen(&plural, &format!("{plural}/status"), 1)
}
