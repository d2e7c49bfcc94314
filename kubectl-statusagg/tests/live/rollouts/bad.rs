//! A bad release ends the gate, with its cause.

use super::{NEEDS_SECRET, Site, each, workload};
use crate::test_env::eventually;

#[test]
fn each_kind_of_workload_fails_with_its_pods_reason() {
    let faults = [
        ("bad-image", "", "ImagePullBackOff: container app: "),
        (
            "crash",
            "",
            "CrashLoopBackOff: container app exits with code 1",
        ),
        ("oom", "", "OOMKilled: container app exits with code 137"),
        (
            "2",
            NEEDS_SECRET,
            r#"CreateContainerConfigError: container app: secret "db" not found"#,
        ),
    ];
    let kinds = ["Deployment", "StatefulSet", "DaemonSet", "Job"];
    let cases = kinds
        .into_iter()
        .flat_map(|kind| faults.map(|fault| (format!("{kind} {}", fault.0), (kind, fault))));
    each(cases, |site, (kind, (tag, container, cause))| {
        if kind != "Job" {
            site.install(&workload(kind, "1", "", ""));
        }
        let release = workload(kind, tag, container, "");
        let gate = site.gate(&release, "--no-hub --members edge");
        site.apply(&release);
        let ran = gate.finish_within(240).exits(1);
        let (_, last) = ran
            .stderr
            .split_once("stopped because a member is Failing")
            .unwrap();
        assert!(last.contains(&format!("/shop on edge: {cause}")), "{last}");
    });
}

#[test]
fn a_cause_is_unknown_for_its_grace_period_and_shows_in_every_output() {
    let site = Site::new();
    let log = "template: {metadata: {annotations: {statusagg.io/log: no route to db}}}";
    site.apply(&workload("Deployment", "crash", "", log));
    let item = |flags: &str| {
        site.run(&format!("get deploy/shop -o json {flags}")).json()["items"][0].take()
    };
    eventually(
        || item("--grace 1h")["members"][0]["reason"].take(),
        "CrashLoopBackOff",
    );
    assert_eq!(item("--grace 1h")["verdict"], "Unknown");
    eventually(|| item("--grace crash=0s")["verdict"].take(), "Failing");
    for command in ["get", "get -o html", "describe"] {
        eventually(
            || {
                site.run(&format!("{command} deploy/shop"))
                    .stdout
                    .contains("CrashLoopBackOff")
            },
            true,
        );
    }

    let wait = |flags: &str| {
        site.run(&format!("wait deploy/shop --timeout 0 {flags}"))
            .exits(1)
            .stderr
    };
    eventually(|| wait("--logs").contains("| no route to db"), true);
    assert!(!wait("").contains("no route to db"));
}

#[test]
fn a_release_that_crashes_after_it_was_ready_does_not_stay_stable() {
    let site = Site::new();
    let release = workload("Deployment", "crash-after-5s", "", "");
    let gate = site.gate(&release, "--stable-for 40s --grace crash=15s");
    site.apply(&release);
    gate.finish_within(240).exits(1).says("CrashLoopBackOff");
}

#[test]
fn a_load_balancer_says_that_it_has_no_address_and_can_be_left_out() {
    let site = Site::new();
    site.apply(
        "{apiVersion: v1, kind: Service, metadata: {name: door}, spec: {type: LoadBalancer, loadBalancerClass: example.com/none, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {ports: [{port: 80}]}}",
    );
    let wait = |flags: &str| site.run(&format!("wait services --timeout 0 {flags}"));
    wait("")
        .exits(1)
        .says("service/door on edge: NoAddress: has no address");
    wait("--exclude svc/door")
        .exits(0)
        .says("service/door")
        .prints("service/shop condition met");
    wait("--exclude svc/window").exits(2).says("svc/window");
    wait("--exclude services").exits(2);
}
