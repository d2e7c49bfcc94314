//! The CPU time and memory of `aggregate --watch`.

use std::{path::Path, sync::Barrier, thread};

use cpu_time::ThreadTime;
use futures::{StreamExt, future, stream};
use tokio::runtime::Builder;

use crate::{
    ROUNDS,
    bare::Routes,
    median, report,
    testbed::{self, NAMESPACE, ROUTES, Testbed},
    watch::settled_watch,
};

pub fn run(testbed: &Testbed) {
    let rounds: Vec<[f64; 4]> = (0..ROUNDS)
        .map(|round| {
            let bare = bare_cpu_seconds(testbed, &format!("bare round {round}"));
            let ((watch, _), before) = (settled_watch(testbed, ""), testbed.hub_writes());
            change_every_copy(
                testbed,
                &format!("the Service of round {round} is not found"),
            );
            let writes = testbed.hub_writes_at_rest() - before;
            [watch.cpu_seconds(), bare, watch.mib("VmHWM"), writes as f64]
        })
        .collect();
    let [ours, bare, mib, writes] = [0, 1, 2, 3].map(|at| median(rounds.iter().map(|r| r[at])));
    let detail = format!("{ours:.2} s against {bare:.2} s; {writes} hub writes");
    let ratio = median(rounds.iter().map(|round| round[0] / round[1]));
    report(
        "3,000 member writes: CPU / bare requests",
        ratio,
        2.0,
        &detail,
    );
    report("3,000 member writes: peak MiB", mib, 30.0, "");
}

/// One write at a time, so that no two share a hub write.
fn change_every_copy(testbed: &Testbed, failure: &str) {
    let status = testbed::status(Some(failure));
    for member in &testbed.members {
        for name in (0..ROUTES).map(testbed::name) {
            testbed
                .runtime
                .block_on(member.patch_status(&name, &status));
        }
    }
}

fn bare_cpu_seconds(testbed: &Testbed, failure: &str) -> f64 {
    let clusters = testbed.fleet.clusters().iter();
    let kubeconfigs: Vec<&Path> = clusters.map(|cluster| cluster.kubeconfig()).collect();
    let watching = Barrier::new(2);
    thread::scope(|scope| {
        let relay = scope.spawn(|| {
            let started = ThreadTime::now();
            let runtime = Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(relay(&kubeconfigs, &watching));
            started.elapsed().as_secs_f64()
        });
        watching.wait();
        change_every_copy(testbed, failure);
        relay.join().unwrap()
    })
}

/// Watches every cluster and writes to the hub for each change on a member, parsing nothing.
async fn relay(kubeconfigs: &[&Path], watching: &Barrier) {
    let connections = kubeconfigs
        .iter()
        .map(|path| Routes::connect(path, NAMESPACE));
    let clusters = future::join_all(connections).await;
    let mut watches = future::join_all(clusters.iter().map(Routes::raw_changes)).await;
    watching.wait();

    let echoes = watches.remove(0).take(watches.len() * ROUTES).count();
    let changes = watches
        .into_iter()
        .map(|watch| Box::pin(watch.take(ROUTES)));
    let hub = &clusters[0];
    let writes = stream::select_all(changes)
        .enumerate()
        .for_each(async |(n, _)| {
            let status = testbed::status(Some(&format!("change {n}")));
            hub.json_patch_status(&testbed::name(n % ROUTES), &status)
                .await;
        });
    future::join(echoes, writes).await;
}
