//! The latest Warning events about an object.

use std::{cmp::Reverse, collections::BTreeSet, fmt};

use serde::Serialize;

use super::LONGEST_MESSAGE;
use crate::api::{Object, Timestamp, json, text};

const MOST_WARNINGS: usize = 3;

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
}

/// The newest of the Warning `events` that name `object`, each text once.
pub fn latest_warnings(object: &Object, events: &[Object]) -> Vec<Warning> {
    // An earlier object of the same name leaves its events behind.
    let is_about_it = |event: &&Object| {
        json::present(&event.field("involvedObject")["uid"])
            .is_none_or(|uid| *uid == object.metadata()["uid"])
    };
    let about = format!(
        "{}/{}",
        object.group_kind().kind.to_lowercase(),
        object.name()
    );
    let events = events.iter().filter(is_about_it);
    let mut warnings: Vec<Warning> = events.map(|event| read(&about, event)).collect();
    warnings.sort_by_key(|warning| Reverse(warning.last_seen));
    let mut seen = BTreeSet::new();
    warnings.retain(|it| seen.insert((it.reason.clone(), it.message.clone())));
    warnings.truncate(MOST_WARNINGS);
    warnings
}

/// A repeated event has a `series` if it was made through events.k8s.io, and else a `count`.
fn read(about: &str, event: &Object) -> Warning {
    let series = event.field("series");
    let times = [
        &series["lastObservedTime"],
        event.field("lastTimestamp"),
        event.field("eventTime"),
        &event.metadata()["creationTimestamp"],
    ];
    let words = |name| text::shorten(json::text(event.field(name)).trim(), LONGEST_MESSAGE).into();
    let count = series["count"].as_i64().or(event.field("count").as_i64());
    Warning {
        object: about.to_owned(),
        reason: words("reason"),
        message: words("message"),
        count: count.unwrap_or(1),
        last_seen: times.iter().find_map(|time| time.as_str()?.parse().ok()),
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
