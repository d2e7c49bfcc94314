//! One Event, as far as it tells of a cause.

use std::fmt;

use serde::Serialize;

use super::LONGEST_MESSAGE;
use crate::api::{Object, Timestamp, json, text};

/// How the kubelet's own account of a failed probe starts.
const OWN_WORDS: [&str; 4] = [
    "HTTP probe failed with statuscode",
    "Get \"",
    "dial tcp",
    "timeout",
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Warning {
    /// What it is about, as `pod/shop-0`.
    pub object: String,
    pub reason: String,
    pub message: String,
    pub count: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_seen: Option<Timestamp>,
    #[serde(skip)]
    pub(super) first_seen: Option<Timestamp>,
    /// An earlier object of the same name leaves its Events behind.
    #[serde(skip)]
    pub(super) uid: String,
}

impl Warning {
    /// A repeated Event has a `series` if it was made through events.k8s.io, and else a `count`.
    pub(super) fn read(event: &Object) -> Self {
        let (series, about) = (event.field("series"), event.field("involvedObject"));
        let first = [
            event.field("firstTimestamp"),
            event.field("eventTime"),
            &event.metadata()["creationTimestamp"],
        ];
        let last = [&series["lastObservedTime"], event.field("lastTimestamp")];
        let words =
            |name| text::shorten(json::text(event.field(name)).trim(), LONGEST_MESSAGE).into();
        Self {
            object: super::surroundings::name_of(about),
            reason: words("reason"),
            message: without_probe_output(words("message")),
            count: (series["count"].as_i64().or(event.field("count").as_i64())).unwrap_or(1),
            last_seen: last.into_iter().chain(first).find_map(json::time),
            first_seen: first.into_iter().find_map(json::time),
            uid: json::text(&about["uid"]).to_owned(),
        }
    }
}

/// The kubelet quotes what a probe's command printed, which is as secret as a log.
fn without_probe_output(message: String) -> String {
    let is_kubelets = |output: &str| OWN_WORDS.iter().any(|it| output.starts_with(it));
    match message.split_once(" probe failed:") {
        Some((probe, it)) if !is_kubelets(it.trim_start()) => format!("{probe} probe failed"),
        _ => message,
    }
}

/// `Warning BackOff on pod/shop-0 (12 times, last 2026-01-01T00:00:00Z): Back-off restarting`.
impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Warning {} on {}", self.reason, self.object)?;
        match (self.count, self.last_seen) {
            (2.., Some(time)) => write!(f, " ({} times, last {time:.0})", self.count)?,
            (_, Some(time)) => write!(f, " ({time:.0})")?,
            (_, None) => {}
        }
        write!(f, ": {}", self.message)
    }
}
