//! An object of any kind, and its identity.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::{GATEWAY_API, json};

/// A kind, whatever version it is served in.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupKind {
    /// Empty for the core group.
    pub group: String,
    pub kind: String,
}

impl GroupKind {
    pub fn new(group: &str, kind: &str) -> Self {
        Self {
            group: group.to_owned(),
            kind: kind.to_owned(),
        }
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.group == group && self.kind == kind
    }

    /// Whether the group is one of Kubernetes' own, which no CRD extends.
    pub fn is_built_in(&self) -> bool {
        !self.group.contains('.') || (self.group.ends_with(".k8s.io") && self.group != GATEWAY_API)
    }

    /// Secrets have no status, and are never read, so that their data can reach no output.
    pub fn is_secret(&self) -> bool {
        self.is("", "Secret")
    }
}

/// As kubectl prints it: `httproute.gateway.networking.k8s.io`.
impl fmt::Display for GroupKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.group.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}", self.kind.to_lowercase(), self.group)
    }
}

/// What tells the objects of one kind apart on one cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// Empty for a cluster-scoped object.
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        }
    }

    /// Reads `namespace/name`, or a lone `name`.
    pub fn parse(text: &str) -> Self {
        let (namespace, name) = text.split_once('/').unwrap_or(("", text));
        Self::new(namespace, name)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{}{slash}{}", self.namespace, self.name)
    }
}

/// A Kubernetes object. A part that is missing or malformed reads as absent. Clones share the tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Object(Arc<Value>);

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json().serialize(serializer)
    }
}

impl Object {
    pub fn new(value: Value) -> Self {
        Self(Arc::new(value))
    }

    pub fn json(&self) -> &Value {
        &self.0
    }

    pub fn api_version(&self) -> &str {
        json::text(&self.0["apiVersion"])
    }

    pub fn group_kind(&self) -> GroupKind {
        let group = self
            .api_version()
            .rsplit_once('/')
            .map_or("", |(group, _)| group);
        GroupKind::new(group, json::text(&self.0["kind"]))
    }

    pub fn metadata(&self) -> &Value {
        &self.0["metadata"]
    }

    pub fn namespace(&self) -> &str {
        json::text(&self.metadata()["namespace"])
    }

    pub fn name(&self) -> &str {
        json::text(&self.metadata()["name"])
    }

    pub fn key(&self) -> Key {
        Key::new(self.namespace(), self.name())
    }

    pub fn generation(&self) -> Option<i64> {
        self.metadata()["generation"].as_i64()
    }

    pub fn resource_version(&self) -> &str {
        json::text(&self.metadata()["resourceVersion"])
    }

    pub fn labels(&self) -> &Value {
        &self.metadata()["labels"]
    }

    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.metadata()["annotations"][name].as_str()
    }

    pub fn managed_fields(&self) -> &[Value] {
        json::items(&self.metadata()["managedFields"])
    }

    pub fn is_terminating(&self) -> bool {
        !self.metadata()["deletionTimestamp"].is_null()
    }

    pub fn spec(&self) -> &Value {
        &self.0["spec"]
    }

    pub fn status(&self) -> &Value {
        &self.0["status"]
    }

    #[must_use]
    pub fn with_status(mut self, status: Value) -> Self {
        if let Some(fields) = self.json_mut().as_object_mut() {
            fields.insert("status".to_owned(), status);
        }
        self
    }

    #[must_use]
    pub fn in_namespace(mut self, namespace: &str) -> Self {
        if let Some(metadata) = self.metadata_mut() {
            metadata.insert("namespace".to_owned(), namespace.into());
        }
        self
    }

    /// The object as kubectl shows it.
    #[must_use]
    pub fn without_managed_fields(self) -> Self {
        self.without_metadata("managedFields")
    }

    #[must_use]
    pub fn without_annotations(self) -> Self {
        self.without_metadata("annotations")
    }

    fn without_metadata(mut self, field: &str) -> Self {
        if let Some(metadata) = self.metadata_mut() {
            metadata.remove(field);
        }
        self
    }

    /// A hub object, less the managers that have no part in its status.
    #[must_use]
    pub fn with_status_managers_only(mut self) -> Self {
        let managers = self
            .metadata_mut()
            .and_then(|all| all.get_mut("managedFields"));
        if let Some(managers) = managers.and_then(Value::as_array_mut) {
            managers.retain(|manager| !manager["fieldsV1"]["f:status"].is_null());
        }
        self
    }

    /// A member's copy, less the bookkeeping that is most of its size and that nothing reads.
    #[must_use]
    pub fn slimmed(mut self) -> Self {
        let annotations = self
            .metadata_mut()
            .and_then(|all| all.get_mut("annotations"));
        if let Some(annotations) = annotations.and_then(Value::as_object_mut) {
            annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
        }
        self.without_managed_fields()
    }

    fn json_mut(&mut self) -> &mut Value {
        Arc::make_mut(&mut self.0)
    }

    fn metadata_mut(&mut self) -> Option<&mut serde_json::Map<String, Value>> {
        self.json_mut().get_mut("metadata")?.as_object_mut()
    }

    pub fn pack(&self) -> Packed {
        let mut text = Vec::with_capacity(USUAL_SIZE);
        // Writing a tree to memory cannot fail.
        let _ = serde_json::to_writer(&mut text, self.json());
        // A copy of exactly the right size: shrinking the buffer in place fragments the heap.
        Packed(str::from_utf8(&text).unwrap_or_default().into())
    }
}

/// Bytes of JSON that hold most objects.
const USUAL_SIZE: usize = 4096;

/// An object at rest, as JSON text: a fourteenth of the size of the parsed tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed(Box<str>);

impl Packed {
    pub fn unpack(&self) -> Object {
        Object::new(serde_json::from_str(&self.0).unwrap_or_default())
    }

    /// Read without building the tree.
    pub fn resource_version(&self) -> &str {
        #[derive(Deserialize)]
        struct Outline<'a> {
            #[serde(borrow)]
            metadata: Metadata<'a>,
        }
        #[derive(Deserialize)]
        struct Metadata<'a> {
            #[serde(rename = "resourceVersion")]
            version: &'a str,
        }
        serde_json::from_str(&self.0).map_or("", |outline: Outline<'_>| outline.metadata.version)
    }
}
