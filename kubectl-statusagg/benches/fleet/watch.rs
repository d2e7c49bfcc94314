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
    testbed::{self, ROUTES, Testbed},
};

/// A watch on a hub that is already true.
pub fn settled_watch(testbed: &Testbed, more: &str) -> (Running, String) {
    assert!(testbed.aggregate("").status().unwrap().success());
    Running::watch(testbed.aggregate(&format!("--watch {more}")))
}

pub fn writes(testbed: &Testbed) {
    const CHANGES: usize = 100;
    assert!(testbed.aggregate("").status().unwrap().success());
    let mut count = testbed.hub_writes();
    let mut since = || {
        let before = std::mem::replace(&mut count, testbed.hub_writes_at_rest());
        (count - before) as f64
    };
    let change_to = |status: serde_json::Value| {
        (0..CHANGES).for_each(|n| {
            testbed
                .runtime
                .block_on(testbed.members[0].patch_status(&testbed::name(n), &status))
        });
    };

    let _watch = Running::watch(testbed.aggregate("--watch"));
    report("hub writes on a restart", since(), 0.0, "");
    let mut status = testbed::status(Some("gone"));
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
pub fn latency(testbed: &Testbed) {
    const SAMPLES: usize = 1000;
    let spare = Testbed::populate(&testbed.fleet, &testbed.runtime, "unwatched", 1);
    let _watch = settled_watch(testbed, "");
    let name = testbed::name(0);
    let (mut ours, mut bare) = (Vec::new(), Vec::new());
    testbed.runtime.block_on(async {
        let mut on_hub = pin!(testbed.hub.changes(&name).await);
        for sample in 0..SAMPLES {
            let status = testbed::status(Some(&format!("failure {sample}")));
            let started = Instant::now();
            testbed.members[0].patch_status(&name, &status).await;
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
pub fn soak(testbed: &Testbed) {
    let (watch, said) = settled_watch(testbed, "--listen 0 --leader-elect");
    let address = said
        .lines()
        .find_map(|line| line.strip_prefix("listening on "))
        .unwrap();
    let mut pace = testbed
        .runtime
        .block_on(async { tokio::time::interval(Duration::from_millis(50)) });
    let mut step = 0;
    println!("minute  resident MiB  tasks  open files  hub writes");
    for minute in 1..=20 {
        testbed.runtime.block_on(async {
            for _ in 0..1200 {
                pace.tick().await;
                step += 1;
                let status = testbed::status((step % 7 != 0).then_some(&format!("failure {step}")));
                testbed.members[step % 3]
                    .patch_status(&testbed::name(step % ROUTES), &status)
                    .await;
                let visitor = format!("visitor-{}", step / 20);
                for cluster in [&testbed.hub, &testbed.members[0]] {
                    match step % 20 {
                        1 => cluster.create(&testbed::route(&visitor)).await,
                        11 => cluster.delete(&visitor).await,
                        _ => {}
                    }
                }
            }
        });
        let (memory, files, writes) =
            (watch.mib("VmRSS"), watch.open_files(), testbed.hub_writes());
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
