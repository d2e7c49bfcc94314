//! Reading an object without parsing its bulk.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Object;
use crate::api::lazy::Lazy;

/// An object as an API server sends it.
#[derive(Deserialize)]
pub(super) struct Served {
    #[serde(default)]
    metadata: ServedMetadata,
    #[serde(default)]
    spec: Lazy,
    #[serde(default)]
    status: Lazy,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Default, Deserialize)]
struct ServedMetadata {
    #[serde(default, rename = "managedFields")]
    managed_fields: Lazy,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl From<Served> for Object {
    fn from(served: Served) -> Self {
        let mut head = served.rest;
        head.insert("metadata".to_owned(), served.metadata.rest.into());
        let managed_fields = served.metadata.managed_fields;
        Self::of_parts(head.into(), managed_fields, served.spec, served.status)
    }
}
