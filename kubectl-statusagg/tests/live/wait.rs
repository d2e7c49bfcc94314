//! `wait`.

use std::{thread::sleep, time::Duration};

use serde_json::json;

use crate::{
    background::Background,
    common::Ran,
    fixtures::{EDGES, route},
    kubeconfig::KubeconfigOverride,
    test_env::{EVERYWHERE, TestEnv},
};

const RATES: &str = "httproute.gateway.networking.k8s.io/rates";

/// Looks once, and gives the members all the time that they need.
fn look(env: &TestEnv, arguments: &str) -> Ran {
    env.run(&format!("wait {arguments} --timeout 0 --member-timeout 1m"))
}

fn assert_blocks(wait: &mut Background) {
    sleep(Duration::from_secs(2));
    assert!(wait.is_running());
}

#[test]
fn it_blocks_until_an_object_that_does_not_exist_yet_is_healthy_everywhere() {
    let env = TestEnv::new();
    look(&env, "httproute/rates --members edge-*")
        .exits(1)
        .says(&format!("{RATES}: not found on the hub"));
    let mut wait =
        Background::start(&mut env.command("wait httproute/rates --members edge-* --timeout 10m"));
    assert_blocks(&mut wait);
    env.apply(&EVERYWHERE, &route("rates"));
    env.report("edge-1", "rates", "Accepted");
    env.report("edge-2", "rates", "NotAllowed");
    assert_blocks(&mut wait);
    env.report("edge-2", "rates", "Accepted");
    assert_eq!(
        wait.finish().exits(0).stdout,
        format!("{RATES} condition met\n")
    );
    assert!(env.hub_route("rates")["status"].is_null());
}

#[test]
fn it_reads_nested_conditions_and_only_current_ones() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let fleet = |goal: &str| {
        look(
            &env,
            &format!("httproute/rates --members edge-* --for {goal}"),
        )
    };
    fleet("condition=accepted").exits(0);
    fleet("condition=Accepted=False")
        .exits(1)
        .says("on edge-1, edge-2: Accepted=True");
    fleet("condition=Programmed")
        .exits(1)
        .says("does not report Programmed");
    look(
        &env,
        "httproute/rates --context edge-1 --for condition=Accepted",
    )
    .exits(0);

    env.report("edge-2", "rates", "NotAllowed");
    fleet("condition=Accepted")
        .exits(1)
        .says("on edge-2: Accepted=False");
    fleet("condition=Accepted=False").exits(0);
    fleet("populated").exits(0);

    for cluster in EVERYWHERE {
        let edit = json!({"spec": {"hostnames": ["rates.example.com"]}});
        env.object(cluster, "httproute/rates").patch(&edit).unwrap();
    }
    for goal in [
        "condition=ResolvedRefs",
        "condition=Accepted=False",
        "populated",
        "healthy",
    ] {
        fleet(goal).exits(1).says("on edge-1, edge-2");
    }
}

#[test]
fn it_does_not_pass_on_nothing_or_on_a_skipped_object() {
    let env = TestEnv::new();
    look(&env, "httproutes --members edge-*")
        .exits(1)
        .says("none is selected");
    env.healthy_routes(&["rates"]);
    look(&env, "httproutes -l team=none --members edge-*")
        .exits(1)
        .says("none is selected");
    let ignored = json!({"metadata": {"annotations": {"statusagg.io/ignore": "true"}}});
    env.object("hub", "httproute/rates")
        .patch(&ignored)
        .unwrap();
    look(&env, "httproutes --members edge-*")
        .exits(1)
        .says("rates: skipped");
}

#[test]
fn it_does_not_pass_on_an_object_whose_controller_is_not_running() {
    let env = TestEnv::new();
    let [widgets, ..] = EVERYWHERE.map(|cluster| env.install_widgets(cluster));
    env.apply(&EVERYWHERE, &env.widget());
    for goal in [
        "healthy",
        "populated",
        "condition=Ready",
        "condition=Degraded=False",
    ] {
        look(&env, &format!("{widgets}/main --for {goal}"))
            .exits(1)
            .says("main on hub");
    }

    // Nobody knows which value of this type is the bad one, so neither may stand for the fleet.
    let (main, goal) = (format!("{widgets}/main"), "--for condition=Paused=False");
    for (edge, paused) in EDGES.into_iter().zip(["False", "True"]) {
        env.set_status(
            edge,
            &main,
            &format!("conditions: [{{type: Paused, status: '{paused}'}}]"),
        );
    }
    look(&env, &format!("{main} --members edge-* {goal}"))
        .exits(1)
        .says("on edge-2: Paused=True");
    look(&env, &format!("{main} --members edge-1 {goal}")).exits(0);
}

#[test]
fn its_timeout_names_a_silent_member_unless_that_may_be_down() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let (kubeconfig, edge) = KubeconfigOverride::relayed(&env, "edge-2");
    edge.silence();
    let wait = |flags: &str| {
        Ran::of(&mut kubeconfig.command(
            &env,
            &format!("wait httproute/rates --members edge-* {flags}"),
        ))
    };
    wait("--timeout 3s --member-timeout 5m")
        .exits(1)
        .says("timed out")
        .says(&format!("{RATES} on edge-2: ClusterUnreachable"));
    wait("--timeout 5m --member-timeout 3s --allow-unreachable edge-2").exits(0);
}

#[test]
fn with_a_file_as_the_hub_it_waits_for_live_members_and_not_for_dumps() {
    let env = TestEnv::new();
    let folder = tempfile::tempdir().unwrap();
    let (manifest, dump) = (
        folder.path().join("rates.yaml"),
        folder.path().join("edge-9.json"),
    );
    std::fs::write(&manifest, route("rates")).unwrap();
    env.apply(&EDGES, &route("rates"));
    env.report("edge-1", "rates", "Accepted");
    let local = format!("wait --local -f {} --timeout 10m", manifest.display());
    let from_dump_of = |edge: &str| {
        std::fs::write(
            &dump,
            env.object(edge, "httproute/rates")
                .get()
                .unwrap()
                .to_string(),
        )
        .unwrap();
        env.run(&format!("{local} --member-file {}", dump.display()))
    };
    from_dump_of("edge-1").exits(0);
    from_dump_of("edge-2")
        .exits(1)
        .says("files do not change")
        .says("on edge-9: Pending");

    let mut wait = Background::start(&mut env.command(&format!("{local} --members edge-*")));
    assert_blocks(&mut wait);
    env.report("edge-2", "rates", "Accepted");
    wait.finish().exits(0).prints("rates condition met");
}
