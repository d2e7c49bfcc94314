//! Writes that are withheld, refused or contested.

use super::{Custom, EDGES, POLICY, ROUTE, said, serve_route};
use crate::{
    common::{summary, yaml},
    test_env::{TestEnv, eventually},
};

#[test]
fn a_dry_run_or_a_diff_stores_nothing_and_only_the_servers_dry_run_is_sent() {
    let env = TestEnv::alone();
    serve_route(&env);
    let before = env.status_writes("httproutes");
    for (flag, code, words, sent) in [
        ("--dry-run", 0, "/rates updated (dry run)\n", 0),
        ("--diff", 1, "2/2 clusters", 0),
        (
            "--dry-run=server",
            0,
            "/rates updated (server dry run)\n",
            1,
        ),
    ] {
        env.run(&format!("aggregate httproute {EDGES} {flag}"))
            .exits(code)
            .prints(words);
        assert_eq!(env.status_writes("httproutes") - before, sent, "{flag}");
        assert!(env.status("httproute/rates").is_null());
    }
}

#[test]
fn a_missing_right_is_named_and_does_not_stop_the_other_writes() {
    let env = TestEnv::new();
    env.apply(&["hub"], &format!("{ROUTE}---{POLICY}"));
    let aggregate = format!("aggregate httproute,sp {EDGES} --as intern");
    env.run(&aggregate).exits(2).says("cannot list");

    env.apply(
        &["hub"],
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: intern}, rules: [
           {apiGroups: ['*'], resources: [httproutes, securitypolicies], verbs: [get, list]},
           {apiGroups: ['*'], resources: [securitypolicies/status], verbs: [patch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: intern},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: intern}, subjects: [{kind: User, name: intern}]}",
    );
    eventually(|| env.run(&format!("{aggregate} --dry-run")).code, 0);
    env.run(&aggregate)
        .exits(3)
        .says("cannot patch httproutes.gateway.networking.k8s.io/status")
        .prints("/auth updated\n");
    // The members were read as ourselves: the intern has no rights there.
    assert_eq!(
        summary(&env.status("sp/auth")["ancestors"][0], "Accepted"),
        "Unknown MissingOnCluster: 0/2 clusters; edge-1, edge-2: has no copy"
    );
}

#[test]
fn force_conflicts_takes_fields_over_for_good_also_those_that_do_not_change() {
    let env = TestEnv::new();
    Custom::named("Queue").install(&env, &["hub", "edge-1"]);
    let aggregate = |flags: &str| env.run(&format!("aggregate queues --members edge-1 {flags}"));
    env.set_status("hub", "queue/one", "{phase: Old, depth: 1, bill: 9}");
    env.set_status("edge-1", "queue/one", "{phase: New, depth: 1}");

    aggregate("")
        .exits(3)
        .says("status.phase belongs to edge-controller");
    assert_eq!(
        env.status("queue/one"),
        yaml("{phase: Old, depth: 1, bill: 9}")
    );
    aggregate("--force-conflicts").exits(0);
    assert_eq!(
        env.status("queue/one"),
        yaml("{phase: New, depth: 1, bill: 9}")
    );
    aggregate("--force-conflicts")
        .exits(0)
        .prints("/one unchanged\n");

    env.set_status("edge-1", "queue/one", "{phase: Newer, depth: 2}");
    aggregate("").exits(0);
    assert_eq!(
        env.status("queue/one"),
        yaml("{phase: Newer, depth: 2, bill: 9}")
    );
}

#[test]
fn a_status_that_is_refused_as_invalid_still_gets_its_conditions() {
    let env = TestEnv::new();
    let status = "{type: object,
        x-kubernetes-validations: [{rule: '!has(self.size) || self.size < 10', message: too large}],
        properties: {size: {type: integer},
          conditions: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}}}";
    Custom {
        status,
        ..Custom::named("Volume")
    }
    .install(&env, &["hub"]);
    Custom::named("Volume").install(&env, &["edge-1"]);
    let aggregate = |size: u8, ready: &str| {
        let status = format!(
            "{{size: {size}, conditions: [{}]}}",
            said("Ready", ready, "Seen", "")
        );
        env.set_status("edge-1", "volume/one", &status);
        env.run("aggregate volumes --members edge-1")
    };
    aggregate(1, "True").exits(0);
    aggregate(99, "False")
        .exits(3)
        .says("only its conditions were written")
        .says("too large");
    let status = env.status("volume/one");
    assert_eq!(
        summary(&status, "Ready"),
        "False Seen: 0/1 clusters; edge-1: Seen"
    );
    assert_eq!(status["size"], 1);
}

/// Reported as karmada-io/karmada#3551.
#[test]
fn a_kind_with_no_status_subresource_is_told_so() {
    let env = TestEnv::new();
    Custom {
        subresources: "{}",
        ..Custom::named("Flat")
    }
    .install(&env, &["hub"]);
    for command in ["init flats", "aggregate flats --members edge-1"] {
        let ran = env
            .run(command)
            .exits(3)
            .says("Flat has no status subresource");
        assert!(!ran.stderr.contains("not found"));
    }
}
