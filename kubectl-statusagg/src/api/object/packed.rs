//! The form in which objects are cached.

use std::sync::Arc;

use super::{Object, Parts};
use crate::api::{lazy::Lazy, record::History};

/// An object at rest, as the text of its parts: a fourteenth of the size of the parsed tree.
/// A NUL separates them, since no JSON text holds one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed(Arc<str>, History);

impl Packed {
    pub fn unpack(&self) -> Object {
        let mut texts = self.0.split('\0');
        let mut next = || texts.next().unwrap_or_default();
        Object(Arc::new(Parts {
            head: serde_json::from_str(next()).unwrap_or_default(),
            managed_fields: Lazy::from_text(next()),
            spec: Lazy::from_text(next()),
            status: Lazy::from_text(next()),
            digests: Lazy::from_text(next()),
            history: self.1.clone(),
        }))
    }
}

impl Object {
    pub fn pack(&self) -> Packed {
        let parts = &*self.0;
        let head = serde_json::to_string(&parts.head).unwrap_or_default();
        let lazy = [
            &parts.managed_fields,
            &parts.spec,
            &parts.status,
            &parts.digests,
        ]
        .map(Lazy::text);
        let texts = [&head, &*lazy[0], &lazy[1], &lazy[2], &lazy[3]];
        Packed(texts.join("\0").into(), parts.history.clone())
    }
}
