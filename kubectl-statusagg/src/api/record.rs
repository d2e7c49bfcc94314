//! Who set which field of an object: its managedFields, and what kubectl last applied.

use std::sync::Arc;

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use super::{Timestamp, interner::Interner};

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

static RECORDS: Interner<Record> = Interner::new();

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

#[derive(Default, Deserialize)]
struct TopFields {
    #[serde(rename = "f:spec")]
    spec: Option<IgnoredAny>,
    #[serde(rename = "f:status")]
    status: Option<IgnoredAny>,
}

impl History {
    pub fn new(managed_fields: &str, last_applied: Option<&str>) -> Self {
        let managers: Vec<Manager<&RawValue>> =
            serde_json::from_str(managed_fields).unwrap_or_default();
        let mut written = [0; 2];
        for manager in &managers {
            let top: TopFields = serde_json::from_str(manager.fields.get()).unwrap_or_default();
            let time = manager.time.as_ref().and_then(|it| it.parse().ok());
            let time = time.and_then(|it: Timestamp| u32::try_from(it.as_second()).ok());
            for (last, part) in written.iter_mut().zip([top.spec, top.status]) {
                *last = part.and(time).unwrap_or_default().max(*last);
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
        Some(RECORDS.share(record.into()))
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
