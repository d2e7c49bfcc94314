//! Timestamps as other tools respell them, back to RFC 3339 in UTC.

use k8s_openapi::jiff::fmt::{rfc2822, strtime};
use k8s_openapi::jiff::tz::Offset;
use k8s_openapi::jiff::{Timestamp, civil};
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

const DATES: [&str; 7] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
];
const DAY_FIRST: &str = "%d/%m/%Y";
const MONTH_FIRST: &str = "%m/%d/%Y";
const TIMES: [&str; 8] = [
    " %H:%M:%S%.f",
    " %H:%M:%S%.f %z",
    " %H:%M:%S%.f %:z",
    "T%H:%M:%S%.f",
    " %H:%M",
    " %I:%M:%S %p",
    " %I:%M %p",
    "",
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
    let standard = text
        .parse()
        .ok()
        .or_else(|| from_powershell(text))
        .or_else(|| from_rfc2822(text));
    if standard.is_some() || !text.contains(|c: char| c.is_ascii_digit()) {
        return Ok(standard);
    }
    let bare = without_zone_name(text);
    if let Some(timestamp) = DATES.iter().find_map(|date| with_layout(date, bare)) {
        return Ok(Some(timestamp));
    }
    match (with_layout(DAY_FIRST, bare), with_layout(MONTH_FIRST, bare)) {
        (Some(one), Some(other)) if one != other => Err(Cause::AmbiguousDate {
            field: field.to_owned(),
            text: text.to_owned(),
        }),
        (one, other) => Ok(one.or(other)),
    }
}

/// Go prints the zone's name after its offset. Without an offset only UTC's names are certain.
fn without_zone_name(text: &str) -> &str {
    match text.rsplit_once(' ') {
        Some((rest, "UTC" | "GMT" | "Z")) => rest,
        Some((rest, name))
            if name.bytes().all(|b| b.is_ascii_uppercase())
                && (rest.contains(" +") || rest.contains(" -")) =>
        {
            rest
        }
        _ => text.strip_suffix('Z').unwrap_or(text),
    }
}

/// A time with no offset is UTC, as in YAML's own timestamps.
fn with_layout(date: &str, text: &str) -> Option<Timestamp> {
    let (day, length) = strtime::BrokenDownTime::parse_prefix(date, text).ok()?;
    // A year of two digits would be read as the first century.
    let day = day.to_date().ok().filter(|day| day.year() >= 1000)?;
    let clock = TIMES
        .iter()
        .find_map(|time| strtime::parse(time, text.get(length..)?).ok())?;
    let time = clock.to_time().unwrap_or(civil::Time::midnight());
    clock
        .offset()
        .unwrap_or(Offset::UTC)
        .to_timestamp(day.to_datetime(time))
        .ok()
}

fn from_rfc2822(text: &str) -> Option<Timestamp> {
    rfc2822::DateTimeParser::new().parse_timestamp(text).ok()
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
