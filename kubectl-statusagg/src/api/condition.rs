//! A status condition, read leniently.

use derive_more::Display;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Timestamp, json, text};

/// The message of every placeholder that `init` writes. Stored status is recognised by it.
pub const PLACEHOLDER_MESSAGE: &str = "Initialized by statusagg; waiting for a controller";

/// The reason of a merged condition whose members differ, where it is not known which are right.
pub const CLUSTERS_DISAGREE: &str = "ClustersDisagree";

/// The message of the placeholders that Gateway API CRDs default to.
const CRD_DEFAULT_MESSAGE: &str = "Waiting for controller";

/// The status of a condition.
#[derive(
    Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum Truth {
    False,
    Unknown,
    True,
}

/// One item of a `conditions` list.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub type_: String,
    pub status: Truth,
    pub reason: String,
    pub message: String,
    pub observed_generation: Option<i64>,
    /// Fields beyond those of `metav1.Condition`, such as `severity`.
    pub extra: Map<String, Value>,
}

impl Condition {
    const STANDARD_FIELDS: [&str; 6] = [
        "type",
        "status",
        "reason",
        "message",
        "observedGeneration",
        "lastTransitionTime",
    ];

    pub fn new(type_: &str, status: Truth, reason: &str, message: &str) -> Self {
        Self {
            type_: type_.to_owned(),
            status,
            reason: reason.to_owned(),
            message: message.to_owned(),
            observed_generation: None,
            extra: Map::new(),
        }
    }

    /// What `init` writes where no controller has looked yet.
    pub fn placeholder(type_: &str) -> Self {
        Self::new(type_, Truth::Unknown, "Pending", PLACEHOLDER_MESSAGE)
    }

    /// Reads one item; `None` if it has no type.
    pub fn read(value: &Value) -> Option<Self> {
        let type_ = json::given(&value["type"])?;
        let status = match json::text(&value["status"]) {
            "True" => Truth::True,
            "False" => Truth::False,
            _ => Truth::Unknown, // GW-29
        };
        let extra = json::fields(value).filter(|it| !Self::STANDARD_FIELDS.contains(&&**it.0));
        Some(Self {
            type_: type_.to_owned(),
            status,
            reason: json::text(&value["reason"]).to_owned(),
            message: text::masked(json::text(&value["message"])).into(),
            observed_generation: generation(&value["observedGeneration"]),
            extra: extra.map(|(name, it)| (name.clone(), it.clone())).collect(),
        })
    }

    /// Reads the `conditions` of a status, an entry or a listener.
    pub fn all_in(holder: &Value) -> Vec<Self> {
        let items = json::items(&holder["conditions"]);
        items.iter().filter_map(Self::read).collect()
    }

    /// Whether this stands in for a controller that has not looked yet: ours, or a CRD's default.
    pub fn is_placeholder(&self) -> bool {
        self.status == Truth::Unknown
            && self.reason == "Pending"
            && self.observed_generation.is_none()
            && [PLACEHOLDER_MESSAGE, CRD_DEFAULT_MESSAGE].contains(&self.message.as_str())
    }

    /// Whether a merge wrote this.
    pub fn is_merged(&self) -> bool {
        has_merge_mark(&self.message)
    }

    /// Whether this was computed for another spec than that of `generation`.
    pub fn is_stale(&self, generation: Option<i64>) -> bool {
        let both = self.observed_generation.zip(generation);
        both.is_some_and(|(seen, current)| seen != current)
    }

    /// The controller's own words: its message, or else its reason.
    pub fn words(&self) -> &str {
        match self.message.trim() {
            "" => &self.reason,
            message => message,
        }
    }

    /// The condition as it is stored. `lastTransitionTime` moves only when the status flips.
    pub fn to_json(&self, previous: &Value, now: Timestamp) -> Value {
        let status = self.status.to_string();
        let since =
            json::present(&previous["lastTransitionTime"]).filter(|_| previous["status"] == status);
        let since = since.cloned().unwrap_or_else(|| format!("{now:.0}").into());
        let mut stored = json!({
            "type": self.type_,
            "status": status,
            "reason": self.reason,
            "message": self.message,
            "lastTransitionTime": since,
        });
        if let Some(generation) = self.observed_generation {
            stored["observedGeneration"] = generation.into();
        }
        stored
    }
}

/// As [`Condition::is_merged`], for an item that has not been read.
pub fn is_merged(condition: &Value) -> bool {
    json::given(&condition["type"]).is_some() && has_merge_mark(json::text(&condition["message"]))
}

/// Whether a message is `N/M clusters` or starts `N/M clusters;`.
fn has_merge_mark(message: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    let Some((counts, rest)) = message.split_once(" clusters") else {
        return false;
    };
    // A schema's maxLength may have cut the message just there.
    (rest.is_empty() || rest == "..." || rest.starts_with(';'))
        && (counts.split_once('/')).is_some_and(|(good, all)| is_number(good) && is_number(all))
}

/// A reason and a message, either of which a controller may leave out.
pub fn words(reason: &str, message: &str) -> String {
    match (reason, message.trim()) {
        (only, "") | ("", only) => only.to_owned(),
        (reason, message) if reason == message => reason.to_owned(),
        (reason, message) => format!("{reason}: {message}"),
    }
}

/// Reads an observedGeneration, which a few operators store as a string.
pub fn generation(value: &Value) -> Option<i64> {
    // Some store a hash of the spec there, which may happen to be all digits.
    let text = value.as_str().filter(|text| text.len() < 8);
    value.as_i64().or_else(|| text?.parse().ok())
}

/// Whether an entry or listener holds nothing but placeholders that `init` wrote.
pub fn was_initialized(holder: &Value) -> bool {
    let conditions = Condition::all_in(holder);
    let is_ours = |it: &Condition| it.is_placeholder() && it.message == PLACEHOLDER_MESSAGE;
    !conditions.is_empty() && conditions.iter().all(is_ours)
}

/// Whether `metav1.Condition` allows this reason.
pub fn is_valid_reason(reason: &str) -> bool {
    reason.len() <= 1024
        && reason.starts_with(|c: char| c.is_ascii_alphabetic())
        && !reason.ends_with([',', ':'])
        && text::is_word(reason, "_,:")
}

/// Whether `metav1.Condition` allows this type: a name, with or without a domain before it.
pub fn is_valid_type(type_: &str) -> bool {
    let (domain, name) = type_.split_once('/').unwrap_or(("any", type_));
    let is_name = text::is_word(name, "-_.") && name.trim_matches(['-', '_', '.']) == name;
    type_.len() <= 316 && domain.split('.').all(text::is_dns_label) && is_name && !name.is_empty()
}
