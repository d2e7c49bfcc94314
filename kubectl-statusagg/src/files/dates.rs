//! Timestamps as other tools respell them, back to RFC 3339 in UTC.

use k8s_openapi::jiff::fmt::{rfc2822, strtime::BrokenDownTime};
use k8s_openapi::jiff::{Timestamp, tz::Offset};
use serde_json::Value;

use super::Cause;

/// The fields that are `metav1.Time` wherever they appear in metadata or status.
const FIELDS: [&str; 8] = [
    "lastTransitionTime",
    "lastUpdateTime",
    "lastProbeTime",
    "lastHeartbeatTime",
    "startTime",
    "completionTime",
    "creationTimestamp",
    "deletionTimestamp",
];

/// The spellings of a day that the manual lists. Any of [`CLOCKS`] may follow.
const DAYS: [&str; 6] = [
    "%F", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d/%m/%Y", "%m/%d/%Y",
];
const CLOCKS: [&str; 8] = [
    "",
    " %R",
    " %T%.f",
    "T%T%.f",
    " %T%.f UTC",
    " %T%.f %z",
    " %T%.f %:z",
    " %I:%M:%S %p",
];

/// Respells `value` if `field` is a timestamp. What is no date at all is left for `check` to find.
pub(super) fn normalize(field: &str, value: &mut Value) -> Result<(), Cause> {
    if !FIELDS.contains(&field) {
        return Ok(());
    }
    let timestamp = match &*value {
        Value::String(text) => parse(field, text.trim())?,
        Value::Number(number) => number.as_i64().and_then(from_epoch),
        _ => None,
    };
    if let Some(timestamp) = timestamp {
        *value = timestamp.to_string().into();
    }
    Ok(())
}

fn parse(field: &str, text: &str) -> Result<Option<Timestamp>, Cause> {
    let standard = (text.parse().ok())
        .or_else(|| rfc2822::DateTimeParser::new().parse_timestamp(text).ok())
        .or_else(|| from_go(text))
        .or_else(|| from_powershell(text));
    if standard.is_some() {
        return Ok(standard);
    }
    let mut readings = DAYS.iter().filter_map(|day| with_layout(day, text));
    match (readings.next(), readings.next()) {
        (Some(one), Some(other)) if one != other => Err(Cause::Invalid(format!(
            "in {field}, {text:?} may be day-first or month-first; write it as 2006-01-02T15:04:05Z"
        ))),
        (one, _) => Ok(one),
    }
}

/// A time with no offset is UTC, as in YAML's own timestamps.
fn with_layout(day: &str, text: &str) -> Option<Timestamp> {
    let (day, length) = BrokenDownTime::parse_prefix(day, text).ok()?;
    // A year of two digits would be read as the first century.
    let day = day.to_date().ok().filter(|day| day.year() >= 1000)?;
    let rest = text.get(length..)?;
    let read_clock = |layout| BrokenDownTime::parse(layout, rest).ok();
    let clock = CLOCKS.into_iter().find_map(read_clock)?;
    let time = day.to_datetime(clock.to_time().unwrap_or_default());
    let offset = clock.offset().unwrap_or(Offset::UTC);
    offset.to_timestamp(time).ok()
}

/// Go prints the zone's name after its offset, which adds nothing.
fn from_go(text: &str) -> Option<Timestamp> {
    let (time, _zone) = text.rsplit_once(' ')?;
    Timestamp::strptime("%F %T%.f %z", time).ok()
}

/// Windows PowerShell's `ConvertTo-Json` writes `/Date(1767323045000)/`.
fn from_powershell(text: &str) -> Option<Timestamp> {
    let milliseconds = text.strip_prefix("/Date(")?.strip_suffix(")/")?;
    Timestamp::from_millisecond(milliseconds.parse().ok()?).ok()
}

/// Seconds or milliseconds, told apart by size: both ranges cover the years 2001 to 2286.
fn from_epoch(number: i64) -> Option<Timestamp> {
    match number {
        1_000_000_000..10_000_000_000 => Timestamp::from_second(number).ok(),
        1_000_000_000_000..10_000_000_000_000 => Timestamp::from_millisecond(number).ok(),
        _ => None,
    }
}
