//! Writing status, always on the condition that the object is as it was read.

use json_patch::{AddOperation, PatchOperation, ReplaceOperation, jsonptr::PointerBuf};
use kube::api::{Patch, PatchParams};
use serde_json::{Value, json};

use super::{Cluster, Error, Query, requests};
use crate::{
    api::{Object, Resource},
    status::FIELD_MANAGER,
};

/// Whether a write is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMode {
    Persist,
    /// The server validates it and answers as if it had stored it.
    DryRun,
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
        let operations = json_patch::Patch(vec![
            PatchOperation::Replace(ReplaceOperation {
                path: PointerBuf::from_tokens(["metadata", "resourceVersion"]),
                value: object.resource_version().into(),
            }),
            PatchOperation::Add(AddOperation {
                path: PointerBuf::from_tokens(["status"]),
                value: status.clone(),
            }),
        ]);
        let request = patch(resource, object, &Patch::Json(operations), mode);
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
    patch: &Patch<Value>,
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
