//! `members`, and members that a ClusterSet names.

use serde_json::{Value, json};

use crate::{
    background::Background,
    clusterset::{OtherCrd, Set},
    common::{Ran, condition, upstream, yaml},
    fixtures::{EDGES, brief},
    kubeconfig::KubeconfigOverride,
    test_env::{TestEnv, eventually},
};

/// A ClusterSetStatus as `1/2 False NoReadyCluster, edge-1 True Connected, ...`.
fn outline(status: &Value) -> String {
    let ready = |holder| brief(condition(holder, "Ready"));
    let mut text = format!(
        "{}/{} {}",
        status["readyClusters"],
        status["totalClusters"],
        ready(status)
    );
    for member in status["clusterStatuses"].as_array().unwrap() {
        text += &format!(
            ", {} {}",
            member["clusterID"].as_str().unwrap(),
            ready(member)
        );
    }
    text
}

/// Writes the status with both edges up, again, with edge-2 frozen, and with it thawed.
fn write_through_a_freeze(set: &Set<'_>, total: usize, first_flags: &str) {
    let env = set.env;
    let write = |flags: &str| {
        env.run(&format!(
            "members --clusterset {}/fleet --write {flags}",
            env.namespace
        ))
    };
    let all_up = format!("2/{total} True -, edge-1 True Connected, edge-2 True Connected");
    write(first_flags).exits(0).says("fleet updated");
    assert_eq!(outline(&set.get()["status"]), all_up);
    let written = set.get();
    assert_eq!(written["status"]["observedGeneration"], 1);
    write("").exits(0).says("fleet unchanged");
    assert_eq!(set.get(), written);

    env.cluster("edge-2").freeze().unwrap();
    write("--member-timeout 5s")
        .exits(3)
        .prints("no answer within 5s");
    let one_down = "False NoReadyCluster, edge-1 True Connected, edge-2 False Disconnected";
    assert_eq!(
        outline(&set.get()["status"]),
        format!("1/{total} {one_down}")
    );
    env.cluster("edge-2").thaw().unwrap();
    write("").exits(0);
    assert_eq!(outline(&set.get()["status"]), all_up);
}

fn by_context() -> Value {
    EDGES.map(|edge| json!({"clusterID": edge})).into()
}

#[test]
fn it_tells_who_answers_with_version_and_latency() {
    let env = TestEnv::new();
    env.run("members --members edge-*")
        .exits(0)
        .prints("edge-2   True    v1.");
    let (kubeconfig, edge) = KubeconfigOverride::relayed(&env, "edge-2");
    edge.cut();
    let status = Ran::of(&mut kubeconfig.command(&env, "members --members edge-* -o json"))
        .exits(3)
        .json();
    assert_eq!(
        outline(&status),
        "1/2 False NoReadyCluster, edge-1 True Connected, edge-2 False Disconnected"
    );
    let edge_1 = &status["clusterStatuses"][0];
    assert!(
        edge_1["version"].as_str().unwrap().starts_with("v1.")
            && edge_1["latencyMilliseconds"].is_u64()
    );
}

#[test]
fn a_frozen_member_is_written_to_either_version() {
    let env = TestEnv::alone();
    write_through_a_freeze(&Set::v1alpha2(&env), 2, "--members edge-*");
    let _crd = OtherCrd::v1alpha1(&env);
    write_through_a_freeze(&Set::v1alpha1(&env, &by_context()), 3, "");
}

#[test]
#[ignore = "needs STATUSAGG_UPSTREAM"]
fn both_upstream_crds_accept_what_is_written() {
    let env = TestEnv::alone();
    let _new = OtherCrd::from_file(&env, &upstream("crds/antrea/clustersets.yaml"));
    write_through_a_freeze(&Set::v1alpha2(&env), 2, "--members edge-*");
    let _old = OtherCrd::from_file(&env, &upstream("antrea-v1alpha1/clustersets.yaml"));
    write_through_a_freeze(&Set::v1alpha1(&env, &by_context()), 3, "");
}

#[test]
fn what_antreas_leader_wrote_stays_unless_it_is_taken_over() {
    let env = TestEnv::new();
    let set = Set::v1alpha2(&env);
    let write = |flags: &str| {
        env.run(&format!(
            "members --clusterset {}/fleet --write {flags}",
            env.namespace
        ))
    };
    write("").exits(2).says("fleet");
    let theirs = yaml(
        "totalClusters: 1
conditions: [{type: Ready, status: 'False', reason: NoReadyCluster}]
clusterStatuses:
- clusterID: edge-1
  conditions: [{type: IsLeader, status: 'False'}, {type: Ready, status: 'False', reason: Disconnected}]",
    );
    let path = format!("{}/status?fieldManager=antrea-mc-controller", set.path);
    env.client("hub")
        .request(http::Method::PATCH, &path, Some(&json!({"status": theirs})))
        .unwrap();

    write("")
        .exits(3)
        .says("clusterStatuses[edge-1]")
        .says("--force-conflicts");
    assert_eq!(
        set.get()["status"]["clusterStatuses"],
        theirs["clusterStatuses"]
    );
    write("--force-conflicts").exits(0);
    assert_eq!(
        outline(&set.get()["status"]),
        "1/1 True -, edge-1 True Connected"
    );
    assert_eq!(
        set.get()["status"]["clusterStatuses"][0]["conditions"][0]["type"],
        "IsLeader"
    );
}

#[test]
fn members_are_reached_by_server_and_secret_and_a_watch_follows_the_list() {
    let env = TestEnv::alone();
    let _crd = OtherCrd::v1alpha1(&env);
    env.healthy_routes(&["rates"]);
    env.report("edge-2", "rates", "NotAllowed");
    let (edge, token) = (env.cluster("edge-1"), env.account("edge-1", "reader"));
    let data = json!({"token": token, "ca.crt": edge.certificate()});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "north"}, "stringData": data});
    env.apply(&["hub"], &secret.to_string());
    let north = json!({"clusterID": "north", "server": edge.url(), "secret": "north"});
    let set = Set::v1alpha1(&env, &json!([north]));

    let members = format!("--clusterset {}/fleet", env.namespace);
    let arguments = format!("aggregate httproutes {members} --watch --unreachable-after 6s");
    let watch = Background::watching(&mut env.command(&arguments));
    assert!(
        env.hub_shows("rates", "True Accepted")
            .starts_with("1/1 clusters")
    );
    set.patch(&json!({"spec": {"members": [north, {"clusterID": "edge-2"}]}}));
    assert!(
        env.hub_shows("rates", "False NotAllowed")
            .contains("edge-2")
    );

    let no_secret = json!({"clusterID": "south", "server": edge.url(), "secret": "south"});
    set.patch(&json!({"spec": {"members": [north, no_secret, {"clusterID": "west"}]}}));
    // Each is given up at a moment of its own.
    let names_both = || {
        let message = env.hub_shows("rates", "Unknown ClusterUnreachable");
        message.contains("south") && message.contains("west")
    };
    eventually(names_both, true);
    let listed = env.run(&format!("members {members} --write")).exits(3);
    let listed = listed
        .prints("/south does not exist")
        .prints(r#"no context named "west""#);
    assert_eq!(
        outline(&set.get()["status"]),
        "1/4 False NoReadyCluster, north True Connected, south Unknown NeverConnected, west Unknown NeverConnected"
    );
    assert!(!format!("{listed:?} {:?}", watch.stop().exits(0)).contains(&token));
}
