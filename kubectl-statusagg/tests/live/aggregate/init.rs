//! `init` gives a status to what has none, and changes no other.

use super::{ROUTE, race, served_by};
use crate::{
    common::{summary, yaml},
    stage::Stage,
};

const PENDING: &str = "Unknown Pending: Initialized by statusagg; waiting for a controller";

#[test]
fn a_route_gets_a_pending_entry_for_each_parent_once() {
    let stage = Stage::new();
    stage.apply(
        &["hub"],
        &ROUTE.replace(
            "{name: public}",
            "{name: my-hotel, sectionName: http}, {name: other}",
        ),
    );
    stage
        .run("init httproutes")
        .exits(0)
        .prints("/rates updated\n");
    let status = stage.status("httproute/rates");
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
    stage
        .run("init httproutes")
        .exits(0)
        .prints("/rates unchanged\n");
}

#[test]
fn a_routes_status_that_arrives_mid_run_wins() {
    let stage = Stage::alone();
    stage.apply(&["hub"], ROUTE);
    let rival = || stage.set_status("hub", "httproute/rates", &served_by("example.com/hub"));
    race::run(&stage, "init httproutes", "httproutes", rival)
        .exits(0)
        .prints("/rates unchanged\n");
    let status = stage.status("httproute/rates");
    assert_eq!(status["parents"].as_array().unwrap().len(), 1);
    assert_eq!(
        summary(&status["parents"][0], "Accepted"),
        "True Accepted: "
    );
}

/// Reported as tigera/operator#668.
#[test]
fn an_installation_gets_a_status_unless_its_operator_writes_one_before_or_mid_run() {
    let stage = Stage::alone();
    let installation = stage.object("hub", "installation/default");
    let renew = || {
        let _ = installation.delete();
        stage.apply(&["hub"], "{apiVersion: operator.tigera.io/v1, kind: Installation, metadata: {name: default}, spec: {}}");
    };
    renew();
    stage
        .run("init installations")
        .exits(0)
        .prints("/default updated\n");
    assert_eq!(
        summary(&stage.status("installation/default"), "Ready"),
        PENDING
    );

    renew();
    let operator = || stage.set_status("hub", "installation/default", "variant: Calico");
    race::run(&stage, "init installations", "installations", operator).exits(0);
    let writes = stage.status_writes("installations");
    stage
        .run("init installations")
        .exits(0)
        .prints("/default unchanged\n");
    assert_eq!(
        stage.status("installation/default"),
        yaml("variant: Calico")
    );
    assert_eq!(stage.status_writes("installations"), writes);
    installation.delete().unwrap();
}
