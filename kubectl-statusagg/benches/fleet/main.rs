//! The plugin's speed, as ratios to the requests that nobody could avoid. Linux only.
//!
//! `cargo bench --bench fleet [-- cold watch cost local status hanging no-hub change deletion size members tokens files gate 10000 soak]`;
//! all but the last three by default.

#![allow(clippy::unwrap_used)]

mod bare;
mod cold;
mod cost;
mod gate;
mod growth;
mod light;
mod no_hub;
mod offline;
mod process;
mod scale;
mod status;
mod testbed;
mod watch;

use std::time::Duration;

/// Each figure is the median of this many rounds.
const ROUNDS: usize = 5;

fn main() {
    // Without this flag it is `cargo test --all-targets` that runs us, unoptimised.
    if !std::env::args().any(|argument| argument == "--bench") {
        return println!("Not run: use `cargo bench --bench fleet`.");
    }
    let named: Vec<String> = std::env::args()
        .skip(1)
        .filter(|a| !a.starts_with('-'))
        .collect();
    let wants = |name: &str| {
        named.iter().any(|n| n == name)
            || (named.is_empty() && !["gate", "10000", "soak"].contains(&name))
    };

    if wants("local") {
        offline::run();
    }
    if wants("size") {
        growth::one_object();
    }
    if wants("status") {
        status::run();
    }
    if wants("gate") {
        gate::run();
    }
    let has_its_own_clusters =
        |name: &String| ["local", "size", "status", "gate"].contains(&name.as_str());
    if !named.is_empty() && named.iter().all(has_its_own_clusters) {
        return;
    }
    let testbed = testbed::Testbed::start();
    let scale = std::cell::LazyCell::new(|| scale::Scale::new(&testbed));
    let parts: [(&str, &dyn Fn()); 13] = [
        ("cold", &|| cold::run(&testbed)),
        ("watch", &|| watch::writes(&testbed)),
        ("watch", &|| watch::latency(&testbed)),
        ("cost", &|| cost::run(&testbed)),
        ("hanging", &|| cold::hanging(&testbed)),
        ("no-hub", &|| no_hub::run(&testbed)),
        ("change", &|| scale.one_change()),
        ("deletion", &|| growth::deletion(&testbed)),
        ("members", &|| scale.many_members(3500)),
        ("10000", &|| scale.many_members(10_000)),
        ("tokens", &|| scale.expired_tokens()),
        ("files", &|| scale.open_files()),
        ("soak", &|| watch::soak(&testbed)),
    ];
    parts
        .iter()
        .filter(|(name, _)| wants(name))
        .for_each(|(_, run)| run());
}

fn percentile(mut samples: Vec<f64>, percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) * percent / 100]
}

fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    percentile(samples.into_iter().collect(), 50)
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = std::time::Instant::now();
    work();
    Duration::as_secs_f64(&started.elapsed())
}

fn report(what: &str, measured: f64, goal: f64, detail: &str) {
    let verdict = if measured <= goal { "met" } else { "MISSED" };
    println!("{what:<44} {measured:>7.2}  goal {goal:>6.2}  {verdict:<6}  {detail}");
}
