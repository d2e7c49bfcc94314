//! A member's copy at rest, with what was last made of it, so that one change costs one parse.

use std::{
    ops::Deref,
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;

use super::{
    Health, NotCurrent,
    health::causes::Causes,
    sync::replicas::{self, Share},
};
use crate::{
    api::{Key, Object, Packed, Timestamp},
    rules::Kind,
};

/// One copy. It is parsed only if it is read as an [`Object`], and a clone starts unparsed.
#[derive(Debug)]
pub struct MemberCopy {
    shared: Arc<Shared>,
    parsed: OnceLock<Object>,
    pub context: Context,
}

/// What bears on a copy's verdict beside the copy itself.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// `None` until they have been asked for and read.
    pub causes: Option<Arc<Causes>>,
    /// A copy from a file is judged at the time when that was saved.
    pub saved_at: Option<Timestamp>,
}

#[derive(Debug)]
struct Shared {
    text: Packed,
    replicas: OnceLock<Option<i64>>,
    last: Mutex<Option<(Arc<Kind>, Inputs, SyncAndHealth)>>,
}

/// How a copy differs from the desired state, if it does, and its health.
pub(super) type SyncAndHealth = (Option<NotCurrent>, Arc<Health>);

/// All that sync and health depend on, beside the copy and its kind.
#[derive(Debug, PartialEq)]
pub(super) struct Inputs {
    /// A digest of the desired state.
    pub desired: u64,
    pub is_compared: bool,
    pub share: Share,
    pub missing_gateways: Vec<Key>,
    /// The time, if a health script may ask for it.
    pub second: Option<i64>,
}

impl MemberCopy {
    pub fn new(text: Packed) -> Self {
        let shared = Shared {
            text,
            replicas: OnceLock::new(),
            last: Mutex::new(None),
        };
        Self {
            shared: Arc::new(shared),
            parsed: OnceLock::new(),
            context: Context::default(),
        }
    }

    #[must_use]
    pub fn within(self, context: Context) -> Self {
        Self { context, ..self }
    }

    pub fn text(&self) -> &Packed {
        &self.shared.text
    }

    /// Frees the parsed form, which is many times the size of the text.
    pub fn shrink(&mut self) {
        self.parsed.take();
    }

    /// The number of replicas in its spec, for a kind that has any.
    pub(super) fn replicas(&self, kind: &Kind) -> Option<i64> {
        kind.rule.replicas.as_ref()?;
        let count = || replicas::count(kind, self);
        *self.shared.replicas.get_or_init(count)
    }

    /// The last result if it had the same kind and inputs, and else a new one.
    pub(super) fn cached(
        &self,
        kind: &Arc<Kind>,
        inputs: Inputs,
        now: Timestamp,
        compute: impl FnOnce() -> SyncAndHealth,
    ) -> SyncAndHealth {
        let mut last = self.shared.last.lock();
        last.take_if(|(old_kind, old_inputs, (_, health))| {
            let has_expired = health.changes_at.is_some_and(|at| at <= now);
            !Arc::ptr_eq(old_kind, kind) || *old_inputs != inputs || has_expired
        });
        let (.., result) = last.get_or_insert_with(|| (kind.clone(), inputs, compute()));
        result.clone()
    }
}

impl From<Object> for MemberCopy {
    fn from(object: Object) -> Self {
        Self::new(object.pack())
    }
}

impl Clone for MemberCopy {
    fn clone(&self) -> Self {
        Self {
            shared: self.shared.clone(),
            parsed: OnceLock::new(),
            context: self.context.clone(),
        }
    }
}

impl Deref for MemberCopy {
    type Target = Object;

    fn deref(&self) -> &Object {
        self.parsed.get_or_init(|| self.shared.text.unpack())
    }
}
