//! What a merge comes to: a status, what stood in its way, or why there was none.

use serde_json::Value;

use super::validation;
use crate::{
    api::{Condition, Object, json, text},
    rules::{Kind, script},
};

/// Enough for the count of clusters and the first member's name.
const SHORT_MESSAGE: usize = 100;

/// The result of a merge.
#[derive(Clone, Debug, PartialEq)]
pub struct Merged {
    /// The whole new status; `None` if the hub has it already.
    pub status: Option<Value>,
    /// What we would have changed, and left.
    pub conflicts: Vec<Conflict>,
    /// With `--force-conflicts`: fields to apply, so that the server records them as ours although
    /// their values do not change.
    pub claim: Option<Value>,
    /// The field manager to write as.
    pub manager: &'static str,
    /// The script that makes the status failed on this object, so its status stays as it is.
    pub script_failure: Option<script::Error>,
    /// The health script failed on a copy, whose member the status shows as Unknown.
    pub health_failure: Option<script::Error>,
}

/// Another status to try, after the hub has refused one.
#[derive(Clone, Debug, PartialEq)]
pub enum Fallback {
    /// It says all that the refused one did.
    Whole(Value),
    ConditionsOnly(Value),
}

/// A part of the hub's status that does not say what the members do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    #[error("{path} belongs to {manager}")]
    Held { path: String, manager: String },
    #[error("{0} is full of other writers' items")]
    NoRoom(String),
}

impl Conflict {
    pub fn held(path: &str, manager: Option<&str>) -> Self {
        Self::Held {
            path: path.to_owned(),
            manager: manager.unwrap_or("another writer").to_owned(),
        }
    }
}

/// Why an object is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Skip {
    #[error("annotated statusagg.io/ignore")]
    Ignored,
    #[error("no member holds it, and its status is someone else's")]
    NotOurs,
    #[error("this kind has no status")]
    NoStatus,
}

impl Skip {
    /// The reasons that need no member: they hold for `init` too.
    pub fn of(kind: &Kind, object: &Object) -> Option<Self> {
        if object.annotation("statusagg.io/ignore") == Some("true") {
            return Some(Self::Ignored);
        }
        kind.schema.status.is_none().then_some(Self::NoStatus)
    }
}

impl Merged {
    /// A new status, with nothing contested.
    pub fn to(status: Option<Value>) -> Self {
        Self {
            status,
            conflicts: Vec::new(),
            claim: None,
            manager: crate::status::FIELD_MANAGER,
            script_failure: None,
            health_failure: None,
        }
    }

    /// What to write if the hub refuses the status, best first.
    pub fn fallbacks(&self, hub: &Object) -> Vec<Fallback> {
        let Some(new) = &self.status else {
            return Vec::new();
        };
        let mut all = Vec::from_iter(validation::for_older_servers(hub, new).map(Fallback::Whole));
        let conditions = self.conditions_only(hub);
        let mut short = conditions.as_ref().unwrap_or(new).clone();
        shorten_our_messages(&mut short);
        let short = Some(short).filter(|short| short != conditions.as_ref().unwrap_or(new));
        all.extend(conditions.map(Fallback::ConditionsOnly));
        all.extend(short.map(Fallback::ConditionsOnly));
        all
    }

    /// The hub's status with only our conditions changed, for when the whole one is refused.
    pub fn conditions_only(&self, hub: &Object) -> Option<Value> {
        let new = self.status.as_ref()?;
        let mut status = hub.status().as_object().cloned().unwrap_or_default();
        for list in ["conditions", "parents", "ancestors"] {
            status.remove(list);
            status.extend(json::present(&new[list]).map(|value| (list.to_owned(), value.clone())));
        }
        let listeners = status.get_mut("listeners").and_then(Value::as_array_mut);
        for old in listeners.into_iter().flatten() {
            let name = old["name"].as_str();
            if let Some(new) = name.and_then(|name| json::find(&new["listeners"], "name", name)) {
                old["conditions"] = new["conditions"].clone();
            }
        }
        Some(Value::from(status)).filter(|status| status != new)
    }
}

fn shorten_our_messages(value: &mut Value) {
    if let Some(ours) = Condition::read(value).filter(Condition::is_merged) {
        value["message"] = text::shorten(&ours.message, SHORT_MESSAGE).into();
        return;
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(shorten_our_messages),
        Value::Object(fields) => fields.values_mut().for_each(shorten_our_messages),
        _ => {}
    }
}
