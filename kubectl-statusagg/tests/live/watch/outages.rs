//! Clusters that go away, and come back.

use super::{HEALTHY, IMPATIENT, PATIENT, UNREACHABLE};
use crate::{
    background::Background,
    fixtures::route,
    front_end::{FrontEnd, Reply},
    kubeconfig::KubeconfigOverride,
    test_env::{TestEnv, eventually},
};

#[test]
fn a_frozen_and_a_killed_member_show_and_recover() {
    let env = TestEnv::alone();
    env.healthy_routes(&["rates"]);
    let watch = Background::watching(&mut env.command(IMPATIENT));
    env.hub_shows("rates", HEALTHY);

    env.cluster("edge-1").freeze().unwrap();
    eventually(
        || env.hub_shows("rates", UNREACHABLE).contains("edge-1"),
        true,
    );
    watch.says("edge-1 is unreachable");
    env.cluster("edge-1").thaw().unwrap();
    env.hub_shows("rates", HEALTHY);
    watch.says("edge-1 answers again");

    env.cluster("edge-2").kill();
    eventually(
        || env.hub_shows("rates", UNREACHABLE).contains("edge-2"),
        true,
    );
    env.cluster("edge-2").restart().unwrap();
    env.hub_shows("rates", HEALTHY);
}

#[test]
fn a_blip_makes_no_write_and_hides_no_deletion() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates", "doomed"]);
    let (kubeconfig, edge) = KubeconfigOverride::relayed(&env, "edge-2");
    let watch = Background::watching(&mut kubeconfig.command(&env, PATIENT));
    env.hub_shows("rates", HEALTHY);
    env.hub_shows("doomed", HEALTHY);
    let before = env.hub_route("rates");

    edge.cut();
    env.object("edge-2", "httproute/doomed").delete().unwrap();
    eventually(|| edge.refused() >= 4, true);
    env.hub_shows("doomed", HEALTHY);
    edge.open();

    assert!(
        env.hub_shows("doomed", "Unknown MissingOnCluster")
            .contains("edge-2")
    );
    assert_eq!(
        watch.stop().exits(0).stderr,
        "watching 2 objects on 2 members\n"
    );
    assert_eq!(env.hub_route("rates"), before);
}

#[test]
fn a_silent_member_delays_no_other() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let (kubeconfig, edge) = KubeconfigOverride::relayed(&env, "edge-2");
    let watch = Background::watching(&mut kubeconfig.command(&env, PATIENT));
    env.hub_shows("rates", HEALTHY);

    // It is not given up for minutes, which is longer than the test waits.
    edge.silence();
    env.report("edge-1", "rates", "NotAllowed");
    env.hub_shows("rates", "False NotAllowed");
    watch.stop().exits(0);
}

#[test]
fn a_change_shows_behind_a_front_end_whose_watches_deliver_nothing() {
    for ends_at_once in [true, false] {
        let env = TestEnv::new();
        env.healthy_routes(&["rates"]);
        let edge = Reply::from(env.cluster("edge-2"));
        let front_end = FrontEnd::with(move |path, _| {
            if path.contains("watch=true") {
                if ends_at_once {
                    return Reply::Empty;
                }
                *path = path
                    .replace("/namespaces/", "/namespaces/not-")
                    .replace("Bookmarks=true", "Bookmarks=false");
            }
            edge.clone()
        });
        let mut kubeconfig = KubeconfigOverride::new(&env);
        kubeconfig.change("edge-2", |access| *access = front_end.access(""));
        let arguments = IMPATIENT.replace("4s", "12s");
        let _watch = Background::watching(&mut kubeconfig.command(&env, &arguments));
        env.hub_shows("rates", HEALTHY);
        env.report("edge-2", "rates", "NotAllowed");
        env.hub_shows("rates", "False NotAllowed");
    }
}

#[test]
fn a_quiet_list_on_a_busy_member_is_read_once() {
    let env = TestEnv::alone();
    env.healthy_routes(&["rates"]);
    let arguments = format!("{} -v 6", IMPATIENT.replace("4s", "9s"));
    let watch = Background::watching(&mut env.command(&arguments));
    let count = |words: &str| {
        let log = watch.stderr();
        let on_edge = log.lines().filter(|it| it.contains("on edge-1"));
        on_edge.filter(|it| it.contains(words)).count()
    };
    // Writes to another kind move the store on, so a watch with no bookmark has to prove that it delivers.
    let mut writes = 0;
    let is_probed = || {
        writes += 1;
        let other = format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: n{writes}}}}}");
        env.apply(&["edge-1"], &other);
        count("httproutes?&limit=1 ") >= 4
    };
    eventually(is_probed, true);
    assert_eq!(count("listing httproutes"), 1, "{}", watch.stderr());
}

