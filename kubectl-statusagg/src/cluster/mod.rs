//! The edge towards one API server: discovery, lists, watches and status writes.

mod access;
mod discovery;
mod error;
mod read;
mod watch;
mod write;

use std::time::Duration;

pub use access::{Access, ConfigError, Contexts};
pub use error::{Cause, Error};
use kube::core::{ApiResource, DynamicObject, Request, Resource as _};
pub use read::Query;
use serde::de::DeserializeOwned;
pub use watch::Event;
pub use write::WriteMode;

use crate::model::Resource;

/// A connection to one cluster. Clones share it.
#[derive(Clone)]
pub struct Cluster {
    access: Access,
    client: kube::Client,
    timeout: Duration,
}

impl std::fmt::Debug for Cluster {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

impl Cluster {
    pub fn name(&self) -> &str {
        &self.access.name
    }

    pub fn access(&self) -> &Access {
        &self.access
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    pub fn client(&self) -> &kube::Client {
        &self.client
    }

    /// The namespace of the context or the pod.
    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// Runs one call of the client within this cluster's timeout. `action` names it in the error.
    pub async fn attempt<T>(
        &self,
        action: impl FnOnce() -> String,
        call: impl Future<Output = kube::Result<T>>,
    ) -> Result<T, Error> {
        match tokio::time::timeout(self.timeout, call).await {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(error)) => Err(self.error(action(), error.into())),
            Err(_) => Err(self.error(action(), Cause::Timeout(self.timeout))),
        }
    }

    pub fn error(&self, action: String, cause: Cause) -> Error {
        Error {
            cluster: self.name().to_owned(),
            action,
            cause,
        }
    }

    /// Gets any path that answers in JSON.
    pub async fn get_path<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        let call = async {
            let request = http::Request::get(path).body(Vec::new());
            self.client
                .request(request.map_err(kube::Error::HttpError)?)
                .await
        };
        self.attempt(|| format!("get {path}"), call).await
    }

    async fn send<T: DeserializeOwned>(
        &self,
        action: impl FnOnce() -> String,
        request: Result<http::Request<Vec<u8>>, kube::core::request::Error>,
    ) -> Result<T, Error> {
        let call = async {
            self.client
                .request(request.map_err(kube::Error::BuildRequest)?)
                .await
        };
        self.attempt(action, call).await
    }
}

/// A resource as kube's `Api` takes it.
pub fn api_resource(resource: &Resource) -> ApiResource {
    ApiResource {
        group: resource.kind.group.clone(),
        version: resource.version.clone(),
        api_version: resource.api_version(),
        kind: resource.kind.kind.clone(),
        plural: resource.plural.clone(),
    }
}

/// Builds requests for a resource in one namespace, or with `""` in all.
fn requests(resource: &Resource, namespace: &str) -> Request {
    let namespace = (resource.namespaced && !namespace.is_empty()).then_some(namespace);
    Request::new(DynamicObject::url_path(&api_resource(resource), namespace))
}
