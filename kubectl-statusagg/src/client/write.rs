//! Writing. A status is written only on the condition that the object is as it was read.

use json_patch::{AddOperation, PatchOperation, ReplaceOperation, jsonptr::PointerBuf};
use kube::api::{DeleteParams, Patch, PatchParams, PostParams, Preconditions, ValidationDirective};
use serde_json::{Value, json};

use super::{Cluster, Error, Query, requests};
use crate::{
    api::{Key, Object, Resource, json},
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
        manager: &str,
        mode: WriteMode,
    ) -> Result<Object, Error> {
        // A patch and not a PUT, which on built-in kinds would write annotations too.
        let patch = Patch::Json(json_patch::Patch(vec![
            PatchOperation::Replace(ReplaceOperation {
                path: PointerBuf::from_tokens(["metadata", "resourceVersion"]),
                value: object.resource_version().into(),
            }),
            PatchOperation::Add(AddOperation {
                path: PointerBuf::from_tokens(["status"]),
                value: status.clone(),
            }),
        ]));
        self.patch_status(resource, object, patch, manager, mode)
            .await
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
        self.patch_status(resource, object, Patch::Apply(claim), FIELD_MANAGER, mode)
            .await
    }

    async fn patch_status(
        &self,
        resource: &Resource,
        object: &Object,
        patch: Patch<Value>,
        manager: &str,
        mode: WriteMode,
    ) -> Result<Object, Error> {
        let params = PatchParams {
            field_manager: Some(manager.to_owned()),
            dry_run: mode == WriteMode::DryRun,
            // By default the server parses a patch twice, for warnings that nobody reads.
            field_validation: Some(ValidationDirective::Ignore),
            ..PatchParams::default()
        };
        let requests = requests(resource, object.namespace());
        let request = requests.patch_subresource("status", object.name(), &params, &patch);
        let action = || {
            let plural = resource.qualified_plural();
            let action = Query::in_namespace(object.namespace()).action("patch", resource);
            action.replacen(&plural, &format!("{plural}/status"), 1)
        };
        self.send(action, request).await
    }

    /// Updates an object that has a resourceVersion, and creates one that has none.
    pub async fn save(&self, resource: &Resource, object: &Object) -> Result<Object, Error> {
        let params = PostParams {
            field_manager: Some(FIELD_MANAGER.to_owned()),
            ..PostParams::default()
        };
        let requests = requests(resource, object.namespace());
        let body = object.to_json().to_string().into();
        let (verb, request) = match object.resource_version() {
            "" => ("create", requests.create(&params, body)),
            _ => ("update", requests.replace(object.name(), &params, body)),
        };
        let action = || Query::in_namespace(object.namespace()).action(verb, resource);
        self.send(action, request).await
    }

    /// Sets some fields of an object, whatever its version.
    pub async fn merge(
        &self,
        resource: &Resource,
        key: &Key,
        fields: &Value,
    ) -> Result<Object, Error> {
        let (params, patch) = (PatchParams::default(), Patch::Merge(fields));
        let request = requests(resource, &key.namespace).patch(&key.name, &params, &patch);
        let action = || Query::in_namespace(&key.namespace).action("patch", resource);
        self.send(action, request).await
    }

    /// Deletes this object, and no later one of its name.
    pub async fn delete(&self, resource: &Resource, object: &Object) -> Result<(), Error> {
        let params = DeleteParams::background().preconditions(Preconditions {
            uid: Some(json::text(&object.metadata()["uid"]).to_owned()),
            resource_version: None,
        });
        let request = requests(resource, object.namespace()).delete(object.name(), &params);
        let action = || Query::in_namespace(object.namespace()).action("delete", resource);
        match self.send::<Value>(action, request).await {
            Err(error) if !error.is_not_found() && !error.is_conflict() => Err(error),
            _ => Ok(()),
        }
    }
}