#[test]
fn nothing_is_written_until_every_member_has_been_read() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let (kubeconfig, edge) = KubeconfigOverride::relayed(&env, "edge-2");
    edge.silence();
    let watch = Background::start(&mut kubeconfig.command(&env, &format!("{PATIENT} -v 6")));
    // The second probe of edge-1 comes long after it was read.
    eventually(
        || watch.stderr().matches("limit=1 on edge-1").count() >= 2,
        true,
    );
    assert!(env.hub_route("rates")["status"].is_null());
    edge.open();
    env.hub_shows("rates", HEALTHY);
    assert_eq!(watch.stop().exits(0).stdout.lines().count(), 1);
}

#[test]
fn a_member_that_is_allowed_to_be_down_is_named_and_does_not_vote() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let (kubeconfig, edge) = KubeconfigOverride::relayed(&env, "edge-2");
    edge.cut();
    let arguments = "aggregate httproutes --members edge-* --watch --member-timeout 5s --allow-unreachable edge-2";
    let _watch = Background::watching(&mut kubeconfig.command(&env, arguments));
    let message = env.hub_shows("rates", HEALTHY);
    assert!(message.contains("edge-2"), "{message}");
    edge.open();
    eventually(
        || env.hub_shows("rates", HEALTHY).starts_with("2/2 clusters"),
        true,
    );
}

#[test]
fn what_changed_while_the_hub_was_away_is_written_on_its_return() {
    let env = TestEnv::alone();
    env.healthy_routes(&["rates"]);
    let watch = Background::watching(&mut env.command(IMPATIENT));
    env.hub_shows("rates", HEALTHY);

    env.cluster("hub").kill();
    watch.says("hub is unreachable");
    env.report("edge-1", "rates", "NotAllowed");
    env.cluster("hub").restart().unwrap();
    env.hub_shows("rates", "False NotAllowed");
    env.apply(&["hub"], &route("new"));
    env.hub_shows("new", "Unknown MissingOnCluster");
    watch.stop().exits(0).says("hub answers again");
}

#[test]
fn a_watch_that_has_expired_in_a_compaction_lists_again() {
    let env = TestEnv::alone();
    env.healthy_routes(&["rates"]);
    let mut watch = Background::watching(&mut env.command(PATIENT));
    env.hub_shows("rates", HEALTHY);

    // A server's cache outlives a compaction, so it takes a restart too for a version to be lost.
    watch.process.freeze().unwrap();
    env.cluster("edge-1").restart().unwrap();
    env.object("edge-1", "httproute/rates").delete().unwrap();
    env.fleet().compact().unwrap();
    env.cluster("edge-1").restart().unwrap();
    watch.process.thaw().unwrap();
    assert!(
        env.hub_shows("rates", "Unknown MissingOnCluster")
            .contains("edge-1")
    );
}

#[test]
fn a_hub_that_answers_429_gets_every_write_in_the_end() {
    let env = TestEnv::alone();
    let names: Vec<String> = (0..16).map(|n| format!("route-{n}")).collect();
    env.healthy_routes(&names);
    let namespace = &env.namespace;
    // With no seats of its own, a level serves one request at a time and rejects the rest.
    let throttle = format!(
        "apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {{name: {namespace}}}
spec:
  type: Limited
  limited: {{nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: {{type: Reject}}}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {{name: {namespace}}}
spec:
  priorityLevelConfiguration: {{name: {namespace}}}
  matchingPrecedence: 500
  rules:
  - subjects: [{{kind: ServiceAccount, serviceAccount: {{name: throttled, namespace: {namespace}}}}}]
    resourceRules: [{{verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*']}}]"
    );
    env.apply(&["hub"], &throttle);
    let schema = env.object("hub", &format!("flowschema/{namespace}"));
    let dangling = || schema.get().unwrap()["status"]["conditions"][0]["status"].clone();
    eventually(dangling, "False");
    let (mut kubeconfig, token) = (
        KubeconfigOverride::new(&env),
        env.account("hub", "throttled"),
    );
    kubeconfig.change("hub", |access| access.user["token"] = token.into());
    let watch = Background::watching(&mut kubeconfig.command(&env, PATIENT));

    for name in &names {
        env.hub_shows(name, HEALTHY);
    }
    let rejections =
        format!(r#"apiserver_flowcontrol_rejected_requests_total{{flow_schema="{namespace}""#);
    assert!(
        env.client("hub")
            .get_text("/metrics")
            .unwrap()
            .contains(&rejections)
    );
    watch.stop().exits(0);
}
