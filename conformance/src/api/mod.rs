//! A small blocking client that speaks JSON to one cluster.
//!
//! ```no_run
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let fleet = statusagg_conformance::local::Fleet::start(&["hub", "edge-1"])?;
//! let edge = fleet.cluster("edge-1")?.client();
//! edge.create_namespace("shop")?;
//! edge.apply_yaml("shop", &std::fs::read_to_string("route.yaml")?)?;
//! let route = edge.object("shop", "httproute/rates")?;
//! route.write_status("edge-controller", &serde_json::json!({"parents": []}))?;
//! println!("{}", route.get()?["status"]);
//! # Ok(()) }
//! ```

mod discovery;
mod mirror;
mod object;
mod transport;

use std::path::Path;
use std::sync::{Arc, Mutex};

use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};

pub use discovery::Resource;
pub use http::Method;
pub use mirror::Mirror;
pub use object::Object;
use transport::Transport;

use crate::input;

/// The field manager of everything but status.
pub const FIELD_MANAGER: &str = "statusagg-conformance";

/// A request that failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot set up a connection to {cluster}: {cause}")]
    Connect { cluster: String, cause: String },
    #[error("{cluster} did not answer {request}: {cause}")]
    NoAnswer {
        cluster: String,
        request: String,
        cause: String,
    },
    #[error("{cluster} answered {code}: {message}")]
    Refused {
        cluster: String,
        code: u16,
        message: String,
    },
    #[error("{cluster} does not serve {name}")]
    NotServed { cluster: String, name: String },
    #[error("`{0}` does not name an object; write TYPE/NAME, such as httproute/rates")]
    BadReference(String),
    #[error("cannot read the manifest: {0}")]
    BadManifest(#[from] input::ContentError),
}

impl Error {
    /// The HTTP status, if the server answered with one.
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Refused { code, .. } => Some(*code),
            _ => None,
        }
    }

    /// Whether validation, admission or authorization turned the request down.
    pub fn is_rejection(&self) -> bool {
        match self {
            // Server-side apply reports a field that breaks the schema as an internal error.
            Self::Refused {
                code: 500, message, ..
            } => message.starts_with("failed to create typed patch object"),
            other => matches!(other.code(), Some(400 | 403 | 422)),
        }
    }
}

/// A connection to one cluster. Clones share it.
#[derive(Clone)]
pub struct Client {
    transport: Transport,
    served: Arc<Mutex<Vec<Resource>>>,
}

impl Client {
    /// Connects by one context of a kubeconfig file.
    pub fn connect(kubeconfig: &Path, context: &str) -> Result<Self, Error> {
        let options = KubeConfigOptions {
            context: Some(context.to_owned()),
            ..Default::default()
        };
        Self::new(context, async {
            kube::Config::from_custom_kubeconfig(Kubeconfig::read_from(kubeconfig)?, &options).await
        })
    }

    pub(crate) fn new(
        name: &str,
        config: impl Future<Output = Result<kube::Config, kube::config::KubeconfigError>>,
    ) -> Result<Self, Error> {
        Ok(Self {
            transport: Transport::open(name, config)?,
            served: Arc::default(),
        })
    }

    /// What errors call this cluster.
    pub fn name(&self) -> &str {
        self.transport.name()
    }

    /// The same connection under another name.
    pub fn named(&self, name: &str) -> Self {
        Self {
            transport: self.transport.named(name),
            served: Arc::clone(&self.served),
        }
    }

    /// The items of the list at `path`, each with its kind.
    pub fn list(&self, path: &str) -> Result<Vec<Value>, Error> {
        let list = self.request(Method::GET, path, None)?;
        Ok(match list["items"].is_array() {
            true => crate::input::open_list(list),
            false => Vec::new(),
        })
    }

    /// The body of any path, such as `/metrics`.
    pub fn get_text(&self, path: &str) -> Result<String, Error> {
        self.transport
            .text(Method::GET, path, "application/json", None)
    }

