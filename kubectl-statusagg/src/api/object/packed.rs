//! The form in which objects are cached.

use std::sync::Arc;

use super::{Object, Parts};
use crate::api::{Key, interner::Interner, lazy::Lazy, record::History};

/// The copies of an object nearly always have the same spec.
static SPECS: Interner<str> = Interner::new();

/// An object at rest, as the text of its parts: a fourteenth of the size of the parsed tree.
/// Unpacking it parses nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed {
    text: Arc<str>,
    /// Of each part in `text` but the last.
    lengths: [u32; 5],
    spec: Arc<str>,
    history: History,
    pub uid_digest: u64,
}

impl Packed {
    fn parts(&self) -> [&str; 6] {
        let mut rest = &*self.text;
        std::array::from_fn(|at| {
            let length = self.lengths.get(at).map_or(rest.len(), |it| *it as usize);
            let part;
            (part, rest) = rest.split_at(length);
            part
        })
    }

    pub fn key(&self) -> Key {
        let [namespace, name, ..] = self.parts();
        Key::new(namespace, name)
    }

    pub fn unpack(&self) -> Object {
        let [namespace, name, head, managed_fields, status, digests] = self.parts();
        Object(Arc::new(Parts {
            key: Key::new(namespace, name),
            uid_digest: self.uid_digest,
            head: Lazy::from_text(head),
            managed_fields: Lazy::from_text(managed_fields),
            spec: Lazy::from_text(self.spec.clone()).into(),
            status: Lazy::from_text(status),
            digests: Lazy::from_text(digests),
            history: self.history.clone(),
        }))
    }
}

impl Object {
    pub fn pack(&self) -> Packed {
        let it = &*self.0;
        let [head, managers, status, digests] =
            [&it.head, &it.managed_fields, &it.status, &it.digests].map(Lazy::text);
        let parts = [
            self.namespace(),
            self.name(),
            &head,
            &managers,
            &status,
            &digests,
        ];
        Packed {
            text: parts.concat().into(),
            lengths: std::array::from_fn(|at| parts[at].len() as u32),
            spec: SPECS.share(it.spec.text().into()),
            history: it.history.clone(),
            uid_digest: it.uid_digest,
        }
    }
}
