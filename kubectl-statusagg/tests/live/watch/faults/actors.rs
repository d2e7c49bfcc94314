//! The writers that go on through every fault. A request that fails is simply not counted.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, Ordering},
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use statusagg_conformance::api::Object;

use super::{LONG, history::Incident};
use crate::{
    fixtures::{entry, route_status},
    test_env::CONTROLLER,
};

/// The controllerName of the hub's second writer.
pub const RIVAL: &str = "example.com/rival";

/// SplitMix64, so that a seed means the same with every release of every crate.
pub struct Rng(pub u64);

impl Rng {
    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next_u64() % limit as u64) as usize
    }

    pub fn fork(&mut self) -> Self {
        Self(self.next_u64())
    }
}

/// Rejects and accepts an edge's routes by turns, and returns when each was surely rejected.
pub fn controller(
    edge: &str,
    copies: &[(&'static str, Object)],
    mut rng: Rng,
    on: &AtomicBool,
) -> Vec<Incident> {
    let mut incidents = Vec::new();
    let mut end = |route, since: Instant| {
        incidents.push(Incident {
            what: format!("{edge} rejected it"),
            route,
            interval: since..Instant::now(),
        });
    };
    // For each rejected route: since when, and for how long at least.
    let mut rejected: BTreeMap<&'static str, (Instant, Duration)> = BTreeMap::new();
    while on.load(Ordering::Relaxed) {
        sleep(Duration::from_millis(200));
        let (route, copy) = &copies[rng.below(copies.len())];
        let report = |reason| copy.update_status(CONTROLLER, |copy| route_status(copy, reason));
        match rejected.get(route).copied() {
            Some((since, time)) if since.elapsed() < time => {}
            Some((since, _)) => {
                rejected.remove(route);
                end(route, since);
                let _ = report("Accepted");
            }
            None if rng.below(3) > 0 => drop(report("Accepted")),
            None => {
                let time = if rng.below(10) == 0 {
                    LONG
                } else {
                    Duration::ZERO
                };
                if report("NotAllowed").is_ok() {
                    rejected.insert(route, (Instant::now(), time));
                }
            }
        }
    }
    for (route, (since, _)) in rejected {
        end(route, since);
    }
    incidents
}

/// Keeps renumbering its own entry in the hub's routes, and returns each one's last stored number.
pub fn rival(
    routes: &[(&'static str, Object)],
    mut rng: Rng,
    on: &AtomicBool,
) -> BTreeMap<&'static str, u64> {
    let mut stored = BTreeMap::new();
    for round in (1..).take_while(|_| on.load(Ordering::Relaxed)) {
        sleep(Duration::from_millis(50));
        let (name, route) = &routes[rng.below(routes.len())];
        let renumbered = |route: &Value| {
            let mut parents = route["status"]["parents"].as_array().unwrap().clone();
            parents.retain(|entry| entry["controllerName"] != RIVAL);
            parents.push(entry(
                RIVAL,
                "internal",
                &format!("Round{round}"),
                &json!(1),
            ));
            json!({"parents": parents})
        };
        if route.update_status("rival", renumbered).is_ok() {
            stored.insert(*name, round);
        }
    }
    stored
}

/// The number in one of the rival's entries.
pub fn round_of(entry: &Value) -> Option<u64> {
    entry["conditions"][0]["reason"]
        .as_str()?
        .strip_prefix("Round")?
        .parse()
        .ok()
}
