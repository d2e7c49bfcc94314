//! What a workload's pods and Events add to its verdict.

use serde_json::json;

use super::fleet::yaml;
use crate::{
    api::Object,
    status::health::causes::{Beside, Causes, Surroundings},
};

const READY: &str = "{phase: Running, conditions: [Ready=True]}";
const EVICTED: &str = "{phase: Failed, reason: Evicted, message: low on memory}";
const UNSCHEDULABLE: &str =
    "{phase: Pending, conditions: [PodScheduled=False Unschedulable 0/3 nodes]}";
const CREATING: &str =
    "{containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}";
const NO_IMAGE: &str = "{containerStatuses: [{name: app, state: {waiting: {reason: ImagePullBackOff, message: no such tag}}}]}";

fn object(api_version: &str, kind: &str) -> Object {
    let metadata = json!({"name": "shop", "uid": "new", "annotations": {"deployment.kubernetes.io/revision": "2"}});
    Object::new(
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "status": {"updatedReplicas": 1}}),
    )
}

/// `it` and `owner` are `Kind/name`.
fn owned(it: &str, owner: &str, more: &str) -> Object {
    let [(kind, name), (owner_kind, owner)] = [it, owner].map(|it| it.split_once('/').unwrap());
    let version = match kind {
        "Pod" => "v1",
        "Job" => "batch/v1",
        _ => "apps/v1",
    };
    let owners = json!([{"kind": owner_kind, "name": owner, "controller": true}]);
    let mut object = json!({"apiVersion": version, "kind": kind, "metadata": {"name": name, "ownerReferences": owners}});
    json_patch::merge(&mut object, &yaml(more));
    Object::new(object)
}

fn pod(name: &str, owner: &str, status: &str) -> Object {
    owned(
        &format!("Pod/{name}"),
        owner,
        &json!({"status": yaml(status)}).to_string(),
    )
}

fn causes(copy: &Object, pods: &[Object]) -> Causes {
    let revision =
        |it| format!("metadata: {{annotations: {{deployment.kubernetes.io/revision: '{it}'}}}}");
    let between = [
        owned("ReplicaSet/shop-old", "Deployment/shop", &revision(1)),
        owned("ReplicaSet/shop-5d8f", "Deployment/shop", &revision(2)),
        owned(
            "ReplicaSet/shop-canary-5d8f",
            "Deployment/shop-canary",
            &revision(2),
        ),
        owned("Job/shop-29000000", "CronJob/shop", "{}"),
    ];
    let mut surroundings = Surroundings::default();
    for object in between.iter().chain(pods) {
        surroundings.update(Beside::holding(object).unwrap(), object, true);
    }
    surroundings.causes_of(copy)
}

fn worst_of(statuses: &[&str]) -> String {
    let pods = ('a'..).zip(statuses);
    let pods = pods.map(|(name, status)| pod(&name.to_string(), "ReplicaSet/shop-5d8f", status));
    let worst = causes(&object("apps/v1", "Deployment"), &Vec::from_iter(pods)).worst_pod;
    worst.map(|it| it.to_string()).unwrap_or_default()
}

#[test]
fn only_a_pod_of_the_present_revision_decides() {
    for (owner, decides) in [
        ("ReplicaSet/shop-5d8f", true),
        ("ReplicaSet/shop-old", false),
    ] {
        let found = causes(
            &object("apps/v1", "Deployment"),
            &[pod("a", owner, NO_IMAGE)],
        );
        assert_eq!(found.worst_pod.unwrap().decides, decides, "{owner}");
    }
}

#[test]
fn each_way_in_which_a_pod_fails_has_its_reason() {
    for (status, expected) in [
        (READY, ""),
        ("{phase: Succeeded}", ""),
        ("{phase: Pending}", "pod/a: Pending"),
        (EVICTED, "pod/a: Evicted: low on memory"),
        (UNSCHEDULABLE, "pod/a: Unschedulable: 0/3 nodes"),
        (NO_IMAGE, "pod/a: ImagePullBackOff: container app: no such tag"),
        (
            "{containerStatuses: [{name: proxy, ready: true}, {name: app, state: {running: {}}}]}",
            "pod/a: NotReady: container app",
        ),
        (
            "{phase: Failed, containerStatuses: [{name: app, state: {terminated: {reason: OOMKilled, exitCode: 137}}}]}",
            "pod/a: OOMKilled: container app exits with code 137, restart count 0",
        ),
        (
            "{containerStatuses: [{name: app, state: {waiting: {reason: PodInitializing}}}], initContainerStatuses: [
              {name: fetch, state: {terminated: {exitCode: 0}}},
              {name: migrate, restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}},
               lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]}",
            "pod/a: OOMKilled: container migrate exits with code 137, restart count 4",
        ),
        // Between two back-offs.
        (
            "{containerStatuses: [{name: app, restartCount: 5, state: {running: {}}, lastState: {terminated: {reason: Error, exitCode: 1}}}]}",
            "pod/a: CrashLoopBackOff: container app exits with code 1, restart count 5",
        ),
    ] {
        assert_eq!(worst_of(&[status]), expected);
    }
}

