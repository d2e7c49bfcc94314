//! A pass rests on what every member says now.

use serde_json::json;

use crate::{
    background::Background,
    common::Ran,
    front_end::{FrontEnd, Reply},
    inventories::{Inventory, Source},
    kubeconfig::KubeconfigOverride,
    rights::RbacEnv,
    test_env::{TestEnv, eventually},
    watch::service::code,
};

const WAIT: &str = "wait httproute/rates --timeout 10m";

#[test]
fn a_member_that_leaves_the_list_while_it_fails_is_still_waited_for() {
    let rbac = RbacEnv::new();
    let (env, list) = (&rbac.env, Inventory::new(&rbac, Source::Secrets));
    env.report("edge-1", "rates", "Accepted");
    env.report("edge-2", "rates", "NotAllowed");
    let put = |name| list.put(name, &env.cluster(name).access());
    put("edge-1");
    put("edge-2");
    let wait = Background::start(&mut env.command(&format!("{WAIT} {}", list.flags())));
    wait.says("on edge-2: NotAllowed");
    list.remove("edge-2");
    wait.says("on edge-2: is no longer among the members");
    put("edge-2");
    env.report("edge-2", "rates", "Accepted");
    wait.finish().exits(0);
}

#[test]
fn an_object_that_is_deleted_while_it_fails_is_still_waited_for() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates", "quotes"]);
    env.report("edge-2", "rates", "NotAllowed");
    let wait =
        Background::start(&mut env.command("wait httproutes --members edge-* --timeout 10m"));
    wait.says("on edge-2: NotAllowed");
    env.object("hub", "httproute/rates").delete().unwrap();
    wait.says("rates: is gone, and had not met the goal");
}

#[test]
fn a_members_last_status_does_not_count_once_it_has_stopped_answering() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    env.report("edge-1", "rates", "NotAllowed");
    let (mut kubeconfig, edge) = (
        KubeconfigOverride::new(&env),
        Reply::from(env.cluster("edge-2")),
    );
    let front_end = FrontEnd::answering(edge.clone());
    kubeconfig.change("edge-2", |access| *access = front_end.access(""));
    let arguments = format!("{WAIT} --members edge-* --member-timeout 5m");
    let wait = Background::start(&mut kubeconfig.command(&env, &arguments));
    wait.says("on edge-1: NotAllowed");

    // Its watch stays open, and so nothing tells of the outage.
    front_end.answer(Reply::refusal(503, "down"));
    env.report("edge-1", "rates", "Accepted");
    eventually(
        || {
            wait.stderr()
                .lines()
                .any(|it| it.contains("waiting for") && it.contains("edge-2"))
        },
        true,
    );
    front_end.answer(edge);
    wait.finish().exits(0);
}

#[test]
fn a_member_that_joins_and_hangs_is_unknown_from_the_moment_that_it_is_listed() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let (mut kubeconfig, silent) = (
        KubeconfigOverride::new(&env),
        FrontEnd::answering(Reply::Hang),
    );
    let arguments =
        "aggregate httproutes --members edge-* --watch --member-timeout 1h --unreachable-after 30s";
    let _watch = Background::watching(&mut kubeconfig.command(&env, arguments));
    env.hub_shows("rates", "True Accepted");
    kubeconfig.add("edge-3", silent.access(""));
    let message = env.hub_shows("rates", "Unknown ClusterUnreachable");
    assert!(message.starts_with("2/3 clusters; edge-3"), "{message}");
}

#[test]
fn nothing_is_true_or_ready_while_the_list_of_members_cannot_be_read() {
    let rbac = RbacEnv::new();
    let (env, list) = (&rbac.env, Inventory::new(&rbac, Source::Secrets));
    list.put("edge-1", &env.cluster("edge-1").access());
    let hub = Reply::from(env.cluster("hub"));
    let forward = hub.clone();
    // Watches of the list end at once, as they do in the end when a right is lost.
    let front_end = FrontEnd::with(move |path, _| {
        match path.contains("/secrets") && path.contains("watch=true") {
            true => Reply::Empty,
            false => forward.clone(),
        }
    });
    let arguments = format!(
        "aggregate httproutes {} --watch --listen 0 --unreachable-after 6s",
        list.flags()
    );
    let watch =
        Background::watching(&mut rbac.plugin(&[("hub", front_end.access(""))], &arguments));
    eventually(
        || (rbac.accepted(), code(&watch, "/readyz")),
        (json!("True"), "200".to_owned()),
    );

    let forward = hub.clone();
    front_end.handle(move |path, _| match path.contains("/secrets") {
        true => Reply::refusal(403, "secrets is forbidden"),
        false => forward.clone(),
    });
    eventually(
        || (rbac.accepted(), code(&watch, "/readyz")),
        (json!("Unknown"), "503".to_owned()),
    );
    front_end.answer(hub);
    eventually(
        || (rbac.accepted(), code(&watch, "/readyz")),
        (json!("True"), "200".to_owned()),
    );
}

#[test]
fn a_status_with_no_generation_is_pending_after_an_edit_until_it_is_written_again_or_time_passes() {
    let env = TestEnv::new();
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let main = format!("{}/main", env.install("hub", "Widget", "widgets", &schema));
    env.apply(&["hub"], &env.widget());
    env.set_status("hub", &main, "phase: Running");
    let watch = Background::start(&mut env.command(&format!("get {main} --watch -o json")));
    let states = || {
        Vec::from_iter(
            watch
                .json_lines()
                .iter()
                .map(|it| it["members"][0]["state"].clone()),
        )
    };
    eventually(states, ["Current"]);
    // A server's times are whole seconds.
    std::thread::sleep(std::time::Duration::from_secs(1));
    env.object("hub", &main)
        .patch(&json!({"spec": {"size": 2}}))
        .unwrap();
    eventually(states, ["Current", "Pending", "Current"]);
}

#[test]
fn one_look_gives_a_slow_member_as_long_as_get_does_and_a_timeout_holds_on_a_silent_hub() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let edge = Reply::from(env.cluster("edge-2"));
    let slow = FrontEnd::with(move |_, _| {
        tokio::task::block_in_place(|| std::thread::sleep(std::time::Duration::from_millis(3500)));
        edge.clone()
    });
    let mut kubeconfig = KubeconfigOverride::new(&env);
    kubeconfig.change("edge-2", |access| *access = slow.access(""));
    let wait = "wait httproute/rates --members edge-* --member-timeout 1h";
    Ran::of(&mut kubeconfig.command(&env, &format!("{wait} --timeout 0"))).exits(0);

    let (kubeconfig, hub) = KubeconfigOverride::relayed(&env, "hub");
    hub.silence();
    let wait = Background::start(
        &mut kubeconfig.command(&env, &format!("{wait} --request-timeout 1h --timeout 2s")),
    );
    wait.finish().exits(1).says("timed out");
}
