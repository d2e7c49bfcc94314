//! A member's copy at rest, with what was last observed of it, so that one change costs one parse.

use std::{
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use super::{Difference, Observation, OwnVerdict};
use crate::{
    api::{Key, Object, Packed},
    rules::Kind,
};

/// One copy. It is parsed only if it is read as an [`Object`], and a clone starts unparsed.
#[derive(Debug)]
pub struct MemberCopy {
    shared: Arc<Shared>,
    parsed: OnceLock<Object>,
}

#[derive(Debug)]
struct Shared {
    text: Packed,
    replicas: OnceLock<Option<i64>>,
    observed: Mutex<Option<Remembered>>,
}

#[derive(Debug)]
struct Remembered {
    inputs: Inputs,
    observation: Arc<Observation>,
    own_verdict: Option<Box<OwnVerdict>>,
}

/// All that an observation depends on, beside the copy itself.
#[derive(Debug)]
pub(super) struct Inputs {
    pub kind: Arc<Kind>,
    /// [`Object::digest_without_status`] of the hub's object, or of the member's manifest.
    pub hub: u64,
    /// The time, if a health script may ask for it.
    pub second: Option<i64>,
    pub compares_specs: bool,
    /// This depends on the other members' copies too.
    pub replica_difference: Option<Box<Difference>>,
    pub missing_gateways: Vec<Key>,
}

impl PartialEq for Inputs {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.kind, &other.kind)
            && self.hub == other.hub
            && self.second == other.second
            && self.compares_specs == other.compares_specs
            && self.replica_difference == other.replica_difference
            && self.missing_gateways == other.missing_gateways
    }
}

impl MemberCopy {
    pub fn new(text: Packed) -> Self {
        Self {
            shared: Arc::new(Shared {
                text,
                replicas: OnceLock::new(),
                observed: Mutex::new(None),
            }),
            parsed: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &Packed {
        &self.shared.text
    }

    /// Frees the parsed form, which is many times the size of the text.
    pub fn shrink(&mut self) {
        self.parsed.take();
    }

    pub(super) fn replicas(&self, count: impl FnOnce(&Object) -> Option<i64>) -> Option<i64> {
        *self.shared.replicas.get_or_init(|| count(self))
    }

    /// The last observation if it had the same `inputs`, and else a new one.
    pub(super) fn observation(
        &self,
        inputs: Inputs,
        observe: impl FnOnce(&Inputs) -> Arc<Observation>,
    ) -> Arc<Observation> {
        if let Some(known) = self.remembered().as_ref().filter(|it| it.inputs == inputs) {
            return known.observation.clone();
        }
        let observation = observe(&inputs);
        *self.remembered() = Some(Remembered {
            inputs,
            observation: observation.clone(),
            own_verdict: None,
        });
        observation
    }

    /// The verdict on its own spec, which is kept for as long as the last observation.
    pub(super) fn own_verdict(&self, judge: impl FnOnce() -> OwnVerdict) -> OwnVerdict {
        match self.remembered().as_mut() {
            Some(known) => {
                OwnVerdict::clone(known.own_verdict.get_or_insert_with(|| judge().into()))
            }
            None => judge(),
        }
    }

    fn remembered(&self) -> MutexGuard<'_, Option<Remembered>> {
        (self.shared.observed.lock()).unwrap_or_else(PoisonError::into_inner)
    }
}

impl From<Object> for MemberCopy {
    fn from(object: Object) -> Self {
        let copy = Self::new(object.pack());
        copy.parsed.get_or_init(|| object);
        copy
    }
}

impl Clone for MemberCopy {
    fn clone(&self) -> Self {
        Self {
            shared: self.shared.clone(),
            parsed: OnceLock::new(),
        }
    }
}

impl Deref for MemberCopy {
    type Target = Object;

    fn deref(&self) -> &Object {
        self.parsed.get_or_init(|| self.shared.text.unpack())
    }
}
