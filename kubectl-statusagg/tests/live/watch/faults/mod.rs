//! Every kind of fault in a seeded order, while statuses keep changing.
//!
//! By default each fault happens once. `STATUSAGG_FAULT_SECONDS=600` goes on for that long, and
//! `STATUSAGG_FAULT_SEED` gives another order.

mod actors;
mod history;

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread::{self, sleep},
    time::{Duration, Instant},
};

use self::{
    actors::{Dice, RIVAL},
    history::{Spell, Trouble},
};
use super::HEALTHY;
use crate::{
    background::Background,
    props::{EDGES, entry_of},
    stage::{Stage, eventually},
};

const AGGREGATE: &str = "aggregate httproutes --members edge-*";
const WATCH: &str = "--watch --unreachable-after 3s --leader-elect --lease-duration 8s";

/// `--unreachable-after` and one probe interval.
const BOUND: Duration = Duration::from_secs(4);

/// How long a busy machine may take over one write. No check rests on anything being faster.
const SLACK: Duration = Duration::from_secs(6);

/// The Lease's duration, and two of the intervals at which a follower looks at it.
const ELECTION: Duration = Duration::from_secs(11);

/// Long enough for a hub that ignores a trouble to be caught.
const LONG: Duration = Duration::from_secs(13);

/// The first are healthy unless an edge is away, and so say True at every chance.
const ROUTES: [&str; 5] = ["calm-1", "calm-2", "busy-1", "busy-2", "busy-3"];

#[derive(Clone, Copy, Debug)]
enum Fault {
    Freeze,
    Kill,
    Blip,
    Compact,
    RestartHub,
    KillLeader,
}

struct Storm<'a> {
    stage: &'a Stage,
    dice: Dice,
    /// Two that stand for election, each with its host name.
    candidates: Vec<(String, Background)>,
    started: usize,
    troubles: Vec<Trouble>,
    /// When nobody could write: the hub was down, or an election was due.
    blackouts: Vec<Spell>,
}

impl Storm<'_> {
    fn start_candidate(&mut self) {
        self.started += 1;
        let (host, namespace) = (format!("host-{}", self.started), &self.stage.namespace);
        let mut command = self
            .stage
            .command(&format!("{AGGREGATE} {WATCH} --lease {namespace}/fleet"));
        let candidate = Background::watching(command.env("HOSTNAME", &host));
        self.candidates.push((host, candidate));
    }

    /// Waits until a running candidate holds the Lease.
    fn leader(&self) -> usize {
        let mut leader = None;
        let look = || {
            let lease = self.stage.object("hub", "leases/fleet").get().unwrap();
            let holder = lease["spec"]["holderIdentity"]
                .as_str()
                .unwrap()
                .split('_')
                .next();
            leader = self
                .candidates
                .iter()
                .position(|(host, _)| holder == Some(host));
            leader.is_some()
        };
        eventually(look, true);
        leader.unwrap()
    }

    fn strike(&mut self, fault: Fault) {
        let name = EDGES[self.dice.below(EDGES.len())];
        let edge = self.stage.cluster(name);
        match fault {
            Fault::Freeze | Fault::Blip => {
                edge.freeze().unwrap();
                self.endure(
                    name,
                    if matches!(fault, Fault::Blip) {
                        BOUND / 4
                    } else {
                        LONG
                    },
                );
                edge.thaw().unwrap();
            }
            Fault::Kill => {
                edge.kill();
                self.endure(name, LONG);
                edge.restart().unwrap();
            }
            Fault::Compact => self.stage.fleet().compact().unwrap(),
            Fault::RestartHub => {
                let from = Instant::now();
                self.stage.cluster("hub").restart().unwrap();
                self.black_out(from);
            }
            Fault::KillLeader => {
                let (leader, from) = (self.leader(), Instant::now());
                self.candidates.remove(leader);
                self.start_candidate();
                self.black_out(from);
            }
        }
        sleep(Duration::from_millis(1000 + self.dice.below(2000) as u64));
    }

    fn endure(&mut self, edge: &str, time: Duration) {
        let from = Instant::now();
        sleep(time);
        let spell = from..Instant::now();
        self.troubles.extend(ROUTES.map(|route| Trouble {
            what: format!("{edge} was away"),
            route,
            spell: spell.clone(),
        }));
    }

    /// Sits out an election, so that the next fault is not excused by it.
    fn black_out(&mut self, from: Instant) {
        let to = Instant::now().max(from + ELECTION);
        sleep(to - Instant::now());
        self.blackouts.push(from..to);
    }

    fn rage(&mut self, time: Duration) {
        use Fault::{Blip, Compact, Freeze, Kill, KillLeader, RestartHub};
        let end = Instant::now() + time;
        loop {
            let mut faults = vec![Freeze, Kill, Blip, Compact, RestartHub, KillLeader];
            while !faults.is_empty() {
                let fault = faults.swap_remove(self.dice.below(faults.len()));
                println!("{fault:?}");
                self.strike(fault);
            }
            if Instant::now() >= end {
                return;
            }
        }
    }
}

