//! Reads and writes of one object.

use std::fmt;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Client, Error, FIELD_MANAGER, Method, Resource};
use crate::deadline::Deadline;
use crate::redact;

const CONFLICT_TIMEOUT: Duration = Duration::from_secs(30);

/// The address of an object on a cluster, where it need not exist. Writes return it as stored.
#[derive(Clone)]
pub struct Object {
    client: Client,
    resource: Resource,
    namespace: String,
    name: String,
}

impl Object {
    pub(super) fn new(client: Client, resource: Resource, namespace: &str, name: &str) -> Self {
        let namespace = if resource.namespaced { namespace } else { "" }.to_owned();
        Self {
            client,
            resource,
            namespace,
            name: name.to_owned(),
        }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn resource(&self) -> &Resource {
        &self.resource
    }

    /// Empty for a cluster-scoped object.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether both address the same object, in any version.
    pub fn is(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    fn identity(&self) -> [&str; 5] {
        [
            self.client.name(),
            self.resource.group(),
            &self.resource.kind,
            &self.namespace,
            &self.name,
        ]
    }

    /// The object's URL path.
    pub fn path(&self) -> String {
        format!(
            "{}/{}",
            self.resource.collection_path(&self.namespace),
            self.name
        )
    }

    /// The object, with its managedFields.
    pub fn get(&self) -> Result<Value, Error> {
        self.client
            .request(Method::GET, &self.path(), None)
            .inspect(redact::learn)
    }

    /// The object, or `None` if there is none.
    pub fn find(&self) -> Result<Option<Value>, Error> {
        match self.get() {
            Err(error) if error.code() == Some(404) => Ok(None),
            found => found.map(Some),
        }
    }

    /// What the object became after `resource_version`, `None` for a deletion. Takes `seconds` to return.
    pub fn versions_after(
        &self,
        resource_version: &str,
        seconds: u64,
    ) -> Result<Vec<Option<Value>>, Error> {
        let path = format!(
            "{}?watch=true&fieldSelector=metadata.name%3D{}&resourceVersion={resource_version}&timeoutSeconds={seconds}",
            self.resource.collection_path(&self.namespace),
            self.name,
        );
        let stream = self.client.get_text(&path)?;
        let events = serde_json::Deserializer::from_str(&stream)
            .into_iter::<Value>()
            .map_while(Result::ok);
        events
            .map(|mut event| match event["type"].as_str() {
                // The server no longer has that version, so the present one is all there is to tell.
                Some("ERROR") => self.find(),
                Some("DELETED") => Ok(None),
                _ => Ok(event.get_mut("object").map(Value::take)),
            })
            .collect()
    }

    pub(super) fn create(&self, manifest: &Value) -> Result<Value, Error> {
        let path = format!(
            "{}?fieldValidation=Strict",
            self.resource.collection_path(&self.namespace)
        );
        self.client.request(Method::POST, &path, Some(manifest))
    }

    /// Asks whether the server would create the object.
    pub fn dry_run(&self, manifest: &Value) -> Result<(), Error> {
        let collection = self.resource.collection_path(&self.namespace);
        let path = format!("{collection}?fieldValidation=Strict&dryRun=All");
        self.client
            .request(Method::POST, &path, Some(manifest))
            .map(drop)
    }

    /// Creates or updates the object by a forced server-side apply.
    pub fn apply(&self, manifest: &Value) -> Result<Value, Error> {
        let path = format!("{}?fieldManager={FIELD_MANAGER}&force=true", self.path());
        self.client.transport.json(
            Method::PATCH,
            &path,
            "application/apply-patch+yaml",
            Some(manifest),
        )
    }

    /// Sends a merge patch, or a JSON patch if `patch` is a list.
    pub fn patch(&self, patch: &Value) -> Result<Value, Error> {
        // A refusal may repeat the patch.
        let mut sent = json!({"apiVersion": self.resource.api_version, "kind": self.resource.kind});
        if patch.is_object() {
            json_patch::merge(&mut sent, patch);
            redact::learn(&sent);
        }
        let path = format!("{}?fieldValidation=Strict", self.path());
        self.client
            .request(Method::PATCH, &path, Some(patch))
            .inspect(redact::learn)
    }

    /// Like [`Self::patch`], to the status subresource. The patch starts at the object's root.
    pub fn patch_status(&self, manager: &str, patch: &Value) -> Result<Value, Error> {
        self.client
            .request(Method::PATCH, &self.status_path(manager), Some(patch))
    }

    /// Replaces the whole status, as the field manager `manager`.
    pub fn write_status(&self, manager: &str, status: &Value) -> Result<Value, Error> {
        self.update_status(manager, |_| status.clone())
    }

    /// Replaces the status with what `status_for` makes of the object, and starts over on a conflict.
    pub fn update_status(
        &self,
        manager: &str,
        status_for: impl Fn(&Value) -> Value,
    ) -> Result<Value, Error> {
        Deadline::after(CONFLICT_TIMEOUT).retry_if(
            |error: &Error| error.code() == Some(409),
            || {
                let mut object = self.get()?;
                object["status"] = status_for(&object);
                self.client
                    .request(Method::PUT, &self.status_path(manager), Some(&object))
            },
        )
    }

    /// Asks for the object's deletion, which finalizers may hold up.
    pub fn delete(&self) -> Result<(), Error> {
        self.delete_if(&json!({}))
    }

    /// Like [`Self::delete`], if the object still has the `uid` or `resourceVersion` in `preconditions`.
    pub fn delete_if(&self, preconditions: &Value) -> Result<(), Error> {
        // Some kinds default to orphaning, by a finalizer that only a controller manager removes.
        let options = json!({"propagationPolicy": "Background", "preconditions": preconditions});
        self.client
            .request(Method::DELETE, &self.path(), Some(&options))
            .map(drop)
    }

    fn status_path(&self, manager: &str) -> String {
        let subresource = if self.resource.has_status {
            "/status"
        } else {
            ""
        };
        format!(
            "{}{subresource}?fieldManager={manager}&fieldValidation=Strict",
            self.path()
        )
    }
}

impl fmt::Display for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{}/{} on {}",
            self.resource.kind.to_lowercase(),
            self.name,
            self.client.name()
        )
    }
}
