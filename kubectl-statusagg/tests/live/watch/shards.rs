//! Instances that split the objects by label.

use std::{thread::sleep, time::Duration};

use serde_json::json;

use super::{HEALTHY, PATIENT};
use crate::{
    background::Background,
    fixtures::accepted_in,
    test_env::{EVERYWHERE, TestEnv, eventually},
};

fn label(env: &TestEnv, clusters: &[&str], name: &str, shard: &str) {
    for cluster in clusters {
        let route = env.object(cluster, &format!("httproute/{name}"));
        route
            .patch(&json!({"metadata": {"labels": {"statusagg.io/shard": shard}}}))
            .unwrap();
    }
}

/// The names that an instance has written, in order.
fn written(instance: &Background) -> Vec<String> {
    let name = |line: &str| line.split(['/', ' ']).nth(1).unwrap().to_owned();
    instance.stdout().lines().map(name).collect()
}

#[test]
fn three_instances_write_each_object_once_and_pass_one_on_with_no_false_status() {
    let env = TestEnv::alone();
    let names = ["a1", "a2", "b1", "b2", "c1", "c2"];
    env.healthy_routes(&names);
    for name in names {
        label(&env, &EVERYWHERE, name, &name[..1]);
    }
    let before = env.status_writes("httproutes");
    let writes = || env.status_writes("httproutes") - before;
    let [a, b, c] = ["a", "b", "c"].map(|shard| {
        let arguments =
            format!("{PATIENT} -l statusagg.io/shard={shard} --leader-elect --lease-duration 10m");
        let instance = Background::watching(&mut env.command(&arguments));
        instance.says("watching 2 objects");
        instance
    });
    let sorted = |instance| {
        let mut names = written(instance);
        names.sort();
        names.join(" ")
    };
    eventually(|| [&a, &b, &c].map(sorted), ["a1 a2", "b1 b2", "c1 c2"]);
    eventually(writes, 6);

    // A label never changes on all clusters at once. Here the hub goes first, and then last.
    let start = env.hub_route("a1");
    for (shard, clusters) in [("b", EVERYWHERE), ("c", ["edge-1", "edge-2", "hub"])] {
        for cluster in clusters {
            label(&env, &[cluster], "a1", shard);
            sleep(Duration::from_millis(500));
        }
    }
    // The new label comes over the same watch as these, so every instance has seen it by then.
    for (instance, name) in [(&a, "a2"), (&b, "b2"), (&c, "c2")] {
        label(&env, &["hub"], name, "none");
        env.report("edge-1", name, "NotAllowed");
        label(&env, &["hub"], name, &name[..1]);
        eventually(|| written(instance).len(), 3);
    }
    let version = start["metadata"]["resourceVersion"].as_str().unwrap();
    let history = env
        .object("hub", "httproute/a1")
        .versions_after(version, 3)
        .unwrap();
    let history: Vec<String> = history.iter().flatten().map(accepted_in).collect();
    assert_eq!(
        history,
        [HEALTHY, HEALTHY],
        "a version for each new label, and no other"
    );

    env.report("edge-2", "a1", "NotAllowed");
    env.hub_shows("a1", "False NotAllowed");
    eventually(
        || [&a, &b, &c].map(sorted),
        ["a1 a2 a2", "b1 b2 b2", "a1 c1 c2 c2"],
    );
}

#[test]
fn a_copy_that_lacks_the_label_is_still_followed() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    label(&env, &["hub", "edge-1"], "rates", "a");
    let arguments = format!("{} -l statusagg.io/shard=a", super::IMPATIENT);
    let _watch = Background::watching(&mut env.command(&arguments));
    env.hub_shows("rates", HEALTHY);
    env.report("edge-2", "rates", "NotAllowed");
    env.hub_shows("rates", "False NotAllowed");
    env.object("edge-2", "httproute/rates").delete().unwrap();
    env.hub_shows("rates", "Unknown MissingOnCluster");
}
