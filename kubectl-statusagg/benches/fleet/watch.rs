//! `aggregate --watch` on real API servers.

use std::{
    io::{Read, Write},
    net::TcpStream,
    pin::pin,
    time::{Duration, Instant},
};

use futures::StreamExt;

use crate::{
    median, percentile,
    process::Running,
    report,
    rig::{self, ROUTES, Rig},
};

/// A watch on a hub that is already true.
pub fn settled_watch(rig: &Rig, more: &str) -> (Running, String) {
    assert!(rig.aggregate("").status().unwrap().success());
    Running::watch(rig.aggregate(&format!("--watch {more}")))
}

pub fn writes(rig: &Rig) {
    const CHANGES: usize = 100;
    assert!(rig.aggregate("").status().unwrap().success());
    let mut count = rig.hub_writes();
    let mut since = || {
        let before = std::mem::replace(&mut count, rig.hub_writes_at_rest());
        (count - before) as f64
    };
    let change_to = |status: serde_json::Value| {
        (0..CHANGES).for_each(|n| {
            rig.runtime
                .block_on(rig.members[0].patch_status(&rig::name(n), &status))
        });
    };

    let _watch = Running::watch(rig.aggregate("--watch"));
    report("hub writes on a restart", since(), 0.0, "");
    let mut status = rig::status(Some("gone"));
    change_to(status.clone());
    report(
        "hub writes for each change of result",
        since() / CHANGES as f64,
        1.0,
        "",
    );
    status["parents"][0]["conditions"][1]["lastTransitionTime"] = "2026-02-02T00:00:00Z".into();
    change_to(status);
    report("hub writes for changes with no effect", since(), 0.0, "");
}

/// From the start of a member's write until the hub's watch shows the result.
pub fn latency(rig: &Rig) {
    const SAMPLES: usize = 1000;
    let spare = Rig::populate(&rig.fleet, &rig.runtime, "unwatched", 1);
    let _watch = settled_watch(rig, "");
    let name = rig::name(0);
    let (mut ours, mut bare) = (Vec::new(), Vec::new());
    rig.runtime.block_on(async {
        let mut on_hub = pin!(rig.hub.changes(&name).await);
        for sample in 0..SAMPLES {
            let status = rig::status(Some(&format!("failure {sample}")));
            let started = Instant::now();
            rig.members[0].patch_status(&name, &status).await;
            on_hub.next().await.unwrap();
            ours.push(started.elapsed().as_secs_f64() * 1e3);

            tokio::time::sleep(Duration::from_millis(5)).await;
            let started = Instant::now();
            spare[1].patch_status(&name, &status).await;
            spare[0].patch_status(&name, &status).await;
            bare.push(started.elapsed().as_secs_f64() * 1e3);
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    });
    let (our_tail, bare_tail) = (percentile(ours.clone(), 99), percentile(bare.clone(), 99));
    let (ours, bare) = (median(ours), median(bare));
    let detail = format!(
        "{ours:.2} ms against {bare:.2} ms; 99th percentile {our_tail:.2} against {bare_tail:.2}"
    );
    report("one change / two bare writes", ours / bare, 1.3, &detail);
}

/// Twenty changes a second, and a route that comes and goes every second.
pub fn soak(rig: &Rig) {
    let (watch, said) = settled_watch(rig, "--listen 0 --leader-elect");
    let address = said
        .lines()
        .find_map(|line| line.strip_prefix("listening on "))
        .unwrap();
    let mut pace = rig
        .runtime
        .block_on(async { tokio::time::interval(Duration::from_millis(50)) });
    let mut step = 0;
    println!("minute  resident MiB  tasks  open files  hub writes");
    for minute in 1..=20 {
        rig.runtime.block_on(async {
            for _ in 0..1200 {
                pace.tick().await;
                step += 1;
                let status = rig::status((step % 7 != 0).then_some(&format!("failure {step}")));
                rig.members[step % 3]
                    .patch_status(&rig::name(step % ROUTES), &status)
                    .await;
                let visitor = format!("visitor-{}", step / 20);
                for cluster in [&rig.hub, &rig.members[0]] {
                    match step % 20 {
                        1 => cluster.create(&rig::route(&visitor)).await,
                        11 => cluster.delete(&visitor).await,
                        _ => {}
                    }
                }
            }
        });
        let (memory, files, writes) = (watch.mib("VmRSS"), watch.open_files(), rig.hub_writes());
        println!(
            "{minute:>6}  {memory:>12.1}  {:>5}  {files:>10}  {writes:>10}",
            tasks(address)
        );
    }
}

fn tasks(address: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(b"GET /metrics HTTP/1.1\r\n\r\n").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
        .lines()
        .find_map(|line| line.strip_prefix("statusagg_tasks "))
        .unwrap()
        .to_owned()
}
