//! What the objects of one running `aggregate --watch` have in common.

use serde_json::{Value, json};

/// One Deployment, with its own service account and Lease of the same name.
#[derive(Clone, Debug)]
pub struct Instance {
    pub name: String,
    pub namespace: String,
}

impl Instance {
    pub fn labels(&self) -> Value {
        json!({"app.kubernetes.io/name": "statusagg", "app.kubernetes.io/instance": self.name})
    }

    /// For the objects that are named after the instance.
    pub fn metadata(&self) -> Value {
        json!({"name": self.name, "namespace": self.namespace, "labels": self.labels()})
    }
}