#[test]
fn a_pod_that_cannot_start_says_more_than_one_that_is_starting_or_was_evicted() {
    assert_eq!(
        worst_of(&[NO_IMAGE, READY, NO_IMAGE, UNSCHEDULABLE, EVICTED, CREATING]),
        "pod/c: ImagePullBackOff (2 of 6 pods): container app: no such tag"
    );
    assert!(worst_of(&[UNSCHEDULABLE, EVICTED, CREATING]).starts_with("pod/a: Unschedulable"));
}

#[test]
fn a_pod_of_another_workload_with_the_same_labels_is_not_counted() {
    for (api_version, kind, owner, is_counted) in [
        ("apps/v1", "Deployment", "ReplicaSet/shop-5d8f", true),
        (
            "apps/v1",
            "Deployment",
            "ReplicaSet/shop-canary-5d8f",
            false,
        ),
        ("apps/v1", "StatefulSet", "StatefulSet/shop", true),
        ("apps/v1", "StatefulSet", "StatefulSet/shop-canary", false),
        ("batch/v1", "CronJob", "Job/shop-29000000", true),
        ("batch/v1", "CronJob", "Job/backup-29000000", false),
    ] {
        let pods = [pod("a", owner, NO_IMAGE)];
        let worst = causes(&object(api_version, kind), &pods).worst_pod;
        assert_eq!(worst.is_some(), is_counted, "{kind} and {owner}");
    }
}

#[test]
fn what_a_probes_command_printed_is_left_out() {
    for (message, expected) in [
        (
            "Readiness probe failed: password=x refused",
            "Readiness probe failed",
        ),
        (
            "Liveness probe failed: dial tcp 10.0.0.1:80",
            "Liveness probe failed: dial tcp 10.0.0.1:80",
        ),
    ] {
        let about = json!({"kind": "Pod", "name": "shop"});
        let event = json!({"apiVersion": "v1", "kind": "Event", "type": "Warning", "involvedObject": about, "message": message});
        assert_eq!(
            causes(&object("v1", "Pod"), &[Object::new(event)]).events[0].message,
            expected
        );
    }
}

#[test]
fn the_three_latest_warnings_are_told_once_each_and_none_of_an_earlier_object() {
    let events = [
        "{reason: Oldest, message: m, lastTimestamp: '2026-01-01T00:00:00Z'}",
        "{reason: Counted, message: m, count: 4, lastTimestamp: '2026-01-02T00:00:00Z'}",
        "{reason: Series, message: m, eventTime: '2025-01-01T00:00:00Z', series: {count: 9, lastObservedTime: '2026-01-05T00:00:00.250000Z'}}",
        "{reason: Twice, message: m, eventTime: '2026-01-03T00:00:00Z'}",
        "{reason: Twice, message: m, eventTime: '2026-01-04T00:00:00Z', involvedObject: {uid: new}}",
        "{reason: Earlier, message: m, eventTime: '2026-01-06T00:00:00Z', involvedObject: {uid: old}}",
    ];
    let events = (0..).zip(events).map(|(number, fields)| {
        let about = json!({"kind": "Service", "name": "shop"});
        let mut event = json!({"apiVersion": "v1", "kind": "Event", "metadata": {"name": format!("e{number}")}, "type": "Warning", "involvedObject": about});
        json_patch::merge(&mut event, &yaml(fields));
        Object::new(event)
    });
    let warnings = causes(&object("v1", "Service"), &Vec::from_iter(events)).events;
    assert_eq!(
        Vec::from_iter(warnings.iter().map(ToString::to_string)),
        [
            "Warning Series on service/shop (9 times, last 2026-01-05T00:00:00Z): m",
            "Warning Twice on service/shop (2026-01-04T00:00:00Z): m",
            "Warning Counted on service/shop (4 times, last 2026-01-02T00:00:00Z): m",
        ]
    );
}
