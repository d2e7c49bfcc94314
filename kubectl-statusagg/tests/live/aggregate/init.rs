//! `init` gives a status to what has none, and changes no other.

use super::{ROUTE, race, served_by};
use crate::{
    common::{summary, yaml},
    test_env::TestEnv,
};

const PENDING: &str = "Unknown Pending: Initialized by statusagg; waiting for a controller";

#[test]
fn a_route_gets_a_pending_entry_for_each_parent_once() {
    let env = TestEnv::new();
    env.apply(
        &["hub"],
        &ROUTE.replace(
            "{name: public}",
            "{name: my-hotel, sectionName: http}, {name: other}",
        ),
    );
    env.run("init httproutes")
        .exits(0)
        .prints("/rates updated\n");
    let status = env.status("httproute/rates");
    let entries = status["parents"].as_array().unwrap();
    let parents: Vec<_> = entries
        .iter()
        .map(|entry| &entry["parentRef"]["name"])
        .collect();
    assert_eq!(parents, ["my-hotel", "other"]);
    for entry in entries {
        assert_eq!(
            [summary(entry, "Accepted"), summary(entry, "ResolvedRefs")],
            [PENDING; 2]
        );
    }
    env.run("init httproutes")
        .exits(0)
        .prints("/rates unchanged\n");
}

#[test]
fn a_routes_status_that_arrives_mid_run_wins() {
    let env = TestEnv::alone();
    env.apply(&["hub"], ROUTE);
    let rival = || env.set_status("hub", "httproute/rates", &served_by("example.com/hub"));
    race::run(&env, "init httproutes", "httproutes", rival)
        .exits(0)
        .prints("/rates unchanged\n");
    let status = env.status("httproute/rates");
    assert_eq!(status["parents"].as_array().unwrap().len(), 1);
    assert_eq!(
        summary(&status["parents"][0], "Accepted"),
        "True Accepted: "
    );
}

/// Reported as tigera/operator#668.
#[test]
fn an_installation_gets_a_status_unless_its_operator_writes_one_before_or_mid_run() {
    let env = TestEnv::alone();
    let installation = env.object("hub", "installation/default");
    let renew = || {
        let _ = installation.delete();
        env.apply(&["hub"], "{apiVersion: operator.tigera.io/v1, kind: Installation, metadata: {name: default}, spec: {}}");
    };
    renew();
    env.run("init installations")
        .exits(0)
        .prints("/default updated\n");
    assert_eq!(
        summary(&env.status("installation/default"), "Ready"),
        PENDING
    );

    renew();
    let operator = || env.set_status("hub", "installation/default", "variant: Calico");
    race::run(&env, "init installations", "installations", operator).exits(0);
    let writes = env.status_writes("installations");
    env.run("init installations")
        .exits(0)
        .prints("/default unchanged\n");
    assert_eq!(env.status("installation/default"), yaml("variant: Calico"));
    assert_eq!(env.status_writes("installations"), writes);
    installation.delete().unwrap();
}
