//! Who set which field of an object: its managedFields, and what kubectl last applied.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{Arc, LazyLock},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use super::Timestamp;

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// One entry of `metadata.managedFields`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manager<Fields = Value> {
    #[serde(default, rename = "manager")]
    pub name: String,
    /// `Apply` or `Update`.
    pub operation: String,
    /// Such as `scale`. Empty for a write to the object itself.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub subresource: String,
    #[serde(default, skip_serializing)]
    time: Option<String>,
    #[serde(rename = "fieldsV1")]
    pub fields: Fields,
}

/// Both records as text. Few comparisons read them, and copies that were delivered alike share one.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Record {
    managers: Box<str>,
    last_applied: Option<Box<str>>,
}

/// All that is kept of an object's managedFields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct History {
    pub record: Option<Arc<Record>>,
    /// The last writes to the spec and to the status, in seconds since 1970. 0 is unknown.
    pub written: [u32; 2],
}

impl History {
    pub fn new(managed_fields: &str, last_applied: Option<&str>) -> Self {
        let managers: Vec<Manager<&RawValue>> =
            serde_json::from_str(managed_fields).unwrap_or_default();
        let mut written = [0; 2];
        for manager in &managers {
            let top: BTreeMap<&str, IgnoredAny> =
                serde_json::from_str(manager.fields.get()).unwrap_or_default();
            let time = manager
                .time
                .as_ref()
                .and_then(|it| it.parse::<Timestamp>().ok());
            let time = time.and_then(|it| u32::try_from(it.as_second()).ok());
            for (last, part) in written.iter_mut().zip(["f:spec", "f:status"]) {
                *last = (time.filter(|_| top.contains_key(part)).unwrap_or_default()).max(*last);
            }
        }
        let record = Record::new(managers, last_applied);
        Self { record, written }
    }
}

impl Record {
    /// `None` if the managedFields are malformed, or tell only of the status.
    fn new(mut managers: Vec<Manager<&RawValue>>, last_applied: Option<&str>) -> Option<Arc<Self>> {
        managers.retain(|manager| manager.subresource != "status");
        let is_sound = |it: &Manager<&RawValue>| {
            it.fields.get().starts_with('{') && it.fields.get().contains("\"f:")
        };
        if managers.is_empty() || !managers.iter().all(is_sound) {
            return None;
        }
        let record = Self {
            managers: serde_json::to_string(&managers).ok()?.into(),
            last_applied: last_applied.map(Box::from),
        };
        Some(record.shared())
    }

    fn shared(self) -> Arc<Self> {
        static ALL: LazyLock<Mutex<HashSet<Arc<Record>>>> = LazyLock::new(Mutex::default);
        let mut all = ALL.lock();
        if let Some(known) = all.get(&self) {
            return known.clone();
        }
        // Those that no object has any more go before the set would grow.
        if all.len() == all.capacity() {
            all.retain(|record| Arc::strong_count(record) > 1);
            let kept = all.len();
            all.reserve(kept);
        }
        let record = Arc::new(self);
        all.insert(record.clone());
        record
    }

    /// All but those of the status subresource.
    pub fn managers(&self) -> Vec<Manager> {
        serde_json::from_str(&self.managers).unwrap_or_default()
    }

    /// The manifest that was last applied on the client's side, unless it is malformed.
    pub fn last_applied(&self) -> Option<Value> {
        let manifest: Value = serde_json::from_str(self.last_applied.as_ref()?).ok()?;
        manifest["kind"].is_string().then_some(manifest)
    }
}
