//! What tells kinds apart, and the objects of one kind.

use std::fmt;

use super::GATEWAY_API;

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

    /// The kind of an object that has this `apiVersion`.
    pub fn of(api_version: &str, kind: &str) -> Self {
        Self::new(api_version.rsplit_once('/').unwrap_or_default().0, kind)
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.group == group && self.kind == kind
    }

    /// Whether the group is one of Kubernetes' own, which no CRD extends.
    pub fn is_built_in(&self) -> bool {
        !self.group.contains('.') || (self.group.ends_with(".k8s.io") && self.group != GATEWAY_API)
    }

    /// A Secret's data becomes digests as it is read, so that it can reach no output.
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

    /// Where the Events about this object are. Those of a cluster-scoped one are in `default`.
    pub fn event_namespace(&self) -> &str {
        match self.namespace.as_str() {
            "" => "default",
            namespace => namespace,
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

/// One object of any kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub kind: GroupKind,
    pub key: Key,
}

impl ObjectId {
    /// A line about this object, such as `httproute.example.com/rates updated (namespace shop)`.
    pub fn line(&self, what: impl fmt::Display) -> String {
        let Self { kind, key } = self;
        match key.namespace.as_str() {
            "" => format!("{kind}/{} {what}", key.name),
            namespace => format!("{kind}/{} {what} (namespace {namespace})", key.name),
        }
    }
}
