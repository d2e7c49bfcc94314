//! What the hub said and when, and whether that was true.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::atomic::{AtomicBool, Ordering},
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::Value;
use statusagg_conformance::api::{Client, Method};

use super::actors::{RIVAL, round_of};
use crate::fixtures::{accepted_in, entry_of};

const PAUSE: Duration = Duration::from_millis(100);

pub type Interval = Range<Instant>;

/// A time all through which a route was not healthy on some edge.
pub struct Incident {
    pub what: String,
    pub route: &'static str,
    pub interval: Interval,
}

/// A route as the hub had it at some moment of an interval.
pub struct Sample {
    route: String,
    is_true: bool,
    rivals_round: Option<u64>,
    interval: Interval,
}

impl Sample {
    fn of(route: &Value, from: Instant) -> Self {
        Self {
            route: route["metadata"]["name"].as_str().unwrap().to_owned(),
            is_true: accepted_in(route).starts_with("True"),
            rivals_round: round_of(entry_of(route, RIVAL)),
            interval: from..Instant::now(),
        }
    }
}

/// Lists again and again, which shows how long a status stands.
pub fn poll(hub: &Client, list: &str, on: &AtomicBool) -> Vec<Sample> {
    let mut samples = Vec::new();
    while on.load(Ordering::Relaxed) {
        let from = Instant::now();
        if let Ok(page) = hub.request(Method::GET, list, None) {
            let routes = page["items"].as_array().unwrap();
            samples.extend(routes.iter().map(|route| Sample::of(route, from)));
        }
        sleep(PAUSE);
    }
    samples
}

/// Watches, which shows every version, however briefly it stands. A hub's restart leaves a gap.
pub fn watch(hub: &Client, list: &str, on: &AtomicBool) -> Vec<Sample> {
    let mut versions = Vec::new();
    while on.load(Ordering::Relaxed) {
        sleep(PAUSE);
        let mut from = Instant::now();
        let Ok(mut last) = hub.request(Method::GET, list, None) else {
            continue;
        };
        'watching: while on.load(Ordering::Relaxed) {
            let version = last["metadata"]["resourceVersion"].as_str().unwrap();
            let (asked, path) = (
                Instant::now(),
                format!("{list}?watch=true&timeoutSeconds=1&resourceVersion={version}"),
            );
            let Ok(events) = hub.get_text(&path) else {
                break;
            };
            for line in events.lines() {
                let mut event: Value = serde_json::from_str(line).unwrap();
                if event["type"] == "ERROR" {
                    break 'watching;
                }
                last = event["object"].take();
                versions.push(Sample::of(&last, from));
            }
            from = asked;
        }
    }
    versions
}

/// The rival only ever raises its number, so a lower one, or none, is a write of ours over it.
pub fn assert_no_foreign_entry_was_lost(versions: &[Sample]) {
    let mut rounds = BTreeMap::new();
    for Sample {
        route,
        rivals_round,
        ..
    } in versions
    {
        let before = rounds.insert(route, *rivals_round).flatten();
        assert!(
            *rivals_round >= before,
            "{route}: the rival's entry went from {before:?} to {rivals_round:?}"
        );
    }
    assert!(
        rounds.values().any(Option::is_some),
        "the rival never wrote"
    );
}

#[derive(Default)]
pub struct Findings {
    /// Each True that stood for longer than it may.
    pub lies: Vec<String>,
    /// How many samples could have been such a lie.
    pub overdue: usize,
    pub longest: Duration,
}

/// An incident's time runs from its start, or from the end of the last blackout if that is later.
pub fn judge<'a>(
    history: impl Iterator<Item = &'a Sample>,
    incidents: &[Incident],
    blackouts: &[Interval],
    limit: Duration,
) -> Findings {
    let mut findings = Findings::default();
    for Sample {
        route,
        is_true,
        interval,
        ..
    } in history
    {
        let begun = blackouts
            .iter()
            .filter(|blackout| blackout.start <= interval.end);
        let writable = begun.map(|blackout| blackout.end).max();
        for incident in incidents
            .iter()
            .filter(|t| t.route == route && interval.end <= t.interval.end)
        {
            let age = interval.start
                - writable.map_or(incident.interval.start, |at| {
                    at.max(incident.interval.start)
                });
            findings.overdue += usize::from(age > limit);
            if *is_true {
                findings.longest = findings.longest.max(age);
                findings.lies.extend(
                    (age > limit)
                        .then(|| format!("{route} was True {age:.1?} after {}", incident.what)),
                );
            }
        }
    }
    findings
}

#[test]
fn a_true_that_outlasts_the_limit_is_a_lie_unless_nobody_could_write() {
    let start = Instant::now();
    let interval = |from, to| start + Duration::from_secs(from)..start + Duration::from_secs(to);
    let incidents = [Incident {
        what: "edge-1 was away".to_owned(),
        route: "rates",
        interval: interval(10, 30),
    }];
    let lies = |at, blackouts: &[Interval]| {
        let sample = Sample {
            route: "rates".to_owned(),
            is_true: true,
            rivals_round: None,
            interval: interval(at, at),
        };
        judge(
            [&sample].into_iter(),
            &incidents,
            blackouts,
            Duration::from_secs(5),
        )
        .lies
    };
    assert_eq!(lies(16, &[]), ["rates was True 6.0s after edge-1 was away"]);
    assert_eq!(lies(16, &[interval(0, 9)]).len(), 1);
    for honest in [
        lies(5, &[]),
        lies(15, &[]),
        lies(31, &[]),
        lies(16, &[interval(9, 12)]),
    ] {
        assert_eq!(honest, [""; 0]);
    }
}
