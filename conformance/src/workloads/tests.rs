use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::references::Missing;
use super::{is_ready, pod};
use crate::api::text;

/// Each change of the first container in `list` over 35 seconds, and the reasons of the pod's Events.
fn timeline(spec: Value, list: &str) -> (Vec<String>, Vec<&'static str>) {
    let mut pod = json!({"metadata": {"name": "p", "uid": "abcd"}, "spec": spec, "status": {}});
    let (mut lines, mut last, mut reasons) = (Vec::new(), String::new(), Vec::new());
    for second in (0..35).flat_map(|second| [second; 4]) {
        let now = Timestamp::from_second(second).unwrap();
        let (status, events) = pod::sync(&pod, &Value::Null, &Missing::default(), now);
        pod["status"] = status;
        reasons.extend(events.iter().map(|event| event.reason));
        let container = &pod["status"][list][0];
        let (state, details) = container["state"]
            .as_object()
            .unwrap()
            .iter()
            .next()
            .unwrap();
        let line = format!(
            "{} {} x{}{}",
            text(&pod["status"]["phase"]),
            details["reason"].as_str().unwrap_or(state),
            container["restartCount"],
            if is_ready(&pod) { " ready" } else { "" },
        );
        if std::mem::replace(&mut last, line.clone()) != line {
            lines.push(format!("{second}s {line}"));
        }
    }
    reasons.sort_unstable();
    reasons.dedup();
    (lines, reasons)
}

#[track_caller]
fn assert_timeline(policy: &str, tag: &str, expected: &[&str], events: &[&str]) {
    let spec = json!({"restartPolicy": policy, "containers": [{"name": "app", "image": format!("shop:{tag}")}]});
    let (lines, reasons) = timeline(spec, "containerStatuses");
    assert_eq!(lines[0], "0s Pending ContainerCreating x0");
    assert_eq!(lines[1..], *expected);
    assert_eq!(reasons, events);
}

#[test]
fn a_crash_is_restarted_at_once_and_then_after_10_and_20_seconds() {
    let expected = [
        "0s Running Error x0",
        "0s Running Error x1",
        "2s Running CrashLoopBackOff x1",
        "10s Running Error x2",
        "12s Running CrashLoopBackOff x2",
        "30s Running Error x3",
        "32s Running CrashLoopBackOff x3",
    ];
    assert_timeline("Always", "crash", &expected, &["BackOff"]);
}

#[test]
fn a_bad_image_is_pulled_again_after_10_and_20_seconds() {
    let expected = [
        "0s Pending ErrImagePull x0",
        "2s Pending ImagePullBackOff x0",
        "10s Pending ErrImagePull x0",
        "12s Pending ImagePullBackOff x0",
        "30s Pending ErrImagePull x0",
        "32s Pending ImagePullBackOff x0",
    ];
    assert_timeline("Always", "bad-image", &expected, &["BackOff", "Failed"]);
}

#[test]
fn a_server_that_runs_is_ready_unless_its_probe_fails() {
    let (ready, unready) = ("0s Running running x0 ready", "0s Running running x0");
    assert_timeline("Always", "1", &[ready], &[]);
    assert_timeline("Always", "failing-readiness", &[unready], &["Unhealthy"]);
    assert_timeline(
        "Always",
        "slow-start-20s",
        &[unready, "20s Running running x0 ready"],
        &[],
    );
    let killed = [
        ready,
        "20s Running OOMKilled x0",
        "20s Running running x1 ready",
    ];
    assert_timeline("Always", "oom-after-20s", &killed, &[]);
}

#[test]
fn a_task_ends_its_pod() {
    assert_timeline(
        "Never",
        "1",
        &["0s Running running x0 ready", "1s Succeeded Completed x0"],
        &[],
    );
    assert_timeline("Never", "oom", &["0s Failed OOMKilled x0"], &[]);
}

#[test]
fn containers_wait_for_init_containers() {
    for (image, expected) in [
        ("init:slow-start-5s", Some("5s Running running x0 ready")),
        ("init:crash", None),
    ] {
        let spec = json!({"restartPolicy": "Always",
            "initContainers": [{"name": "init", "image": image}], "containers": [{"name": "app", "image": "shop:1"}]});
        let (lines, _) = timeline(spec, "containerStatuses");
        assert_eq!(lines[0], "0s Pending PodInitializing x0");
        assert_eq!(lines[1..], *Vec::from_iter(expected));
    }
}
