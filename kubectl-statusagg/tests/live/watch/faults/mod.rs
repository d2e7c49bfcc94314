//! Every kind of fault in a seeded order, while statuses keep changing.
//!
//! By default each fault happens once. `STATUSAGG_FAULT_SECONDS=600` goes on for that long, and
//! `STATUSAGG_FAULT_SEED` gives another order.

mod actors;
mod history;
mod injector;

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use self::{
    actors::{RIVAL, Rng},
    injector::Injector,
};
use super::HEALTHY;
use crate::{
    common::Ran,
    fixtures::{EDGES, entry_of},
    test_env::{TestEnv, eventually},
};

const AGGREGATE: &str = "aggregate httproutes --members edge-*";

/// `--unreachable-after` and one probe interval.
const BOUND: Duration = Duration::from_secs(4);

/// How long a busy machine may take over one write. No check rests on anything being faster.
const SLACK: Duration = Duration::from_secs(6);

/// Long enough for a hub that ignores an incident to be caught.
const LONG: Duration = Duration::from_secs(13);

/// The first are healthy unless an edge is away, and so say True at every chance.
const ROUTES: [&str; 5] = ["calm-1", "calm-2", "busy-1", "busy-2", "busy-3"];

/// Stops the actors, also when the test has failed.
struct StopGuard<'a>(&'a AtomicBool);

impl Drop for StopGuard<'_> {
    fn drop(&mut self) {
        self.0.store(false, Ordering::Relaxed);
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

#[test]
fn the_hub_is_never_falsely_healthy_and_ends_as_a_fresh_merge() {
    let seed = setting("STATUSAGG_FAULT_SEED", 1);
    let time = Duration::from_secs(setting("STATUSAGG_FAULT_SECONDS", 0));
    println!("seed {seed}");
    let env = TestEnv::alone();
    env.healthy_routes(&ROUTES);
    let mut faults = Injector::start(&env, Rng(seed));
    for route in ROUTES {
        env.hub_shows(route, HEALTHY);
    }

    let routes = |cluster, names: &'static [&'static str]| -> Vec<_> {
        let object =
            |name: &&'static str| (*name, env.object(cluster, &format!("httproute/{name}")));
        names.iter().map(object).collect()
    };
    let list = format!(
        "/apis/gateway.networking.k8s.io/v1/namespaces/{}/httproutes",
        env.namespace
    );
    let (hub, list, on) = (env.client("hub"), &list, &AtomicBool::new(true));
    let (samples, versions, rounds) = thread::scope(|scope| {
        let guard = StopGuard(on);
        let controllers = EDGES.map(|edge| {
            let (copies, rng) = (routes(edge, &ROUTES[2..]), faults.rng.fork());
            scope.spawn(move || actors::controller(edge, &copies, rng, on))
        });
        let (originals, rng) = (routes("hub", &ROUTES), faults.rng.fork());
        let rival = scope.spawn(move || actors::rival(&originals, rng, on));
        let samples = scope.spawn(move || history::poll(hub, list, on));
        let versions = scope.spawn(move || history::watch(hub, list, on));
        faults.inject_for(time);
        drop(guard);
        for controller in controllers {
            faults.incidents.extend(controller.join().unwrap());
        }
        (
            samples.join().unwrap(),
            versions.join().unwrap(),
            rival.join().unwrap(),
        )
    });

    eventually(|| Ran::of(&mut faults.command("--diff")).code, 0);
    for route in ROUTES {
        let is_rejected = |edge: &&str| {
            let copy = env
                .object(edge, &format!("httproute/{route}"))
                .get()
                .unwrap();
            copy["status"].to_string().contains("NotAllowed")
        };
        env.hub_shows(
            route,
            if EDGES.iter().any(is_rejected) {
                "False NotAllowed"
            } else {
                HEALTHY
            },
        );
        let kept = actors::round_of(entry_of(&env.hub_route(route), RIVAL));
        assert!(
            kept >= rounds.get(route).copied(),
            "{route} has lost the rival's last entry"
        );
    }
    history::assert_no_foreign_entry_was_lost(&versions);
    let history = samples.iter().chain(&versions);
    let findings = history::judge(history, &faults.incidents, &faults.blackouts, BOUND + SLACK);
    println!(
        "{} versions, {} samples, {} of them overdue incidents; the longest that a True stood in an incident: {:.1?}",
        versions.len(),
        samples.len(),
        findings.overdue,
        findings.longest,
    );
    assert_eq!(findings.lies, [""; 0]);
    assert!(
        findings.overdue > 0,
        "no incident lasted long enough to prove anything"
    );
    faults.stop();
}
