//! Members that join, move and leave while a watch runs.

use serde_json::{Value, json};

use super::{HEALTHY, PATIENT};
use crate::{
    background::Background,
    clusterset::{OtherCrd, Set},
    common::Ran,
    front_end::{FrontEnd, Reply},
    kubeconfig::KubeconfigOverride,
    relay::Relay,
    test_env::{EVERYWHERE, TestEnv, eventually},
};

fn watch(env: &TestEnv, kubeconfig: &KubeconfigOverride, more: &str) -> Background {
    let set = format!("--clusterset {}/fleet", env.namespace);
    Background::watching(
        &mut kubeconfig.command(env, &format!("aggregate httproutes {set} --watch {more}")),
    )
}

fn list(set: &Set<'_>, members: Value) {
    set.patch(&json!({"spec": {"members": members}}));
}

#[test]
fn a_join_lists_only_that_member_and_a_silent_one_holds_up_no_failure() {
    let env = TestEnv::alone();
    let _crd = OtherCrd::v1alpha1(&env);
    env.healthy_routes(&["rates"]);
    let edge = Reply::from(env.cluster("edge-1"));
    let many = FrontEnd::with(move |path, _| {
        let (member, rest) = path[1..].split_once('/').unwrap();
        let reply = if member == "silent" {
            Reply::Hang
        } else {
            edge.clone()
        };
        *path = format!("/{rest}");
        reply
    });
    let mut kubeconfig = KubeconfigOverride::new(&env);
    let mut names: Vec<String> = (1..100).map(|n| format!("m-{n}")).collect();
    for name in names.iter().map(String::as_str).chain(["silent", "late"]) {
        kubeconfig.add(name, many.access(&format!("/{name}")));
    }
    names.push("edge-2".to_owned());
    let entries = |names: &[String]| {
        names
            .iter()
            .map(|name| json!({"clusterID": name}))
            .collect()
    };
    let set = Set::v1alpha1(&env, &entries(&names));
    // The silent member is not given up within the test.
    let _watch = watch(
        &env,
        &kubeconfig,
        "--member-timeout 10m --unreachable-after 30s",
    );
    eventually(|| env.hub_shows("rates", HEALTHY), "100/100 clusters");

    let lists = |member: &str| {
        let is_list =
            |path: &&String| path.starts_with(&format!("/{member}")) && path.contains("limit=500");
        many.paths().iter().filter(is_list).count()
    };
    let before = lists("m-");
    names.extend(["silent", "late"].map(String::from));
    list(&set, entries(&names));
    eventually(|| lists("silent"), 1);
    env.report("edge-2", "rates", "NotAllowed");
    let message = || env.hub_shows("rates", "False NotAllowed");
    eventually(
        message,
        "100/102 clusters; edge-2: NotAllowed; silent: has not answered yet",
    );
    assert_eq!([lists("m-"), lists("late")], [before, 1]);
}

#[test]
fn a_member_is_read_at_its_new_address_and_the_last_one_to_leave_takes_the_true_with_it() {
    let env = TestEnv::alone();
    let _crd = OtherCrd::v1alpha1(&env);
    env.healthy_routes(&["rates"]);
    env.report("edge-2", "rates", "NotAllowed");
    let at = |cluster: &str| {
        let edge = env.cluster(cluster);
        let data = json!({"token": edge.token(), "ca.crt": edge.certificate()});
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": cluster}, "stringData": data});
        env.apply(&["hub"], &secret.to_string());
        json!([{"clusterID": "moving", "server": edge.url(), "secret": cluster}])
    };
    let set = Set::v1alpha1(&env, &at("edge-1"));
    let _watch = watch(
        &env,
        &KubeconfigOverride::new(&env),
        "--unreachable-after 6s",
    );
    env.hub_shows("rates", HEALTHY);

    list(&set, at("edge-2"));
    assert_eq!(
        env.hub_shows("rates", "False NotAllowed"),
        "0/1 clusters; moving: NotAllowed"
    );
    list(&set, at("edge-1"));
    env.hub_shows("rates", HEALTHY);
    list(&set, json!([]));
    let message = env.hub_shows("rates", "Unknown MissingOnCluster");
    assert_eq!(message, "0/0 clusters; no member holds a copy");
}

