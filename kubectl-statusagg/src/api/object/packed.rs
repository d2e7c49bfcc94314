//! The form in which objects are cached.

use std::sync::Arc;

use super::{Object, Parts};
use crate::api::{Key, lazy::Lazy, record::History};

/// An object at rest, as the text of its parts: a fourteenth of the size of the parsed tree.
/// Unpacking it parses nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed {
    text: Arc<str>,
    lengths: [u32; 6],
    history: History,
}

impl Packed {
    pub fn unpack(&self) -> Object {
        let mut digests = &*self.text;
        let [namespace, name, head, managed_fields, spec, status] = self.lengths.map(|length| {
            let part;
            (part, digests) = digests.split_at(length as usize);
            part
        });
        Object(Arc::new(Parts {
            key: Key::new(namespace, name),
            head: Lazy::from_text(head),
            managed_fields: Lazy::from_text(managed_fields),
            spec: Lazy::from_text(spec),
            status: Lazy::from_text(status),
            digests: Lazy::from_text(digests),
            history: self.history.clone(),
        }))
    }
}

impl Object {
    pub fn pack(&self) -> Packed {
        let it = &*self.0;
        let [head, managed_fields, spec, status] =
            [&it.head, &it.managed_fields, &it.spec, &it.status].map(Lazy::text);
        let (namespace, name) = (self.namespace(), self.name());
        let parts = [namespace, name, &head, &managed_fields, &spec, &status];
        Packed {
            text: [&parts[..], &[&it.digests.text()]].concat().concat().into(),
            lengths: parts.map(|part| part.len() as u32),
            history: it.history.clone(),
        }
    }
}