    /// Any request with a JSON answer. A `PATCH` is a JSON patch if `body` is a list, else a merge patch.
    pub fn request(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Value, Error> {
        let content_type = match body {
            Some(Value::Array(_)) if method == Method::PATCH => "application/json-patch+json",
            _ if method == Method::PATCH => "application/merge-patch+json",
            _ => "application/json",
        };
        self.transport.json(method, path, content_type, body)
    }

    /// The object that `TYPE/NAME` names. `namespace` is ignored for a cluster-scoped type.
    pub fn object(&self, namespace: &str, reference: &str) -> Result<Object, Error> {
        let (type_name, name) = split_reference(reference)?;
        Ok(Object::new(
            self.clone(),
            self.resource(type_name)?,
            namespace,
            name,
        ))
    }

    /// The objects of a type that a label selector matches.
    pub fn select(
        &self,
        namespace: &str,
        type_name: &str,
        selector: &str,
    ) -> Result<Vec<Object>, Error> {
        let resource = self.resource(type_name)?;
        let escaped: String = selector
            .bytes()
            .map(|byte| format!("%{byte:02X}"))
            .collect();
        let path = format!(
            "{}?labelSelector={escaped}",
            resource.collection_path(namespace)
        );
        let list = self.request(Method::GET, &path, None)?;
        let items = list["items"].as_array().into_iter().flatten();
        Ok(items
            .filter_map(|item| item["metadata"]["name"].as_str())
            .map(|name| Object::new(self.clone(), resource.clone(), namespace, name))
            .collect())
    }

    /// The object that `manifest` describes, in `namespace` unless it names its own.
    pub fn object_of(&self, namespace: &str, manifest: &Value) -> Result<Object, Error> {
        let text = |pointer| manifest.pointer(pointer).and_then(Value::as_str);
        let (Some(api_version), Some(kind), Some(name)) =
            (text("/apiVersion"), text("/kind"), text("/metadata/name"))
        else {
            return Err(input::ContentError::NotAnObject(1).into());
        };
        let resource = self.resource_of(api_version, kind)?;
        Ok(Object::new(
            self.clone(),
            resource,
            text("/metadata/namespace").unwrap_or(namespace),
            name,
        ))
    }

    /// Creates or updates an object by server-side apply, and returns it as stored.
    pub fn apply(&self, namespace: &str, manifest: &Value) -> Result<Value, Error> {
        self.object_of(namespace, manifest)?.apply(manifest)
    }

    /// Applies every object in a YAML or JSON text.
    pub fn apply_yaml(&self, namespace: &str, text: &str) -> Result<Vec<Value>, Error> {
        input::objects(text)?
            .iter()
            .map(|manifest| self.apply(namespace, manifest))
            .collect()
    }

    /// Creates an object, and fails if it exists.
    pub fn create(&self, namespace: &str, manifest: &Value) -> Result<Value, Error> {
        self.object_of(namespace, manifest)?.create(manifest)
    }

    /// Creates a namespace, and fails if it exists.
    pub fn create_namespace(&self, name: &str) -> Result<Value, Error> {
        self.create(
            "",
            &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}),
        )
    }

    /// A bearer token for an existing service account, good for a day.
    pub fn service_account_token(&self, namespace: &str, name: &str) -> Result<String, Error> {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token");
        let request = json!({"spec": {"expirationSeconds": 24 * 60 * 60}});
        let answer = self.request(Method::POST, &path, Some(&request))?;
        Ok(answer["status"]["token"]
            .as_str()
            .unwrap_or_default()
            .to_owned())
    }
}

/// A field's text, which is empty if it has none.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A field's items, which are none unless it is a list.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Splits `TYPE/NAME`.
pub fn split_reference(reference: &str) -> Result<(&str, &str), Error> {
    let plain = |part: &str| !part.is_empty() && !part.contains(['/', '?', '#', '%', ' ']);
    reference
        .split_once('/')
        .filter(|(type_name, name)| plain(type_name) && plain(name))
        .ok_or_else(|| Error::BadReference(reference.to_owned()))
}