/// Stops the actors, also when the test has failed.
struct Curtain<'a>(&'a AtomicBool);

impl Drop for Curtain<'_> {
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
    let stage = Stage::alone();
    stage.healthy_routes(&ROUTES);
    let mut storm = Storm {
        stage: &stage,
        dice: Dice(seed),
        candidates: Vec::new(),
        started: 0,
        troubles: Vec::new(),
        blackouts: Vec::new(),
    };
    storm.start_candidate();
    storm.start_candidate();
    for route in ROUTES {
        stage.hub_shows(route, HEALTHY);
    }

    let routes = |cluster, names: &'static [&'static str]| -> Vec<_> {
        let object =
            |name: &&'static str| (*name, stage.object(cluster, &format!("httproute/{name}")));
        names.iter().map(object).collect()
    };
    let list = format!(
        "/apis/gateway.networking.k8s.io/v1/namespaces/{}/httproutes",
        stage.namespace
    );
    let (hub, list, on) = (stage.client("hub"), &list, &AtomicBool::new(true));
    let (sightings, versions, rounds) = thread::scope(|scope| {
        let curtain = Curtain(on);
        let controllers = EDGES.map(|edge| {
            let (copies, dice) = (routes(edge, &ROUTES[2..]), storm.dice.fork());
            scope.spawn(move || actors::controller(edge, &copies, dice, on))
        });
        let (originals, dice) = (routes("hub", &ROUTES), storm.dice.fork());
        let rival = scope.spawn(move || actors::rival(&originals, dice, on));
        let sightings = scope.spawn(move || history::poll(hub, list, on));
        let versions = scope.spawn(move || history::watch(hub, list, on));
        storm.rage(time);
        drop(curtain);
        for controller in controllers {
            storm.troubles.extend(controller.join().unwrap());
        }
        (
            sightings.join().unwrap(),
            versions.join().unwrap(),
            rival.join().unwrap(),
        )
    });

    eventually(|| stage.run(&format!("{AGGREGATE} --diff")).code, 0);
    for route in ROUTES {
        let is_rejected = |edge: &&str| {
            let copy = stage
                .object(edge, &format!("httproute/{route}"))
                .get()
                .unwrap();
            copy["status"].to_string().contains("NotAllowed")
        };
        stage.hub_shows(
            route,
            if EDGES.iter().any(is_rejected) {
                "False NotAllowed"
            } else {
                HEALTHY
            },
        );
        let kept = actors::round_of(entry_of(&stage.hub_route(route), RIVAL));
        assert!(
            kept >= rounds.get(route).copied(),
            "{route} has lost the rival's last entry"
        );
    }
    history::assert_no_foreign_entry_was_lost(&versions);
    let history = sightings.iter().chain(&versions);
    let findings = history::judge(history, &storm.troubles, &storm.blackouts, BOUND + SLACK);
    println!(
        "{} versions, {} sightings, {} of them overdue troubles; the longest that a True stood in a trouble: {:.1?}",
        versions.len(),
        sightings.len(),
        findings.overdue,
        findings.longest,
    );
    assert_eq!(findings.lies, [""; 0]);
    assert!(
        findings.overdue > 0,
        "no trouble lasted long enough to prove anything"
    );
    for (_, candidate) in storm.candidates {
        candidate.stop().exits(0);
    }
}