#[test]
fn the_hub_as_its_own_member_counts_by_what_others_wrote_there() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    env.report("hub", "rates", "Accepted");
    let (mut kubeconfig, relay) = (
        KubeconfigOverride::new(&env),
        Relay::to(env.cluster("hub").url()),
    );
    let mut access = env.cluster("hub").access();
    access.cluster["server"] = relay.url("https").into();
    kubeconfig.add("edge-0", access);
    let watch = Background::watching(&mut kubeconfig.command(&env, PATIENT));
    assert_eq!(env.hub_shows("rates", HEALTHY), "3/3 clusters");

    env.report("edge-2", "rates", "NotAllowed");
    assert_eq!(
        env.hub_shows("rates", "False NotAllowed"),
        "2/3 clusters; edge-2: NotAllowed"
    );
    env.report("edge-2", "rates", "Accepted");
    assert_eq!(env.hub_shows("rates", HEALTHY), "3/3 clusters");
    env.report("hub", "rates", "NoParent");
    assert_eq!(
        env.hub_shows("rates", "False NoParent"),
        "2/3 clusters; edge-0: NoParent"
    );
    // The last report also wiped our entry, and the hub's watch may tell of that before the member's does.
    let writes = watch.stop().exits(0).stdout;
    assert!((4..=5).contains(&writes.lines().count()), "{writes}");
}

#[test]
fn the_hub_as_its_own_member_does_not_add_our_counters_to_themselves() {
    let env = TestEnv::new();
    let pods = "{selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}";
    env.apply(
        &EVERYWHERE,
        &format!(
            "{{apiVersion: apps/v1, kind: DaemonSet, metadata: {{name: agent}}, spec: {pods}}}"
        ),
    );
    let ready = "{observedGeneration: 1, currentNumberScheduled: 2, desiredNumberScheduled: 2, numberMisscheduled: 0, numberReady: 2}";
    env.set_status("edge-1", "daemonsets/agent", ready);
    let mut kubeconfig = KubeconfigOverride::new(&env);
    kubeconfig.add("self", env.cluster("hub").access());
    for _ in 0..3 {
        Ran::of(&mut kubeconfig.command(&env, "aggregate daemonsets --members edge-1,self"))
            .exits(0);
        assert_eq!(env.status("daemonsets/agent")["numberReady"], 2);
    }
}

#[test]
fn a_context_is_followed_as_it_is_added_to_the_kubeconfig_moved_and_removed() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    env.report("edge-2", "rates", "NotAllowed");
    let mut kubeconfig = KubeconfigOverride::new(&env);
    let arguments = "aggregate httproutes --members edge-*,!edge-2 --watch --member-timeout 5m";
    let watch = Background::watching(&mut kubeconfig.command(&env, arguments));
    let shows = |expected, message: &str| eventually(|| env.hub_shows("rates", expected), message);

    kubeconfig.add("edge-3", env.cluster("edge-1").access());
    shows(HEALTHY, "2/2 clusters");
    kubeconfig.change("edge-3", |access| *access = env.cluster("edge-2").access());
    shows("False NotAllowed", "1/2 clusters; edge-3: NotAllowed");
    kubeconfig.remove("edge-3");
    shows(HEALTHY, "1/1 clusters");
    let ran = watch
        .stop()
        .exits(0)
        .says("edge-3 has joined")
        .says("edge-3 has left");
    ran.prints(&format!(
        "rates updated (namespace {}): Failing; edge-3: NotAllowed\n",
        env.namespace
    ));
}
